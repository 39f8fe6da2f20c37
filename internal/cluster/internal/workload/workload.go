// Package workload holds what the kinds of deployment have in common: their
// input, the marks on their objects, and the shape of their answers.
package workload

import (
	"crypto/sha256"
	"encoding/hex"
	"encoding/json"
	"fmt"
	"maps"
	"strconv"
	"time"

	"k8s.io/apimachinery/pkg/api/resource"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/util/intstr"

	berthv1 "github.com/berth-ml/berth/api/berth/v1"
)

// Labels on Berth's objects and their pods.
const (
	LabelInstallation = "berth.dev/installation"
	LabelProject      = "berth.dev/project"
	LabelEnvironment  = "berth.dev/environment"
	LabelDeployment   = "berth.dev/deployment"
	LabelUID          = "berth.dev/uid"
	LabelRevision     = "berth.dev/revision"
	LabelRun          = "berth.dev/run"
)

// A Workload is one revision of a deployment. The revision has been validated
// and has every default filled in, so rendering it cannot fail.
type Workload struct {
	Installation string
	Deployment   *berthv1.Deployment
	Revision     *berthv1.Revision
	// Run is the id of the run that is rendered, for a kind that has runs.
	Run string
}

// Spec returns the resolved spec.
func (w Workload) Spec() *berthv1.Spec { return w.Revision.GetSpec() }

// Namespace returns the namespace that the deployment lives in.
func (w Workload) Namespace() string { return w.Deployment.GetStatus().GetNamespace() }

// Where names the cluster in a message.
func (w Workload) Where() string {
	return fmt.Sprintf("the cluster of environment %q", w.Deployment.GetEnvironment())
}

// Applied reports whether the cluster has had all of the revision's objects.
func (w Workload) Applied() bool {
	return w.Deployment.GetStatus().Condition(berthv1.ConditionApplied).GetStatus()
}

// WasReady reports whether the revision has ever taken over.
func (w Workload) WasReady() bool { return w.Revision.GetOutcome() == berthv1.PhaseReady }

// Recreates reports whether the old pods go before the new ones come.
func (w Workload) Recreates() bool {
	return w.Spec().GetRollout().GetStrategy() == berthv1.StrategyRecreate
}

// TargetPort returns how a Service finds a port of the pods: by name, as the
// number may differ between two revisions, but by number in adopted pods, whose names are unknown.
func (w Workload) TargetPort(name string, number int32) intstr.IntOrString {
	if w.Revision.GetAdopts() {
		return intstr.FromInt32(number)
	}
	return intstr.FromString(name)
}

// Selector matches what belongs to this deployment, or did to an earlier one
// of its name, as a kept volume does.
func (w Workload) Selector() map[string]string {
	return map[string]string{
		LabelInstallation: w.Installation,
		LabelProject:      w.Deployment.GetProject(),
		LabelEnvironment:  w.Deployment.GetEnvironment(),
		LabelDeployment:   w.Deployment.GetName(),
	}
}

// Labels returns the user's labels and Berth's marks.
func (w Workload) Labels() map[string]string {
	labels := map[string]string{}
	maps.Copy(labels, w.Revision.GetLabels())
	maps.Copy(labels, w.Selector())
	labels[LabelUID] = w.Deployment.GetUid()
	return labels
}

// Meta returns the metadata for one of the deployment's objects.
func (w Workload) Meta(name string) metav1.ObjectMeta {
	return metav1.ObjectMeta{Name: name, Namespace: w.Namespace(), Labels: w.Labels()}
}

// Owns reports whether the object carries the marks of this very deployment.
func (w Workload) Owns(object metav1.Object) bool {
	labels := object.GetLabels()
	return labels[LabelInstallation] == w.Installation && labels[LabelUID] == w.Deployment.GetUid()
}

// RevisionOf returns the revision that an object is labelled with, or 0.
func RevisionOf(object metav1.Object) int32 { return Int(object.GetLabels()[LabelRevision]) }

// Int reads a number from a label, annotation or setting; anything else is 0.
func Int(text string) int32 {
	n, _ := strconv.ParseInt(text, 10, 32)
	return int32(n)
}

// Seconds reads a validated duration; one that is not set is 0.
func Seconds(duration string) int32 {
	d, _ := time.ParseDuration(duration)
	return int32(d / time.Second)
}

// Bytes reads a validated size. It rounds up, because 1.1Gi is not a whole
// number of bytes and Kubernetes would write it in thousandths.
func Bytes(size string) resource.Quantity {
	q := resource.MustParse(size)
	return *resource.NewQuantity(q.Value(), q.Format)
}

// Hash returns a short digest of rendered content.
func Hash(content any) string {
	digest := sha256.New()
	if err := json.NewEncoder(digest).Encode(content); err != nil {
		panic(fmt.Sprintf("hash %T: %v", content, err)) // API objects always have a JSON form.
	}
	return hex.EncodeToString(digest.Sum(nil)[:8])
}
