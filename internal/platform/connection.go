package platform

import (
	"crypto/tls"
	"crypto/x509"
	"maps"
	"net/url"
	"slices"
	"strings"
	"unicode"

	"google.golang.org/protobuf/proto"
	"k8s.io/client-go/rest"

	berthv1 "github.com/berth-ml/berth/api/berth/v1"
	"github.com/berth-ml/berth/internal/suggest"
)

// A connection is the way to a cluster, in the part that callers may read back
// and the part that they may not.
type connection struct {
	public *berthv1.ClusterConnection
	secret credentials
}

type credentials struct {
	Token       string `json:"token,omitempty"`
	Certificate string `json:"certificate,omitempty"`
	Key         string `json:"key,omitempty"`
}

// connectionFor returns the connection that a caller asks for, given the stored
// one. No message may quote what the caller sent: a token is easily pasted into
// the wrong field.
func (p *Platform) connectionFor(given *berthv1.ClusterConnection, stored connection) (connection, error) {
	if proto.Size(given) == 0 {
		if stored.public == nil {
			return connection{}, Invalid("cluster", "is required; give a kubeconfig, a server with a token, or in_cluster")
		}
		return stored, nil
	}
	if given.GetInCluster() {
		return inCluster(given)
	}

	c, err := split(given)
	if err != nil {
		return c, err
	}
	v := c.check()
	switch profile := given.GetCredentialProfile(); {
	case profile != "" && given.GetToken() != "":
		v.Add("cluster.token", "cannot be set with credential_profile")
	case profile != "" && p.profiles[profile] == nil:
		v.Add("cluster.credential_profile", "is not among the server's profiles%s", suggest.Hint(profile, slices.Collect(maps.Keys(p.profiles))))
	case profile != "" || c.secret != credentials{}:
	case proto.Equal(c.public, stored.public):
		c.secret = stored.secret
	default:
		// Or whoever may edit an environment could have its credentials sent to a server of their own.
		v.Add("cluster.token", "is required for a new or changed connection, unless there is a kubeconfig or credential_profile")
	}
	if given.GetKubeconfig() != "" {
		v = inKubeconfig(v)
	}
	return c, v.Err()
}

func inCluster(given *berthv1.ClusterConnection) (connection, error) {
	c := connection{public: &berthv1.ClusterConnection{InCluster: true}}
	if !proto.Equal(given, c.public) {
		return c, Invalid("cluster.in_cluster", "cannot be set with any other field of cluster")
	}
	if _, err := rest.InClusterConfig(); err != nil {
		return c, Invalid("cluster.in_cluster", "needs the Berth server to run in a pod with a service account: %v", err)
	}
	return c, nil
}

// split takes the secrets out of a connection.
func split(given *berthv1.ClusterConnection) (c connection, err error) {
	switch {
	case given.GetKubeconfig() != "" && given.GetToken() != "":
		return c, Invalid("cluster.token", "cannot be set with kubeconfig, which has its own credentials")
	case given.GetKubeconfig() != "":
		if c, err = fromKubeconfig(given); err != nil {
			return c, err
		}
	case given.GetContext() != "":
		return c, Invalid("cluster.context", "needs kubeconfig")
	default:
		c = connection{public: proto.CloneOf(given), secret: credentials{Token: given.GetToken()}}
		c.public.Token = ""
	}
	c.public.Server = strings.TrimRight(c.public.GetServer(), "/")
	c.secret.Token = strings.TrimSpace(c.secret.Token)
	return c, nil
}

func (c connection) check() Violations {
	var v Violations
	switch server, err := url.Parse(c.public.GetServer()); {
	case err != nil || server.Scheme != "https" || server.Hostname() == "":
		v.Add("cluster.server", "must be an https URL, such as https://example.com:6443")
	case server.User != nil || server.RawQuery != "" || server.Fragment != "":
		v.Add("cluster.server", "must not have a user, a query or a fragment")
	}
	switch ca := c.public.GetCaCertificate(); {
	case ca == "":
	case !x509.NewCertPool().AppendCertsFromPEM([]byte(ca)) || strings.Contains(ca, "PRIVATE KEY"):
		v.Add("cluster.ca_certificate", "must be PEM certificates alone, starting with -----BEGIN CERTIFICATE-----")
	case c.public.GetInsecureSkipTlsVerify():
		v.Add("cluster.insecure_skip_tls_verify", "cannot be set with a CA certificate")
	}
	checkToken(&v, "cluster.token", c.secret.Token)
	if c.secret.Certificate != "" || c.secret.Key != "" {
		if _, err := tls.X509KeyPair([]byte(c.secret.Certificate), []byte(c.secret.Key)); err != nil {
			v.Add("cluster.kubeconfig", "its client-certificate-data and client-key-data are not a pair")
		}
	}
	return v
}

func checkToken(v *Violations, field, token string) {
	if strings.ContainsFunc(token, func(r rune) bool { return r <= ' ' || r >= unicode.MaxASCII }) {
		v.Add(field, "must be one word of ASCII, without \"Bearer\" before it")
	}
}
