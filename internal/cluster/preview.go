package cluster

import (
	"context"
	"slices"

	corev1 "k8s.io/api/core/v1"
	rbacv1 "k8s.io/api/rbac/v1"
	apierrors "k8s.io/apimachinery/pkg/api/errors"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	servingv1 "knative.dev/serving/pkg/apis/serving/v1"

	berthv1 "github.com/berth-ml/berth/api/berth/v1"
	"github.com/berth-ml/berth/internal/cluster/internal/pod"
	"github.com/berth-ml/berth/internal/cluster/internal/volume"
	"github.com/berth-ml/berth/internal/cluster/internal/workload"
)

// Render returns a revision's objects, without the values of secrets.
// For a kind with runs, they are those of one run.
func Render(installation string, deployment *berthv1.Deployment, revision *berthv1.Revision) ([]*unstructured.Unstructured, error) {
	w := workload.Workload{Installation: installation, Deployment: deployment, Revision: revision}
	if deployment.HasRuns() {
		w = w.ForRun(exampleRun(revision))
	}
	var rendered []*unstructured.Unstructured
	for _, object := range render(w, nil) {
		raw, err := encode(object)
		if err != nil {
			return nil, err
		}
		unstructured.RemoveNestedField(raw.Object, "spec", "suspend") // Berth releases a run as soon as it has created it.
		rendered = append(rendered, raw)
	}
	return rendered, nil
}

func exampleRun(revision *berthv1.Revision) *berthv1.Run {
	return &berthv1.Run{Id: "example", Secrets: revision.GetSecrets()}
}

// render returns all that a workload has in the end.
func render(w workload.Workload, live workload.Live) []workload.Object {
	objects := slices.Concat(configuration(w), access(w))
	for _, claim := range volume.Shared(w) {
		objects = append(objects, claim)
	}
	b := backendOf(w.Deployment)
	if b.kind != nil {
		return slices.Concat(objects, b.kind.Render(w, live), companions(w))
	}
	return slices.Concat(objects, b.runner.Companions(w), []workload.Object{b.runner.Render(w)})
}

// Preview says which objects a revision would change, and whether running pods
// would be replaced. The cluster tries each in a dry run, and a Refusal says what it
// would not take. The run is the one that would start, or nil.
func (c *Controller) Preview(ctx context.Context, deployment *berthv1.Deployment, revision *berthv1.Revision, run *berthv1.Run) (*berthv1.Plan, error) {
	snapshot, err := c.Read(ctx, deployment)
	if err != nil {
		return nil, err
	}
	p := preview{writer: writer{Controller: c, w: c.workload(deployment, revision).Staged(), snapshot: snapshot}}
	namespace, err := c.ownNamespace(ctx, p.w)
	if err != nil {
		return nil, err
	}
	result := &berthv1.Plan{}
	if p.homeless = namespace == nil; p.homeless {
		result.Objects = append(result.Objects, change(namespaceOf(p.w), berthv1.ActionCreate))
	}
	switch {
	case !deployment.HasRuns():
		p.plan = backendOf(deployment).kind.Plan(p.w, snapshot.live)
	case run != nil:
		p.w = p.w.ForRun(run)
	default:
		p.w = p.w.ForRun(exampleRun(revision))
	}

	wanted := render(p.w, snapshot.live)
	for _, object := range wanted {
		action, err := p.try(ctx, object)
		if err != nil {
			return nil, err
		}
		if action != berthv1.ActionNone {
			result.Objects = append(result.Objects, change(object, action))
		}
	}
	if deployment.GetStopped() || deployment.HasRuns() && run == nil {
		return &berthv1.Plan{}, nil // They have been tried, but nothing is applied yet.
	}
	result.Objects = append(result.Objects, p.besides(wanted)...)
	result.RestartsPods = p.plan.NewPods
	return result, nil
}

type preview struct {
	writer
	plan workload.Plan
	// homeless is set while the project has no namespace.
	homeless bool
}

