//go:build integration || full

package cloud

import (
	"context"
	"errors"
	"fmt"
	"net/http"
	"os"
	"os/exec"
	"slices"
	"strings"
	"sync"
	"testing"
	"time"

	"github.com/prometheus/client_golang/prometheus"
	"github.com/stretchr/testify/require"
	"go.uber.org/zap"
	"go.uber.org/zap/zaptest/observer"
	rbacv1 "k8s.io/api/rbac/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"k8s.io/apimachinery/pkg/types"
	"k8s.io/client-go/dynamic"
	"k8s.io/client-go/kubernetes"
	corev1client "k8s.io/client-go/kubernetes/typed/core/v1"
	"k8s.io/client-go/rest"
	"k8s.io/client-go/tools/clientcmd"
	clocktesting "k8s.io/utils/clock/testing"
	"sigs.k8s.io/yaml"

	capacityv1 "github.com/berth-ml/berth/api/capacity/v1alpha1"
	"github.com/berth-ml/berth/internal/capacity/nodegroup"
	"github.com/berth-ml/berth/internal/capacity/objecttest"
	"github.com/berth-ml/berth/internal/capacity/price"
	"github.com/berth-ml/berth/internal/sandbox/kubetest"
	"github.com/berth-ml/berth/internal/sandbox/process"
	"github.com/berth-ml/berth/internal/sandbox/progress"
	"github.com/berth-ml/berth/internal/sandbox/toolchain"
)

var (
	create = metav1.CreateOptions{}
	update = metav1.UpdateOptions{}
	every  = metav1.ListOptions{}
	atOnce = metav1.DeleteOptions{GracePeriodSeconds: new(int64(0))}
)

func startCluster(t testing.TB) *rest.Config { return grantChart(t, kubetest.Start(t)) }

// grantChart gives the controller's user its role, and returns the admin's configuration.
func grantChart(t testing.TB, server *kubetest.APIServer) *rest.Config {
	config := must(clientcmd.RESTConfigFromKubeConfig(server.Kubeconfig()))(t)
	config.QPS, config.WarningHandler = -1, rest.NoWarnings{}
	rbac, role := kubernetes.NewForConfigOrDie(config).RbacV1(), must(chartRole())(t)
	must(rbac.ClusterRoles().Create(t.Context(), &role, create))(t)
	must(rbac.ClusterRoleBindings().Create(t.Context(), objecttest.With(&rbacv1.ClusterRoleBinding{},
		fmt.Sprintf("metadata: {name: b}, roleRef: {kind: ClusterRole, name: %q}, subjects: [{kind: User, name: %s}]", role.Name, controllerUser)), create))(t)
	controller := rest.CopyConfig(config)
	controller.Impersonate.UserName = controllerUser
	require.Eventually(t, func() bool {
		_, err := kubernetes.NewForConfigOrDie(controller).CoreV1().Nodes().List(t.Context(), every)
		return err == nil
	}, patience, 20*time.Millisecond, "the role takes effect")
	return config
}

// controllerUser has only what the chart grants.
const controllerUser = "capacity"

var chartRole = sync.OnceValues(func() (role rbacv1.ClusterRole, _ error) {
	tools, err := toolchain.Open(progress.New(os.Stderr))
	if err != nil {
		return role, err
	}
	helm, err := tools.Helm(context.Background())
	if err != nil {
		return role, err
	}
	manifests, err := process.Output(exec.Command(helm, "template", "../../deploy/chart/berth", "--show-only", "templates/capacity-rbac.yaml",
		"--set", "image.repository=berth,capacity.enabled=true,capacity.config.installation=test,capacity.config.cells.disk_gib=20"))
	for document := range strings.SplitSeq(string(manifests), "---\n") {
		var part rbacv1.ClusterRole
		if err = errors.Join(err, yaml.Unmarshal([]byte(document), &part)); len(part.Rules) > 0 {
			role.Name, role.Rules = controllerUser, append(role.Rules, part.Rules...)
		}
	}
	return role, err
})

