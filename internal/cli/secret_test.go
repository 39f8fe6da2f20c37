//go:build integration

package cli_test

import (
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
)

func TestSecretsAreSetListedAndDeletedWithoutShowingAValue(t *testing.T) {
	startServer(t)
	write(t, "store.p12", "\x00\xff")
	r := start(t, "hunter2", "secret set db --from-literal url=a=b,c --from-file store=store.p12 --from-file password=-").wait()
	require.Equal(t, result{stdout: r.stdout}, r)
	assert.Regexp(t, `db +1 +bootstrap +\S+ +password,store,url +-`, r.stdout)

	same := start(t, "", "secret set db --from-literal url=a=b,c --from-file store=store.p12 --from-literal password=hunter2 -o yaml").wait()
	assert.Contains(t, same.stdout, "version: 1\n", "each way gives the same bytes")
	assert.NotContains(t, same.stdout+berth(t, "secret get db -o json").stdout+berth(t, "secret list").stdout, "hunter2")

	succeed(t, "secret delete db")
	assert.Equal(t, 1, berth(t, "secret get db").code)
}

func TestWhatAnEditorAddsToASecretIsPointedOut(t *testing.T) {
	startServer(t)
	for content, warning := range map[string]string{
		"p\n": "ends in a line break", "p\r\n": "ends in a line break", "\ufeffp": "byte-order mark", "\xff\xfep\x00": "byte-order mark", "": "is empty",
	} {
		r := start(t, content, "secret set db --from-file password=-").wait()
		assert.Zero(t, r.code)
		assert.Contains(t, r.stderr, warning)
	}
	assert.Empty(t, start(t, "a PEM file\nof several lines\n", "secret set db --from-file key=-").wait().stderr)
}

func TestMistakesInSettingASecretQuoteNoValue(t *testing.T) {
	startServer(t)
	write(t, "huge", strings.Repeat("x", 512<<10+1))
	for flags, want := range map[string]string{
		"--from-literal hunter2":                         "takes KEY=VALUE",
		"--from-literal a=hunter2 --from-literal a=else": `"a" is given twice`,
		"--from-file a=- --from-file b=-":                "only one value",
		"--from-file a=huge":                             "above the limit of 512 KiB",
		"--from-literal a/b=hunter2":                     `data["a/b"]: a key must be`,
		"-o json":                                        "from-literal",
	} {
		r := berth(t, "secret set db "+flags)
		assert.NotZero(t, r.code, flags)
		assert.Contains(t, r.stderr, want)
		assert.NotContains(t, r.stderr, "hunter2")
	}
}
