//go:build integration

package server_test

import (
	"fmt"
	"io"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"google.golang.org/grpc/codes"
	"google.golang.org/protobuf/proto"
	"google.golang.org/protobuf/reflect/protoreflect"

	berthv1 "github.com/berth-ml/berth/api/berth/v1"
)

// pages returns one field of each item of a list, page by page.
func (f fixture) pages(request proto.Message, field protoreflect.Name) (pages [][]string) {
	f.t.Helper()
	for request = proto.Clone(request); ; {
		answer := f.ok(request).ProtoReflect()
		items, page := answer.Get(answer.Descriptor().Fields().ByNumber(1)).List(), []string{}
		for i := range items.Len() {
			item := items.Get(i).Message()
			page = append(page, item.Get(item.Descriptor().Fields().ByName(field)).String())
		}
		pages = append(pages, page)
		token := answer.Interface().(interface{ GetNextPageToken() string }).GetNextPageToken()
		if token == "" {
			return pages
		}
		with(request, "page_token: %q", token)
	}
}

func TestEveryListComesInOrderAndInPages(t *testing.T) {
	f := newFixture(t)
	for i, name := range []string{"c", "a", "b"} {
		f.ok(req("PutProject", "name: %s", name))
		f.putEnvironment(name, "")
		f.ok(req("CreateToken", "name: %s", name))
		f.ok(with(member("user: a, role: viewer"), "name: %s", name))
		f.ok(service("name: %s", name))
		f.ok(spec("job: {retries: %d}", i))
	}
	f.bothWays(func(t *testing.T, f fixture) {
		for _, c := range []struct {
			call  string
			field protoreflect.Name
			want  string
		}{
			{"ListProjects", "name", "[[a b] [c demo]]"},
			{"ListEnvironments", "name", "[[a b] [c staging]]"},
			{"ListTokens", "name", "[[a b] [c]]"},
			{"ListMembers", "name", "[[a b] [c]]"},
			{"ListDeployments", "name", "[[a app] [b c]]"},
			{"ListRevisions", "number", "[[3 2] [1]]"},
			{"ListRuns", "id", "[[apply-3 apply-2] [apply-1]]"},
			{"ListEvents", "type", "[[updated updated] [created]]"},
			{"ListPods", "name", "[[app-0 app-1] [app-2]]"},
		} {
			assert.Equal(t, c.want, fmt.Sprint(f.pages(req(c.call, "page_size: 2"), c.field)), c.call)
		}
	})
}

func TestDeploymentsAreFilteredByScopeLabelsPhaseAndKind(t *testing.T) {
	f := newFixture(t)
	f.ok(req("PutProject", "name: risk"))
	f.putEnvironment("production", "")
	f.settle(f.deployment(with(labelled("team: ml, tier: web"), "name: a")))
	f.ok(with(spec("job: {}"), "name: b, deployment: {labels: {team: ml}}"))
	f.ok(service("name: c, environment: production"))
	f.ok(with(labelled("team: ops"), "name: d, project: risk"))

	const all = "project: '-', environment: '-', "
	f.bothWays(func(t *testing.T, f fixture) {
		for filter, want := range map[string]string{
			"":                                       "[[a b]]",
			"project: '-'":                           "[[a b d]]",
			"environment: '-'":                       "[[c a b]]",
			"project: risk, environment: production": "[[]]",
			all + "page_size: 3":                     "[[c a b] [d]]",
			all + "kind: job":                        "[[b]]",
			all + "phase: ready":                     "[[a]]",
			all + "label_selector: team=ml":          "[[a b]]",
			all + "label_selector: team!=ml":         "[[c d]]",
			all + "label_selector: 'team in (ml, ops),!tier', phase: pending, page_size: 1": "[[b] [d]]",
		} {
			assert.Equal(t, want, fmt.Sprint(f.pages(req("ListDeployments", "%s", filter), "name")), filter)
		}
	})
}

