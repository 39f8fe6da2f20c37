//go:build integration

package server_test

import (
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"google.golang.org/grpc/codes"

	berthv1 "github.com/berth-ml/berth/api/berth/v1"
	"github.com/berth-ml/berth/internal/store"
)

func TestADeploymentThatIsBeingDeletedCannotBePut(t *testing.T) {
	f := newFixture(t)
	f.settle(f.deployment(service("")))
	deleting := f.deployment(req("DeleteDeployment", ""))
	assert.Equal(t, berthv1.PhaseDeleting, deleting.GetStatus().GetPhase())
	assert.False(t, deleting.GetStatus().GetSettled())

	f.storesNothing(func() {
		f.bothWays(func(t *testing.T, f fixture) {
			f.refused(service(""), codes.FailedPrecondition, "is being deleted")
			assertSame(t, deleting, f.ok(req("DeleteDeployment", "")))
		})
	})

	f.remove(deleting)
	f.refused(req("DeleteDeployment", ""), codes.NotFound, `no deployment "app"`)
	assert.EqualValues(t, 1, f.deployment(spec("job: {}")).GetRevision(), "the name is free, for any kind")
}

func TestAnEtagMakesADeleteConditional(t *testing.T) {
	f := newFixture(t)
	old := f.deployment(service(""))
	current := f.deployment(labelled("a: b"))
	f.storesNothing(func() { f.refused(req("DeleteDeployment", "etag: %q", old.GetEtag()), codes.Aborted, "has changed") })
	f.ok(req("DeleteDeployment", "etag: %q", current.GetEtag()))
}

func TestOnlyADeploymentOnAnUnreachableClusterCanBeAbandoned(t *testing.T) {
	f := newFixture(t)
	f.ok(service(""))
	abandon := req("DeleteDeployment", "abandon: true")
	refused := func() { f.refused(abandon, codes.FailedPrecondition, "not known to be unreachable") }
	f.storesNothing(refused)
	f.discover("staging", "reachable: true")
	f.storesNothing(refused)

	f.discover("staging", "reachable: false")
	f.ok(req("DeleteDeployment", ""))
	f.ok(abandon)
	f.refused(req("GetDeployment", ""), codes.NotFound, `no deployment "app"`)
	assert.Contains(t, f.dump(), "abandoned; its objects are left in the cluster")
}

func TestInvariant5VolumesGoOnlyIfADeleteAsksForThem(t *testing.T) {
	f := newFixture(t)
	key := store.KeyOf(f.deployment(volume("size: 1Gi")))
	for _, step := range []struct{ asked, want bool }{{false, false}, {true, true}, {false, true}} {
		f.ok(req("DeleteDeployment", "volumes: %t", step.asked))
		stored, err := f.Store.Deployment(t.Context(), key)
		require.NoError(t, err)
		assert.Equal(t, step.want, stored.DeleteVolumes, step)
	}
}

func TestInvariant5AProjectOrEnvironmentInUseCannotBeDeleted(t *testing.T) {
	f := newFixture(t)
	project, environment := req("DeleteProject", "name: demo"), req("DeleteEnvironment", "name: staging")
	refused := func() {
		f.bothWays(func(_ *testing.T, f fixture) {
			f.refused(project, codes.FailedPrecondition, `project "demo" still has deployments`)
			f.refused(environment, codes.FailedPrecondition, `environment "staging" still has deployments`)
		})
	}
	f.ok(service(""))
	f.storesNothing(refused)
	deleting := f.deployment(req("DeleteDeployment", ""))
	f.storesNothing(refused)

	f.remove(deleting)
	f.ok(project)
	f.ok(environment)
	f.refused(project, codes.NotFound, `project "demo" does not exist`)
	f.refused(environment, codes.NotFound, `environment "staging" does not exist`)
}