// world is a cloud and an API server. The test plays the scheduler and the kubelets.
type world struct {
	*emulator
	nodegroup.Config
	kubernetes.Interface
	t      *testing.T
	clock  *clocktesting.FakeClock
	groups dynamic.ResourceInterface
	logs   *observer.ObservedLogs
	// last is the controller of the last scan.
	last *nodegroup.Controller
}

// newWorld leaves the cluster empty again, so that tests can share it in turn.
func newWorld(t *testing.T, cluster *rest.Config, e *emulator) *world {
	core, logs := observer.New(zap.InfoLevel)
	w := &world{
		emulator: e, Interface: kubernetes.NewForConfigOrDie(cluster), t: t, clock: clocktesting.NewFakeClock(time.Now()), logs: logs,
		groups: dynamic.NewForConfigOrDie(cluster).Resource(capacityv1.NodeGroups),
	}
	catalog := e.catalog()
	w.Config = nodegroup.Config{
		Settings: nodegroup.DefaultSettings(), Machines: nodegroup.DefaultMachines(), Installation: e.installation,
		Driver: e.driver(e.installation), Prices: func() *price.Catalog { return catalog }, REST: rest.CopyConfig(cluster), Clock: w.clock, Log: zap.New(core),
	}
	w.REST.Impersonate.UserName = controllerUser
	w.Machines.Image, w.Machines.UserData = e.image, "--node-labels={{.Labels}} --register-with-taints={{.Taints}}"
	w.Create = &nodegroup.Create{Types: []string{"*"}}
	w.within(t.Context(), func() {}) // It defines the resource.
	t.Cleanup(func() {
		ctx := context.Background()
		for _, g := range must(w.groups.List(ctx, every))(t).Items {
			must(w.groups.Patch(ctx, g.GetName(), types.MergePatchType, []byte(`{"metadata": {"finalizers": null}}`), metav1.PatchOptions{}))(t)
		}
		require.NoError(t, errors.Join(
			w.groups.DeleteCollection(ctx, atOnce, every), w.CoreV1().Nodes().DeleteCollection(ctx, atOnce, every), w.pods().DeleteCollection(ctx, atOnce, every),
			w.AppsV1().DaemonSets("default").DeleteCollection(ctx, atOnce, every), w.PolicyV1().PodDisruptionBudgets("default").DeleteCollection(ctx, atOnce, every)))
	})
	return w
}

func (w *world) pods() corev1client.PodInterface { return w.CoreV1().Pods("default") }

// within starts a new controller, whose caches then have all that the test has done.
func (w *world) within(ctx context.Context, use func()) {
	var tasks sync.WaitGroup
	defer tasks.Wait()
	ctx, stop := context.WithCancel(ctx)
	defer stop()
	w.Metrics = prometheus.NewRegistry()
	w.last = must(nodegroup.New(w.Config))(w.t)
	require.NoError(w.t, w.last.Start(ctx, &tasks))
	use()
}

// scan returns the reasons of its events.
func (w *world) scan() (reasons []string) {
	w.t.Helper()
	w.within(w.t.Context(), func() { require.NoError(w.t, w.last.Scan(w.t.Context())) })
	for _, entry := range w.logs.TakeAll() {
		w.t.Log(entry.Message)
		reasons = append(reasons, fmt.Sprint(entry.ContextMap()["reason"]))
	}
	return reasons
}

func (w *world) after(d time.Duration) []string {
	w.t.Helper()
	w.clock.Step(d)
	return w.scan()
}

// settle scans until the machines are in the phases.
func (w *world) settle(phases ...capacityv1.MachinePhase) {
	w.t.Helper()
	for range 10 {
		if w.scan(); slices.Equal(w.phases(), phases) {
			return
		}
	}
	require.Equal(w.t, phases, w.phases())
}

func (w *world) all() []*capacityv1.NodeGroup { return must(w.last.Groups(w.t.Context()))(w.t) }

func (w *world) machines() (all []capacityv1.Machine) {
	for _, g := range w.all() {
		all = append(all, g.Status.Machines...)
	}
	return all
}

func (w *world) phases() (phases []capacityv1.MachinePhase) {
	for _, m := range w.machines() {
		phases = append(phases, m.Phase)
	}
	slices.Sort(phases)
	return phases
}

