//go:build integration && record

package upgrade

import (
	"encoding/json"
	"flag"
	"fmt"
	"net/http"
	"os"
	"path/filepath"
	"strconv"
	"strings"
	"testing"
	"time"

	"github.com/jackc/pgx/v5"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"sigs.k8s.io/yaml"

	"github.com/berth-ml/berth/internal/sandbox"
	"github.com/berth-ml/berth/internal/sandbox/postgres"
)

var version = flag.String("version", "", "the directory of testdata to write")

const patience, tick = 3 * time.Minute, 250 * time.Millisecond

// TestRecord makes a fixture of the sandbox that it runs in.
func TestRecord(t *testing.T) {
	require.Regexp(t, `^\w[-.\w]*$`, *version, "-version")
	var settings struct {
		Ports            struct{ Postgres int }
		PostgresPassword string `json:"postgres_password"`
		EncryptionKey    string `json:"encryption_key"`
	}
	readJSON(t, filepath.Join(os.Getenv(sandbox.DirVariable), "settings.json"), &settings)
	database := postgres.Config{Port: settings.Ports.Postgres, Password: settings.PostgresPassword}.URL(postgres.DefaultDatabase)

	r := record{EncryptionKey: settings.EncryptionKey, Callers: map[string]any{}, Puts: map[string]any{}, Gets: map[string]any{}}
	reads := r.fill(t, api{os.Getenv("BERTH_URL"), os.Getenv("BERTH_TOKEN")})
	awaitRowsInEveryTable(t, database)
	dir := filepath.Join("testdata", *version)
	require.NoError(t, os.MkdirAll(dir, 0o755))
	postgresProgram(t, "pg_dump", "--no-owner", "--no-privileges", "--file", filepath.Join(dir, dumpFile), database)
	r.Time = time.Now().UTC()

	// The answers come from the dump, as the sandbox's worker goes on changing things.
	restored := restore(t, dir, r)
	for _, path := range reads {
		r.read(t, restored, path)
	}
	text, err := json.MarshalIndent(r, "", " ")
	require.NoError(t, err)
	require.NoError(t, os.WriteFile(filepath.Join(dir, recordFile), append(text, '\n'), 0o644))
	checkFixture(t, dir)
}

// fill makes the calls of script.yaml, and returns what that wants read.
func (r record) fill(t *testing.T, admin api) (reads []string) {
	text, err := os.ReadFile("script.yaml")
	require.NoError(t, err)
	kubeconfig, err := os.ReadFile(os.Getenv("KUBECONFIG"))
	require.NoError(t, err)
	var script struct {
		Calls []struct {
			Call, Until string
			Body        any
		}
		Reads []string
	}
	filled := strings.NewReplacer(
		"$KUBECONFIG", strconv.Quote(string(kubeconfig)),
		"$PROMETHEUS", strconv.Quote(os.Getenv(sandbox.PrometheusVariable)),
		"$HERE", "/v1/projects/risk/environments/lab",
	).Replace(string(text))
	require.NoError(t, yaml.UnmarshalStrict([]byte(filled), &script))

	for _, step := range script.Calls {
		method, path, _ := strings.Cut(step.Call, " ")
		answer := admin.call(t, method, path, step.Body)
		for deadline := time.Now().Add(patience); !strings.Contains(fmt.Sprint(answer), step.Until); <-time.After(tick) {
			require.True(t, time.Now().Before(deadline), "%s has not answered %s, but %v", step.Call, step.Until, answer)
			answer = admin.call(t, method, path, step.Body)
		}
		switch {
		case method == http.MethodPut:
			r.Puts[path] = step.Body
		case method == http.MethodDelete:
			delete(r.Puts, path)
		case path == "/v1/tokens":
			secret := field[string](answer, "secret")
			r.Callers[secret] = api{admin.url, secret}.get(t, "/v1/caller")
		}
	}
	return script.Reads
}

// read records an answer, and for a list of deployments all that is kept of each.
func (r record) read(t *testing.T, a api, path string) {
	r.Gets[path] = a.get(t, path)
	require.Empty(t, field[string](r.Gets[path], "next_page_token"), path)
	for _, d := range field[[]any](r.Gets[path], "deployments") {
		of := fmt.Sprintf("/v1/projects/%s/environments/%s/deployments/%s", field[string](d, "project"), field[string](d, "environment"), field[string](d, "name"))
		for _, part := range []string{"/revisions", "/events", "/runs"} {
			r.read(t, a, of+part)
		}
	}
}

func awaitRowsInEveryTable(t *testing.T, database string) {
	conn, err := pgx.Connect(t.Context(), database)
	require.NoError(t, err)
	defer conn.Close(t.Context())
	rows, _ := conn.Query(t.Context(), "SELECT tablename FROM pg_tables WHERE schemaname = 'public'")
	tables, err := pgx.CollectRows(rows, pgx.RowTo[string])
	require.NoError(t, err)

	require.EventuallyWithT(t, func(c *assert.CollectT) {
		for _, table := range tables {
			var filled bool
			assert.NoError(c, conn.QueryRow(t.Context(), "SELECT EXISTS (SELECT FROM "+pgx.Identifier{table}.Sanitize()+")").Scan(&filled))
			assert.True(c, filled, "no call of script.yaml fills the table %s", table)
		}
	}, patience, tick)
}
