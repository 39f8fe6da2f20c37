package controlplane

import (
	"crypto/rand"
	"fmt"
	"net"
	"os"
	"path/filepath"

	"k8s.io/client-go/tools/clientcmd"
	clientcmdapi "k8s.io/client-go/tools/clientcmd/api"
)

// The files in a credentials directory.
const (
	CAFile                = "ca.crt"
	ServingCertFile       = "serving.crt"
	ServingKeyFile        = "serving.key"
	ServiceAccountKeyFile = "service-account.key"

	clientCertFile = "client.crt"
	clientKeyFile  = "client.key"
	proxyCertFile  = "proxy.crt"
	proxyKeyFile   = "proxy.key"
	adminTokenFile = "admin.token"
	tokensFile     = "tokens.csv"
)

// Credentials are a cluster's certificates and its administrator's token.
type Credentials struct {
	Dir   string
	CA    []byte
	Token string
}

// EnsureCredentials loads the credentials in dir, and first creates them if
// there are none. The serving certificate is valid for loopback and for ips.
func EnsureCredentials(dir string, ips ...net.IP) (Credentials, error) {
	if _, err := os.Stat(filepath.Join(dir, adminTokenFile)); err != nil {
		if err := createCredentials(dir, ips); err != nil {
			return Credentials{}, fmt.Errorf("creating the cluster's credentials: %w", err)
		}
	}
	return LoadCredentials(dir)
}

// LoadCredentials loads the credentials in dir.
func LoadCredentials(dir string) (Credentials, error) {
	ca, err := os.ReadFile(filepath.Join(dir, CAFile))
	if err != nil {
		return Credentials{}, err
	}
	token, err := os.ReadFile(filepath.Join(dir, adminTokenFile))
	if err != nil {
		return Credentials{}, err
	}
	return Credentials{Dir: dir, CA: ca, Token: string(token)}, nil
}

func createCredentials(dir string, ips []net.IP) error {
	files, err := newPKI(ips)
	if err != nil {
		return err
	}
	token := rand.Text()
	files[tokensFile] = []byte(token + ",admin,admin,system:masters\n")

	if err := os.MkdirAll(dir, 0o700); err != nil {
		return err
	}
	for name, content := range files {
		if err := os.WriteFile(filepath.Join(dir, name), content, 0o600); err != nil {
			return err
		}
	}
	// Last, because its presence says that the rest is complete.
	return os.WriteFile(filepath.Join(dir, adminTokenFile), []byte(token), 0o600)
}

// Path returns the path of one of the files.
func (c Credentials) Path(file string) string { return filepath.Join(c.Dir, file) }

// Kubeconfig returns an administrator's kubeconfig that refers to no file.
func (c Credentials) Kubeconfig(server string) ([]byte, error) {
	const name = "berth-sandbox"
	return clientcmd.Write(clientcmdapi.Config{
		Clusters:       map[string]*clientcmdapi.Cluster{name: {Server: server, CertificateAuthorityData: c.CA}},
		AuthInfos:      map[string]*clientcmdapi.AuthInfo{name: {Token: c.Token}},
		Contexts:       map[string]*clientcmdapi.Context{name: {Cluster: name, AuthInfo: name}},
		CurrentContext: name,
	})
}
