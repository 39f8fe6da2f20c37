//go:build integration

package server_test

import (
	"maps"
	"slices"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"google.golang.org/grpc/codes"
	"google.golang.org/grpc/status"
	"google.golang.org/protobuf/proto"

	"github.com/berth-ml/berth/internal/server/servertest"
)

// A who is a set of callers. Those named for no project are of demo.
type who uint

const (
	viewer who = 1 << iota
	deployer
	admin
	stagingViewer
	stagingDeployer
	stagingAdmin
	qaAdmin
	// outsider is the admin of risk.
	outsider
	// operator is the admin of every project, in staging alone.
	operator
	berthAdmin
	// roleless has signed in, and is no member of anything.
	roleless

	anybody        = roleless<<1 - 1
	projectAdmins  = admin | berthAdmin
	projectReaders = viewer | deployer | projectAdmins
	admins         = stagingAdmin | operator | projectAdmins
	deployers      = stagingDeployer | deployer | admins
	readers        = stagingViewer | viewer | deployers
)

// mayCall says who may make each call's sample. It follows docs/access.md, and not the server's own table.
var mayCall = map[string]who{
	"GetDeployment": readers, "ListDeployments": readers, "WatchDeployments": readers, "WaitDeployment": readers, "RenderDeployment": readers,
	"GetRevision": readers, "ListRevisions": readers, "ListEvents": readers, "ListPods": readers, "StreamLogs": readers,
	"GetRun": readers, "ListRuns": readers, "WaitRun": readers, "StreamRunLogs": readers,
	"GetSecret": readers, "ListSecrets": readers, "GetUsage": readers,

	"PlanDeployment": deployers, "PutDeployment": deployers, "PatchDeployment": deployers, "DeleteDeployment": deployers,
	"RollbackDeployment": deployers, "StopDeployment": deployers, "StartDeployment": deployers, "RestartDeployment": deployers,
	"HoldDeployment": deployers, "ResumeDeployment": deployers, "PutRun": deployers, "CancelRun": deployers,
	"PauseRollout": deployers, "ResumeRollout": deployers, "ApproveRollout": deployers, "AbortRollout": deployers, "RetryRollout": deployers,
	"PutSecret": deployers, "DeleteSecret": deployers,
	"PromoteDeployment": deployer | projectAdmins,

	"GetProject": readers | qaAdmin, "GetEnvironment": readers | outsider,
	"GetMember": projectReaders, "ListMembers": projectReaders, "PutMember": projectAdmins, "DeleteMember": projectAdmins,
	"CreateToken": admins, "RevokeToken": admins, "ListTokens": admins | qaAdmin, "ListAuditEntries": admins,

	"PutProject": berthAdmin, "DeleteProject": berthAdmin, "AdoptDeployment": berthAdmin,
	"PutEnvironment": berthAdmin, "DeleteEnvironment": berthAdmin, "CheckEnvironment": berthAdmin, "ResumeEnvironment": berthAdmin,
	"GetCapacity": berthAdmin,

	"GetCaller": anybody, "GetVersion": anybody, "ListProjects": anybody, "ListEnvironments": anybody,
	"ExchangeToken": 0, // It takes an ID token.
}

var cast = []struct {
	who                              who
	name, project, environment, role string
}{
	{viewer, "viewer", "demo", "", "viewer"},
	{deployer, "deployer", "demo", "", "deployer"},
	{admin, "admin", "demo", "", "admin"},
	{stagingViewer, "staging-viewer", "demo", "staging", "viewer"},
	{stagingDeployer, "staging-deployer", "demo", "staging", "deployer"},
	{stagingAdmin, "staging-admin", "demo", "staging", "admin"},
	{qaAdmin, "qa-admin", "demo", "qa", "admin"},
	{outsider, "outsider", "risk", "", "admin"},
	{operator, "operator", "", "staging", "admin"},
	{berthAdmin, "berth-admin", "", "", "admin"},
	{roleless, "roleless", "", "", ""},
}

