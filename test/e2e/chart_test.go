//go:build e2e && full

package e2e

import (
	"bufio"
	"crypto/rand"
	"crypto/tls"
	"encoding/base64"
	"fmt"
	"io"
	"net/http"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/client-go/util/cert"

	berthv1 "github.com/berth-ml/berth/api/berth/v1"
	"github.com/berth-ml/berth/internal/sandbox"
	"github.com/berth-ml/berth/internal/sandbox/image"
	"github.com/berth-ml/berth/internal/sandbox/progress"
	"github.com/berth-ml/berth/internal/sandbox/toolchain"
)

func TestChartInstallsABerthThatDeploysAServiceAndOutlastsAnUpgrade(t *testing.T) {
	t.Parallel()
	r := newRelease(t)
	staging, err := api.Environments.GetEnvironment(t.Context(), &berthv1.GetEnvironmentRequest{Name: "staging"})
	require.NoError(t, err)
	ingressPort := fmt.Sprint(staging.GetIngress().GetPort())

	r.install(`
capacity: {enabled: true, replicas: 1, extraArgs: [--scheduler-names=charted], resources: {requests: {cpu: 10m}}}
ingress: {enabled: true, host: localhost}
service: {annotations: {traefik.ingress.kubernetes.io/service.serversscheme: h2c}}`)
	assert.Equal(t, "2", r.kubectl("get", "deployment", "berth", "-o", "jsonpath={.status.readyReplicas}"))
	eventually(t, func(c *assert.CollectT) {
		budget, err := kube.PolicyV1().PodDisruptionBudgets(r.namespace).Get(t.Context(), "berth", metav1.GetOptions{})
		require.NoError(c, err)
		assert.EqualValues(c, 1, budget.Status.DisruptionsAllowed)
	})
	assert.Contains(t, must(t, "kubectl", "get", "--raw", "/api/v1/namespaces/"+r.namespace+"/services/berth-metrics:metrics/proxy/metrics"), "# TYPE berth_")

	r.env = append(r.env, "BERTH_URL=http://localhost:"+ingressPort)
	r.untilBerth("project", "list")
	r.berth("project", "create", r.project)
	r.berth("environment", "create", "own", "--in-cluster", "--ingress-port", ingressPort)
	r.berth("environment", "check", "own")
	r.berth("secret", "set", "greeting", "--from-literal", "text=from the chart")
	service := fmt.Sprintf("http://hello.%s-own.localhost:%s", r.project, ingressPort)
	deploy := func(more string) {
		manifest := "{name: hello, spec: {" + hello + ", resources: {cpu: 10m}, secret_env: {GREETING: {secret: greeting, key: text}}, service: {min_replicas: 1}" + more + "}}"
		r.berth("apply", "-f", tempFile(t, []byte(manifest)))
	}
	deploy("")
	untilAnswers(t, service, "from the chart")

	// The sandbox's own scheduler has the usual name.
	r.berth("apply", "-f", tempFile(t, []byte("{name: placed, spec: {"+shell("true")+", resources: {cpu: 10m}, volumes: ["+dataVolume+"], pod_overrides: {spec: {schedulerName: charted}}, job: {}}}")))

	certificate, key, err := cert.GenerateSelfSignedCertKey("localhost", nil, nil)
	require.NoError(t, err)
	certFile := tempFile(t, certificate)
	r.kubectl("create", "secret", "tls", "tls", "--cert", certFile, "--key", tempFile(t, key))
	r.kubectl("create", "secret", "generic", "profiles", "--from-literal=token="+r.kubectl("create", "token", "berth"),
		"--from-literal=profiles.yaml={apiVersion: v1, kind: Config, users: [{name: mounted, user: {tokenFile: token}}]}")
	r.install(`
tls: {secretName: tls}
credentialProfiles: {secretName: profiles}
issuers: {people: {issuer: "http://localhost:5556", client_id: berth}}`)
	url := "https://localhost:" + r.forward()
	r.env = append(r.env, "BERTH_URL="+url, "BERTH_CA_FILE="+certFile)

	// A new revision needs the secret, which the servers before these encrypted.
	deploy(", env: {UPGRADED: upgraded}")
	untilAnswers(t, service+"/env?name=UPGRADED", "upgraded")
	assert.Contains(t, refusalOfStranger(t, url, certificate), "http://localhost:5556")
	apiServer := must(t, "kubectl", "-n", "default", "get", "service", "kubernetes", "-o", "jsonpath=https://{.spec.clusterIP}")
	r.berth("environment", "create", "profiled", "--server", apiServer, "--ca-file", tempFile(t, kubeConfig.CAData), "--credential-profile", "mounted")
	r.berth("environment", "check", "profiled")

	must(t, r.helm, "uninstall", "berth", "-n", r.namespace)
	assert.Empty(t, must(t, "kubectl", "get", "clusterroles,clusterrolebindings", "--field-selector", "metadata.name=berth:"+r.namespace+":berth", "-o", "name"))
	r.kubectl("get", "secret", "berth")
	untilAnswers(t, service, "from the chart")
}

