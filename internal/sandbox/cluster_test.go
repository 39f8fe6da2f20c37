package sandbox

import (
	"os"
	"path/filepath"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"k8s.io/client-go/tools/clientcmd"
)

func writeKubeconfig(t *testing.T, context string) string {
	dir := t.TempDir()
	for name, content := range map[string]string{"ca.crt": "the authority", "token": "the token\n", "config": `
current-context: ` + context + `
clusters:
  - {name: c, cluster: {server: "https://127.0.0.1:1", certificate-authority: ca.crt}}
users:
  - {name: files, user: {tokenFile: token}}
  - {name: plugin, user: {exec: {command: login}}}
contexts:
  - {name: files, context: {cluster: c, user: files}}
  - {name: plugin, context: {cluster: c, user: plugin}}
`} {
		require.NoError(t, os.WriteFile(filepath.Join(dir, name), []byte(content), 0o600))
	}
	return filepath.Join(dir, "config")
}

func TestFlattenInlinesTheCurrentContext(t *testing.T) {
	flat, err := flattenKubeconfig(writeKubeconfig(t, "files"))
	require.NoError(t, err)
	config, err := clientcmd.Load(flat)
	require.NoError(t, err)

	assert.Len(t, config.AuthInfos, 1)
	assert.Equal(t, "the token", config.AuthInfos["files"].Token)
	assert.Empty(t, config.AuthInfos["files"].TokenFile)
	assert.Equal(t, "the authority", string(config.Clusters["c"].CertificateAuthorityData))
	assert.Empty(t, config.Clusters["c"].CertificateAuthority)
}

func TestFlattenRefusesAPlugin(t *testing.T) {
	_, err := flattenKubeconfig(writeKubeconfig(t, "plugin"))
	assert.ErrorContains(t, err, `user "plugin" signs in through a plugin`)
}
