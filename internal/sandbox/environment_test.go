package sandbox

import (
	"os/exec"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
)

func TestAShellReadsBackTheEnvironment(t *testing.T) {
	for _, value := range []string{"plain", "", "two words", "it's", "a$HOME`id`b", "a?b=c&d", "two\nlines", `back\slash`} {
		env := environment{variables: variables{"VALUE": value}, bin: "/my sandbox/bin"}
		shell := exec.Command("/bin/sh", "-c", env.script()+`printf '%s|%s' "$VALUE" "$PATH"`)
		shell.Env = []string{"PATH=/usr/bin"}
		out, err := shell.Output()
		require.NoError(t, err)
		assert.Equal(t, value+"|/my sandbox/bin:/usr/bin", string(out))
	}
}

func TestCommandsExitCode(t *testing.T) {
	env := environment{variables: variables{"CODE": "7"}, bin: t.TempDir()}
	for script, want := range map[string]error{"true": nil, "exit $CODE": ExitError(7), "kill -KILL $$": ExitError(137)} {
		assert.Equal(t, want, runCommand(t.Context(), []string{"sh", "-c", script}, env), script)
	}
}
