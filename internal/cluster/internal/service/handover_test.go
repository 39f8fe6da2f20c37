package service_test

import (
	"fmt"
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"knative.dev/pkg/apis"
	duckv1 "knative.dev/pkg/apis/duck/v1"
	"knative.dev/serving/pkg/apis/autoscaling"
	"knative.dev/serving/pkg/apis/serving"
	servingv1 "knative.dev/serving/pkg/apis/serving/v1"

	berthv1 "github.com/berth-ml/berth/api/berth/v1"
	"github.com/berth-ml/berth/internal/cluster/internal/fixture"
	"github.com/berth-ml/berth/internal/cluster/internal/workload"
)

// knative holds the objects of one service, and takes Knative's steps when told to.
type knative struct {
	service   *servingv1.Service
	revisions map[int32]*servingv1.Revision
	pods      map[int32][]*corev1.Pod
}

// servingThree returns a cluster where revision 1 serves with three replicas.
func servingThree() *knative {
	k := &knative{revisions: map[int32]*servingv1.Revision{}, pods: map[int32][]*corev1.Pod{}}
	k.apply(revision(1))
	k.run(1, fixture.Ready, fixture.Ready, fixture.Ready)
	k.report(1, corev1.ConditionTrue, "")
	k.route()
	return k
}

func revision(number int32) workload.Workload { return fixture.Workload(number, "service: {}") }

func (k *knative) live() (live workload.Live) {
	if k.service != nil {
		live = append(live, k.service)
	}
	for number, r := range k.revisions {
		live = append(live, r)
		for _, p := range k.pods[number] {
			live = append(live, p)
		}
	}
	return live
}

// apply carries out a plan, and returns its percentages by Berth's revision.
func (k *knative) apply(w workload.Workload) map[int32]int64 {
	next := render(w, k.live()...)
	if k.service != nil {
		next.Status = k.service.Status
	}
	k.service = next
	if template := next.Spec.Template; k.revisions[workload.RevisionOf(&template)] == nil {
		k.revisions[workload.RevisionOf(&template)] = &servingv1.Revision{ObjectMeta: *template.ObjectMeta.DeepCopy(), Spec: template.Spec}
	}
	for _, a := range kind.Plan(w, k.live()).Annotate {
		if !fixture.Now.Before(a.NotBefore) {
			a.Object.GetAnnotations()[a.Key] = a.Value
		}
	}
	traffic := map[int32]int64{}
	for _, target := range next.Spec.Traffic {
		traffic[workload.Int(strings.Split(target.RevisionName, "-")[1])] += *target.Percent
	}
	return traffic
}

// run gives a revision one pod for each step.
func (k *knative) run(number int32, steps ...fixture.Step) {
	r := k.revisions[number]
	template := corev1.PodTemplateSpec{ObjectMeta: metav1.ObjectMeta{Labels: map[string]string{serving.RevisionLabelKey: r.Name}}, Spec: r.Spec.PodSpec}
	r.Status.DesiredReplicas, k.pods[number] = new(int32(len(steps))), nil
	for i, step := range steps {
		k.pods[number] = append(k.pods[number], fixture.Pod(fmt.Sprint(r.Name, "-", i), template, step))
	}
}

// report sets a revision's Ready condition.
func (k *knative) report(number int32, ready corev1.ConditionStatus, reason string) {
	k.revisions[number].Status.Conditions = duckv1.Conditions{{Type: apis.ConditionReady, Status: ready, Reason: reason, Message: "exceeded quota"}}
}

// route moves the traffic to where the service asks for it.
func (k *knative) route() {
	k.service.Status.Traffic, k.service.Status.URL = k.service.Spec.Traffic, apis.HTTP("scorer.example")
	k.service.Status.Conditions = duckv1.Conditions{
		{Type: apis.ConditionReady, Status: corev1.ConditionTrue},
		{Type: servingv1.ServiceConditionRoutesReady, Status: corev1.ConditionTrue, LastTransitionTime: apis.VolatileTime{Inner: metav1.NewTime(fixture.Now)}},
	}
}

func (k *knative) observe(w workload.Workload) workload.Progress {
	return kind.Observe(w, k.live(), fixture.Now)
}

func (k *knative) initialScale() string {
	return k.service.Spec.Template.Annotations[autoscaling.InitialScaleAnnotationKey]
}

