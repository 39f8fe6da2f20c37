//go:build integration

package store_test

import (
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"google.golang.org/protobuf/types/known/timestamppb"

	berthv1 "github.com/berth-ml/berth/api/berth/v1"
	"github.com/berth-ml/berth/internal/store"
)

func TestPuttingAProjectMakesItsNextVersion(t *testing.T) {
	f, ctx := newFixture(t), t.Context()
	before, err := f.Project(ctx, "demo")
	require.NoError(t, err)

	later := noon.Add(time.Hour)
	require.NoError(t, f.PutProject(ctx, &berthv1.Project{Name: "demo", Description: "new", Etag: before.Etag}, later))

	after, err := f.Project(ctx, "demo")
	require.NoError(t, err)
	assert.NotEqual(t, before.Etag, after.Etag)
	assertSame(t, &berthv1.Project{
		Name: "demo", Description: "new", Etag: after.Etag, CreateTime: timestamppb.New(noon), UpdateTime: timestamppb.New(later),
	}, after)
}

func TestAProjectOrEnvironmentInUseCannotBeDeleted(t *testing.T) {
	f, ctx := newFixture(t), t.Context()
	d := f.accept(deployment("scorer"))
	require.NoError(t, f.ClaimNamespace(ctx, "demo", environment("staging", "one").Environment, "demo-staging"))
	f.take("a", time.Hour)

	assert.ErrorIs(t, f.DeleteProject(ctx, "demo"), store.ErrInUse)
	assert.ErrorIs(t, f.DeleteEnvironment(ctx, "staging"), store.ErrInUse)

	require.NoError(t, f.DeleteDeployment(ctx, d))
	assert.NoError(t, f.DeleteEnvironment(ctx, "staging"), "a namespace or a lease is no use")
	assert.NoError(t, f.DeleteProject(ctx, "demo"))

	assert.ErrorIs(t, f.DeleteProject(ctx, "demo"), store.ErrNotFound)
	assert.ErrorIs(t, f.DeleteEnvironment(ctx, "staging"), store.ErrNotFound)
}

func TestTransactionsTakeTurnsAtALock(t *testing.T) {
	f, ctx := newFixture(t), t.Context()
	for name, lock := range map[string]func(*store.Store) error{
		"on a name that has no row": func(tx *store.Store) error { return tx.LockName(ctx, "projects", "new") },
		"on a project": func(tx *store.Store) error {
			_, err := tx.LockProject(ctx, "demo")
			return err
		},
	} {
		var second <-chan error
		require.NoError(t, f.Transact(ctx, func(tx *store.Store) error {
			require.NoError(t, lock(tx), name)
			second = f.blocked(func() error { return f.Transact(ctx, lock) })
			return nil
		}))
		assert.NoError(t, <-second, name)
	}
}
