//go:build integration

package store_test

import (
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	berthv1 "github.com/berth-ml/berth/api/berth/v1"
	"github.com/berth-ml/berth/internal/store"
)

func (f fixture) staging() store.Environment {
	f.t.Helper()
	staging, err := f.Environment(f.t.Context(), "staging")
	require.NoError(f.t, err)
	return staging
}

func TestPuttingAnEnvironmentMakesItsNextVersion(t *testing.T) {
	f := newFixture(t)
	before, next := f.staging(), environment("staging", "two")
	next.Credentials, next.Status = []byte{0, 0xff}, &berthv1.EnvironmentStatus{Message: "not tried yet"}

	require.NoError(t, f.PutEnvironment(t.Context(), next, noon))

	after := f.staging()
	assert.NotEqual(t, before.Etag, after.Etag)
	assert.Equal(t, next.Credentials, after.Credentials)
	assertSame(t, next.Cluster, after.Cluster)
	assertSame(t, next.Status, after.Status)
}

func TestAnEnvironmentMayHaveNoCredentials(t *testing.T) {
	f := newFixture(t)
	inCluster := &berthv1.Environment{Name: "staging", Cluster: &berthv1.ClusterConnection{InCluster: true}}

	require.NoError(t, f.PutEnvironment(t.Context(), store.Environment{Environment: inCluster}, noon))
	assert.Empty(t, f.staging().Credentials)
}

func TestAnEnvironmentsStatusIsForTheVersionThatWasRead(t *testing.T) {
	f := newFixture(t)
	seen := f.staging()
	seen.Status = &berthv1.EnvironmentStatus{Reachable: true}

	require.NoError(t, f.SetEnvironmentStatus(t.Context(), seen.Environment))
	assertSame(t, seen.Environment, f.staging().Environment)

	require.NoError(t, f.PutEnvironment(t.Context(), environment("staging", "two"), noon))
	assert.ErrorIs(t, f.SetEnvironmentStatus(t.Context(), seen.Environment), store.ErrNotFound)
	assert.False(t, f.staging().Status.GetReachable())
}

func TestANamespaceHasOneOwnerOnItsCluster(t *testing.T) {
	f, ctx := newFixture(t), t.Context()
	staging, production, elsewhere := environment("staging", "one"), environment("production", "one"), environment("production", "two")
	require.NoError(t, f.ClaimNamespace(ctx, "demo", staging.Environment, "shared"))

	assert.ErrorIs(t, f.ClaimNamespace(ctx, "risk", staging.Environment, "shared"), store.ErrExists)
	assert.ErrorIs(t, f.ClaimNamespace(ctx, "demo", production.Environment, "shared"), store.ErrExists)
	_, err := f.Namespace(ctx, "demo", "production")
	assert.ErrorIs(t, err, store.ErrNotFound)

	require.NoError(t, f.PutEnvironment(ctx, elsewhere, noon))
	assert.ErrorIs(t, f.ClaimNamespace(ctx, "demo", production.Environment, "other"), store.ErrInUse, "it has moved since it was read")
	assert.NoError(t, f.ClaimNamespace(ctx, "demo", elsewhere.Environment, "shared"))
	assert.ErrorIs(t, f.PutEnvironment(ctx, production, noon), store.ErrExists, "moving back would share the namespace")

	name, err := f.Namespace(ctx, "demo", "production")
	require.NoError(t, err)
	assert.Equal(t, "shared", name)
}