func TestAnUpdateTakesOverWhenAsManyAreReadyAsServe(t *testing.T) {
	k, update := servingThree(), revision(2)
	assert.Equal(t, map[int32]int64{1: 100, 2: 0}, k.apply(update))
	assert.Equal(t, "3", k.initialScale())

	k.run(2, fixture.Ready, fixture.Ready, fixture.Runs)
	k.report(2, corev1.ConditionTrue, "")
	k.route()
	assert.Equal(t, map[int32]int64{1: 100, 2: 0}, k.apply(update), "Knative's Ready is not enough")
	assert.Equal(t, workload.Progress{
		Step: "2 of 3 new replicas are ready", URL: "http://scorer.example", ServingRevision: 1, Replicas: 3, ReadyReplicas: 3,
		Traffic: []*berthv1.TrafficStatus{{Revision: 1, Percent: 100}}, Digests: map[string]string{},
	}, k.observe(update))

	k.pods[2] = k.pods[2][:1]
	assert.Equal(t, map[int32]int64{1: 100, 2: 0}, k.apply(update), "nor is it when the other pods are yet to be seen")

	k.run(2, fixture.Ready)
	assert.Equal(t, map[int32]int64{1: 100, 2: 0}, k.apply(update), "nor when Knative has let them go before it learnt of the hold")

	k.run(2, fixture.Ready, fixture.Ready, fixture.Ready)
	assert.Equal(t, map[int32]int64{2: 100}, k.apply(update))
	assert.False(t, k.observe(update).Done, "the traffic has yet to move")

	k.route()
	assert.True(t, k.observe(update).Done)
	assert.EqualValues(t, 2, k.observe(update).ServingRevision)
}

func TestTheInitialScaleIsHeldUntilTheAutoscalerHasSeenTheLoad(t *testing.T) {
	k, update := servingThree(), fixture.Workload(2, "service: {autoscaling: {window: 30s}}")
	k.apply(update)
	held := k.revisions[2].Annotations
	assert.Equal(t, "3", held[autoscaling.MinScaleAnnotationKey])
	assert.Empty(t, kind.Plan(update, k.live()).Annotate)

	k.run(2, fixture.Ready, fixture.Ready, fixture.Ready)
	k.report(2, corev1.ConditionTrue, "")
	held[autoscaling.MinScaleAnnotationKey] = "0"
	assert.Equal(t, map[int32]int64{1: 100, 2: 0}, k.apply(update), "traffic waits for the hold")
	assert.Equal(t, map[int32]int64{2: 100}, k.apply(update))

	k.route()
	release := []workload.Annotation{{Object: k.revisions[2], Key: autoscaling.MinScaleAnnotationKey, Value: "0", NotBefore: fixture.Now.Add(30 * time.Second)}}
	assert.Equal(t, release, kind.Plan(update, k.live()).Annotate)
	assert.Equal(t, release, kind.Plan(revision(3), k.live()).Annotate, "also when a newer revision has come")

	held[autoscaling.MinScaleAnnotationKey] = "0"
	assert.Empty(t, kind.Plan(update, k.live()).Annotate)
}

func TestAFailedUpdateLeavesThePreviousRevisionServing(t *testing.T) {
	k := servingThree()
	k.apply(revision(2))
	k.run(2, fixture.Waits("ErrImagePull", "not found"))
	k.route() // Knative calls the service Ready, though its newest revision is not.

	assert.Equal(t, map[int32]int64{1: 100, 2: 0}, k.apply(revision(2)))
	progress := k.observe(revision(2))
	assert.False(t, progress.Done)
	assert.EqualValues(t, 1, progress.ServingRevision)
	require.NotNil(t, progress.Problem)
	assert.Equal(t, "image_pull", progress.Problem.Reason)

	k.run(2)
	k.report(2, corev1.ConditionFalse, "ProgressDeadlineExceeded")
	assert.Equal(t, map[int32]int64{1: 100, 2: 0}, k.apply(revision(2)), "also once Knative has removed its pods")

	assert.Equal(t, map[int32]int64{1: 100, 3: 0}, k.apply(revision(3)), "and while the next one starts")
	assert.Nil(t, k.observe(revision(3)).Problem)
}

