package sandbox

import (
	"fmt"
	"io"
	"net"
	"os"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/berth-ml/berth/internal/sandbox/loopback"
	"github.com/berth-ml/berth/internal/sandbox/progress"
)

func newTestSandbox(t *testing.T) *sandbox {
	s := &sandbox{dir: stateDir(t.TempDir()), report: progress.New(io.Discard), throwaway: true}
	t.Cleanup(s.stop)
	return s
}

func TestOneSandboxPerDirectory(t *testing.T) {
	s := newTestSandbox(t)
	require.NoError(t, s.claimDir(t.Context()))
	require.NoError(t, writeFile(s.dir.env(), nil))

	assert.ErrorContains(t, Up(t.Context(), string(s.dir), Options{}, s.report), "a sandbox is running in")
	assert.ErrorContains(t, Reset(t.Context(), string(s.dir), s.report), "a sandbox is running in")
	assert.FileExists(t, s.dir.env())

	s.stop()
	require.NoError(t, Reset(t.Context(), string(s.dir), s.report))
	assert.NoDirExists(t, string(s.dir))
	assert.NoError(t, Reset(t.Context(), string(s.dir), s.report))
}

func TestSomeoneElsesDirectoryIsLeftAlone(t *testing.T) {
	s := newTestSandbox(t)
	require.NoError(t, os.Mkdir(s.dir.bin(), 0o755))

	assert.ErrorContains(t, s.claimDir(t.Context()), "not a sandbox's directory")
	assert.ErrorContains(t, Reset(t.Context(), string(s.dir), s.report), "not a sandbox's directory")
	assert.DirExists(t, s.dir.bin())
}

func TestSettingsAreKeptButForATakenPort(t *testing.T) {
	s := newTestSandbox(t)
	require.NoError(t, s.loadSettings())
	want := s.settings
	assert.Regexp(t, `^berth_[A-Za-z0-9]{32,}$`, want.Token)
	assert.Regexp(t, `^base64key://[\w-]{43}=$`, want.EncryptionKey)
	s.stop()

	squatter, err := net.Listen("tcp", loopback.Addr(want.Ports.Ingress))
	require.NoError(t, err)
	defer func() { _ = squatter.Close() }()
	var output strings.Builder
	s.report = progress.New(&output)
	require.NoError(t, s.loadSettings())

	assert.Contains(t, output.String(), fmt.Sprintf("Port %d is taken, so %d", want.Ports.Ingress, s.settings.Ports.Ingress))
	assert.NotEqual(t, want.Ports.Ingress, s.settings.Ports.Ingress)
	want.Ports.Ingress = s.settings.Ports.Ingress
	assert.Equal(t, want, s.settings)
}

func TestADatabaseWithoutItsSettingsIsRefused(t *testing.T) {
	s := newTestSandbox(t)
	require.NoError(t, os.Mkdir(s.dir.postgres(), 0o700))

	assert.ErrorContains(t, s.loadSettings(), "settings.json is missing")
	assert.NoFileExists(t, s.dir.settings())
}
