//go:build integration

package cli_test

import (
	"encoding/json"
	"fmt"
	"strings"
	"testing"

	"github.com/stretchr/testify/require"

	berthv1 "github.com/berth-ml/berth/api/berth/v1"
	"github.com/berth-ml/berth/internal/store"
)

// column returns the cells of a table's column, header and all.
func column(table string, i int) []string {
	var cells []string
	for row := range strings.Lines(table) {
		cells = append(cells, strings.Fields(row)[i])
	}
	return cells
}

func TestListFilters(t *testing.T) {
	s := startServer(t)
	succeed(t, "project create other")
	s.put(manifestOf("a", "service") + "labels: {team: risk}\n---\n" + manifestOf("b", "job") + "---\nproject: other\n" + manifestOf("c", "job"))
	s.report("b", crashed())
	for line, want := range map[string][]string{
		"list": {"NAME", "a", "b"}, "list -l team=risk": {"NAME", "a"}, "list --kind job": {"NAME", "b"}, "list --phase failed": {"NAME", "b"},
		"list -p other": {"NAME", "c"}, "list -A": {"PROJECT", "demo", "demo", "other"}, "list -A -p other": {"PROJECT", "other"}, "get b": {"NAME", "b"},
	} {
		require.Equal(t, want, column(succeed(t, line), 0), line)
	}
	require.Equal(t, result{0, "", "No deployments found.\n"}, berth(t, "list --kind stateful"))
	require.JSONEq(t, `{"deployments": []}`, succeed(t, "list --kind stateful -o json"))
}

func TestListReadsEveryPage(t *testing.T) {
	const more = 1000
	s := startServer(t)
	s.put(manifestOf("a", "job"))
	d := s.stored("a")
	require.NoError(t, s.Store.Transact(t.Context(), func(tx *store.Store) error {
		for i := range more {
			d.Name, d.Uid = fmt.Sprintf("b%04d", i), fmt.Sprintf("00000000-0000-4000-8000-%012d", i)
			require.NoError(t, tx.SaveDeployment(t.Context(), d))
		}
		return nil
	}))
	names := column(succeed(t, "list"), 0)
	require.Len(t, names, more+2)
	require.IsIncreasing(t, names)
}

func TestAWatchOutlastsARestartAndShowsEachChangeOnce(t *testing.T) {
	s := startServer(t)
	s.put(manifestOf("a", "service") + "---\n" + manifestOf("b", "service"))
	table, lines := start(t, "", "list -w"), start(t, "", "list -w --phase pending -o json")
	table.stdout.await(t, "\nb ")
	lines.stdout.await(t, "synced")

	s.restart(func() {
		table.stderr.await(t, "reconnecting")
		s.report("a", &berthv1.DeploymentStatus{Phase: "pending", Message: "not in any column"})
		s.remove("b")
	})
	table.stdout.await(t, "deleted")
	lines.stdout.await(t, "(?s)synced.*synced")
	s.report("a", ready())
	table.stdout.await(t, "ready")
	lines.stdout.await(t, "(?s)deleted.*deleted")
	table.interrupt()
	lines.interrupt()

	r := table.wait()
	require.Zero(t, r.code)
	require.Equal(t, []string{"NAME", "a", "b", "b", "a"}, column(r.stdout, 0))
	require.Equal(t, []string{"PHASE", "pending", "pending", "deleted", "ready"}, column(r.stdout, 2))
	for row := range strings.Lines(r.stdout) {
		require.Equal(t, strings.Index(r.stdout, "URL"), strings.LastIndex(row, " ")+1, "later rows line up:\n%s", r.stdout)
	}

	var events []string
	for line := range strings.Lines(lines.wait().stdout) {
		var event struct {
			Type       string
			Deployment struct{ Name string }
		}
		require.NoError(t, json.Unmarshal([]byte(line), &event))
		events = append(events, event.Type+" "+event.Deployment.Name)
	}
	require.Equal(t, []string{"snapshot a", "snapshot b", "synced ", "snapshot a", "deleted b", "synced ", "deleted a"}, events)
}
