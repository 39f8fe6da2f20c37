package sandbox

import (
	"context"
	"errors"
	"fmt"
	"net/http"
	"os"
	"strings"
	"time"

	"k8s.io/client-go/tools/clientcmd"
	clientcmdapi "k8s.io/client-go/tools/clientcmd/api"

	"github.com/berth-ml/berth/internal/sandbox/addons"
	"github.com/berth-ml/berth/internal/sandbox/node"
	"github.com/berth-ml/berth/internal/sandbox/process"
)

// cluster is where the sandbox's environments deploy to.
type cluster struct {
	// kubeconfig has all its data inline, as Berth requires.
	kubeconfig []byte
	// ingressPort is zero if URLs need none.
	ingressPort int
	// prometheusURL is empty if the cluster is not the sandbox's own.
	prometheusURL string
	// own is true of the sandbox's own node.
	own bool
}

func (s *sandbox) startCluster(ctx context.Context, tools installed) (*cluster, error) {
	booted := time.Now()
	config := node.Config{
		Etcd:           tools.etcd,
		Kubernetes:     tools.kubernetes,
		Prometheus:     tools.prometheus,
		Dir:            s.dir.node(),
		LogDir:         s.dir.logs(),
		APIPort:        s.settings.Ports.Kubernetes,
		IngressPort:    s.settings.Ports.Ingress,
		PrometheusPort: s.settings.Ports.Prometheus,
		RegistryPort:   s.settings.Ports.Registry,
	}
	var running *node.Node
	err := s.report.Step("Starting Kubernetes", func() (err error) {
		running, err = node.Start(ctx, config, s.report)
		return err
	})
	if err != nil {
		return nil, err
	}
	running.OnExit(s.fail)
	s.onStop(running.Stop)

	// Already now, for whoever wants to see why an add-on does not start.
	if err := writeFile(s.dir.kubeconfig(), running.Kubeconfig); err != nil {
		return nil, err
	}
	err = addons.Install(ctx, addons.Config{
		Programs:   tools.addons,
		Kubernetes: tools.kubernetes,
		Spark:      tools.spark,
		NodeDir:    config.Dir,
		Kubeconfig: running.Kubeconfig,
		Booted:     booted,
	}, s.report)
	if err != nil {
		return nil, err
	}
	own := &cluster{kubeconfig: running.Kubeconfig, ingressPort: config.IngressPort, prometheusURL: s.prometheusURL(), own: true}
	// Last, so that it reads its data back while the add-ons start.
	return own, process.Await(ctx, "Prometheus", process.HTTPCheck(http.DefaultClient, own.prometheusURL+"/-/ready"))
}

// existingCluster returns the cluster that the user has asked for, if any.
func (s *sandbox) existingCluster() (*cluster, error) {
	if s.Kubeconfig == "" {
		if s.IngressPort != 0 {
			return nil, errors.New("--ingress-port describes an existing cluster, so it needs --kubeconfig")
		}
		return nil, nil
	}
	if s.Spark {
		return nil, errors.New("--spark installs nothing on an existing cluster: leave out --kubeconfig, or leave out --spark and unset " + SparkVariable)
	}
	if s.IngressPort < 0 || s.IngressPort > 65535 {
		return nil, fmt.Errorf("--ingress-port: %d is not between 1 and 65535", s.IngressPort)
	}
	kubeconfig, err := flattenKubeconfig(s.Kubeconfig)
	if err != nil {
		return nil, fmt.Errorf("--kubeconfig %s: %w", s.Kubeconfig, err)
	}
	return &cluster{kubeconfig: kubeconfig, ingressPort: s.IngressPort}, writeFile(s.dir.kubeconfig(), kubeconfig)
}

// flattenKubeconfig returns the current context alone, with its files inlined.
func flattenKubeconfig(path string) ([]byte, error) {
	config, err := (&clientcmd.ClientConfigLoadingRules{ExplicitPath: path}).Load()
	if err != nil {
		return nil, err
	}
	if err := clientcmdapi.MinifyConfig(config); err != nil {
		return nil, err
	}
	if err := clientcmdapi.FlattenConfig(config); err != nil {
		return nil, err
	}
	for name, user := range config.AuthInfos {
		if user.Exec != nil || user.AuthProvider != nil {
			return nil, fmt.Errorf("user %q signs in through a plugin, and Berth runs none from a kubeconfig: "+
				"use a context with a client certificate or a token, such as one from `kubectl create token`", name)
		}
		if user.TokenFile != "" {
			token, err := os.ReadFile(user.TokenFile)
			if err != nil {
				return nil, err
			}
			user.Token, user.TokenFile = strings.TrimSpace(string(token)), ""
		}
	}
	return clientcmd.Write(*config)
}
