package cli_test

import (
	"os"
	"strings"
	"testing"

	"github.com/stretchr/testify/require"
	"golang.org/x/text/encoding/unicode"
	"k8s.io/client-go/tools/clientcmd"
)

const kubeconfig = `apiVersion: v1
kind: Config
current-context: lab
clusters:
- {name: lab, cluster: {server: "https://127.0.0.1:1", certificate-authority: ca.pem}}
contexts:
- {name: lab, context: {cluster: lab, user: me}}
- {name: plugin, context: {cluster: lab, user: other}}
users:
- {name: me, user: {tokenFile: token}}
- {name: other, user: {token: others-secret, exec: {command: login}}}
`

// savedAs are the ways in which editors and shells save a text.
var savedAs = map[string]func(string) string{
	"plain":            func(text string) string { return text },
	"CRLF":             func(text string) string { return strings.ReplaceAll(text, "\n", "\r\n") },
	"BOM":              func(text string) string { return "\ufeff" + text },
	"no last line end": strings.TrimSpace,
	"trailing blanks":  func(text string) string { return text + "\n  \n" },
	"UTF-16": func(text string) string {
		encoded, _ := unicode.UTF16(unicode.LittleEndian, unicode.UseBOM).NewEncoder().String(text)
		return encoded
	},
}

func TestFilesMeanTheSameHoweverTheyWereSaved(t *testing.T) {
	for name, save := range savedAs {
		t.Run(name, func(t *testing.T) {
			s := startStub(t)
			require.NoError(t, os.Mkdir("kube", 0o700))
			write(t, "kube/config", save(kubeconfig))
			write(t, "kube/token", save("secret\n"))
			write(t, "kube/ca.pem", "PEM")
			write(t, "ca.pem", save("PEM\n"))
			write(t, "lab.yaml", save("name: lab\nlimits:\n  cpu: 8\n"))

			succeed(t, "environment apply -f lab.yaml --server https://127.0.0.1:1 --token-file kube/token --ca-file ca.pem")
			sent := <-s.environments
			require.Equal(t, "8", sent.GetLimits().GetCpu())
			require.Equal(t, "secret", sent.GetCluster().GetToken())
			require.Equal(t, "PEM", strings.TrimSpace(sent.GetCluster().GetCaCertificate()))

			succeed(t, "environment create lab --kubeconfig kube/config")
			text := (<-s.environments).GetCluster().GetKubeconfig()
			require.NotContains(t, text, "others-secret")
			config, err := clientcmd.Load([]byte(text))
			require.NoError(t, err)
			require.Equal(t, "secret", config.AuthInfos["me"].Token)
			require.Equal(t, "PEM", string(config.Clusters["lab"].CertificateAuthorityData))
			require.Empty(t, config.AuthInfos["me"].TokenFile+config.Clusters["lab"].CertificateAuthority)
		})
	}
}

func TestACredentialProfileReplacesTheUserOfAKubeconfig(t *testing.T) {
	s := startStub(t)
	write(t, "config", kubeconfig)
	write(t, "ca.pem", "PEM")
	succeed(t, "environment create lab --kubeconfig config --context plugin --credential-profile eks")
	cluster := (<-s.environments).GetCluster()
	require.Equal(t, "eks", cluster.GetCredentialProfile())
	require.Contains(t, cluster.GetKubeconfig(), "current-context: plugin")
	require.NotRegexp(t, "login|others-secret", cluster.GetKubeconfig())
}

func TestUnusableCredentialFilesAreNamedAndNotSent(t *testing.T) {
	const tokenFile = "--server https://127.0.0.1:1 --token-file f"
	for name, test := range map[string]struct{ flags, text, want string }{
		"missing":            {"--kubeconfig none", "", "--kubeconfig none: no such file or directory"},
		"empty":              {"--kubeconfig f", "", "--kubeconfig f: has no contexts"},
		"Markdown fence":     {"--kubeconfig f", "```\n" + kubeconfig, "--kubeconfig f: is not a kubeconfig: yaml:"},
		"no current context": {"--kubeconfig f", strings.Replace(kubeconfig, "current-context: lab", "", 1), "has no current context; pass --context with one of lab, plugin"},
		"near miss":          {"--kubeconfig f --context plugn", kubeconfig, `has no context "plugn"; did you mean "plugin"?`},
		"unknown context":    {"--kubeconfig f --context elsewhere", kubeconfig, `has no context "elsewhere"; pass --context with one of lab, plugin`},
		"blank token":        {tokenFile, "\ufeff\r\n", "--token-file: f is empty"},
		"more than a token":  {tokenFile, "# mine\nothers-secret\n", "--token-file: f has a space, a second line"},
	} {
		t.Run(name, func(t *testing.T) {
			s := startStub(t)
			write(t, "f", test.text)
			r := berth(t, "environment create lab "+test.flags)
			require.Equal(t, 1, r.code)
			require.Contains(t, r.stderr, test.want)
			require.NotContains(t, r.stderr, "others-secret")
			require.Empty(t, s.environments)
		})
	}
}
