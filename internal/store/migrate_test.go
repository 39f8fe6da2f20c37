//go:build integration

package store_test

import (
	"strings"
	"testing"

	"github.com/golang-migrate/migrate/v4"
	"github.com/golang-migrate/migrate/v4/source/iofs"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"golang.org/x/sync/errgroup"

	migrations "github.com/berth-ml/berth/db-migrations"
	"github.com/berth-ml/berth/internal/sandbox/pgtest"
	"github.com/berth-ml/berth/internal/store"
)

func TestMigrationsGoDownAndUpAgain(t *testing.T) {
	f := newFixture(t)
	f.accept(deployment("scorer"))
	source, err := iofs.New(migrations.FS, ".")
	require.NoError(t, err)
	_, address, _ := strings.Cut(f.url, "://")
	migrator, err := migrate.NewWithSourceInstance("embedded", source, "pgx5://"+address)
	require.NoError(t, err)
	defer migrator.Close()

	require.NoError(t, migrator.Down())
	assert.Zero(t, f.count("SELECT count(*) FROM pg_tables WHERE schemaname = 'public' AND tablename <> 'schema_migrations'"))
	assert.Zero(t, f.count("SELECT count(*) FROM pg_proc WHERE pronamespace = 'public'::regnamespace"))

	_, err = open(t, f.url).Project(t.Context(), "demo")
	assert.ErrorIs(t, err, store.ErrNotFound)
}

func TestReopeningKeepsTheData(t *testing.T) {
	_, err := open(t, newFixture(t).url).Project(t.Context(), "demo")
	assert.NoError(t, err)
}

func TestServersThatStartTogetherAgreeOnOneInstallation(t *testing.T) {
	url := pgtest.URL(t)
	seen := make([]store.Installation, 6)
	var servers errgroup.Group
	for i := range seen {
		servers.Go(func() error {
			s, err := store.Open(t.Context(), url)
			if err != nil {
				return err
			}
			defer s.Close()
			seen[i], err = s.Installation(t.Context(), []byte{byte(i)})
			return err
		})
	}
	require.NoError(t, servers.Wait())

	assert.NotEmpty(t, seen[0].ID)
	assert.Len(t, seen[0].KeyCheck, 1)
	for _, installation := range seen[1:] {
		assert.Equal(t, seen[0], installation)
	}
}

func TestADatabaseFromANewerServerIsRefused(t *testing.T) {
	f := newFixture(t)
	f.count("UPDATE schema_migrations SET version = 9999 RETURNING 1")

	_, err := store.Open(t.Context(), f.url)
	assert.ErrorContains(t, err, "9999")
}
