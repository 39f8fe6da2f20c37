//go:build integration

package cli_test

import (
	"testing"

	"github.com/stretchr/testify/require"
)

func TestATokensScopeComesFromFlagsAlone(t *testing.T) {
	startServer(t)
	for flags, want := range map[string]string{
		"all":                              "token all may do everything",
		"ci -p demo":                       "token demo/ci has the role deployer in project demo and every environment",
		"ci -p - -e staging --role viewer": "token ci has the role viewer in every project and environment staging",
		"slip --project=":                  "-p is empty",
		"slip --role owner":                "--role: ",
	} {
		require.Contains(t, berth(t, "token create "+flags).stderr, want)
	}
	require.Regexp(t, `all +\(all\) +\(all\) +admin .*\nci +\(all\) +staging +viewer .*\nci +demo +\(all\) +deployer `, succeed(t, "token list"))
	require.Equal(t, []string{"NAME", "ci"}, column(succeed(t, "token list -p demo"), 0))
	require.Equal(t, "all\nci\ndemo/ci\n:4\n", succeed(t, "__complete token revoke "))

	require.Equal(t, "token ci revoked\n", succeed(t, "token revoke ci"))
	require.Contains(t, berth(t, "token revoke ci").stderr, "name it as PROJECT/ci")
	require.Equal(t, 2, berth(t, "token revoke demo/ci -p other").code)
	require.Equal(t, "token demo/ci revoked\n", succeed(t, "token revoke demo/ci"))
}

func TestMembersAreAddedReplacedAndAudited(t *testing.T) {
	startServer(t)
	succeed(t, "member add team --group risk --role viewer")
	for flags, want := range map[string]string{
		"team --group risk --role admin":                         "pass --replace",
		"a --user a":                                             "[role] is required",
		"a --user a --role admin -e staging":                     "pass --environments",
		"a --user a --role admin --environments=":                "--environments is empty",
		"a --user a --role admin --environments staging,none":    `--environments: environment "none" does not exist`,
		"a --ci github --role admin":                             "missing [claim]",
		"a --ci github --claim ref --role admin":                 "--claim takes KEY=VALUE",
		"a --ci github --claim ref=a --claim ref=b --role admin": "is given twice",
		"a --ci github --claim ref=main --role admin":            "--ci: this server trusts no CI system",
		"a --ci github --claim ref=* --role admin":               "--claim: ",
	} {
		require.Contains(t, berth(t, "member add "+flags).stderr, want)
	}
	succeed(t, "member add team --group risk --role admin --environments staging --replace")
	require.Regexp(t, `\nteam +admin +staging +\w+ +group risk\n$`, succeed(t, "member list"))
	require.Contains(t, succeed(t, "member get team -o json"), `"role": "admin"`)
	require.Equal(t, "member team removed\n", succeed(t, "member remove team"))

	r := berth(t, "audit -p demo --name team --limit 2 --since 1h")
	require.Equal(t, []string{"CALL", "DeleteMember", "PutMember"}, column(r.stdout, 2))
	require.Contains(t, r.stderr, "There are older entries")
	require.Contains(t, succeed(t, "audit --limit 0"), "PutEnvironment")
	require.JSONEq(t, `{"entries": []}`, succeed(t, "audit --since 1ns -o json"))
}

func TestAQuotaChangesOnlyWhereTheFlagsSay(t *testing.T) {
	startServer(t)
	succeed(t, "secret set s --from-literal a=b")
	succeed(t, "project quota demo --cpu 8 --secrets 3")
	succeed(t, "project quota demo --environment staging --gpu 0 --memory 1Gi --deployments 2")
	require.Regexp(t, `staging +0/8 +0/1Gi +0/0 +0/2 +1/3\n +\(other\) +0/8 +0 +0 +0 +0/3\n$`, succeed(t, "project get demo"))
	require.Regexp(t, `staging +0 +0/1Gi +0 +0/2 +1/3\n`, succeed(t, "project quota demo -e staging --gpu none --cpu none"))
	require.Regexp(t, `staging +0/8 +0 +0 +0 +1/3\n`, succeed(t, "project quota demo -e staging --remove"))
	for flags, want := range map[string]string{
		"": "is required", " --gpu -1": "--gpu must be a whole number", " --cpu lots": "--cpu: ", " --cpu=": "--cpu must be", " --remove --environment=": "-e is empty",
	} {
		require.Contains(t, berth(t, "project quota demo"+flags).stderr, want)
	}
}
