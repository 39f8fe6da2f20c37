//go:build integration

package server_test

import (
	"fmt"
	"maps"
	"slices"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"google.golang.org/grpc/codes"
	"google.golang.org/grpc/status"
	"google.golang.org/protobuf/proto"
	"google.golang.org/protobuf/reflect/protoreflect"

	berthv1 "github.com/berth-ml/berth/api/berth/v1"
	"github.com/berth-ml/berth/internal/server/servertest"
)

const everywhere = "project: '-', environment: '-'"

// populate gives demo and risk a deployment, a secret and a token in staging and in production, each named for its place.
func (f fixture) populate() {
	for _, project := range []string{"demo", "risk"} {
		for _, environment := range []string{"production", "staging"} {
			place := fmt.Sprintf("project: %[1]s, environment: %[2]s, name: %[1]s-%[2]s", project, environment)
			f.ok(service("%s", place))
			f.ok(req("PutSecret", "%s, secret: {data: {a: b}}", place))
			f.createToken(place)
		}
	}
}

// listed returns one field of each item of a list, which it reads in small pages.
func (f fixture) listed(request proto.Message, field protoreflect.Name) []string {
	f.t.Helper()
	return slices.Concat(f.pages(with(request, "page_size: 2"), field)...)
}

func TestListsHaveOnlyWhatTheCallerMaySee(t *testing.T) {
	f := newTenants(t, servertest.Options{})
	f.populate()
	f.ok(with(member("group: two, role: admin, environments: [staging]"), "project: demo"))
	f.ok(with(member("group: two, role: admin, environments: [production]"), "project: risk"))
	for name, c := range map[string]struct {
		caller                         fixture
		places, projects, environments string
	}{
		"a project":      {f.holding("project: demo, role: admin"), "[demo-production demo-staging]", "[demo]", "[production qa staging]"},
		"one place":      {f.holding("project: demo, environment: staging, role: admin"), "[demo-staging]", "[demo]", "[staging]"},
		"an environment": {f.holding("environment: staging, role: admin"), "[demo-staging risk-staging]", "[demo risk]", "[staging]"},
		"two places":     {f.signedIn("email: a, groups: [two]"), "[demo-staging risk-production]", "[demo risk]", "[production staging]"},
		"an empty place": {f.holding("project: risk, environment: qa, role: admin"), "[]", "[risk]", "[qa]"},
	} {
		c.caller.run(name, func(t *testing.T, f fixture) {
			places := func(request proto.Message) string {
				names := slices.DeleteFunc(f.listed(request, "name"), func(name string) bool { return name == "" || name[0] == 'n' }) // The callers' own tokens.
				return fmt.Sprint(slices.Compact(slices.Sorted(slices.Values(names))))
			}
			assert.Equal(t, c.places, places(req("ListDeployments", everywhere)))
			assert.Equal(t, c.places, places(req("ListDeployments", everywhere+", label_selector: 'a!=b'")))
			assert.Equal(t, c.places, places(req("ListSecrets", everywhere)))
			assert.Equal(t, c.places, places(req("ListTokens", "")))
			assert.Equal(t, c.projects, places(req("ListProjects", "")))
			assert.Equal(t, c.environments, places(req("ListEnvironments", "")))

			entries := slices.DeleteFunc(f.audit(""), func(e *berthv1.AuditEntry) bool { return e.GetMethod() != "PutSecret" })
			assert.Equal(t, c.places, fmt.Sprint(slices.Sorted(slices.Values(each(entries, (*berthv1.AuditEntry).GetName)))))
		})
	}

	nobody := f.signedIn(ada)
	assert.Empty(t, nobody.listed(req("ListProjects", ""), "name"))
	assert.Empty(t, nobody.listed(req("ListEnvironments", ""), "name"))
	nobody.refused(req("ListDeployments", everywhere), codes.PermissionDenied, "some project and some environment")
}

func TestALesserRoleElsewhereWidensNoListOfAnAdmins(t *testing.T) {
	f := newTenants(t, servertest.Options{})
	f.populate()
	f.ok(member("user: ada@example.com, role: admin, environments: [staging]"))
	f.ok(with(member("user: ada@example.com, role: deployer"), "name: wide"))
	person := f.signedIn(ada)
	assert.Equal(t, []string{"demo-staging"}, person.listed(req("ListTokens", ""), "name"))
	assert.Equal(t, []string{"staging"}, slices.Compact(person.listed(req("ListAuditEntries", ""), "environment")))
	person.refused(req("RevokeToken", "project: demo, name: demo-production"), codes.NotFound, "does not exist")
}

func TestAWatchHasOnlyWhatTheCallerMaySee(t *testing.T) {
	f, _ := tenantsWithFakeClock(t, servertest.Options{})
	f.populate()
	f.bothWays(func(t *testing.T, f fixture) {
		w := f.holding("project: demo, environment: staging, role: viewer").watch(everywhere, "snapshot demo-staging pending")
		for _, place := range []string{"project: risk", "environment: production"} {
			f.remove(f.deployment(service("name: hidden, %s", place)))
		}
		last := f.deployment(service("name: last"))
		w.until("changed last pending")
		f.remove(last)
		w.until("deleted last")
		assert.NotContains(t, fmt.Sprint(w.seen), "hidden")
		assert.NotRegexp(t, "risk|production", fmt.Sprint(w.seen))
	})
}