// A release is the chart's, in a namespace that has what the chart asks for.
type release struct {
	t                        *testing.T
	helm, namespace, project string
	// env points the berth command at it.
	env []string
}

const chartPostgres = `{
  "apiVersion": "v1", "spec": {
    "terminationGracePeriodSeconds": 1,
    "securityContext": {"runAsNonRoot": true, "seccompProfile": {"type": "RuntimeDefault"}},
    "containers": [{
      "name": "postgres", "image": "dev.local/postgres:1",
      "securityContext": {"allowPrivilegeEscalation": false, "capabilities": {"drop": ["ALL"]}},
      "readinessProbe": {"tcpSocket": {"port": 5432}, "periodSeconds": 1}}]}}`

func newRelease(t *testing.T) *release {
	r := &release{t: t, namespace: uniqueName("chart"), project: uniqueName("e2e")}
	token := "berth_" + rand.Text()
	r.env = []string{"BERTH_TOKEN=" + token, "BERTH_PROJECT=" + r.project, "BERTH_ENVIRONMENT=own"}
	tools, err := toolchain.Open(progress.New(os.Stderr))
	require.NoError(t, err)
	r.helm, err = tools.Helm(t.Context())
	require.NoError(t, err)
	loadChartImages(t, tools)

	must(t, "kubectl", "create", "namespace", r.namespace)
	t.Cleanup(func() {
		if t.Failed() {
			t.Log(execute(t, "", "kubectl", "-n", r.namespace, "get", "pods,events").stdout)
			t.Log(execute(t, "", "kubectl", "-n", r.namespace, "logs", "--selector", "app.kubernetes.io/name", "--tail", "30", "--prefix").stdout)
		}
		must(t, r.helm, "uninstall", "berth", "-n", r.namespace, "--ignore-not-found")
		must(t, "kubectl", "delete", "namespace", r.namespace, r.project+"-own", "--ignore-not-found", "--wait=false")
	})
	must(t, "kubectl", "label", "namespace", r.namespace, "pod-security.kubernetes.io/enforce=restricted")
	r.kubectl("create", "secret", "generic", "berth",
		"--from-literal=database-url=postgres://berth@postgres/postgres?sslmode=disable",
		"--from-literal=encryption-key=base64key://"+base64.StdEncoding.EncodeToString([]byte((rand.Text() + rand.Text())[:32])),
		"--from-literal=bootstrap-token="+token)
	r.kubectl("wait", "--for=create", "serviceaccount/default", "--timeout", patience.String())
	r.kubectl("run", "postgres", "--image=dev.local/postgres:1", "--labels=app.kubernetes.io/name=postgres", "--port=5432", "--overrides", chartPostgres)
	r.kubectl("expose", "pod", "postgres", "--port=5432")
	r.kubectl("wait", "--for=condition=Ready", "pod/postgres", "--timeout", patience.String())
	return r
}

