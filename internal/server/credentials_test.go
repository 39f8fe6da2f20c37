//go:build integration

package server_test

import (
	"encoding/base64"
	"fmt"
	"net/http"
	"path/filepath"
	"strings"
	"syscall"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"google.golang.org/grpc/codes"
	"google.golang.org/protobuf/proto"
	clientcmdapi "k8s.io/client-go/tools/clientcmd/api"
	"k8s.io/client-go/util/cert"

	berthv1 "github.com/berth-ml/berth/api/berth/v1"
	"github.com/berth-ml/berth/internal/platform"
	"github.com/berth-ml/berth/internal/server/servertest"
)

var encode = base64.StdEncoding.EncodeToString

// kubeconfigFields returns the cluster's fields in a kubeconfig.
func (c *fakeCluster) kubeconfigFields() string {
	return fmt.Sprintf("server: %q, certificate-authority-data: %s", c.URL, encode(c.ca()))
}

// signsInAs returns what the cluster of staging sees of the stored credentials.
func (f fixture) signsInAs() any {
	f.t.Helper()
	f.ok(spec("stateful: {}"))
	f.ok(req("ListPods", ""))
	return f.cluster.caller.Load()
}

func TestInvariant8CredentialsAreEncryptedAtRestAndInNoResponseOrLog(t *testing.T) {
	certificate, key, err := cert.GenerateSelfSignedCertKey("localhost", nil, nil)
	require.NoError(t, err)
	f := newFixture(t).over(overREST)
	cluster := f.cluster.kubeconfigFields()
	for name, c := range map[string]struct {
		put             proto.Message
		caller, private string
	}{
		"a token":              {connection("%s, token: \"s3cret-one\\n\"", f.cluster.fields()), "Bearer s3cret-one", "s3cret-one"},
		"a kubeconfig's token": {kubeconfig(cluster, "token: s3cret-two"), "Bearer s3cret-two", "s3cret-two"},
		"a client certificate": {
			kubeconfig(cluster, fmt.Sprintf("client-certificate-data: %s, client-key-data: %s", encode(certificate), encode(key))),
			"certificate", strings.Split(string(key), "\n")[2],
		},
	} {
		f.run(name, func(t *testing.T, f fixture) {
			answers := fmt.Sprint(f.ok(c.put), f.ok(req("GetEnvironment", "name: staging")), f.over(overGRPC).ok(req("ListEnvironments", "")))
			assert.Equal(t, c.caller, f.signsInAs())
			for _, text := range []string{answers, f.dump(), f.log()} {
				assert.NotContains(t, text, c.private)
				assert.NotContains(t, text, encode(key)[:100])
			}
			assert.Contains(t, f.dump(), f.cluster.URL, "the dump misses the environment")
			assert.NotContains(t, f.dump(), `""token""`)
		})
	}
}

func TestInvariant8NoErrorQuotesACredentialWhereverItWasPut(t *testing.T) {
	const secret = "S3cret_Value"
	f := newFixture(t)
	for _, request := range []proto.Message{
		connection(nowhere+", token: Bearer %s", secret),
		connection(nowhere+", token: %s", secret+long(16384)),
		connection("token: t, server: %s", secret),
		connection("token: t, server: 'https://me:%s@127.0.0.1:1'", secret),
		connection("token: t, server: 'https://127.0.0.1:%s'", secret),
		connection(nowhere+", token: t, ca_certificate: %s", secret),
		connection(nowhere+`, token: t, ca_certificate: %q`, string(f.cluster.ca())+"-----BEGIN PRIVATE KEY-----\n"+secret),
		connection(nowhere+", token: t, tls_server_name: %s", secret),
		connection(nowhere+", credential_profile: %s", secret),
		connection("kubeconfig: %s", secret),
		connection("kubeconfig: 'users: %s'", secret),
		kubeconfig(nowhere, "client-key-data: "+secret),
		kubeconfig(nowhere, "password: "+secret),
		with(kubeconfig(nowhere, "token: t"), "environment: {cluster: {context: %s}}", secret),
	} {
		for _, p := range []protocol{overGRPC, overREST} {
			_, err := f.over(p).call(request)
			assertStatus(t, err, codes.InvalidArgument, "cluster.")
			assert.NotContains(t, fmt.Sprint(err), secret)
		}
	}
	for _, body := range []string{
		`{"cluster": "?"}`, `{"cluster": {"token": ["?"]}}`, `{"cluster": {"tokn": "?"}}`, `{"cluster": {"token": ?}}`,
		`{"cluster": {"token": "?", "token": "?"}}`, `{"cluster": {"in_cluster": "?"}}`, `{"cluster": {"token": "?`, `"?"`,
	} {
		code, answer := f.fetch("PUT", "/v1/environments/staging", strings.ReplaceAll(body, "?", secret))
		assert.Equal(t, http.StatusBadRequest, code, body)
		assert.NotContains(t, answer, secret)
	}
	_, answer := f.as(secret).fetch("GET", "/v1/projects?access_token="+secret, "")
	assert.NotContains(t, answer+f.log()+f.dump(), secret)
}

