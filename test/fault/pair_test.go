//go:build integration

package fault

import (
	"context"
	"fmt"
	"slices"
	"sync"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/api/resource"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/types"
	"k8s.io/apimachinery/pkg/watch"
	"k8s.io/client-go/kubernetes"
	"k8s.io/client-go/rest"
	"k8s.io/client-go/tools/cache"
	"k8s.io/client-go/tools/clientcmd"
	watchtools "k8s.io/client-go/tools/watch"

	berthv1 "github.com/berth-ml/berth/api/berth/v1"
	"github.com/berth-ml/berth/internal/client"
	"github.com/berth-ml/berth/internal/manifest"
	"github.com/berth-ml/berth/internal/sandbox/berthtest"
	"github.com/berth-ml/berth/internal/sandbox/kwoktest"
	"github.com/berth-ml/berth/internal/sandbox/pgtest"
)

// A pair is one server and two clusters, which several stories can share at once.
type pair struct {
	postgres   *pgtest.Server
	server     *berthtest.Server
	api        *client.Client
	east, west *watchedCluster
}

func startPair(t *testing.T) *pair {
	p := &pair{postgres: pgtest.Start(t), east: startWatched(t), west: startWatched(t)}
	p.server = berthtest.Start(t, berthtest.Build(t), p.postgres.URL())
	var err error
	p.api, err = client.New(p.server.URL, p.server.Token)
	require.NoError(t, err)
	t.Cleanup(func() { assert.NoError(t, p.api.Close()) })
	_, err = p.api.Projects.PutProject(t.Context(), &berthv1.PutProjectRequest{Name: project})
	require.NoError(t, err)
	return p
}

// A watchedCluster knows of every Job that was released, and of every pod that was given a node.
type watchedCluster struct {
	*kwoktest.Cluster
	admin *kubernetes.Clientset
	jobs  *jobWatch
	// started has the run of each such pod, by the pod's uid.
	started sync.Map
}

func startWatched(t *testing.T) *watchedCluster {
	c := &watchedCluster{Cluster: kwoktest.Start(t, 1)}
	config, err := clientcmd.RESTConfigFromKubeConfig(c.Kubeconfig())
	require.NoError(t, err)
	config.QPS, config.WarningHandler = -1, rest.NoWarnings{}
	c.admin, c.jobs = kubernetes.NewForConfigOrDie(config), watchJobs(t, config)

	pods := c.admin.CoreV1().Pods(metav1.NamespaceAll)
	list, err := pods.List(t.Context(), metav1.ListOptions{})
	require.NoError(t, err)
	watcher, err := watchtools.NewRetryWatcherWithContext(t.Context(), list.ResourceVersion, &cache.ListWatch{
		WatchFuncWithContext: func(ctx context.Context, options metav1.ListOptions) (watch.Interface, error) {
			return pods.Watch(ctx, options)
		},
	})
	require.NoError(t, err)
	var watching sync.WaitGroup
	watching.Go(func() {
		for event := range watcher.ResultChan() {
			if pod, ok := event.Object.(*corev1.Pod); ok && pod.Spec.NodeName != "" {
				c.started.Store(pod.UID, pod.Labels[labelRun])
			}
		}
		assert.Error(t, t.Context().Err(), "the watch of pods has ended before the test")
	})
	t.Cleanup(watching.Wait)
	return c
}

// A tally is what a cluster has seen of a run.
type tally struct{ releases, started int }

func (c *watchedCluster) tally(run string) (n tally) {
	for _, job := range c.jobs.all() {
		if job.id == run {
			n.releases += job.releases
		}
	}
	for _, of := range c.started.Range {
		if of == run {
			n.started++
		}
	}
	return n
}

// A story has a job, and a run, of its name. The job has an environment and a node of its own in each cluster.
type story struct {
	*rig
	name       string
	api        berthv1.DeploymentServiceClient
	east, west *site
}

// A site is one of a story's environments.
type site struct {
	*watchedCluster
	*gate
	t           *testing.T
	name, story string
}

func (p *pair) story(t *testing.T, name, job string) *story {
	s := &story{rig: &rig{t: t, servers: []*berthtest.Server{p.server}, apis: []*client.Client{p.api}}, name: name, api: p.api.Deployments}
	s.east, s.west = s.addSite(p.east, "east", 1, job), s.addSite(p.west, "west", 2, job)
	return s
}

