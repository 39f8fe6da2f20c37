package cli_test

import (
	"strings"
	"testing"

	"github.com/stretchr/testify/require"
)

func TestMistakesInTheCommandLineExitWith2(t *testing.T) {
	for _, test := range []struct{ variable, line, want, help string }{
		{"", "aply -f x", `unknown command "aply"; did you mean "apply"?`, "berth"},
		{"", "env lst", `unknown command "lst"; did you mean "list"?`, "berth environment"},
		{"", "completion bsh", `unknown command "bsh"; did you mean "bash"?`, "berth completion"},
		{"", "--bogus", "unknown flag: --bogus", "berth"},
		{"", "get a --bogus", "unknown flag: --bogus", "berth get"},
		{"", "get", "expected one NAME, got 0", "berth get"},
		{"", "get a -o xml", "must be table, json or yaml", "berth get"},
		{"", "list a", `unexpected argument "a"`, "berth list"},
		{"", "wait", "expected at least one NAME", "berth wait"},
		{"", "wait a --timeout 5", "must be a duration such as 90s or 10m", "berth wait"},
		{"", "wait a --timeout -1s", "must be a duration such as 90s or 10m", "berth wait"},
		{"", "apply", "expected a manifest: -f FILE, -f DIRECTORY or -f -", "berth apply"},
		{"", "apply a.yaml", `unexpected argument "a.yaml"; put -f before each file`, "berth apply"},
		{"", "delete", "expected either names or -f", "berth delete"},
		{"", "delete a -f a.yaml", "expected either names or -f", "berth delete"},
		{"", "delete a --abandon --volumes", "so it cannot delete --volumes", "berth delete"},
		{"", "environment create a", "[kubeconfig server in-cluster] is required", "berth environment create"},
		{"", "environment create a --in-cluster --context c", "--context needs --kubeconfig", "berth environment create"},
		{"BERTH_URL=", "list", "BERTH_URL is not set; set it to the server's address, such as https://berth.example.com", "berth list"},
		{"BERTH_URL=localhost:1", "list", "is not of the form http://host[:port] or https://host[:port]", "berth list"},
		{"BERTH_TOKEN=Bearer x", "list", "set it to the token alone", "berth list"},
		{"BERTH_PROJECT=", "list", "no project is chosen; pass -p or set BERTH_PROJECT", "berth list"},
		{"BERTH_ENVIRONMENT=", "get a", "no environment is chosen; pass -e or set BERTH_ENVIRONMENT", "berth get"},
	} {
		t.Run(test.variable+" "+test.line, func(t *testing.T) {
			startStub(t)
			if name, value, ok := strings.Cut(test.variable, "="); ok {
				t.Setenv(name, value)
			}
			r := berth(t, test.line)
			require.Equal(t, 2, r.code, r.stderr)
			require.Empty(t, r.stdout)
			require.Contains(t, r.stderr, test.want+"\n  next: "+test.help+" --help\n")
		})
	}
}

func TestHelpAndCompletionScriptsNeedNoSettings(t *testing.T) {
	shell(t, "", "")
	for line, want := range map[string]string{
		"--help": "BERTH_URL", "token": "revoke", "delete --help": "--abandon",
		"completion bash": "__start_berth", "completion zsh": "#compdef berth", "completion fish": "complete -c berth",
	} {
		require.Contains(t, succeed(t, line), want)
	}
}

func TestAServerThatIsDownIsNamed(t *testing.T) {
	startStub(t).stop()
	for _, line := range []string{"get a", "list -w", "logs a", "token list"} {
		r := berth(t, line)
		require.Equal(t, 1, r.code, line)
		require.Regexp(t, `^cannot reach Berth at http://127.0.0.1:\d+; check BERTH_URL`, r.stderr)
	}
	require.Equal(t, ":4\n", succeed(t, "__complete get "), "completion offers nothing, not even files")
}

func TestAllMistakesInFilesAreReportedBeforeTheServerIsAsked(t *testing.T) {
	for name, test := range map[string]struct{ a, b, want string }{
		"shape": {
			"name: a\nspec:\n  service:\n    minReplicas: 1", `{"name": "b",` + "\n" + `"image": "i"}`,
			"a.yaml:4: spec.service.minReplicas: unknown field; did you mean \"min_replicas\"?\nb.json:2: image: unknown field; it belongs at spec.image\n",
		},
		"no name":     {"name: a", "\n" + `{"spec": {}}`, "b.json:2: name: is required\n"},
		"same name":   {"name: a", `{"name": "a"}`, "b.json:1: name: \"a\" in demo/staging is already defined at a.yaml:1\n"},
		"escape code": {"name: a\nspec: {stateful: {\"\\e[2J\": 1}}", `{"name": "b"}`, `a.yaml:2: spec.stateful.\x1b[2J: unknown field; the fields here are replicas, ports` + "\n"},
	} {
		t.Run(name, func(t *testing.T) {
			startStub(t)
			write(t, "a.yaml", test.a)
			write(t, "b.json", test.b)
			require.Equal(t, result{1, "", test.want}, berth(t, "apply -f ."))
		})
	}
}
