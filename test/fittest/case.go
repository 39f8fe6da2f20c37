package fittest

import (
	"context"
	"fmt"
	"slices"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	berthv1 "github.com/berth-ml/berth/api/berth/v1"
	"github.com/berth-ml/berth/internal/capacity/objecttest"
	"github.com/berth-ml/berth/internal/manifest"
)

// A Case is one deployment in a project of its own. All of its pods keep to the nodes that have its Label, so cases can run side by side.
type Case struct {
	*Rig
	Spec
	// Name is also the value of the label "case", and Label is that pair as YAML.
	Name, Label string

	t                      *testing.T
	environment, namespace string
	// revision is the one that was applied last.
	revision int32
}

// Case creates the project.
func (r *Rig) Case(t *testing.T, seed uint64, spec Spec) *Case {
	c := &Case{Rig: r, Spec: spec, Name: fmt.Sprint("case-", seed), t: t, environment: spec.Scheduler + "-knative"}
	if spec.Kind == "plain" {
		c.environment = spec.Scheduler + "-kubernetes"
	}
	c.Label, c.namespace = "case: "+c.Name, c.Name+"-"+c.environment
	_, err := r.api.Projects.PutProject(t.Context(), &berthv1.PutProjectRequest{Name: c.Name})
	require.NoError(t, err)
	t.Cleanup(c.clear)
	return c
}

func (c *Case) clear() {
	ctx := context.Background()
	if pods, err := c.CoreV1().Pods("").List(ctx, metav1.ListOptions{}); err == nil && c.t.Failed() {
		for _, pod := range slices.DeleteFunc(pods.Items, func(pod corev1.Pod) bool { return pod.Spec.NodeSelector["case"] != c.Name }) {
			c.t.Logf("%s with %v on %q: %s", pod.Name, pod.Spec.Containers[0].Resources.Requests.Cpu(), pod.Spec.NodeName, refusal(&pod))
		}
	}
	if c.revision > 0 {
		_, err := c.api.Deployments.DeleteDeployment(ctx, &berthv1.DeleteDeploymentRequest{Project: c.Name, Environment: c.environment, Name: "app"})
		assert.NoError(c.t, err)
	}
	// No garbage collector runs, so the controllers' objects go by hand, before the pods that they would make again.
	all := metav1.ListOptions{}
	background := metav1.DeleteOptions{PropagationPolicy: new(metav1.DeletePropagationBackground)}
	assert.NoError(c.t, c.AppsV1().Deployments(c.namespace).DeleteCollection(ctx, background, all))
	assert.NoError(c.t, c.AppsV1().ReplicaSets(c.namespace).DeleteCollection(ctx, background, all))
	assert.NoError(c.t, c.AppsV1().StatefulSets(c.namespace).DeleteCollection(ctx, background, all))
	assert.NoError(c.t, c.BatchV1().Jobs(c.namespace).DeleteCollection(ctx, background, all))
	assert.NoError(c.t, c.CoreV1().Pods(c.namespace).DeleteCollection(ctx, atOnce, all))
	assert.NoError(c.t, c.CoreV1().Pods(metav1.NamespaceDefault).DeleteCollection(ctx, atOnce, metav1.ListOptions{LabelSelector: "case=" + c.Name}))
}

func (c *Case) deployment(earlier bool) *berthv1.Deployment {
	documents, err := manifest.Parse[*berthv1.Deployment]("drawn", []byte("spec: "+c.text(c.Label, earlier)))
	require.NoError(c.t, err)
	return documents[0].Message
}

// Plan returns the verdict, which it logs and counts.
func (c *Case) Plan() *berthv1.Fit {
	c.t.Logf("%s, update=%t: %s", c.environment, c.Updates, c.text(c.Label, false))
	request := &berthv1.PlanDeploymentRequest{Project: c.Name, Environment: c.environment, Name: "app", Deployment: c.deployment(false)}
	var plan *berthv1.Plan
	// On a busy machine, the server may lose its patience with the cluster.
	require.EventuallyWithT(c.t, func(t *assert.CollectT) {
		var err error
		plan, err = c.api.Deployments.PlanDeployment(c.t.Context(), request)
		require.NoError(t, err)
		assert.Empty(t, plan.GetWarnings())
	}, patience, tick)
	fit := plan.GetFit()
	c.t.Logf("%s: %s", fit.GetVerdict(), fit.GetMessage())
	assert.NotContains(c.t, fit.GetMessage(), "other-", "it names another's pod")
	if c.Kind == "job" && fit.GetPods() < int32(c.Pods) {
		require.Contains(c.t, []string{berthv1.FitLater, berthv1.FitNever}, fit.GetMaxVerdict())
		c.Pods = 1
	}
	require.EqualValues(c.t, c.Pods, fit.GetPods())
	if c.note(fit.GetVerdict(), c.Kind, "by "+c.Scheduler); c.Updates {
		c.note("update")
	}
	if fit.GetPreemptedPods() > 0 {
		c.note("preempts")
	}
	return fit
}

// Apply stores the spec, which the server's worker then applies.
func (c *Case) Apply() { c.apply(false) }

// RunEarlier starts the revision that an update replaces.
func (c *Case) RunEarlier() {
	c.apply(true)
	c.Bound()
}

func (c *Case) apply(earlier bool) {
	d, err := c.api.Deployments.PutDeployment(c.t.Context(), &berthv1.PutDeploymentRequest{Project: c.Name, Environment: c.environment, Name: "app", Deployment: c.deployment(earlier)})
	require.NoError(c.t, err)
	c.revision = d.GetRevision()
}

// AddOther creates another team's pod for the case's scheduler, and waits for its verdict. It returns whether it is bound.
func (c *Case) AddOther(name, amounts string, patches ...string) (bound bool) {
	pod := objecttest.Pod("other-"+c.Name+"-"+name, amounts, append(patches, objecttest.Labels(c.Label), "spec: {nodeSelector: {"+c.Label+"}}")...)
	if pod.UID = ""; c.Scheduler == "kubernetes" {
		pod.Spec.SchedulerName = corev1.DefaultSchedulerName
	}
	pod, err := c.CoreV1().Pods(pod.Namespace).Create(c.t.Context(), pod, create)
	require.NoError(c.t, err)
	return c.verdictOn(c.t, pod)
}

// EndOthers deletes the other team's pods.
func (c *Case) EndOthers() {
	require.NoError(c.t, c.CoreV1().Pods(metav1.NamespaceDefault).DeleteCollection(c.t.Context(), atOnce, metav1.ListOptions{LabelSelector: "!stays,case=" + c.Name}))
}