func TestInvariant8CredentialsThatAreLeftOutAreKeptForTheSameConnectionAlone(t *testing.T) {
	f := newFixture(t)
	for _, put := range []proto.Message{environment("description: no cluster"), connection("%s", f.cluster.fields())} {
		f.ok(put)
		assert.Equal(t, "Bearer "+clusterToken, f.signsInAs())
	}
	const words = "is required for a new or changed connection"
	f.refuseAlike(
		refusal{connection("%s", newFakeCluster(t).fields()), "cluster.token", words},
		refusal{connection("server: %q, insecure_skip_tls_verify: true", f.cluster.URL), "cluster.token", words},
		refusal{connection("%s, tls_server_name: other", f.cluster.fields()), "cluster.token", words},
		refusal{connection("%s, token: t, insecure_skip_tls_verify: true", f.cluster.fields()), "cluster.insecure_skip_tls_verify", "cannot be set with a CA"},
	)
}

func TestWhatWasSeenOfAClusterLastsAsLongAsItsConnection(t *testing.T) {
	f := newFixture(t)
	f.discover("staging", "reachable: true, capabilities: {resource_metrics: true}")
	statusAfter := func(put proto.Message) *berthv1.EnvironmentStatus {
		return f.ok(put).(*berthv1.Environment).GetStatus()
	}

	assert.True(t, statusAfter(environment("description: new")).GetReachable())
	assertSame(t, parse(&berthv1.EnvironmentStatus{}, "capabilities: {resource_metrics: true}"), statusAfter(connection("%s, token: rotated", f.cluster.fields())))
	assertSame(t, &berthv1.EnvironmentStatus{}, statusAfter(connection("%s, token: rotated", newFakeCluster(t).fields())))
}

func TestInvariant8AWrongKeyStopsTheStart(t *testing.T) {
	f := newFixture(t)
	_, err := platform.New(t.Context(), platform.Config{Store: f.Store, EncryptionKey: "base64key://" + encode([]byte(long(32)))})
	assert.ErrorContains(t, err, "the encryption key is not the one that this database's values were encrypted with")

	f.Stop()
	f.Server = servertest.Start(t, servertest.Options{DatabaseURL: f.DatabaseURL})
	assert.Equal(t, "Bearer "+clusterToken, f.signsInAs(), "the right key still opens them")
}

func TestInvariant9AKubeconfigCanNeitherRunACommandNorReadAFile(t *testing.T) {
	f := newFixture(t)
	// Whoever opened the pipe would wait for a writer, and never answer.
	ran, pipe := filepath.Join(t.TempDir(), "ran"), filepath.Join(t.TempDir(), "pipe")
	require.NoError(t, syscall.Mkfifo(pipe, 0o600))
	cluster := f.cluster.kubeconfigFields()

	f.refuseAlike([]refusal{
		{kubeconfig(cluster, touch(ran)), "cluster.kubeconfig", "signs in through a plugin"},
		{kubeconfig(cluster, "token: t, "+touch(ran)), "cluster.kubeconfig", "signs in through a plugin"},
		{kubeconfig(cluster, "auth-provider: {name: gcp, config: {cmd-path: touch, cmd-args: "+ran+"}}"), "cluster.kubeconfig", "signs in through a plugin"},
		{kubeconfig(cluster, "tokenFile: "+pipe), "cluster.kubeconfig", "names a file"},
		{kubeconfig(cluster, "token: t, client-certificate: "+pipe), "cluster.kubeconfig", "names a file"},
		{kubeconfig(cluster, "token: t, client-key: "+pipe), "cluster.kubeconfig", "names a file"},
		{kubeconfig(cluster+", certificate-authority: "+pipe, "token: t"), "cluster.kubeconfig", "names a file"},
		{connection("kubeconfig: %s", pipe), "cluster.kubeconfig", "is not the text of a kubeconfig"},
	}...)
	assert.NoFileExists(t, ran)
}

func TestInvariant9OnlyTheServersOwnProfilesRunCommands(t *testing.T) {
	const version = "client.authentication.k8s.io/v1"
	f := newFixtureWith(t, servertest.Options{Platform: func(c *platform.Config) {
		c.CredentialProfiles = map[string]*clientcmdapi.AuthInfo{"cloud": {Exec: &clientcmdapi.ExecConfig{
			APIVersion: version, InteractiveMode: clientcmdapi.NeverExecInteractiveMode,
			Command: "echo", Args: []string{`{"apiVersion": "` + version + `", "kind": "ExecCredential", "status": {"token": "from-the-profile"}}`},
		}}}
	}})
	ran := filepath.Join(t.TempDir(), "ran")
	f.ok(with(kubeconfig(f.cluster.kubeconfigFields(), touch(ran)), "environment: {cluster: {credential_profile: cloud}}"))
	assert.Equal(t, "Bearer from-the-profile", f.signsInAs())
	assert.NoFileExists(t, ran)
	assert.NotContains(t, f.dump()+f.log(), "from-the-profile")

	f.refuseAlike(
		refusal{connection("%s, credential_profile: clod", f.cluster.fields()), "cluster.credential_profile", `did you mean "cloud"?`},
		refusal{connection("%s", f.cluster.fields()), "cluster.token", "is required"},
	)
	f.Server = servertest.Start(t, servertest.Options{DatabaseURL: f.DatabaseURL})
	f.refused(req("ListPods", ""), codes.Unavailable, `this Berth server has no credential profile "cloud"`)
}

// touch returns a kubeconfig's user who signs in by creating a file.
func touch(file string) string {
	return "exec: {apiVersion: client.authentication.k8s.io/v1, interactiveMode: Never, command: touch, args: [" + file + "]}"
}
