package platform

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"maps"
	"math"
	"slices"
	"strconv"

	apiresource "k8s.io/apimachinery/pkg/api/resource"

	berthv1 "github.com/berth-ml/berth/api/berth/v1"
	"github.com/berth-ml/berth/internal/cluster"
	"github.com/berth-ml/berth/internal/store"
)

// QuotaOf returns the quota that a project has in an environment, or nil.
func QuotaOf(project *berthv1.Project, environment string) *berthv1.Quota {
	return cmp.Or(project.GetQuotas()[environment], project.GetQuotas()[berthv1.All])
}

// checkQuotaNames refuses a new quota for an environment that does not exist, which would leave the one that was meant without.
func checkQuotaNames(ctx context.Context, tx *store.Store, stored, wanted *berthv1.Project) error {
	var v Violations
	for _, name := range slices.Sorted(maps.Keys(wanted.GetQuotas())) {
		if _, had := stored.GetQuotas()[name]; had || name == berthv1.All {
			continue
		}
		if _, err := tx.Environment(ctx, name); errors.Is(err, store.ErrNotFound) {
			v.Add(fmt.Sprintf("quotas[%q]", name), "environment %q does not exist", name)
		} else if err != nil {
			return err
		}
	}
	return v.Err()
}

// A budget is a project's quota in one environment, and what it uses of that.
// Reading one takes the project's lock, which is what makes a quota exact.
type budget struct {
	key   store.Key
	quota *berthv1.Quota
	used  store.QuotaUse
}

func budgetOf(ctx context.Context, tx *store.Store, key store.Key) (budget, error) {
	project, err := tx.LockProject(ctx, key.Project)
	b := budget{key: key, quota: QuotaOf(project, key.Environment)}
	if err != nil || b.quota == nil {
		return b, err
	}
	usage, err := tx.QuotaUse(ctx, store.Scope{Project: key.Project, Environment: key.Environment})
	if len(usage) > 0 {
		b.used = usage[0]
	}
	return b, err
}

// lacks says which amount has no room to go from one reservation to another,
// or "". One that does not grow has room, so a project above its quota can shrink.
func (b budget) lacks(before, after store.Amount) string {
	var gpus string
	if b.quota != nil && b.quota.Gpu != nil {
		gpus = fmt.Sprint(b.quota.GetGpu())
	}
	for _, r := range []struct {
		name, limit         string
		used, before, after int64
		quantity            func(int64) *apiresource.Quantity
	}{
		{"cpu", b.quota.GetCpu(), b.used.Millicores, before.Millicores, after.Millicores, thousandths},
		{"memory", b.quota.GetMemory(), b.used.Memory, before.Memory, after.Memory, bytesOf},
		{"gpu", gpus, b.used.Milligpus, before.Milligpus, after.Milligpus, thousandths},
	} {
		others, total := r.quantity(r.used-r.before), r.quantity(r.after)
		if total.Add(*others); r.limit != "" && r.after > r.before && total.Cmp(apiresource.MustParse(r.limit)) > 0 {
			needed, used := r.quantity(r.after).String(), others.String()
			if r.name == "gpu" { // Nobody counts GPUs in thousandths.
				needed, used = decimal(r.after), decimal(r.used-r.before)
			}
			return fmt.Sprintf("needs %s %s, and project %q uses %s of its quota of %s in environment %q",
				needed, r.name, b.key.Project, used, r.limit, b.key.Environment)
		}
	}
	return ""
}

// checkCount refuses a deployment or a secret that has just been stored, if it is one too many.
func checkCount(ctx context.Context, tx *store.Store, key store.Key, noun string) error {
	b, err := budgetOf(ctx, tx, key)
	if err != nil || b.quota == nil {
		return err
	}
	used, limit := b.used.Deployments, b.quota.Deployments
	if noun == "secrets" {
		used, limit = b.used.Secrets, b.quota.Secrets
	}
	if limit != nil && used > *limit {
		return refuse(ErrConflict, "project %q has a quota of %d %s in environment %q, and has used it up; delete one, or ask for more", key.Project, *limit, noun, key.Environment)
	}
	return nil
}