// hire returns the secret of each of the cast, who get their roles as members where they can, or else from tokens.
func (f fixture) hire(asMembers bool) map[who]string {
	secrets := map[who]string{}
	for _, c := range cast {
		switch {
		case c.who == roleless:
			secrets[c.who] = f.signedIn("email: nobody@example.com").token
		case asMembers && c.who == berthAdmin:
			secrets[c.who] = f.signedIn("email: a@example.com, groups: [platform]").token
		case asMembers && c.project != "":
			f.ok(with(member("group: %s, role: %s, environments: [%s]", c.name, c.role, c.environment), "project: %s, name: %s", c.project, c.name))
			secrets[c.who] = f.signedIn("email: " + c.name + "@example.com, groups: [" + c.name + "]").token
		default:
			secrets[c.who] = f.createToken("name: " + c.name + ", role: " + c.role + ", project: '" + c.project + "', environment: '" + c.environment + "'").GetSecret()
		}
	}
	return secrets
}

// assertOnly checks that some may make a request, and that the others are refused and change nothing.
func (f fixture) assertOnly(allowed who, secrets map[who]string, sample func() proto.Message) {
	request := sample()
	f.storesNothing(func() {
		f.as("").refused(request, codes.Unauthenticated, "no bearer token")
		for _, c := range cast {
			want := codes.PermissionDenied
			if c.who == qaAdmin && methodOf(request).Name() == "RevokeToken" {
				want = codes.NotFound // The request names no environment, and qa has no such token.
			}
			if allowed&c.who == 0 {
				_, err := f.as(secrets[c.who]).call(request)
				assert.Equal(f.t, want, status.Code(err), "%s: %v", c.name, err)
			}
		}
	})
	for _, c := range cast {
		if allowed&c.who != 0 {
			_, err := f.as(secrets[c.who]).call(sample())
			assert.NoError(f.t, err, c.name)
		}
	}
}

func TestEveryCallIsOpenToItsRolesAndToNoOther(t *testing.T) {
	require.ElementsMatch(t, each(methods, func(m method) string { return string(m.Name()) }), slices.Collect(maps.Keys(mayCall)), "each call needs a row in mayCall")
	test := func(asMembers bool, p protocol) func(*testing.T) {
		return func(t *testing.T) {
			f := newTenants(t, servertest.Options{}).over(p)
			secrets := f.hire(asMembers)
			for _, m := range methods {
				f.run(string(m.Name()), func(_ *testing.T, f fixture) {
					f.assertOnly(mayCall[string(m.Name())], secrets, func() proto.Message { return f.sample(m) })
				})
			}
		}
	}
	t.Run("tokens over gRPC", test(false, overGRPC))
	t.Run("members over REST", test(true, overREST))
}

func TestLeavingObjectsBehindTakesAnAdmin(t *testing.T) {
	f := newTenants(t, servertest.Options{})
	secrets := f.hire(false)
	f.discover("staging", "message: away")
	for _, option := range []string{"orphan", "abandon"} {
		f.assertOnly(admins, secrets, func() proto.Message {
			return req("DeleteDeployment", "name: %s, %s: true", f.deployment(service("name: %s", newName())).GetName(), option)
		})
	}
}

func TestAPromotionTakesAViewerOfItsSourceAndADeployerOfItsTarget(t *testing.T) {
	f := newTenants(t, servertest.Options{})
	f.ok(service(""))
	f.ok(with(member("group: reads, role: viewer, environments: [staging]"), "name: reads"))
	f.ok(with(member("group: writes, role: deployer, environments: [production]"), "name: writes"))
	promote := req("PromoteDeployment", "revision: 1, target: production")
	f.signedIn("email: a, groups: [reads]").refused(promote, codes.PermissionDenied, `deployer in project "demo" and environment "production"`)
	f.signedIn("email: a, groups: [writes]").refused(promote, codes.PermissionDenied, `viewer in project "demo" and environment "staging"`)
	both := f.signedIn("email: a, groups: [reads, writes]")
	both.ok(promote)
	both.refused(req("PromoteDeployment", "environment: production, revision: 1, target: staging"), codes.PermissionDenied, "lacks the role deployer")
}
