//go:build integration && full

package usage

import (
	"cmp"
	"sync"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/types"
	"k8s.io/apimachinery/pkg/watch"
	"k8s.io/client-go/kubernetes"
	"k8s.io/client-go/tools/clientcmd"

	berthv1 "github.com/berth-ml/berth/api/berth/v1"
	"github.com/berth-ml/berth/internal/client"
	"github.com/berth-ml/berth/internal/manifest"
	"github.com/berth-ml/berth/internal/sandbox/berthtest"
	"github.com/berth-ml/berth/internal/sandbox/kwoktest"
	"github.com/berth-ml/berth/internal/sandbox/pgtest"
)

const (
	patience, tick = 5 * time.Minute, 100 * time.Millisecond
	// Kubernetes keeps time to the second, so the pods have to live long for that to be within 1%.
	stage = 40 * time.Second

	usdPerCore, usdPerGiB = 0.04, 0.005
)

func TestMain(m *testing.M) { pgtest.Main(m) }

// sizes has the cores and GiB of each deployment's pods.
var sizes = map[string][2]float64{"db": {2, 4}, "scorer": {0.5, 1}}

func TestUsageAgreesWithThePodsLifetimesAcrossAKill(t *testing.T) {
	ctx, cluster := t.Context(), kwoktest.Start(t, 2)
	config, err := clientcmd.RESTConfigFromKubeConfig(cluster.Kubeconfig())
	require.NoError(t, err)
	kube := kubernetes.NewForConfigOrDie(config)
	pods := watchPods(t, kube)
	server := berthtest.Start(t, berthtest.Build(t), pgtest.URL(t))
	api, err := client.New(server.URL, server.Token)
	require.NoError(t, err)
	defer api.Close()

	_, err = api.Projects.PutProject(ctx, &berthv1.PutProjectRequest{Name: "demo"})
	require.NoError(t, err)
	_, err = api.Environments.PutEnvironment(ctx, &berthv1.PutEnvironmentRequest{Name: "staging", Environment: &berthv1.Environment{
		Cluster:        &berthv1.ClusterConnection{Server: cluster.Server(), CaCertificate: string(cluster.CA()), Token: cluster.Token()},
		ServiceRuntime: berthv1.RuntimeKubernetes, Prices: &berthv1.Prices{Cpu: new(usdPerCore), MemoryGib: new(usdPerGiB)},
	}})
	require.NoError(t, err)
	put := func(name, spec string) {
		documents, err := manifest.Parse[*berthv1.Deployment](name, []byte("spec: {image: model, "+spec+"}"))
		require.NoError(t, err)
		_, err = api.Deployments.PutDeployment(ctx, &berthv1.PutDeploymentRequest{Project: "demo", Environment: "staging", Name: name, Deployment: documents[0].Message})
		require.NoError(t, err)
	}
	until := func(condition func() bool) { require.Eventually(t, condition, patience, tick) }
	untilLived := func(stages float64) {
		until(func() bool { return pods.hours()["db"] >= 3*stages*stage.Hours() })
	}

	put("db", `resources: {cpu: "2", memory: 4Gi}, stateful: {replicas: 3}`)
	put("scorer", `resources: {cpu: 500m, memory: 1Gi}, service: {visibility: cluster_local, min_replicas: 2, max_replicas: 2}`)
	untilLived(1)

	// While no server runs, the service gets more pods. The next server takes them away again.
	server.Kill()
	_, err = kube.AppsV1().Deployments("demo-staging").Patch(ctx, "scorer", types.MergePatchType, []byte(`{"spec": {"replicas": 4}}`), metav1.PatchOptions{})
	require.NoError(t, err)
	untilLived(2)
	server.Restart(t)
	untilLived(3)
	put("db", `resources: {cpu: "2", memory: 4Gi}, args: [new], stateful: {replicas: 3}`)
	untilLived(4)
	for name := range sizes {
		_, err := api.Deployments.DeleteDeployment(ctx, &berthv1.DeleteDeploymentRequest{Project: "demo", Environment: "staging", Name: name})
		require.NoError(t, err)
	}
	until(func() bool {
		left, err := api.Deployments.ListDeployments(ctx, &berthv1.ListDeploymentsRequest{Project: "demo", Environment: "staging"})
		return err == nil && len(left.GetDeployments()) == 0
	})

	var want [3]float64
	seen := pods.hours()
	for name, size := range sizes {
		want[0], want[1] = want[0]+seen[name]*size[0], want[1]+seen[name]*size[1]
	}
	want[2] = want[0]*usdPerCore + want[1]*usdPerGiB
	var report *berthv1.Usage
	require.EventuallyWithT(t, func(c *assert.CollectT) {
		report, err = api.Usage.GetUsage(ctx, &berthv1.GetUsageRequest{GroupBy: "deployment"})
		require.NoError(c, err)
		total := report.GetTotal()
		assert.InEpsilonSlice(c, want[:], []float64{total.GetCpuHours(), total.GetMemoryGibHours(), total.GetUsd()}, 0.01)
		for _, row := range report.GetRows() {
			assert.InEpsilon(c, seen[row.GetDeployment()], row.GetAmounts().GetPodHours(), 0.01, row.GetDeployment())
		}
	}, time.Minute, tick)
	for _, row := range report.GetRows() {
		name, hours := row.GetDeployment(), row.GetAmounts().GetPodHours()
		t.Logf("%s: %.1f pod seconds seen, %.1f metered", name, seen[name]*3600, hours*3600)
	}
	t.Logf("core hours, GiB hours and dollars: %.5f seen; %v", want, report.GetTotal())
}

// A podWatch times pods by its own clock, and reads no time from them.
type podWatch struct {
	mu    sync.Mutex
	lives map[types.UID]life
}

type life struct {
	deployment string
	from, to   time.Time
}

func watchPods(t *testing.T, kube kubernetes.Interface) *podWatch {
	changes, err := kube.CoreV1().Pods("demo-staging").Watch(t.Context(), metav1.ListOptions{})
	require.NoError(t, err)
	w := &podWatch{lives: map[types.UID]life{}}
	go func() {
		for change := range changes.ResultChan() {
			if pod, ok := change.Object.(*corev1.Pod); ok && pod.Spec.NodeName != "" {
				w.see(pod, change.Type == watch.Deleted || pod.Status.Phase == corev1.PodSucceeded || pod.Status.Phase == corev1.PodFailed)
			}
		}
	}()
	return w
}

func (w *podWatch) see(pod *corev1.Pod, ended bool) {
	w.mu.Lock()
	defer w.mu.Unlock()
	l := cmp.Or(w.lives[pod.UID], life{deployment: pod.Labels["berth.dev/deployment"], from: time.Now()})
	if ended {
		l.to = cmp.Or(l.to, time.Now())
	}
	w.lives[pod.UID] = l
}

// hours returns how long each deployment's pods have lived so far.
func (w *podWatch) hours() map[string]float64 {
	w.mu.Lock()
	defer w.mu.Unlock()
	hours := map[string]float64{}
	for _, l := range w.lives {
		hours[l.deployment] += cmp.Or(l.to, time.Now()).Sub(l.from).Hours()
	}
	return hours
}
