//go:build integration

package server_test

import (
	"encoding/base64"
	"fmt"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"google.golang.org/grpc/codes"
	"google.golang.org/protobuf/proto"

	berthv1 "github.com/berth-ml/berth/api/berth/v1"
	"github.com/berth-ml/berth/internal/platform"
	"github.com/berth-ml/berth/internal/server/servertest"
)

const usesDB = "secret_env: {PASSWORD: {secret: db, key: password}}"

// db returns the PUT of the secret db.
func db(fields string, args ...any) proto.Message {
	return req("PutSecret", "name: db, secret: {"+fields+"}", args...)
}

func (f fixture) secret(request proto.Message) *berthv1.Secret {
	f.t.Helper()
	return f.ok(request).(*berthv1.Secret)
}

func (f fixture) storedVersions() int { return strings.Count("\n"+f.dump(), "\nsecret_versions ") }

func TestASecretHasAVersionForEachChangeOfItsValues(t *testing.T) {
	f := newFixture(t)
	first := f.secret(db("data: {user: u, password: one}"))
	assert.Equal(t, []string{"password", "user"}, first.GetKeys())
	assert.EqualValues(t, 1, first.GetVersion())

	f.bothWays(func(t *testing.T, f fixture) {
		f.storesNothing(func() {
			assertSame(t, first, f.secret(db("data: {user: u}, binary_data: {password: b25l}")))
			assertSame(t, first, f.secret(&berthv1.PutSecretRequest{Project: "demo", Environment: "staging", Name: "db", Secret: first}))
			f.refused(with(db("data: {a: b}"), "create_only: true"), codes.AlreadyExists, "already exists")
			f.refused(db("data: {a: b}, etag: stale"), codes.Aborted, "has changed")
		})
	})

	second := f.secret(db("data: {password: two}, etag: %s", first.GetEtag()))
	assert.Equal(t, []string{"password"}, second.GetKeys())
	assert.EqualValues(t, 2, second.GetVersion())
	assert.Equal(t, 1, f.storedVersions())
}

func TestSecretsAreListedByScopeAndSeenInTheirOwnAlone(t *testing.T) {
	f := newFixture(t)
	f.putEnvironment("production", "")
	f.ok(with(db("data: {password: p}"), "environment: production"))
	f.ok(with(db("data: {a: b}"), "name: other"))
	list := func(fields string) *berthv1.ListSecretsResponse {
		return f.ok(req("ListSecrets", "%s", fields)).(*berthv1.ListSecretsResponse)
	}

	assert.Equal(t, []string{"other"}, each(list("").GetSecrets(), (*berthv1.Secret).GetName))
	page := list("environment: '-', page_size: 1")
	assert.Equal(t, "db", page.GetSecrets()[0].GetName())
	assert.Equal(t, "other", list("environment: '-', page_token: " + page.GetNextPageToken()).GetSecrets()[0].GetName())
	f.refused(req("GetSecret", "name: db"), codes.NotFound, `has no secret "db" in environment "staging"`)
	f.refuseAlike(refusal{job(usesDB), `spec.secret_env["PASSWORD"].secret`, `has no secret "db" in environment "staging"`})
}

func TestRotationMakesARevisionOfWhatRunsAndNoRunOfAJob(t *testing.T) {
	f := newFixture(t)
	f.ok(db("data: {password: one}"))
	train := with(spec("job: {}, "+usesDB), "name: train")
	asked := f.deployment(train)
	f.settle(f.deployment(spec("service: {}, " + usesDB)))
	f.ok(service("name: bystander"))
	f.putEnvironment("staging", "defaults: {resources: {cpu: 700m}}")

	assert.Equal(t, []string{"app", "train"}, f.secret(db("data: {password: two}")).GetUsedBy())
	assert.Equal(t, berthv1.PhasePending, f.get().GetStatus().GetPhase())
	revisions := f.revisions()
	require.Len(t, revisions, 2)
	assert.EqualValues(t, 2, revisions[0].GetSecrets()["db"].GetVersion())
	assertSame(t, revisions[1].GetSpec(), revisions[0].GetSpec())
	assert.EqualValues(t, 1, f.deployment(req("GetDeployment", "name: bystander")).GetGeneration())

	f.putEnvironment("staging", "")
	assertSame(t, asked, f.deployment(train))
	assert.Equal(t, "apply-1", f.deployment(with(proto.Clone(train), "deployment: {labels: {a: b}}")).GetStatus().GetRun())
	assert.Equal(t, 2, f.storedVersions(), "the job's run keeps its own")
	run, err := f.Store.Run(t.Context(), asked.GetUid(), "apply-1")
	require.NoError(t, err)
	run.Released = true
	require.NoError(t, f.Store.SaveRun(t.Context(), asked.GetUid(), run))
	f.ok(with(train, "deployment: {spec: {args: [again]}}"))
	assert.Equal(t, 1, f.storedVersions())
}