func TestAProjectShowsTheQuotasAndUsageOfTheCallersEnvironments(t *testing.T) {
	f := newTenants(t, servertest.Options{})
	f.populate()
	f.ok(quotas("'-': {gpu: 1}, staging: {gpu: 2}, production: {gpu: 3}"))
	for fields, want := range map[string]string{"": "[- production staging] [production staging]", "environment: staging": "[- staging] [staging]"} {
		holder := f.holding("project: demo, role: viewer, " + fields)
		project := holder.ok(req("GetProject", "name: demo")).(*berthv1.Project)
		assert.Equal(t, want, fmt.Sprint(slices.Sorted(maps.Keys(project.GetQuotas())), slices.Sorted(maps.Keys(project.GetQuotaUsed()))))
		project.QuotaUsed = nil
		assertSame(t, project, holder.ok(req("ListProjects", "")).(*berthv1.ListProjectsResponse).GetProjects()[0])
	}
}

func TestOnlyBerthsAdminsReadAClustersConnection(t *testing.T) {
	f := newTenants(t, servertest.Options{})
	operator := f.holding("environment: staging, role: admin")
	for _, path := range []string{"/v1/environments/staging", "/v1/environments", "/v1/audit"} {
		_, whole := f.fetch("GET", path, "")
		require.Contains(t, whole, f.cluster.URL)
		_, part := operator.fetch("GET", path, "")
		require.Contains(t, part, `"staging"`)
		assert.NotContains(t, part, f.cluster.URL, path)
	}
}

func TestARefusalIsTheSameWhetherOrNotTheThingExists(t *testing.T) {
	f := newTenants(t, servertest.Options{})
	empty := newFixture(t)
	empty.ok(req("PutProject", "name: risk"))
	empty.putEnvironment("qa", "")
	empty.ok(req("DeleteProject", "name: demo"))
	empty.ok(req("DeleteEnvironment", "name: staging"))
	const token = "name: outsider, project: risk, environment: qa, role: admin"
	here, there := f.as(f.createToken(token).GetSecret()), empty.as(empty.createToken(token).GetSecret())
	for _, m := range methods {
		if mayCall[string(m.Name())] != anybody {
			request := f.sample(m)
			_, exists := here.call(request)
			_, absent := there.call(request)
			assert.Equal(t, codes.PermissionDenied, status.Code(exists), m.Name())
			assertSame(t, status.Convert(exists).Proto(), status.Convert(absent).Proto())
		}
	}
	here.refused(spec("resources: {cpu: lots}"), codes.PermissionDenied, "lacks the role")
}

func TestATakenRouteNamesItsOwnerOnlyToThoseWhoMaySeeIt(t *testing.T) {
	f := newTenants(t, servertest.Options{})
	routed := func(place string) proto.Message { return with(routeWith("gateway: a/b"), "%s", place) }
	f.ok(routed("environment: production, name: hidden"))
	for _, c := range []struct {
		token, place, field string
		named               bool
	}{
		{"project: demo", "", "spec.route.prefixes", true},
		{"project: demo, environment: staging", "", "spec.route.prefixes", false},
		{"project: risk", "project: risk", "spec.route.host", false},
	} {
		err := refusal{routed(c.place), c.field, "models.test"}.check(f.holding(c.token))
		if c.named {
			assert.ErrorContains(t, err, `deployment "hidden" in environment "production"`)
		} else {
			assert.NotRegexp(t, "hidden|production|demo", err.Error())
		}
	}
}

func TestNobodyGrantsMoreThanTheyHave(t *testing.T) {
	f := newTenants(t, servertest.Options{})
	scopes := []string{"", "project: demo", "project: risk", "environment: staging", "project: demo, environment: staging", "project: demo, environment: production"}
	for own, within := range map[string][]string{
		"project: demo":                       {"project: demo", "project: demo, environment: staging", "project: demo, environment: production"},
		"environment: staging":                {"environment: staging", "project: demo, environment: staging"},
		"project: demo, environment: staging": {"project: demo, environment: staging"},
	} {
		holder := f.holding("role: admin, " + own)
		for _, scope := range scopes {
			for _, role := range []string{"''", "viewer", "admin"} {
				create := req("CreateToken", "name: %s, role: %s, %s", newName(), role, scope)
				if slices.Contains(within, scope) {
					holder.ok(create)
				} else {
					holder.refused(create, codes.PermissionDenied, "lacks the role admin")
				}
			}
		}
	}
	holder := f.holding("project: demo, role: admin")
	holder.refuseAlike(refusal{member("user: a, role: admin, project: risk"), "project", "in the body"})
	holder.refused(req("RevokeToken", "name: %s", f.holding("").caller().GetToken()), codes.NotFound, "does not exist")
	assert.Equal(t, []string{"demo - deployer"}, holder.holding("project: demo").grants())
}

func TestALaterProjectOfTheSameNameInheritsNoAccess(t *testing.T) {
	f := newTenants(t, servertest.Options{})
	f.ok(member("user: ada@example.com, role: admin"))
	person, holder := f.signedIn(ada), f.holding("project: demo")
	f.ok(req("DeleteProject", "name: demo"))
	f.ok(req("PutProject", "name: demo"))
	assert.Empty(t, person.grants())
	holder.refused(req("GetCaller", ""), codes.Unauthenticated, "has been revoked")
}
