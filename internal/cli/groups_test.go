//go:build integration

package cli_test

import (
	"strings"
	"testing"

	"github.com/stretchr/testify/require"
)

func TestProjectsAreCreatedListedAndDeleted(t *testing.T) {
	startServer(t)
	succeed(t, "project create risk --description Fraud")
	require.Contains(t, succeed(t, "project get risk -o yaml"), "name: risk\ndescription: Fraud\n")
	require.Equal(t, []string{"NAME", "demo", "risk"}, column(succeed(t, "project list"), 0))
	require.Equal(t, "project risk deleted\n", succeed(t, "project delete risk"))
	require.Equal(t, []string{"NAME", "demo"}, column(succeed(t, "project list"), 0))
}

func TestEnvironmentChangesKeepWhatTheyDoNotName(t *testing.T) {
	startServer(t)
	write(t, "lab.yaml", "name: lab\nlimits: {cpu: 8}")
	succeed(t, "environment apply -f lab.yaml "+connection)
	require.Regexp(t, "Description: Lab\nCluster: +https://127.0.0.1:1\nReachable: +unknown\n", succeed(t, "environment update lab --description Lab"))

	saved := succeed(t, "environment get lab -o yaml")
	require.Contains(t, saved, `cpu: "8"`)
	require.NotContains(t, saved, "cluster-secret")
	write(t, "lab.yaml", saved)
	require.Equal(t, saved, succeed(t, "environment apply -f lab.yaml -o yaml"))

	require.Equal(t, []string{"NAME", "lab", "staging"}, column(succeed(t, "env list"), 0))
	require.JSONEq(t, `{"name": "lab", "deleted": true}`, succeed(t, "environment delete lab -o json"))
	require.Equal(t, []string{"NAME", "staging"}, column(succeed(t, "env list"), 0))
}

func TestATokenIsPrintedAloneAndWorksUntilRevoked(t *testing.T) {
	startServer(t)
	r := berth(t, "token create ci --ttl 1h")
	require.Contains(t, r.stderr, "its secret is shown only this once")
	t.Setenv("BERTH_TOKEN", r.stdout)

	list := succeed(t, "token list")
	require.Equal(t, []string{"NAME", "ci"}, column(list, 0))
	require.NotContains(t, list+r.stderr, strings.TrimSpace(r.stdout))
	require.Equal(t, "token ci revoked\n", succeed(t, "token revoke ci"))
	r = berth(t, "token list")
	require.Equal(t, 1, r.code)
	require.Contains(t, r.stderr, "\n  next: set BERTH_TOKEN to a valid token\n")
}

func TestRefusalsExitWith1InTheUsersWords(t *testing.T) {
	startServer(t).put(manifestOf("a", "job"))
	write(t, "lab.yaml", "name: staging\nlimits:\n  cpu: lots")
	for line, want := range map[string]string{
		"get none":                                 `has no deployment "none"`,
		"describe none":                            `has no deployment "none"`,
		"logs none":                                `has no deployment "none"`,
		"wait a none":                              `has no deployment "none"`,
		"list -w --phase faild":                    `^--phase: .*did you mean "failed"`,
		"list -l a==b=":                            "^--selector: ",
		"logs a --since yesterday":                 `^--since: "yesterday"`,
		"token create ci --ttl soon":               `^--ttl: "soon"`,
		"project create demo":                      "already exists",
		"project delete demo":                      "still has deployments",
		"environment apply -f lab.yaml":            "^lab.yaml:3: limits.cpu: ",
		"environment delete staging":               "still has deployments",
		"environment create staging " + connection: "already exists",
		"environment create lab --ca-file token " + connection: "^--ca-file: ",
	} {
		r := berth(t, line)
		require.Equal(t, 1, r.code, line)
		require.Empty(t, r.stdout, line)
		require.Regexp(t, want, r.stderr, line)
	}
}

func TestCompletionOffersNamesFromTheServer(t *testing.T) {
	s := startServer(t)
	succeed(t, "project create other")
	succeed(t, "token create ci")
	s.put(manifestOf("aa", "job") + "---\n" + manifestOf("ab", "job") + "---\nproject: other\n" + manifestOf("c", "job"))
	for line, want := range map[string]string{
		"get ": "aa\nab\n", "logs ab": "ab\n", "get aa ": "", "delete aa ": "ab\n", "wait -p other ": "c\n",
		"list -p ": "demo\nother\n", "list -e ": "staging\n", "project delete o": "other\n", "environment update ": "staging\n",
		"token revoke ": "ci\n", "list -o ": "table\njson\nyaml\n",
	} {
		require.Equal(t, want+":4\n", succeed(t, "__complete "+line), line) // 4 keeps file names out.
	}
}