// try returns what applying an object would do to it.
func (p *preview) try(ctx context.Context, object workload.Object) (action string, err error) {
	if claim, ok := object.(*corev1.PersistentVolumeClaim); ok {
		switch live, err := p.sharedClaim(ctx, claim); {
		case err != nil:
			return "", err
		case live != nil && live.Spec.Resources.Requests.Storage().Cmp(*claim.Spec.Resources.Requests.Storage()) < 0:
			return berthv1.ActionUpdate, nil
		case live != nil:
			return berthv1.ActionNone, nil
		}
	}
	if err := p.checkReplicaClaims(ctx, object); err != nil {
		return "", err
	}
	live, err := p.get(ctx, object)
	switch {
	case err != nil:
		return "", err
	case isCurrent(p.w, object, live) || driftOf(p.w, object, live) != "" && p.w.Deployment.GetHeld():
		return berthv1.ActionNone, nil
	case live == nil:
		return berthv1.ActionCreate, p.tryAnew(ctx, object)
	case !p.w.Owns(live):
		return "", mayChange(p.w, live, live)
	case contains(p.plan.Replace, object):
		return berthv1.ActionReplace, p.tryAnew(ctx, object)
	}
	object = p.triable(object)
	prepare(p.w, object, live, p.plan.Inherit)
	object.SetResourceVersion("") // A controller's status write meanwhile is no reason to fail.
	return berthv1.ActionUpdate, p.dryRun(ctx, object)
}

// triable returns a copy that does without what a dry run cannot create for it.
func (p *preview) triable(object workload.Object) workload.Object {
	object = object.DeepCopyObject().(workload.Object)
	if p.homeless {
		object.SetNamespace(metav1.NamespaceDefault)
	}
	// In a dry run Knative also tries a pod, and that needs its service account.
	account := pod.Account(p.w)
	if service, ok := object.(*servingv1.Service); ok && (p.homeless || account != nil && p.snapshot.counterpart(account) == nil) {
		service.Spec.Template.Spec.ServiceAccountName = ""
	}
	return object
}

// tryAnew tries to create an object. Kubernetes validates it before it notices that the name is taken.
func (p *preview) tryAnew(ctx context.Context, object workload.Object) error {
	object = p.triable(object)
	raw, err := encode(object)
	if _, isSecret := object.(*corev1.Secret); err != nil || isSecret {
		return err // A secret's values stay here.
	}
	_, err = p.clientFor(object).Create(ctx, raw, metav1.CreateOptions{DryRun: []string{metav1.DryRunAll}, FieldManager: fieldManager})
	// Unless Berth is the cluster's admin, a binding needs its role, which a dry run has not created.
	if _, isBinding := object.(*rbacv1.RoleBinding); apierrors.IsAlreadyExists(err) || isBinding && apierrors.IsNotFound(err) {
		return nil
	}
	return classify("create "+describe(object), err)
}

func (p *preview) dryRun(ctx context.Context, object workload.Object) error {
	if _, isSecret := object.(*corev1.Secret); isSecret {
		return nil
	}
	_, err := p.write(ctx, object, metav1.DryRunAll)
	return err
}

// besides returns the changes to objects that are not rendered.
func (p *preview) besides(wanted []workload.Object) (changes []*berthv1.ObjectChange) {
	for _, live := range p.snapshot.live {
		_, grows := p.plan.Grow[live.GetName()]
		_, isClaim := live.(*corev1.PersistentVolumeClaim)
		// Earlier runs stay until their time is up.
		ofRun := live.GetLabels()[workload.LabelRun] != "" || len(live.GetOwnerReferences()) > 0
		switch {
		case isClaim && grows:
			changes = append(changes, change(live, berthv1.ActionUpdate))
		case p.w.Owns(live) && isApplied(live) && !ofRun && !contains(wanted, live):
			changes = append(changes, change(live, berthv1.ActionDelete))
		}
	}
	return changes
}

func change(object workload.Object, action string) *berthv1.ObjectChange {
	kind := resourceOf(object).kind()
	return &berthv1.ObjectChange{ApiVersion: kind.GroupVersion().String(), Kind: kind.Kind, Name: object.GetName(), Action: action}
}
