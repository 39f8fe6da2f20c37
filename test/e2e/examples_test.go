//go:build e2e

package e2e

import (
	"context"
	"net"
	"path/filepath"
	"regexp"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"google.golang.org/grpc"
	"google.golang.org/grpc/credentials/insecure"
	"google.golang.org/grpc/health/grpc_health_v1"
	"google.golang.org/protobuf/types/known/structpb"

	berthv1 "github.com/berth-ml/berth/api/berth/v1"
)

const examples = "../../examples"

var printedURL = regexp.MustCompile(`http://\S+`)

// Not parallel, as one of them takes GPUs. Those in its folders need more than
// an apply, and are in environment_test.go and config_test.go.
func TestExamples(t *testing.T) {
	checks := map[string]func(t *testing.T, p project, url string){
		"hello.yaml": func(t *testing.T, _ project, url string) {
			answers(t, url, "Hello from Berth")
		},
		"guarded.yaml": func(t *testing.T, _ project, url string) {
			answers(t, url, "one")
		},
		"autoscaled.yaml": func(t *testing.T, _ project, url string) {
			answers(t, url+"/env?name=MODEL_VERSION", "1.10")
		},
		"grpc.yaml": func(t *testing.T, _ project, url string) {
			conn, err := grpc.NewClient("passthrough:///"+strings.TrimPrefix(url, "http://"), grpc.WithTransportCredentials(insecure.NewCredentials()),
				grpc.WithContextDialer(func(ctx context.Context, address string) (net.Conn, error) { return dialIngress(ctx, "tcp", address) }))
			require.NoError(t, err)
			defer conn.Close()
			health, err := grpc_health_v1.NewHealthClient(conn).Check(t.Context(), &grpc_health_v1.HealthCheckRequest{})
			require.NoError(t, err)
			assert.Equal(t, grpc_health_v1.HealthCheckResponse_SERVING, health.GetStatus())
		},
		"stateful.yaml": func(t *testing.T, p project, url string) {
			assert.Contains(t, fetchFromPod(p, url), "UTC")
		},
		"job.yaml": func(t *testing.T, p project, _ string) {
			for _, shard := range []string{"0", "1", "2"} {
				assert.Contains(t, p.berth("logs", "backfill"), "shard "+shard+" is done")
			}
		},
		"nightly.yaml": func(t *testing.T, p project, _ string) {
			assert.Contains(t, p.berth("describe", "nightly"), "Next run:")
			p.berth("run", "nightly", "--env", "DAY=today")
			assert.Equal(t, "scoring today\n", p.berth("logs", "nightly"))
		},
		"cell.yaml": func(t *testing.T, p project, _ string) {
			assert.Contains(t, p.berth("logs", "alone"), "training on GPU-")
		},
		"spark.yaml": func(t *testing.T, p project, _ string) {
			assert.Contains(t, p.berth("logs", "pi"), "Pi is roughly 3.1")
		},
		"distributed.yaml": func(t *testing.T, p project, _ string) {
			assert.Contains(t, p.berth("logs", "ring"), "welcome, from rank 0 of 2")
			assert.Contains(t, p.berth("logs", "ring"), "rank 1 is here")
		},
		"model-server.yaml": func(t *testing.T, p project, url string) {
			answers(t, url, "model 7")
			assert.Contains(t, p.berth("logs", "model-server", "--container", "metrics"), "9000")
			assert.Equal(t, "models.staging.example.com", p.kubectl("get", "virtualservices", "-o", "jsonpath={.items[*].spec.hosts[*]}"))
		},
		"gpu-job.yaml": func(t *testing.T, p project, _ string) {
			assert.Regexp(t, `^training on GPU-\d,GPU-\d\n$`, p.berth("logs", "train"))
		},
	}
	files, err := filepath.Glob(filepath.Join(examples, "*.yaml"))
	require.NoError(t, err)
	require.Len(t, files, len(checks))
	environment := newProxiedEnvironment(t, func(*berthv1.Environment) {})
	for _, file := range files {
		t.Run(filepath.Base(file), func(t *testing.T) {
			t.Parallel()
			require.Contains(t, checks, filepath.Base(file))
			p := newProject(t).in(environment.name)
			assert.Contains(t, p.berth("plan", "-f", file), "would be created")
			require.Empty(t, environment.writesTo(p), "a plan writes nothing")
			url := printedURL.FindString(p.berth("apply", "-f", file))
			assertSecondApplyWritesNothing(t, environment, p, file)
			checks[filepath.Base(file)](t, p, url)
		})
	}
}

func assertSecondApplyWritesNothing(t *testing.T, environment *proxied, p project, file string) {
	written, exported := environment.writesTo(p), p.berth("export", "--all")
	require.NotEmpty(t, written)
	// The next run of a job in a cell has to wait for a machine.
	assert.Regexp(t, `^\S+ is up to date\n(  It fits after a boot.*\n  It costs .*\n)?$`, p.berth("plan", "-f", file))
	assert.Contains(t, p.try("", "apply", "-f", file).stderr, "unchanged")
	assert.Contains(t, p.try(exported, "apply", "-f", "-").stderr, "unchanged")

	// The worker hears of neither, so another spelling has it make a whole pass.
	all, err := api.Deployments.ListDeployments(t.Context(), &berthv1.ListDeploymentsRequest{Project: p.name, Environment: p.environment})
	require.NoError(t, err)
	d := all.GetDeployments()[0]
	d.Spec.PodOverrides = &structpb.Struct{}
	respelt, err := api.Deployments.PutDeployment(t.Context(), &berthv1.PutDeploymentRequest{Project: p.name, Environment: p.environment, Name: d.GetName(), Deployment: d})
	require.NoError(t, err)
	require.Greater(t, respelt.GetGeneration(), d.GetGeneration())
	p.berth("wait", d.GetName())
	assert.Equal(t, written, environment.writesTo(p))
}

// fetchFromPod returns what a URL answers inside the cluster.
func fetchFromPod(p project, url string) string {
	p.t.Helper()
	d := p.deployment(uniqueName("fetch"))
	d.apply(shell("until wget -qO- "+url+" 2>/dev/null; do sleep 1; done") + ", job: {deadline: 2m}")
	return strings.TrimSpace(p.berth("logs", d.name))
}
