//go:build integration

package pgtest_test

import (
	"net/url"
	"testing"

	"github.com/jackc/pgx/v5"
	"github.com/stretchr/testify/require"

	"github.com/berth-ml/berth/internal/sandbox/pgtest"
)

func TestMain(m *testing.M) { pgtest.Main(m) }

func TestEachDatabaseIsEmpty(t *testing.T) {
	for range 2 {
		conn, err := pgx.Connect(t.Context(), pgtest.URL(t))
		require.NoError(t, err)
		// The connection stays open, as a careless test's would.
		_, err = conn.Exec(t.Context(), "CREATE TABLE only_once (); SET TIME ZONE 'Europe/Oslo'")
		require.NoError(t, err)
	}
}

func TestPasswordIsRequired(t *testing.T) {
	u, err := url.Parse(pgtest.URL(t))
	require.NoError(t, err)
	u.User = url.UserPassword(u.User.Username(), "wrong")

	_, err = pgx.Connect(t.Context(), u.String())
	require.ErrorContains(t, err, "password authentication failed")
}