func (w *world) tryGroup(name, spec string) error {
	object := objecttest.With(&map[string]any{}, fmt.Sprintf("apiVersion: capacity.berth.dev/v1alpha1, kind: NodeGroup, metadata: {name: %q}, spec: {%s}", name, spec))
	_, err := w.groups.Create(w.t.Context(), &unstructured.Unstructured{Object: *object}, create)
	return err
}

func (w *world) declare(name, spec string) { require.NoError(w.t, w.tryGroup(name, spec)) }

const (
	// served makes a pod one that can be moved.
	served    = `metadata: {ownerReferences: [{apiVersion: apps/v1, kind: ReplicaSet, name: r, uid: r, controller: true}]}, spec: {restartPolicy: Always}`
	tolerates = `spec: {tolerations: [{operator: Exists, key: only}]}`
)

// add creates a pod that is unschedulable, or running if it is on a node.
func (w *world) add(name, amounts string, patches ...string) {
	pod := objecttest.Pod(name, amounts, append(patches, "spec: {terminationGracePeriodSeconds: 0}")...)
	pod.UID = ""
	pod = must(w.pods().Create(w.t.Context(), pod, create))(w.t)
	status := "conditions: [{type: PodScheduled, status: 'False', reason: Unschedulable}]"
	if pod.Spec.NodeName != "" {
		status = "phase: Running, conditions: [{type: Ready, status: 'True'}]"
	}
	must(w.pods().UpdateStatus(w.t.Context(), objecttest.With(pod, "status: {"+status+"}"), update))(w.t)
}

func (w *world) remove(pod string) { require.NoError(w.t, w.pods().Delete(w.t.Context(), pod, atOnce)) }

func (w *world) outlook(pod string) string {
	for _, c := range must(w.pods().Get(w.t.Context(), pod, metav1.GetOptions{}))(w.t).Status.Conditions {
		if c.Type == capacityv1.ConditionMachineComing {
			return fmt.Sprint(c.Status, ": ", c.Message)
		}
	}
	return ""
}

// join makes a ready node of each machine that has none, and returns their names.
func (w *world) join(amounts string) (joined []string) {
	for _, m := range w.machines() {
		name := strings.ToLower(m.Name)
		node := objecttest.Node(name, amounts, "status: {conditions: [{type: Ready, status: 'True'}]}")
		if node.Spec.ProviderID = m.ID; m.ID == "" || m.Phase != capacityv1.MachineBooting || slices.Contains(w.nodes(), name) {
			continue
		}
		node = must(w.CoreV1().Nodes().Create(w.t.Context(), node, create))(w.t)
		node.Spec.Taints = nil // Admission has tainted it as not ready.
		must(w.CoreV1().Nodes().Update(w.t.Context(), node, update))(w.t)
		joined = append(joined, name)
	}
	return joined
}

func (w *world) nodes() (names []string) {
	for _, node := range must(w.CoreV1().Nodes().List(w.t.Context(), every))(w.t).Items {
		names = append(names, node.Name)
	}
	return names
}

// ready returns the nodes of a group of so many small machines that may all go.
func (w *world) ready(count int) []string {
	w.declare("pool", fmt.Sprintf("machineType: %s, min: %d, max: 5", w.small, count))
	w.scan()
	nodes := w.join(smallRoom)
	w.scan()
	must(w.groups.Patch(w.t.Context(), "pool", types.MergePatchType, []byte(`{"spec": {"min": 0}}`), metav1.PatchOptions{}))(w.t)
	return nodes
}

const smallRoom = "cpu=1930m memory=6Gi"

// onWrite has the controller's changes to the cluster told, other than its events and its definition.
func (w *world) onWrite(hear func(what string)) {
	w.REST = rest.CopyConfig(w.REST)
	w.REST.Wrap(func(next http.RoundTripper) http.RoundTripper {
		return &wire{faults: faults{afterWrite: hear}, serve: func(r *http.Request, _ []byte) (*http.Response, error) { return next.RoundTrip(r) }, changes: func(r *http.Request, _ []byte) bool {
			return r.Method != http.MethodGet && !strings.Contains(r.URL.Path, "/events") && !strings.Contains(r.URL.Path, "/customresourcedefinitions")
		}}
	})
}
