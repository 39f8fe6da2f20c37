package toolchain

import (
	"errors"
	"io"
	"os"
	"path/filepath"
	"sync"
	"sync/atomic"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/berth-ml/berth/internal/sandbox/progress"
)

func emptyToolchain(t *testing.T) *Toolchain {
	t.Setenv("BERTH_CACHE", t.TempDir())
	tools, err := Open(progress.New(io.Discard))
	require.NoError(t, err)
	return tools
}

func TestEachVersionIsInstalledOnce(t *testing.T) {
	tools := emptyToolchain(t)
	var installs atomic.Int32
	var users sync.WaitGroup
	for _, version := range []string{"1", "1", "1", "2", "2"} {
		users.Go(func() {
			_, err := tools.ensure(t.Context(), entry{name: "tool", inputs: []byte(version), fill: func(dir string) error {
				installs.Add(1)
				return os.Mkdir(dir, 0o755)
			}})
			assert.NoError(t, err)
		})
	}
	users.Wait()
	assert.EqualValues(t, 2, installs.Load())
}

func TestAFailedInstallStartsOver(t *testing.T) {
	tools := emptyToolchain(t)
	_, err := tools.ensure(t.Context(), entry{name: "tool", fill: func(dir string) error {
		return errors.Join(os.MkdirAll(filepath.Join(dir, "half"), 0o755), errors.New("disk full"))
	}})
	require.ErrorContains(t, err, "installing tool: disk full")

	dir, err := tools.ensure(t.Context(), entry{name: "tool", fill: func(dir string) error { return os.Mkdir(dir, 0o755) }})
	require.NoError(t, err)
	assert.NoDirExists(t, filepath.Join(dir, "half"))
}

func TestAMissingPrerequisiteIsNamed(t *testing.T) {
	tools := emptyToolchain(t)
	t.Setenv("PATH", "")

	_, err := tools.Postgres(t.Context())
	assert.ErrorContains(t, err, "micromamba is not on PATH")
	_, err = tools.Etcd(t.Context())
	assert.ErrorContains(t, err, "go is not on PATH")
}