// reserve holds room in the quota for a revision that is about to become a
// deployment's newest. A kind with runs holds none, but one run has to fit.
func reserve(ctx context.Context, tx *store.Store, d *berthv1.Deployment, revision *berthv1.Revision) error {
	b, err := budgetOf(ctx, tx, store.KeyOf(d))
	if err != nil {
		return err
	}
	demand := store.Amount(cluster.DemandOf(d, revision))
	if d.HasRuns() {
		if b.used = (store.QuotaUse{}); b.lacks(store.Amount{}, demand) != "" {
			return refuse(ErrConflict, "a run could never start, even with nothing else running: it %s", b.lacks(store.Amount{}, demand))
		}
		return nil
	}
	if d.GetStopped() {
		return tx.Reserve(ctx, d.GetUid(), "", store.Amount{})
	}
	if b.quota != nil {
		before, err := tx.Reserved(ctx, d.GetUid(), "")
		if why := b.lacks(before, demand); err != nil || why != "" {
			return cmp.Or(err, refuse(ErrConflict, "at its most replicas, with those that an update adds, %q %s; lower its replicas or resources, or ask for more", d.GetName(), why))
		}
	}
	return tx.Reserve(ctx, d.GetUid(), "", demand)
}

// ReserveRun holds room in the quota for a run that is about to start, in the
// worker's transaction, or says why the run has to wait.
func ReserveRun(ctx context.Context, tx *store.Store, d *berthv1.Deployment, revision *berthv1.Revision, runID string) (wait string, err error) {
	b, err := budgetOf(ctx, tx, store.KeyOf(d))
	if err != nil {
		return "", err
	}
	demand := store.Amount(cluster.DemandOf(d, revision))
	before, err := tx.Reserved(ctx, d.GetUid(), runID)
	if why := b.lacks(before, demand); err != nil || why != "" {
		return "waiting for room in the quota: it " + why, err
	}
	return "", tx.Reserve(ctx, d.GetUid(), runID, demand)
}

// hideQuotas leaves out those of the environments that the caller may not see.
func hideQuotas(ctx context.Context, projects ...*berthv1.Project) {
	held := scopes(ctx, berthv1.RoleViewer)
	for _, project := range projects {
		maps.DeleteFunc(project.GetQuotas(), func(environment string, _ *berthv1.Quota) bool {
			return !held.Touch(store.Scope{Project: project.GetName(), Environment: environment})
		})
	}
}

// quotaUsed returns what a project uses in the environments that the caller may see.
func (p *Platform) quotaUsed(ctx context.Context, project string) (map[string]*berthv1.Quota, error) {
	all, err := p.store.QuotaUse(ctx, store.Scope{Project: project, Environment: berthv1.All})
	usage := map[string]*berthv1.Quota{}
	for _, u := range all {
		if scopes(ctx, berthv1.RoleViewer).Cover(store.Scope{Project: project, Environment: u.Environment}) {
			usage[u.Environment] = &berthv1.Quota{
				Cpu: thousandths(u.Millicores).String(), Memory: bytesOf(u.Memory).String(),
				Gpu: new(int32(min((u.Milligpus+999)/1000, math.MaxInt32))), Deployments: &u.Deployments, Secrets: &u.Secrets,
			}
		}
	}
	return usage, err
}

func thousandths(n int64) *apiresource.Quantity {
	return apiresource.NewMilliQuantity(n, apiresource.DecimalSI)
}
func bytesOf(n int64) *apiresource.Quantity { return apiresource.NewQuantity(n, apiresource.BinarySI) }

func decimal(thousandths int64) string {
	return strconv.FormatFloat(float64(thousandths)/1000, 'f', -1, 64)
}
