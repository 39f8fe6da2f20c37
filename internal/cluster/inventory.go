package cluster

import (
	"cmp"
	"context"
	"maps"
	"slices"
	"time"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	berthv1 "github.com/berth-ml/berth/api/berth/v1"
	"github.com/berth-ml/berth/internal/cluster/internal/workload"
)

// A Presence is what a cluster has of one deployment, whether or not the database knows that.
type Presence struct {
	Project, Name, UID string
	// Generation is the newest that one of its objects was written for.
	Generation int32
	// Runs are oldest first.
	Runs []RunObject
}

// A RunObject is a run's Job or SparkApplication.
type RunObject struct {
	ID, UID    string
	Released   bool
	CreateTime time.Time
}

// Inventory returns all that this installation has in an environment, by project and name. Volumes do not count.
func (c *Controller) Inventory(ctx context.Context, environment string) ([]*Presence, error) {
	found := map[string]*Presence{}
	for _, r := range appliedResources {
		live, err := c.listResource(ctx, r, metav1.NamespaceAll, metav1.ListOptions{LabelSelector: c.marksOf(environment)})
		if err != nil {
			return nil, err
		}
		for _, object := range live {
			marks := object.GetLabels()
			uid := marks[workload.LabelUID]
			if uid == "" || !isApplied(object) {
				continue
			}
			p := cmp.Or(found[uid], &Presence{Project: marks[workload.LabelProject], Name: marks[workload.LabelDeployment], UID: uid})
			p.Generation = max(p.Generation, workload.Int(object.GetAnnotations()[annotationGeneration]))
			if run, isRun := runObjectOf(object); isRun {
				p.Runs = append(p.Runs, run)
			}
			found[uid] = p
		}
	}
	for _, p := range found {
		slices.SortStableFunc(p.Runs, func(a, b RunObject) int { return a.CreateTime.Compare(b.CreateTime) })
	}
	return slices.SortedFunc(maps.Values(found), func(a, b *Presence) int {
		return cmp.Or(cmp.Compare(a.Project, b.Project), cmp.Compare(a.Name, b.Name), cmp.Compare(a.UID, b.UID))
	}), nil
}

// appliedResources are those whose objects Berth makes for deployments, and deletes with them.
var appliedResources = func() (all []resource) {
	for _, name := range slices.Sorted(maps.Keys(backends)) {
		for _, r := range backends[name].observed() {
			if r != pods && r != claims && r != knativeRevisions && !slices.Contains(all, r) {
				all = append(all, r)
			}
		}
	}
	return all
}()

func runObjectOf(object workload.Object) (_ RunObject, isRun bool) {
	for _, kind := range []string{berthv1.KindJob, berthv1.KindSpark} {
		if b := backends[kind]; b.own[0] == resourceOf(object) {
			return RunObject{object.GetLabels()[workload.LabelRun], string(object.GetUID()), !b.runner.Suspended(object), object.GetCreationTimestamp().Time}, true
		}
	}
	return RunObject{}, false
}
