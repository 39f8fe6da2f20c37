package cluster

import (
	"context"
	"fmt"
	"regexp"
	"slices"

	appsv1 "k8s.io/api/apps/v1"
	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/labels"
	"k8s.io/apimachinery/pkg/util/sets"
	"k8s.io/client-go/util/csaupgrade"

	"github.com/berth-ml/berth/internal/cluster/internal/volume"
	"github.com/berth-ml/berth/internal/cluster/internal/workload"
)

// adopt puts Berth's marks on what the cluster has under the names of the
// deployment's objects. It returns ErrBusy if it has changed anything, so that
// the next pass plans with that in view.
func (x *writer) adopt(ctx context.Context) error {
	var found []workload.Object
	for _, object := range render(x.w, nil) {
		live, err := x.get(ctx, object)
		switch _, isClaim := live.(*corev1.PersistentVolumeClaim); {
		case err != nil:
			return err
		case live == nil || x.w.Owns(live) || isClaim && hasLabels(live, x.w.Selector()):
			continue
		}
		// Before anything is changed, so that a refusal leaves all as it was.
		if err := adoptable(x.w, live); err != nil {
			return err
		}
		found = append(found, live)
	}
	// What an orphan of this name had and this spec lacks, such as its secrets, is then pruned.
	orphaned := metav1.ListOptions{LabelSelector: labels.FormatLabels(orphanLabels(x.w)) + ",!" + workload.LabelInstallation}
	for _, r := range backendOf(x.w.Deployment).observed() {
		left, err := x.listResource(ctx, r, x.w.Namespace(), orphaned)
		if err != nil {
			return err
		}
		found = union(slices.DeleteFunc(left, func(live workload.Object) bool { return len(live.GetOwnerReferences()) > 0 }), found)
	}
	if err := x.adoptNamespace(ctx); err != nil {
		return err
	}
	for _, live := range found {
		if err := x.adoptObject(ctx, live); err != nil {
			return err
		}
	}
	if len(found) > 0 {
		return fmt.Errorf("adopt %s: %w", describe(found[0]), ErrBusy)
	}
	return nil
}

func adoptable(w workload.Workload, live workload.Object) error {
	if owner := metav1.GetControllerOf(live); owner != nil {
		return conflict("%s cannot be adopted, as it is managed by %s %q", describe(live), owner.Kind, owner.Name)
	}
	if other := live.GetLabels()[workload.LabelDeployment]; other != "" && other != w.Deployment.GetName() {
		return conflict("%s cannot be adopted, as it belongs to deployment %q", describe(live), other)
	}
	return nil
}

// adoptNamespace leaves Pod Security as it is, since the namespace may hold workloads that would not pass.
func (x *writer) adoptNamespace(ctx context.Context) error {
	wanted := namespaceOf(x.w)
	live, err := x.get(ctx, wanted)
	if live != nil && live.GetLabels()[workload.LabelInstallation] == "" {
		return x.label(ctx, live, wanted.Labels)
	}
	if err == nil {
		// In another's namespace a controller would be discarded, and its successor then refused.
		_, err = x.ownNamespace(ctx, x.w)
	}
	return err
}

func (x *writer) adoptObject(ctx context.Context, live workload.Object) error {
	switch live := live.(type) {
	case *appsv1.StatefulSet:
		if err := x.adoptReplicaClaims(ctx); err != nil {
			return err
		}
		return x.succeed(ctx, live, live.Spec.Selector, pods)
	case *appsv1.Deployment:
		return x.succeed(ctx, live, live.Spec.Selector, replicaSets, pods)
	case *corev1.PersistentVolumeClaim:
		return x.label(ctx, live, x.w.Selector())
	case *corev1.Service:
		// Whether it is headless cannot change.
		if wanted := render(x.w, nil); slices.ContainsFunc(wanted, func(object workload.Object) bool {
			return same(object, live) && (object.(*corev1.Service).Spec.ClusterIP == corev1.ClusterIPNone) != (live.Spec.ClusterIP == corev1.ClusterIPNone)
		}) {
			return x.discard(ctx, live, metav1.DeletePropagationBackground)
		}
	}
	return x.takeFields(ctx, live)
}

