package platform

import (
	"context"
	"errors"
	"fmt"

	"k8s.io/client-go/rest"
	"k8s.io/client-go/tools/clientcmd"
	clientcmdapi "k8s.io/client-go/tools/clientcmd/api"
	"k8s.io/client-go/transport"

	"github.com/berth-ml/berth/internal/cluster"
	"github.com/berth-ml/berth/internal/store"
)

// Connect returns a controller for an environment's cluster, without calling
// the cluster. It is cheap: client-go shares connections between equal configurations.
func (p *Platform) Connect(ctx context.Context, environment store.Environment, wrappers ...transport.WrapperFunc) (*cluster.Controller, error) {
	secrets, err := p.unsealEnvironment(ctx, environment)
	if err != nil {
		return nil, err
	}
	config, err := p.restConfig(connection{environment.GetCluster(), secrets.credentials})
	if err != nil {
		return nil, err
	}
	config.Wrap(transport.Wrappers(append(wrappers, traced)...))
	return cluster.New(config, p.installation, func(ctx context.Context, versionID string) (secretData, error) {
		data, err := p.secretData(ctx, p.store, versionID)
		if errors.Is(err, store.ErrNotFound) {
			return nil, cluster.ErrBusy // A newer revision has just taken the pin.
		}
		return data, err
	})
}

// environmentSecrets are what is stored of an environment, encrypted, as JSON.
type environmentSecrets struct {
	credentials
	PrometheusToken string `json:"prometheus_token,omitempty"`
}

func (p *Platform) unsealEnvironment(ctx context.Context, environment store.Environment) (secrets environmentSecrets, _ error) {
	if err := p.keys.unseal(ctx, environment.Credentials, &secrets); err != nil {
		return secrets, fmt.Errorf("decrypt the credentials of environment %q: %w", environment.GetName(), err)
	}
	return secrets, nil
}

func (p *Platform) restConfig(c connection) (*rest.Config, error) {
	if c.public.GetInCluster() {
		return rest.InClusterConfig()
	}
	user := &clientcmdapi.AuthInfo{Token: c.secret.Token, ClientCertificateData: []byte(c.secret.Certificate), ClientKeyData: []byte(c.secret.Key)}
	if name := c.public.GetCredentialProfile(); name != "" {
		if user = p.profiles[name]; user == nil {
			return nil, fmt.Errorf("this Berth server has no credential profile %q", name)
		}
	}
	const only = "berth"
	return clientcmd.NewNonInteractiveClientConfig(clientcmdapi.Config{
		Clusters: map[string]*clientcmdapi.Cluster{only: {
			Server:                   c.public.GetServer(),
			CertificateAuthorityData: []byte(c.public.GetCaCertificate()),
			TLSServerName:            c.public.GetTlsServerName(),
			InsecureSkipTLSVerify:    c.public.GetInsecureSkipTlsVerify(),
		}},
		AuthInfos: map[string]*clientcmdapi.AuthInfo{only: user.DeepCopy()},
		Contexts:  map[string]*clientcmdapi.Context{only: {Cluster: only, AuthInfo: only}},
	}, only, &clientcmd.ConfigOverrides{}, nil).ClientConfig()
}
