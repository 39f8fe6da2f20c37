package controlplane

import (
	"crypto/ecdsa"
	"crypto/elliptic"
	"crypto/rand"
	"crypto/x509"
	"crypto/x509/pkix"
	"net"

	"k8s.io/client-go/util/cert"
	"k8s.io/client-go/util/keyutil"
)

// proxyName is the name under which the API server passes requests on to
// aggregated servers, such as metrics-server.
const proxyName = "front-proxy"

// newPKI returns a new authority's certificates and keys, by file name. The
// authority's own key is discarded, since nothing is signed later.
func newPKI(ips []net.IP) (map[string][]byte, error) {
	ca, err := newAuthority()
	if err != nil {
		return nil, err
	}
	files := map[string][]byte{}
	if files[CAFile], err = cert.EncodeCertificates(ca.cert); err != nil {
		return nil, err
	}
	if files[ServiceAccountKeyFile], err = keyutil.MakeEllipticPrivateKeyPEM(); err != nil {
		return nil, err
	}

	for _, leaf := range []struct {
		certFile, keyFile string
		template          *x509.Certificate
	}{
		{ServingCertFile, ServingKeyFile, &x509.Certificate{
			Subject:     pkix.Name{CommonName: "kubernetes"},
			DNSNames:    []string{"localhost", "kubernetes", "kubernetes.default", "kubernetes.default.svc", "kubernetes.default.svc.cluster.local"},
			IPAddresses: append([]net.IP{net.IPv4(127, 0, 0, 1)}, ips...),
			ExtKeyUsage: []x509.ExtKeyUsage{x509.ExtKeyUsageServerAuth},
		}},
		{clientCertFile, clientKeyFile, &x509.Certificate{
			Subject:     pkix.Name{CommonName: "kube-apiserver", Organization: []string{"system:masters"}},
			ExtKeyUsage: []x509.ExtKeyUsage{x509.ExtKeyUsageClientAuth},
		}},
		{proxyCertFile, proxyKeyFile, &x509.Certificate{
			Subject:     pkix.Name{CommonName: proxyName},
			ExtKeyUsage: []x509.ExtKeyUsage{x509.ExtKeyUsageClientAuth},
		}},
	} {
		if files[leaf.certFile], files[leaf.keyFile], err = ca.issue(leaf.template); err != nil {
			return nil, err
		}
	}
	return files, nil
}

type authority struct {
	cert *x509.Certificate
	key  *ecdsa.PrivateKey
}

func newAuthority() (authority, error) {
	key, err := ecdsa.GenerateKey(elliptic.P256(), rand.Reader)
	if err != nil {
		return authority{}, err
	}
	ca, err := cert.NewSelfSignedCACert(cert.Config{CommonName: "berth-sandbox"}, key)
	return authority{cert: ca, key: key}, err
}

func (a authority) issue(template *x509.Certificate) (certPEM, keyPEM []byte, err error) {
	key, err := ecdsa.GenerateKey(elliptic.P256(), rand.Reader)
	if err != nil {
		return nil, nil, err
	}
	template.NotBefore, template.NotAfter = a.cert.NotBefore, a.cert.NotAfter
	template.KeyUsage = x509.KeyUsageDigitalSignature
	der, err := x509.CreateCertificate(rand.Reader, template, a.cert, key.Public(), a.key)
	if err != nil {
		return nil, nil, err
	}
	if certPEM, err = cert.EncodeCertificates(&x509.Certificate{Raw: der}); err != nil {
		return nil, nil, err
	}
	keyPEM, err = keyutil.MarshalPrivateKeyToPEM(key)
	return certPEM, keyPEM, err
}
