//go:build integration

package upgrade

import (
	"bytes"
	"encoding/json"
	"io"
	"net/http"
	"os"
	"os/exec"
	"path/filepath"
	"testing"
	"time"

	"github.com/stretchr/testify/require"

	"github.com/berth-ml/berth/internal/sandbox/process"
	"github.com/berth-ml/berth/internal/sandbox/progress"
	"github.com/berth-ml/berth/internal/sandbox/toolchain"
)

// The files of a fixture.
const dumpFile, recordFile = "dump.sql", "record.json"

// A record is what a release was told and what it answered, as JSON, so that no
// later change of the Go types can hide a difference.
type record struct {
	Time time.Time `json:"time"`
	// EncryptionKey and the tokens are those of a sandbox that is gone.
	EncryptionKey string `json:"encryption_key"`
	// Callers has the secret of each token, and who that makes its bearer.
	Callers map[string]any `json:"callers"`
	// Puts has the last body that was put at each path.
	Puts map[string]any `json:"puts"`
	// Gets has the answer at each path.
	Gets map[string]any `json:"gets"`
}

func readJSON(t *testing.T, file string, into any) {
	t.Helper()
	text, err := os.ReadFile(file)
	require.NoError(t, err)
	require.NoError(t, json.Unmarshal(text, into))
}

// postgresProgram runs one of Postgres' programs.
func postgresProgram(t *testing.T, name string, args ...string) {
	t.Helper()
	tools, err := toolchain.Open(progress.New(os.Stderr))
	require.NoError(t, err)
	prefix, err := tools.Postgres(t.Context())
	require.NoError(t, err)
	_, err = process.Output(exec.CommandContext(t.Context(), filepath.Join(prefix, "bin", name), args...))
	require.NoError(t, err)
}

// api is a server's REST API, as one caller has it.
type api struct{ url, token string }

// call returns the answer, or a list of them for a stream of several.
func (a api) call(t *testing.T, method, path string, body any) any {
	t.Helper()
	var sent io.Reader
	if body != nil {
		text, err := json.Marshal(body)
		require.NoError(t, err)
		sent = bytes.NewReader(text)
	}
	request, err := http.NewRequestWithContext(t.Context(), method, a.url+path, sent)
	require.NoError(t, err)
	request.Header.Set("Authorization", "Bearer "+a.token)
	request.Header.Set("Content-Type", "application/json")
	response, err := http.DefaultClient.Do(request)
	require.NoError(t, err)
	defer response.Body.Close()

	var answers []any
	for decoder := json.NewDecoder(response.Body); decoder.More(); {
		var answer any
		require.NoError(t, decoder.Decode(&answer))
		answers = append(answers, answer)
	}
	require.Equal(t, http.StatusOK, response.StatusCode, "%s %s: %v", method, path, answers)
	if len(answers) == 1 {
		return answers[0]
	}
	return answers
}

func (a api) get(t *testing.T, path string) any {
	t.Helper()
	return a.call(t, http.MethodGet, path, nil)
}

// field returns a field of a JSON object.
func field[T any](object any, name string) T {
	fields, _ := object.(map[string]any)
	value, _ := fields[name].(T)
	return value
}
