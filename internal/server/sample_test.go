//go:build integration

package server_test

import (
	"cmp"
	"crypto/rand"
	"strings"
	"testing"

	"github.com/stretchr/testify/require"
	"google.golang.org/protobuf/proto"

	"github.com/berth-ml/berth/internal/server/servertest"
)

const secretValue = "the-value-of-a-secret"

// newTenants returns a fixture that trusts an issuer, and also has the project
// risk and the environments production and qa.
func newTenants(t *testing.T, options servertest.Options) fixture {
	issuer := newIssuer(t, &options)
	f := newFixtureWith(t, options)
	f.issuer = issuer
	f.ok(req("PutProject", "name: risk"))
	f.putEnvironment("production", "")
	f.putEnvironment("qa", "")
	return f
}

func newName() string { return "n" + strings.ToLower(rand.Text()[:10]) }

// holding returns the fixture with a new token.
func (f fixture) holding(fields string) fixture {
	f.t.Helper()
	return f.as(f.createToken("name: " + newName() + ", " + fields).GetSecret())
}

// mightiest returns the fixture as a caller that may make a call.
func (f fixture) mightiest(m method) fixture {
	if m.Name() == "ExchangeToken" {
		return f.as(f.issuer.sign("email: root@example.com"))
	}
	return f
}

// sample returns a request of a call that will succeed, and that will change
// something if the call can. It is about demo in staging, where it can be.
func (f fixture) sample(m method) proto.Message {
	f.t.Helper()
	call, name := string(m.Name()), newName()
	named := func(fields string, args ...any) proto.Message { return req(call, "name: "+name+", "+fields, args...) }
	const aMember, aSecret = "member: {group: a, role: viewer}", "secret: {data: {a: " + secretValue + "}}"
	f.discover("staging", "reachable: true, capabilities: {knative: {}, storage_classes: [{name: a}], extended_resources: {a/b: 1}}")

	switch call {
	case "GetCaller", "GetVersion", "ExchangeToken", "ListProjects", "ListEnvironments", "ListMembers", "ListSecrets", "ListDeployments", "WatchDeployments":
		return req(call, "")
	case "ListAuditEntries", "GetUsage":
		return req(call, "project: demo, environment: staging")
	case "ListTokens":
		return req(call, "project: demo")
	case "CreateToken":
		return named("project: demo, environment: staging")
	case "RevokeToken":
		f.createToken("project: demo, environment: staging, name: " + name)
		return named("project: demo")
	case "GetProject":
		return req(call, "name: demo")
	case "PutProject":
		return req(call, "name: demo, project: {description: %s, quotas: {'-': {gpu: 0}}}", name)
	case "DeleteProject":
		f.ok(req("PutProject", "name: %s", name))
		return named("")
	case "ResumeEnvironment":
		f.discover("staging", "reachable: true, paused: true")
		return req(call, "name: staging")
	case "GetEnvironment", "CheckEnvironment", "GetCapacity":
		return req(call, "name: staging")
	case "PutEnvironment":
		return environment("description: %s, limits: {gpu: 0}, gpu_types: {t4: {tolerations: [{key: gpu}]}}, policy: {hosts: {}}", name)
	case "DeleteEnvironment":
		f.putEnvironment(name, "")
		return named("")
	case "PutMember":
		return named(aMember)
	case "GetMember", "DeleteMember":
		f.ok(req("PutMember", "name: %s, %s", name, aMember))
		return named("")
	case "PutSecret":
		return named(aSecret)
	case "GetSecret", "DeleteSecret":
		f.ok(req("PutSecret", "name: %s, %s", name, aSecret))
		return named("")
	case "PlanDeployment":
		f.discover("staging", "message: away") // The fake cluster cannot make a plan's dry run.
		return named(aJob)
	case "PutDeployment":
		return named(aJob)
	case "GetRun", "PutRun", "WaitRun", "CancelRun", "ListRuns", "StreamRunLogs":
		uid := f.deployment(with(spec("job: {}"), "name: %s", name)).GetUid()
		if call == "PutRun" {
			return named("id: by-hand")
		}
		run := must(f.Store.Run(f.t.Context(), uid, "apply-1"))
		run.Status.Settled = call == "WaitRun"
		require.NoError(f.t, f.Store.SaveRun(f.t.Context(), uid, run))
		return named("")
	}

	require.Contains(f.t, m.path, "/deployments/{name}", "add a sample of %s", call)
	f.settle(f.deployment(service("name: %s", name)))
	switch call {
	case "PatchDeployment":
		return named("patch: {labels: {team: risk, gone: null}}")
	case "PromoteDeployment":
		return named("revision: 1, target: production")
	case "RollbackDeployment":
		f.ok(with(spec("service: {}, args: [new]"), "name: %s", name))
		return named("revision: 1")
	case "StartDeployment":
		f.ok(req("StopDeployment", "name: %s", name))
	case "ResumeDeployment":
		f.ok(req("HoldDeployment", "name: %s", name))
	case "PauseRollout", "ResumeRollout", "ApproveRollout", "AbortRollout", "RetryRollout":
		phase := map[string]string{"ResumeRollout": "paused", "RetryRollout": "rolled_back"}[call]
		f.reach(f.deployment(with(spec("service: {}, args: [new], rollout: {guard: {}}"), "name: %s", name)), cmp.Or(phase, "awaiting_approval"))
	}
	return named("")
}
