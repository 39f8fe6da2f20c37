// Package fittest holds a plan's verdict against what then happens. A Berth server
// plans and applies drawn specs, on an API server with Kubernetes' controllers, both
// schedulers and kwok. Only the operators of Knative and Spark are played.
// The test's package needs a TestMain that calls pgtest.Main.
package fittest

import (
	"context"
	"encoding/json"
	"fmt"
	"sync"
	"testing"
	"time"

	"github.com/prometheus/client_golang/prometheus"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"go.uber.org/zap"
	admissionv1 "k8s.io/api/admissionregistration/v1"
	corev1 "k8s.io/api/core/v1"
	schedulingv1 "k8s.io/api/scheduling/v1"
	storagev1 "k8s.io/api/storage/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/types"
	"k8s.io/client-go/dynamic"
	"k8s.io/client-go/kubernetes"
	"k8s.io/client-go/rest"
	"k8s.io/client-go/tools/clientcmd"
	"k8s.io/utils/clock"

	berthv1 "github.com/berth-ml/berth/api/berth/v1"
	"github.com/berth-ml/berth/internal/capacity/objecttest"
	"github.com/berth-ml/berth/internal/capacity/place"
	"github.com/berth-ml/berth/internal/capacity/scheduler"
	"github.com/berth-ml/berth/internal/sandbox/addons"
	"github.com/berth-ml/berth/internal/sandbox/kubetest"
	"github.com/berth-ml/berth/internal/sandbox/kwoktest"
	"github.com/berth-ml/berth/internal/server/servertest"
)

// patience only decides how soon a failure is reported.
const patience, tick = 2 * time.Minute, 200 * time.Millisecond

var (
	create = metav1.CreateOptions{}
	atOnce = *metav1.NewDeleteOptions(0)
)

// A Rig has an environment for each scheduler and service runtime, all on one cluster.
type Rig struct {
	kubernetes.Interface
	objects dynamic.Interface
	api     *servertest.Server

	mu   sync.Mutex
	seen map[string]int
}

// Start starts all but the API server. With grows, Berth's scheduler expects machines to be bought.
func Start(t *testing.T, cluster *kubetest.APIServer, grows bool) *Rig {
	config, err := clientcmd.RESTConfigFromKubeConfig(cluster.Kubeconfig())
	require.NoError(t, err)
	config.QPS, config.WarningHandler = -1, rest.NoWarnings{}
	r := &Rig{Interface: kubernetes.NewForConfigOrDie(config), objects: dynamic.NewForConfigOrDie(config), seen: map[string]int{}}
	cluster.Install(t, addons.Knative, addons.Spark)
	r.furnish(t)
	cluster.StartController(t, "kube-controller-manager", "--flex-volume-plugin-dir="+t.TempDir(),
		"--controllers=deployment,replicaset,statefulset,job,serviceaccount,persistentvolume-binder")
	cluster.StartController(t, "kube-scheduler")
	kwoktest.StartEndless(t, cluster)

	placing := place.DefaultConfig()
	placing.Grows = grows
	berths, err := scheduler.New(scheduler.Config{Config: placing, REST: config, Clock: clock.RealClock{}, Log: zap.NewNop(), Metrics: prometheus.NewRegistry()})
	require.NoError(t, err)
	var running sync.WaitGroup
	running.Go(func() { assert.NoError(t, berths.Run(t.Context())) })
	t.Cleanup(running.Wait)

	r.api = servertest.Start(t, servertest.Options{Worker: true})
	for _, by := range []string{"kubernetes", "berth"} {
		for _, runtime := range []string{berthv1.RuntimeKnative, berthv1.RuntimeKubernetes} {
			environment := &berthv1.Environment{
				Scheduler: by, ServiceRuntime: runtime, Prices: &berthv1.Prices{Cpu: new(0.04), MemoryGib: new(0.005), Gpu: new(1.0)},
				Cluster: &berthv1.ClusterConnection{Server: cluster.Server(), CaCertificate: string(cluster.CA()), Token: cluster.Token()},
			}
			if by == "berth" {
				environment.GpuTypes = map[string]*berthv1.GpuType{"part": {Shared: true}, "whole": {}}
			} else {
				environment.GpuTypes = map[string]*berthv1.GpuType{"whole": {}}
			}
			_, err := r.api.Environments.PutEnvironment(t.Context(), &berthv1.PutEnvironmentRequest{Name: by + "-" + runtime, Environment: environment})
			require.NoError(t, err)
		}
	}
	return r
}

// furnish adds the classes that specs name, and the signs by which Berth knows what the operators can do.
func (r *Rig) furnish(t *testing.T) {
	features := objecttest.With(new(corev1.ConfigMap), "metadata: {name: config-features, labels: {app.kubernetes.io/name: knative-serving}}, data: {}")
	for _, name := range []string{"affinity", "nodeselector", "tolerations", "topologyspreadconstraints", "priorityclassname", "schedulername", "fieldref", "securitycontext"} {
		features.Data["kubernetes.podspec-"+name] = "enabled"
	}
	_, err := r.CoreV1().ConfigMaps(metav1.NamespaceDefault).Create(t.Context(), features, create)
	require.NoError(t, err)
	// It has no rules, so nothing calls it.
	_, err = r.AdmissionregistrationV1().MutatingWebhookConfigurations().Create(t.Context(), objecttest.With(new(admissionv1.MutatingWebhookConfiguration),
		`metadata: {name: spark}, webhooks: [{name: mutate.sparkoperator.k8s.io, admissionReviewVersions: [v1], sideEffects: None, clientConfig: {service: {name: a, namespace: a}}}]`), create)
	require.NoError(t, err)
	_, err = r.SchedulingV1().PriorityClasses().Create(t.Context(), objecttest.With(new(schedulingv1.PriorityClass), "metadata: {name: high}, value: 1000"), create)
	require.NoError(t, err)
	_, err = r.StorageV1().StorageClasses().Create(t.Context(), objecttest.With(new(storagev1.StorageClass),
		`metadata: {name: local, annotations: {storageclass.kubernetes.io/is-default-class: "true"}}, provisioner: kubernetes.io/no-provisioner, volumeBindingMode: WaitForFirstConsumer`), create)
	require.NoError(t, err)
}

// AddNode creates one with only the taints that it is given.
func (r *Rig) AddNode(t *testing.T, node *corev1.Node) {
	_, err := r.CoreV1().Nodes().Create(t.Context(), node, create)
	require.NoError(t, err)
	// Admission taints a new node as not ready, and no controller lifts that.
	patch, _ := json.Marshal(map[string]any{"spec": map[string]any{"taints": node.Spec.Taints}})
	_, err = r.CoreV1().Nodes().Patch(t.Context(), node.Name, types.MergePatchType, patch, metav1.PatchOptions{})
	require.NoError(t, err)
	t.Cleanup(func() { _ = r.CoreV1().Nodes().Delete(context.Background(), node.Name, atOnce) }) // The test may have done so.
}

func (r *Rig) note(facts ...any) {
	r.mu.Lock()
	defer r.mu.Unlock()
	for _, fact := range facts {
		r.seen[fmt.Sprint(fact)]++
	}
}

// Seen counts the plans by their verdict, their kind, their scheduler and more.
func (r *Rig) Seen() map[string]int {
	r.mu.Lock()
	defer r.mu.Unlock()
	return r.seen
}