// succeed makes way for a controller of Berth's, since a selector cannot change.
// The pods stay, and the new controller replaces them as it would in an update.
func (x *writer) succeed(ctx context.Context, controller workload.Object, selector *metav1.LabelSelector, dependents ...resource) error {
	owners := sets.New(controller.GetUID())
	for _, r := range dependents {
		objects, err := x.listResource(ctx, r, x.w.Namespace(), metav1.ListOptions{LabelSelector: metav1.FormatLabelSelector(selector)})
		if err != nil {
			return err
		}
		for _, object := range objects {
			if owner := metav1.GetControllerOf(object); owner != nil && owners.Has(owner.UID) {
				owners.Insert(object.GetUID())
				if err := x.label(ctx, object, x.marks()); err != nil {
					return err
				}
			}
		}
	}
	return x.discard(ctx, controller, metav1.DeletePropagationOrphan)
}

func (x *writer) marks() labels.Set {
	return labels.Merge(x.w.Selector(), labels.Set{workload.LabelUID: x.w.Deployment.GetUid()})
}

// discard is remove for an object whose generation is not this deployment's.
func (x *writer) discard(ctx context.Context, live workload.Object, dependents metav1.DeletionPropagation) error {
	live.SetAnnotations(nil)
	return x.remove(ctx, x.w, live, dependents)
}

func (x *writer) adoptReplicaClaims(ctx context.Context) error {
	all, err := x.listResource(ctx, claims, x.w.Namespace(), metav1.ListOptions{})
	for _, template := range volume.Templates(x.w) {
		ofReplica := regexp.MustCompile(`^` + regexp.QuoteMeta(volume.ClaimName(x.w, template.Name)) + `-[0-9]+$`)
		for _, claim := range all {
			if err == nil && ofReplica.MatchString(claim.GetName()) && adoptable(x.w, claim) == nil {
				err = x.label(ctx, claim, x.w.Selector())
			}
		}
	}
	return err
}

func (c *Controller) label(ctx context.Context, live workload.Object, marks map[string]string) error {
	if hasLabels(live, marks) {
		return nil
	}
	values := map[string]any{}
	for key, value := range marks {
		values[key] = value
	}
	return c.patch(ctx, live, values, "metadata", "labels")
}

// takeFields marks an object, and makes all that others have set in it Berth's,
// so that the next apply removes what the spec does not have.
func (x *writer) takeFields(ctx context.Context, live workload.Object) error {
	raw, err := x.clientFor(live).Get(ctx, live.GetName(), metav1.GetOptions{})
	if err != nil {
		return classify("read "+describe(live), err)
	}
	entries, managers := raw.GetManagedFields(), sets.New[string]()
	for i := range entries {
		if entry := &entries[i]; entry.Subresource == "" {
			// The library takes one entry of each name, and only those of plain updates.
			entry.Manager, entry.Operation = fmt.Sprint("adopted-", i), metav1.ManagedFieldsOperationUpdate
			managers.Insert(entry.Manager)
		}
	}
	raw.SetManagedFields(entries)
	if err := csaupgrade.UpgradeManagedFields(raw, managers, fieldManager); err != nil {
		return fmt.Errorf("adopt %s: %w", describe(live), err)
	}
	// Not the user's labels, as no later apply could remove what this patch sets.
	raw.SetLabels(labels.Merge(raw.GetLabels(), x.marks()))
	raw.SetAnnotations(labels.Merge(raw.GetAnnotations(), labels.Set{annotationApplied: "adopted", annotationGeneration: "0"}))
	return x.patch(ctx, live, raw.Object["metadata"], "metadata")
}
