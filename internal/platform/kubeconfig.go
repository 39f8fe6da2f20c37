package platform

import (
	"cmp"
	"errors"
	"maps"
	"slices"
	"strings"

	"buf.build/go/protovalidate"
	"k8s.io/client-go/tools/clientcmd"
	clientcmdapi "k8s.io/client-go/tools/clientcmd/api"

	berthv1 "github.com/berth-ml/berth/api/berth/v1"
	"github.com/berth-ml/berth/internal/suggest"
)

const kubeconfigField = "cluster.kubeconfig"

// fromKubeconfig copies the few plain values that Berth uses out of a caller's
// kubeconfig. The rest is never handed to client-go, so no field of it, known
// or yet to come, can run a command or read a file on the server.
func fromKubeconfig(given *berthv1.ClusterConnection) (connection, error) {
	config, err := clientcmd.Load([]byte(given.GetKubeconfig()))
	if err != nil {
		return connection{}, Invalid(kubeconfigField, "is not the text of a kubeconfig; `kubectl config view --minify --flatten` prints one")
	}
	chosen, err := chooseContext(config, given.GetContext())
	if err != nil {
		return connection{}, err
	}
	cluster, user := config.Clusters[chosen.Cluster], config.AuthInfos[chosen.AuthInfo]
	if cluster == nil {
		return connection{}, Invalid(kubeconfigField, "its context names a cluster that it does not have")
	}
	if user == nil || given.GetCredentialProfile() != "" {
		user = clientcmdapi.NewAuthInfo()
	}

	c := connection{
		public: &berthv1.ClusterConnection{
			Server:                cluster.Server,
			CaCertificate:         strings.ToValidUTF8(string(cluster.CertificateAuthorityData), ""),
			TlsServerName:         cluster.TLSServerName,
			InsecureSkipTlsVerify: cluster.InsecureSkipTLSVerify,
			CredentialProfile:     given.GetCredentialProfile(),
		},
		secret: credentials{Token: user.Token, Certificate: string(user.ClientCertificateData), Key: string(user.ClientKeyData)},
	}
	if reason := unusable(cluster, user); reason != "" {
		return c, Invalid(kubeconfigField, "%s", reason)
	}
	if c.secret == (credentials{}) && given.GetCredentialProfile() == "" {
		return c, Invalid(kubeconfigField, "its user has neither a token nor a client certificate")
	}
	// These values have not passed the rules in the protos, as the caller's own have.
	if invalid, ok := errors.AsType[*protovalidate.ValidationError](protovalidate.Validate(c.public)); ok {
		first := invalid.Violations[0]
		return c, Invalid(kubeconfigField, "its %s %s", first.FieldDescriptor.Name(), first.Proto.GetMessage())
	}
	return c, nil
}

func chooseContext(config *clientcmdapi.Config, asked string) (*clientcmdapi.Context, error) {
	names := slices.Collect(maps.Keys(config.Contexts))
	switch name := cmp.Or(asked, config.CurrentContext); {
	case config.Contexts[name] != nil:
		return config.Contexts[name], nil
	case len(names) == 0:
		return nil, Invalid(kubeconfigField, "has no contexts")
	case asked != "":
		return nil, Invalid("cluster.context", "is not among the kubeconfig's contexts%s", suggest.Hint(asked, names))
	case len(names) == 1:
		return config.Contexts[names[0]], nil
	}
	return nil, Invalid("cluster.context", "is required, as the kubeconfig has several contexts and no current one")
}

// unusable says what the kubeconfig relies on that Berth would leave out, or "".
func unusable(cluster *clientcmdapi.Cluster, user *clientcmdapi.AuthInfo) string {
	switch {
	case user.Exec != nil || user.AuthProvider != nil:
		return "signs in through a plugin, which the server does not run for a caller; use a token, or one of the server's credential profiles"
	case cluster.CertificateAuthority != "" || user.ClientCertificate != "" || user.ClientKey != "" || user.TokenFile != "":
		return "names a file, which the server does not read for a caller; `kubectl config view --minify --flatten` puts certificates inline"
	case cluster.ProxyURL != "":
		return "has a proxy-url, which is not supported; set HTTPS_PROXY for the Berth server"
	case user.Username != "" || user.Password != "":
		return "has a username and password, which are not supported; use a token or a client certificate"
	case user.Impersonate != "" || user.ImpersonateUID != "" || len(user.ImpersonateGroups) > 0:
		return "impersonates another user, which is not supported"
	}
	return ""
}

// inKubeconfig lays violations of the fields that a kubeconfig filled in at its door.
func inKubeconfig(v Violations) Violations {
	for _, violation := range v {
		if field := violation.GetField(); field != kubeconfigField && field != "cluster.credential_profile" {
			violation.Field = kubeconfigField
			violation.Description = "its " + strings.TrimPrefix(field, "cluster.") + " " + violation.GetDescription()
		}
	}
	return v
}