func TestACandidateThatNeverBecameReadyMakesWayForTheNext(t *testing.T) {
	k := servingThree()
	k.apply(revision(2))
	k.apply(revision(3))
	k.report(1, corev1.ConditionFalse, "ProgressDeadlineExceeded")
	k.service.Status.LatestCreatedRevisionName = k.revisions[2].Name
	assert.Empty(t, kind.Plan(revision(3), k.live()).Evict, "not while it is Knative's newest")

	k.service.Status.LatestCreatedRevisionName = k.revisions[3].Name
	assert.Equal(t, []workload.Object{k.revisions[2]}, kind.Plan(revision(3), k.live()).Evict, "and never the one that has the traffic")
}

func TestTrafficThatHasBeenHandedOverDoesNotSwingBack(t *testing.T) {
	k := servingThree()
	k.apply(revision(2))
	k.run(2, fixture.Ready, fixture.Ready, fixture.Ready)
	k.report(2, corev1.ConditionTrue, "")
	k.apply(revision(2))

	k.run(2, fixture.Ready, fixture.Ready, fixture.Runs)
	assert.Equal(t, map[int32]int64{2: 100}, k.apply(revision(2)))
}

func TestTheInitialScaleIsWithinTheSpec(t *testing.T) {
	for spec, want := range map[string]string{"service: {max_replicas: 2}": "2", "service: {initial_replicas: 5}": "5"} {
		k := servingThree()
		k.apply(fixture.Workload(2, spec))
		assert.Equal(t, want, k.initialScale(), spec)
	}
}

func TestAnAppliedRevisionDoesNotChangeWithTheLoad(t *testing.T) {
	k := servingThree()
	k.apply(revision(2))
	applied := k.service.Spec

	k.run(1, fixture.Ready)
	k.apply(revision(2))
	assert.Equal(t, applied, k.service.Spec)
}

func TestAServiceAtZeroIsDone(t *testing.T) {
	k := servingThree()
	k.run(1)

	assert.Equal(t, map[int32]int64{1: 100}, k.apply(revision(1)))
	assert.True(t, k.observe(revision(1)).Done)
}

func TestFailuresThatNoPodShowsComeFromKnative(t *testing.T) {
	for knatives, ours := range map[string]string{"FailedCreate": "quota", "ContainerMissing": "image_pull", "NotOwned": "conflict"} {
		k := servingThree()
		k.apply(revision(2))
		k.report(2, corev1.ConditionFalse, knatives)

		problem := k.observe(revision(2)).Problem
		require.NotNil(t, problem, knatives)
		assert.Equal(t, ours, problem.Reason)
	}
}

func TestKnativesOwnRetryIsNoProblem(t *testing.T) {
	k := servingThree()
	k.apply(revision(2))
	for reason, isProblem := range map[string]bool{"NewObservedGenFailure": false, "RevisionMissing": false, "IngressNotConfigured": true} {
		k.service.Status.Conditions = duckv1.Conditions{{Type: apis.ConditionReady, Status: corev1.ConditionFalse, Reason: reason}}
		assert.Equal(t, isProblem, k.observe(revision(2)).Problem != nil, reason)
	}
}

func TestAClosedPortIsNamedInPlaceOfTheSidecars(t *testing.T) {
	k := servingThree()
	k.apply(revision(2))
	k.run(2, fixture.Runs)
	live := append(k.live(), fixture.Warning(k.pods[2][0], "Unhealthy", "Readiness probe failed: port 8012 answers 503"))

	assert.Equal(t, &workload.Problem{Reason: "probe_failing", Message: "the container runs, but nothing listens on port 8080 (spec.service.port)"},
		kind.Observe(revision(2), live, fixture.Now).Problem)
}

func TestRecreateRemovesTheServiceAndWaitsForItsPods(t *testing.T) {
	k, update := servingThree(), fixture.Workload(2, "{service: {}, rollout: {strategy: recreate}}")
	assert.Empty(t, kind.Plan(update, k.live()).Apply)
	assert.True(t, kind.Plan(update, k.live()).NewPods)
	assert.Equal(t, workload.Progress{Step: "waiting for the old replicas to stop", Replicas: 3}, k.observe(update))
	assert.Empty(t, kind.Plan(update, workload.Live{k.revisions[1]}).Apply)
	assert.Empty(t, kind.Plan(update, workload.Live{k.pods[1][0]}).Apply)

	k.service = nil
	clear(k.revisions)
	assert.Equal(t, map[int32]int64{2: 100}, k.apply(update))
	k.run(2, fixture.Runs)
	assert.Equal(t, map[int32]int64{2: 100}, k.apply(update), "its own pods are not in the way")
}
