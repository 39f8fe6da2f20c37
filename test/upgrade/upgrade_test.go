//go:build integration

package upgrade

import (
	"net/http"
	"path/filepath"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
)

func TestWhatAReleaseStoredOpensWhole(t *testing.T) {
	dumps, err := filepath.Glob(filepath.Join("testdata", "*", dumpFile))
	require.NoError(t, err)
	require.NotEmpty(t, dumps)
	for _, dump := range dumps {
		dir := filepath.Dir(dump)
		t.Run(filepath.Base(dir), func(t *testing.T) { checkFixture(t, dir) })
	}
}

func checkFixture(t *testing.T, dir string) {
	var r record
	readJSON(t, filepath.Join(dir, recordFile), &r)
	admin := restore(t, dir, r)

	require.NotEmpty(t, r.Gets)
	for path, then := range r.Gets {
		assert.Equal(t, then, knownPart(admin.get(t, path), then), "GET %s", path)
	}

	require.NotEmpty(t, r.Callers)
	for token, then := range r.Callers {
		assert.Equal(t, then, knownPart(api{admin.url, token}.get(t, "/v1/caller"), then))
	}

	// No call returns a secret's values, or a cluster's credentials. That these
	// change nothing shows that the server has decrypted what it compares them with.
	require.NotEmpty(t, r.Puts)
	for path, body := range r.Puts {
		admin.call(t, http.MethodPut, path, body)
	}
	for path, then := range r.Gets {
		if !strings.HasPrefix(path, "/v1/audit") {
			assert.Equal(t, then, knownPart(admin.get(t, path), then), "GET %s, after everything was put again", path)
		}
	}

	for path := range r.Puts {
		if strings.Contains(path, "/secrets/") {
			before := admin.get(t, path)
			values := map[string]string{}
			for _, key := range field[[]any](before, "keys") {
				values[key.(string)] = "{}"
			}
			after := admin.call(t, http.MethodPut, path, map[string]any{"data": values})
			assert.Equal(t, field[float64](before, "version")+1, field[float64](after, "version"), "other values at %s", path)
		}
	}
}

// knownPart returns an answer without the fields that have been added since then.
func knownPart(now, then any) any {
	switch now := now.(type) {
	case map[string]any:
		fields, _ := then.(map[string]any)
		known := map[string]any{}
		for name, value := range now {
			if old, ok := fields[name]; ok {
				known[name] = knownPart(value, old)
			}
		}
		return known
	case []any:
		items, _ := then.([]any)
		for i := range min(len(now), len(items)) {
			now[i] = knownPart(now[i], items[i])
		}
	}
	return now
}