func TestValuesThatCannotServeAreRefusedForTheSpecAndForTheSecret(t *testing.T) {
	f := newFixture(t)
	f.ok(db(`data: {password: p, .dockerconfigjson: '{"auths": {"r": {}}, "credsStore": "desktop"}'}, binary_data: {store: AP8=}`))
	f.ok(spec("job: {}, " + usesDB))

	f.refuseAlike(
		refusal{job("secret_env: {A: {secret: db, key: pasword}}"), `spec.secret_env["A"].key`, `has no key "pasword"; did you mean "password"?`},
		refusal{job("secret_files: {/a: {secret: db, key: user}}"), `spec.secret_files["/a"].key`, `has no key "user"`},
		refusal{job("secret_env: {A: {secret: db, key: store}}"), `spec.secret_env["A"].key`, "use secret_files"},
		refusal{job("image_pull_secrets: [db]"), "spec.image_pull_secrets[0]", "is not a Docker config.json with credentials"},
		refusal{job(usesDB + ", env: {PASSWORD: p}"), `spec.secret_env["PASSWORD"]`, "is in env too"},
		refusal{job("files: {/a: x}, secret_files: {/a: {secret: db, key: store}}"), `spec.files["/a"]`, `is in the way of spec.secret_files["/a"]`},
		refusal{fresh("service: {}, secret_env: {PORT: {secret: db, key: password}}"), `spec.secret_env["PORT"]`, "is set by Knative"},
		refusal{db("data: {user: u}"), "data", `would break spec.secret_env["PASSWORD"].key of deployment "app"`},
	)
}

func TestInvariant5ASecretInUseStaysAndKeepsItsProjectAndEnvironment(t *testing.T) {
	f := newFixture(t)
	f.ok(db("data: {password: p}"))
	f.ok(spec("service: {}, " + usesDB))
	f.refused(req("DeleteSecret", "name: db"), codes.FailedPrecondition, `secret "db" is used by app`)

	f.remove(f.get())
	f.refused(req("DeleteProject", "name: demo"), codes.FailedPrecondition, "or secrets")
	f.refused(req("DeleteEnvironment", "name: staging"), codes.FailedPrecondition, "or secrets")
	f.ok(req("DeleteSecret", "name: db"))
	assert.Zero(t, f.storedVersions())
}

func TestInvariant8SecretValuesAreEncryptedAtRestAndInNoResponseOrLog(t *testing.T) {
	const value = "S3cret_Value"
	newFixture(t).bothWays(func(t *testing.T, f fixture) {
		told := []any{f.ok(db("data: {password: %s}", value)), f.ok(spec("service: {}, " + usesDB)), f.ok(db("data: {password: %s2}", value))}
		for _, request := range []proto.Message{
			req("GetSecret", "name: db"), req("ListSecrets", ""), req("ListRevisions", ""), req("ListEvents", ""),
			db("data: {password: %s, a b: %[1]s}", value), db(`data: {password: "%s\0"}`, value), db("data: {other: %s}", value),
		} {
			answer, err := f.call(request)
			told = append(told, answer, err)
		}
		for _, body := range []string{`{"binary_data": {"a": "?!"}}`, `{"binary_data": {"a": "?x"}}`, `{"data": "?"}`, `{"data": {"a": ["?"]}}`} {
			code, answer := f.fetch("PUT", "/v1/projects/demo/environments/staging/secrets/db", strings.ReplaceAll(body, "?", value))
			assert.Equal(t, 400, code, body)
			assert.Contains(t, answer, "field_violations", body)
			told = append(told, answer)
		}
		for _, text := range []string{fmt.Sprint(told), f.dump(), f.log()} {
			assert.NotContains(t, text, value)
			assert.NotContains(t, text, base64.StdEncoding.EncodeToString([]byte(value)))
		}
	})
}

func TestTheEncryptionKeyCanBeReplaced(t *testing.T) {
	newKey := "base64key://" + strings.Repeat("n", 43) + "="
	f := newFixture(t)
	for i := range 101 { // More than one batch.
		f.ok(with(db("data: {password: p}"), "name: s%d", i))
	}
	restart := func(keys string) {
		f.Stop()
		f.Server = servertest.Start(t, servertest.Options{DatabaseURL: f.DatabaseURL, Platform: func(c *platform.Config) { c.EncryptionKey = keys }})
	}

	restart(newKey + ", " + servertest.EncryptionKey)
	f.storesNothing(func() { restart(newKey) })
	assert.EqualValues(t, 1, f.secret(with(db("data: {password: p}"), "name: s100")).GetVersion(), "the value reads as it was")
	assert.Equal(t, "Bearer "+clusterToken, f.signsInAs())
	_, err := platform.New(t.Context(), platform.Config{Store: f.Store, EncryptionKey: servertest.EncryptionKey})
	assert.ErrorContains(t, err, "the encryption key is not the one")
}