// loadChartImages makes images of the checkout's berth and the toolchain's
// Postgres. They take the host's C library along, since a static berth would
// mean compiling every dependency again.
func loadChartImages(t *testing.T, tools *toolchain.Toolchain) {
	berth, err := exec.LookPath("berth")
	require.NoError(t, err)
	prefix, err := tools.Postgres(t.Context())
	require.NoError(t, err)
	const startPostgres = `"$0/initdb" --username berth --no-locale --encoding UTF8 --no-sync /tmp/data &&
		echo host all all all trust >> /tmp/data/pg_hba.conf &&
		exec "$0/postgres" -D /tmp/data --listen_addresses='*' --fsync=off`

	load := func(recipe image.Recipe, linked ...string) {
		for _, program := range linked {
			libraries, err := image.Libraries(t.Context(), program)
			require.NoError(t, err)
			recipe.HostPaths = append(recipe.HostPaths, libraries...)
		}
		archive, err := recipe.Archive()
		require.NoError(t, err)
		defer archive.Close()
		content, err := io.ReadAll(archive)
		require.NoError(t, err)
		_, err = sandbox.Load(t.Context(), os.Getenv("BERTH_SANDBOX_DIR"), tempFile(t, content), "", progress.New(io.Discard))
		require.NoError(t, err)
	}
	capacity, err := exec.LookPath("berth-capacity")
	require.NoError(t, err)
	load(image.Recipe{Name: "dev.local/berth:1", Programs: []string{berth, capacity}, Entrypoint: []string{"/bin/berth"}}, berth, capacity)
	bin := filepath.Join(prefix, "bin")
	load(image.Recipe{
		Name: "dev.local/postgres:1", User: "65534", Cmd: []string{"sh", "-c", startPostgres, bin},
		Programs: []string{toolchain.SystemProgram("busybox")}, Applets: []string{"sh"}, HostPaths: []string{prefix},
	}, filepath.Join(bin, "initdb"), filepath.Join(bin, "postgres"))
}

// install installs or upgrades the release, and waits until only its new servers are left.
func (r *release) install(values string) {
	r.t.Helper()
	must(r.t, r.helm, "upgrade", "--install", "berth", "../../deploy/chart/berth", "-n", r.namespace, "--values", tempFile(r.t, []byte(values)),
		"--set-string", "image.repository=dev.local/berth,image.tag=1,resources.requests.cpu=10m")
	r.kubectl("rollout", "status", "deployment/berth")
	eventually(r.t, func(c *assert.CollectT) {
		pods, err := kube.CoreV1().Pods(r.namespace).List(r.t.Context(), metav1.ListOptions{LabelSelector: "app.kubernetes.io/name=berth"})
		require.NoError(c, err)
		assert.Equal(c, 2, len(pods.Items))
	})
}

func (r *release) kubectl(args ...string) string {
	r.t.Helper()
	return must(r.t, append([]string{"kubectl", "-n", r.namespace}, args...)...)
}

func (r *release) command(args []string) []string {
	return slices.Concat([]string{"env"}, r.env, []string{"berth"}, args)
}

func (r *release) berth(args ...string) {
	r.t.Helper()
	got := execute(r.t, "", r.command(args)...)
	require.Zero(r.t, got.code, "berth %q:\n%s%s", args, got.stdout, got.stderr)
}

// untilBerth waits, since a plain ingress does not say when it has a route.
func (r *release) untilBerth(args ...string) {
	r.t.Helper()
	eventually(r.t, func(c *assert.CollectT) {
		got := execute(r.t, "", r.command(args)...)
		assert.Zero(c, got.code, got.stderr)
	})
}

// forward returns a port on loopback that leads to the release's Service, as the chart's notes advise.
func (r *release) forward() string {
	cmd := exec.CommandContext(r.t.Context(), "kubectl", "-n", r.namespace, "port-forward", "--address=127.0.0.1", "service/berth", ":7070")
	var complaints strings.Builder
	cmd.Stderr = &complaints
	stdout, err := cmd.StdoutPipe()
	require.NoError(r.t, err)
	require.NoError(r.t, cmd.Start())
	r.t.Cleanup(func() {
		_ = cmd.Wait() // The test's context has killed it.
		if r.t.Failed() {
			r.t.Log(complaints.String())
		}
	})
	line, err := bufio.NewReader(stdout).ReadString('\n')
	require.NoError(r.t, err)
	port := regexp.MustCompile(`127\.0\.0\.1:(\d+)`).FindStringSubmatch(line)
	require.NotNil(r.t, port, line)
	return port[1]
}

// refusalOfStranger returns what a caller without a token is told, which says where to sign in.
func refusalOfStranger(t *testing.T, url string, certificate []byte) string {
	roots, err := cert.NewPoolFromBytes(certificate)
	require.NoError(t, err)
	stranger := http.Client{Transport: &http.Transport{TLSClientConfig: &tls.Config{RootCAs: roots}}, Timeout: patience}
	response, err := stranger.Get(url + "/v1/caller")
	require.NoError(t, err)
	defer response.Body.Close()
	body, err := io.ReadAll(response.Body)
	require.NoError(t, err)
	assert.Equal(t, http.StatusUnauthorized, response.StatusCode)
	return string(body)
}
