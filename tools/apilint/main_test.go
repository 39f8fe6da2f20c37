package main

import (
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
)

func TestABadNameIsFoundUnlessItIsWaived(t *testing.T) {
	root := t.TempDir()
	require.NoError(t, os.MkdirAll(filepath.Join(root, "berth/v1"), 0o755))
	require.NoError(t, os.WriteFile(filepath.Join(root, "berth/v1/thing.proto"),
		[]byte(`syntax = "proto3"; package berth.v1; message Thing { string gpuType = 1; }`), 0o644))
	findings, err := check(root)
	require.NoError(t, err)
	report := func(waivers string) string { return strings.Join(judge(findings, waivers), "\n") }

	assert.Regexp(t, `thing.proto: Thing.gpuType: .*core::0140::lower-snake`, report(""))
	assert.NotContains(t, report(""), "field-behavior-required", "that rule is off")
	assert.NotContains(t, report("# Why.\ncore::0140::lower-snake Thing.*\n"), "lower-snake")
	assert.Contains(t, report("core::0140::lower-snake Other.*"), "Other.* no longer breaks")
}
