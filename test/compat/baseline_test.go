//go:build compat

package compat

import (
	"flag"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/berth-ml/berth/internal/sandbox/process"
)

var update = flag.Bool("update", false, "rewrite the baselines")

const repository = "../.."

func TestNothingBreaksTheBaseline(t *testing.T) {
	for name, list := range map[string]func(*testing.T) listing{
		"api": listAPI, "cli": listCLI, "go": listGo, "python": listPython, "terraform": listTerraform, "typescript": listTypeScript,
	} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			current, file := list(t), filepath.Join("testdata", name+".txt")
			require.NotEmpty(t, current)
			if *update {
				require.NoError(t, os.WriteFile(file, []byte(current.String()), 0o644))
			}
			baseline, err := os.ReadFile(file)
			require.NoError(t, err)
			if found := current.breaks(parse(string(baseline))); len(found) > 0 {
				t.Errorf("this breaks what test/compat/%s promises; see docs/compatibility.md\n%s", file, strings.Join(found, "\n"))
			}
		})
	}
}

func output(t *testing.T, program string, args ...string) string {
	t.Helper()
	text, err := process.Output(exec.CommandContext(t.Context(), program, args...))
	require.NoError(t, err)
	return string(text)
}

// tree writes files, given as names and contents, to a new directory.
func tree(t *testing.T, files map[string]string) string {
	dir := t.TempDir()
	for name, content := range files {
		require.NoError(t, os.WriteFile(filepath.Join(dir, name), []byte(content), 0o644))
	}
	return dir
}
