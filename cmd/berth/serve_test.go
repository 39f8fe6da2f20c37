//go:build integration

package main

import (
	"bufio"
	"encoding/json"
	"io"
	"os"
	"os/exec"
	"slices"
	"strings"
	"syscall"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	berthv1 "github.com/berth-ml/berth/api/berth/v1"
	"github.com/berth-ml/berth/internal/client"
	"github.com/berth-ml/berth/internal/sandbox/pgtest"
	"github.com/berth-ml/berth/internal/server/servertest"
)

// asBerth makes the test binary run as the program.
const asBerth = "BERTH_TEST_MAIN"

func TestMain(m *testing.M) {
	if os.Getenv(asBerth) != "" {
		main()
	}
	pgtest.Main(m)
}

// serveArgv returns a whole command line. Later settings replace earlier ones.
func serveArgv(t *testing.T, database string, settings ...string) []string {
	self, err := os.Executable()
	require.NoError(t, err)
	return slices.Concat([]string{
		"env", asBerth + "=1", "BERTH_DATABASE_URL=" + database,
		"BERTH_ENCRYPTION_KEY=" + servertest.EncryptionKey, "BERTH_BOOTSTRAP_TOKEN=" + servertest.Token + "\n",
	}, settings, []string{self, "serve", "--listen", "127.0.0.1:0"})
}

// start starts a server. Its result waits until that listens, and returns a
// client. When the test ends, SIGTERM has to end the server well.
func start(t *testing.T, cmd *exec.Cmd) (connect func() *client.Client) {
	log, logWriter := io.Pipe()
	cmd.Stderr = logWriter
	require.NoError(t, cmd.Start())
	exited := make(chan error, 1)
	go func() {
		exited <- cmd.Wait()
		logWriter.Close()
	}()
	t.Cleanup(func() {
		assert.NoError(t, cmd.Process.Signal(syscall.SIGTERM))
		assert.NoError(t, <-exited)
	})

	return func() *client.Client {
		defer func() { go io.Copy(io.Discard, log) }() //nolint:errcheck // It ends with the server.
		for lines := bufio.NewScanner(log); lines.Scan(); {
			var line struct{ Msg, Address string }
			require.NoError(t, json.Unmarshal(lines.Bytes(), &line), lines.Text())
			if line.Msg == "serving" {
				api, err := client.New("http://"+line.Address, servertest.Token)
				require.NoError(t, err)
				t.Cleanup(func() { assert.NoError(t, api.Close()) })
				return api
			}
		}
		require.FailNow(t, "the server ended before it listened")
		return nil
	}
}

func command(argv []string) *exec.Cmd { return exec.Command(argv[0], argv[1:]...) }

func TestServersThatStartTogetherShareAnEmptyDatabase(t *testing.T) {
	argv := serveArgv(t, pgtest.URL(t))
	first, second := start(t, command(argv)), start(t, command(argv))

	_, err := first().Projects.PutProject(t.Context(), &berthv1.PutProjectRequest{Name: "risk"})
	require.NoError(t, err)
	_, err = second().Projects.GetProject(t.Context(), &berthv1.GetProjectRequest{Name: "risk"})
	assert.NoError(t, err)
}

func TestBadSettingsAreNamedAndNotQuoted(t *testing.T) {
	database := pgtest.URL(t)
	for setting, want := range map[string]string{
		"BERTH_DATABASE_URL=": "BERTH_DATABASE_URL is not set",
		"BERTH_DATABASE_URL=postgres://u:hunter2@127.0.0.1:port/db": "read the database URL",
		"BERTH_DATABASE_URL=postgres://u:hunter2@127.0.0.1:1/db":    "connection refused",
		"BERTH_ENCRYPTION_KEY=":                                     "BERTH_ENCRYPTION_KEY is not set",
		"BERTH_ENCRYPTION_KEY=base64key://":                         "32 bytes in base64",
		"BERTH_ENCRYPTION_KEY=base64key://hunter2":                  "32 bytes in base64",
		"BERTH_BOOTSTRAP_TOKEN=hunter2":                             "needs at least 20",
	} {
		cmd := command(serveArgv(t, database, setting))
		output, _ := cmd.CombinedOutput()
		assert.Equal(t, 1, cmd.ProcessState.ExitCode(), setting)
		assert.Contains(t, string(output), want)
		assert.False(t, strings.Contains(string(output), "hunter2"), "%s", output)
	}
}