var nodeSize = corev1.ResourceList{corev1.ResourceCPU: resource.MustParse("8"), corev1.ResourceMemory: resource.MustParse("8Gi")}

func (s *story) addSite(c *watchedCluster, side string, price float64, job string) *site {
	t, ctx := s.t, s.t.Context()
	at := &site{watchedCluster: c, gate: startGate(t, c.APIServer), t: t, name: s.name + "-" + side, story: s.name}
	room := nodeSize.DeepCopy()
	room[corev1.ResourcePods] = resource.MustParse("100")
	_, err := c.admin.CoreV1().Nodes().Create(ctx, &corev1.Node{
		ObjectMeta: metav1.ObjectMeta{Name: s.name, Labels: map[string]string{"story": s.name, corev1.LabelHostname: s.name}},
		Status:     corev1.NodeStatus{Capacity: room, Allocatable: room},
	}, metav1.CreateOptions{})
	require.NoError(t, err)
	// Admission taints it as not ready, and no controller here lifts that.
	_, err = c.admin.CoreV1().Nodes().Patch(ctx, s.name, types.MergePatchType, []byte(`{"spec": {"taints": null}}`), metav1.PatchOptions{})
	require.NoError(t, err)

	_, err = s.apis[0].Environments.PutEnvironment(ctx, &berthv1.PutEnvironmentRequest{Name: at.name, Environment: &berthv1.Environment{
		Cluster: at.connection, Prices: &berthv1.Prices{Cpu: &price, MemoryGib: new(0.0)},
	}})
	require.NoError(t, err)
	s.untilReachable(at.name, true)
	documents, err := manifest.Parse[*berthv1.Deployment]("job.yaml", fmt.Appendf(nil,
		"spec: {image: model, resources: {cpu: 1}, scheduling: {node_selector: {story: %s}}, job: {trigger: manual, %s}}", s.name, job))
	require.NoError(t, err)
	_, err = s.api.PutDeployment(ctx, &berthv1.PutDeploymentRequest{Project: project, Environment: at.name, Name: s.name, Deployment: documents[0].Message})
	require.NoError(t, err)
	_, err = s.api.WaitDeployment(ctx, &berthv1.WaitDeploymentRequest{Project: project, Environment: at.name, Name: s.name})
	require.NoError(t, err)
	return at
}

// fill takes all of the node, until free.
func (at *site) fill() {
	_, err := at.admin.CoreV1().Pods(metav1.NamespaceDefault).Create(at.t.Context(), &corev1.Pod{
		ObjectMeta: metav1.ObjectMeta{Name: at.story},
		Spec:       corev1.PodSpec{NodeName: at.story, Containers: []corev1.Container{{Name: "filler", Image: "filler", Resources: corev1.ResourceRequirements{Requests: nodeSize}}}},
	}, metav1.CreateOptions{})
	require.NoError(at.t, err)
}

func (at *site) free() {
	assert.NoError(at.t, at.admin.CoreV1().Pods(metav1.NamespaceDefault).Delete(at.t.Context(), at.story, *metav1.NewDeleteOptions(0)))
}

// empty reports whether the story's job has neither a Job nor a pod there.
func (at *site) empty() bool {
	own := metav1.ListOptions{LabelSelector: labelDeployment + "=" + at.story}
	jobs, err := at.admin.BatchV1().Jobs(metav1.NamespaceAll).List(at.t.Context(), own)
	require.NoError(at.t, err)
	return len(jobs.Items) == 0 && len(at.pods()) == 0
}

func (at *site) pods() []corev1.Pod {
	pods, err := at.admin.CoreV1().Pods(metav1.NamespaceAll).List(at.t.Context(), metav1.ListOptions{LabelSelector: labelDeployment + "=" + at.story})
	require.NoError(at.t, err)
	return pods.Items
}

func (at *site) holdsAPod() bool {
	return slices.ContainsFunc(at.pods(), func(pod corev1.Pod) bool { return slices.Contains(pod.Finalizers, "berth.dev/withdrawal") })
}