func TestNotFoundNamesThePartThatIsMissing(t *testing.T) {
	const aService = ", deployment: {spec: {image: a, service: {}}}"
	needs := map[string]string{"PutDeployment": aService, "PlanDeployment": aService, "PatchDeployment": ", patch: {}", "PromoteDeployment": ", target: production"}
	f := newFixture(t)
	f.ok(spec("job: {}"))
	f.bothWays(func(_ *testing.T, f fixture) {
		for _, m := range methods {
			if !m.inPath("environment") {
				continue
			}
			f.run(string(m.Name()), func(_ *testing.T, f fixture) {
				request := func(fields string) proto.Message {
					return req(string(m.Name()), "%s%s", fields, needs[string(m.Name())])
				}
				f.refused(request("project: other"), codes.NotFound, `project "other" does not exist`)
				f.refused(request("environment: other"), codes.NotFound, `environment "other" does not exist`)
				if m.inPath("name") && m.verb != "PUT" && m.Name() != "PlanDeployment" && m.Name() != "AdoptDeployment" {
					noun := "deployment"
					if m.Parent().Name() == "SecretService" {
						noun = "secret"
					}
					f.refused(request("name: other"), codes.NotFound, `project "demo" has no `+noun+` "other" in environment "staging"`)
				}
			})
		}
		f.refused(req("ListMembers", "project: other"), codes.NotFound, `project "other" does not exist`)
		f.refused(with(member("user: a, role: viewer"), "project: other"), codes.NotFound, `project "other" does not exist`)
		f.refused(req("GetMember", ""), codes.NotFound, `member "app" does not exist`)
		f.refused(req("DeleteMember", ""), codes.NotFound, `member "app" does not exist`)
		f.refused(req("CreateToken", "name: a, project: other"), codes.NotFound, `project "other" does not exist`)
		f.refused(req("CreateToken", "name: a, environment: other"), codes.NotFound, `environment "other" does not exist`)
		f.refused(req("GetRevision", "number: 2"), codes.NotFound, "has no revision 2; its newest is 1")
		f.refused(req("GetRun", "id: apply-2"), codes.NotFound, `has no run "apply-2"`)
		f.refused(req("StreamLogs", "run: apply-2"), codes.NotFound, `has no run "apply-2"`)
	})
}

func TestLogsAreStreamedToTheirEnd(t *testing.T) {
	f := newFixture(t)
	f.ok(spec("stateful: {}"))
	f.bothWays(func(t *testing.T, f fixture) {
		for options, want := range map[string][]string{
			"":                              {"hello from app-0", "hello from app-1", "hello from app-2"},
			"pod: app-1":                    {"hello from app-1"},
			"since: '2026-03-01T12:00:01Z'": nil,
		} {
			var lines []string
			next := f.protocol(f, req("StreamLogs", "%s", options))
			line, err := next()
			for ; err == nil; line, err = next() {
				lines = append(lines, line.(*berthv1.LogLine).GetText())
			}
			assert.Equal(t, io.EOF, err, options)
			assert.Equal(t, want, lines, options)
		}
	})
	f.refuseAlike(
		refusal{req("StreamLogs", "pod: other"), "pod", `no pod "other"`},
		refusal{req("StreamLogs", "container: other"), "container", `no container "other"`},
	)
}

func TestFollowingLogsEndsWithTheDeployment(t *testing.T) {
	f := newFixture(t)
	d := f.deployment(spec("stateful: {}"))
	next := f.protocol(f, req("StreamLogs", "follow: true, pod: app-0"))
	_, err := next()
	require.NoError(t, err)
	f.remove(d)
	_, err = next()
	assert.Equal(t, io.EOF, err)
}

func TestFollowingAJobsLogsEndsWithItsRun(t *testing.T) {
	f := newFixture(t)
	uid := f.deployment(spec("job: {}")).GetUid()
	next := f.protocol(f, req("StreamLogs", "follow: true, pod: app-0"))
	must(next())
	run := must(f.Store.Run(t.Context(), uid, "apply-1"))
	run.Status.Settled = true
	require.NoError(t, f.Store.SaveRun(t.Context(), uid, run))
	_, err := next()
	assert.Equal(t, io.EOF, err)
}

func TestTheLogsOfARemovedRunAreWhatWasKept(t *testing.T) {
	f := newFixture(t)
	uid := f.deployment(spec("job: {}")).GetUid()
	run, err := f.Store.Run(t.Context(), uid, "apply-1")
	require.NoError(t, err)
	run.Removed = true
	require.NoError(t, f.Store.SaveRun(t.Context(), uid, run))
	require.NoError(t, f.Store.SetRunLog(t.Context(), uid, "apply-1", []*berthv1.LogLine{
		parse(&berthv1.LogLine{}, "pod: a, container: main, text: one, time: '2030-01-01T00:00:00Z'"),
		parse(&berthv1.LogLine{}, "pod: a, container: main, text: two, time: '2030-01-02T00:00:00Z'"),
		parse(&berthv1.LogLine{}, "pod: b, container: main, text: three, time: '2030-01-03T00:00:00Z'"),
	}))
	f.bothWays(func(t *testing.T, f fixture) {
		for fields, first := range map[string]string{"": "one", "tail: 1": "two", "pod: b": "three", "since: '2030-01-02T00:00:00Z'": "two"} {
			assert.Equal(t, first, f.ok(req("StreamRunLogs", "%s", fields)).(*berthv1.LogLine).GetText(), fields)
		}
	})
}

func TestAClusterThatFailsIsNamedAndNotTakenForTheDatabase(t *testing.T) {
	f := newFixture(t)
	f.ok(spec("stateful: {}"))
	unavailable := func(words string) {
		f.bothWays(func(_ *testing.T, f fixture) {
			f.refused(req("ListPods", ""), codes.Unavailable, words)
			f.refused(req("StreamLogs", ""), codes.Unavailable, words)
		})
	}
	f.cluster.failing.Store(true)
	unavailable(`the cluster of environment "staging" cannot be read`)
	f.discover("staging", "message: no route to host")
	unavailable("cannot be read: no route to host")
}
