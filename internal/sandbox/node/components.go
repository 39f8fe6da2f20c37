package node

import (
	"context"
	"net/http"
	"path/filepath"

	"google.golang.org/grpc"
	"google.golang.org/grpc/credentials/insecure"
	cri "k8s.io/cri-api/pkg/apis/runtime/v1"

	"github.com/berth-ml/berth/internal/sandbox/controlplane"
	"github.com/berth-ml/berth/internal/sandbox/loopback"
	"github.com/berth-ml/berth/internal/sandbox/process"
)

// component is a program that runs beside the API server.
type component struct {
	program string
	flags   []string
	// ready must pass before the next component starts.
	ready process.Check
}

// controllers are the rest of the control plane.
func (c Config) controllers(credentials controlplane.Credentials) []component {
	bin := filepath.Join(c.Kubernetes, "bin")
	return []component{
		{program: bin + "/kube-controller-manager", ready: started, flags: []string{
			"--kubeconfig=" + kubeconfigPath,
			"--secure-port=0",
			"--leader-elect=false",
			"--root-ca-file=" + credentials.Path(controlplane.CAFile),
			"--service-account-private-key-file=" + credentials.Path(controlplane.ServiceAccountKeyFile),
			"--flex-volume-plugin-dir=/var/lib/kubelet/volume-plugins",
			// The defaults ignore a new pod's CPU for five minutes.
			"--horizontal-pod-autoscaler-sync-period=5s",
			"--horizontal-pod-autoscaler-cpu-initialization-period=10s",
			"--horizontal-pod-autoscaler-initial-readiness-delay=5s",
		}},
		{program: bin + "/kube-scheduler", ready: started, flags: []string{
			"--kubeconfig=" + kubeconfigPath,
			"--secure-port=0",
			"--leader-elect=false",
		}},
	}
}

var containerRuntime = component{program: "containerd", ready: runtimeReady, flags: []string{"--config=" + configDir + "/containerd.toml"}}

// agents make a node of a host, in the order in which they start.
func (c Config) agents(ip string, kubeletFlags ...string) []component {
	bin := filepath.Join(c.Kubernetes, "bin")
	return []component{
		containerRuntime,
		{program: bin + "/kubelet", ready: healthy(10248), flags: append([]string{
			"--kubeconfig=" + kubeconfigPath,
			"--config=" + configDir + "/kubelet.yaml",
			"--node-ip=" + ip,
			// The collector takes a container that is about to start for a dead one.
			// Keeping one only, it would then remove the one that "logs --previous" reads.
			"--maximum-dead-containers-per-container=2",
		}, kubeletFlags...)},
		// After the kubelet, because it waits for the Node object.
		{program: bin + "/kube-proxy", ready: healthy(10256), flags: []string{
			"--kubeconfig=" + kubeconfigPath,
			"--proxy-mode=iptables",
			"--bind-address=" + ip,
			"--cluster-cidr=" + clusterCIDR,
			// A new Service has to work by the time Knative calls it ready.
			"--iptables-min-sync-period=0s",
			// The size of the table is the host's business.
			"--conntrack-max-per-core=0",
			"--oom-score-adj=0",
		}},
	}
}

// prometheus is no pod, as its image would take seconds to load at each first start.
func (c Config) prometheus() component {
	return component{program: c.Prometheus, ready: started, flags: []string{
		"--config.file=" + configDir + "/prometheus.yaml",
		"--web.listen-address=" + loopback.Addr(prometheusPort),
		"--storage.tsdb.path=/var/lib/prometheus",
		"--storage.tsdb.retention.time=1d",
	}}
}

// started is the check for a component that no other depends on.
func started(context.Context) error { return nil }

func healthy(port int) process.Check {
	return process.HTTPCheck(http.DefaultClient, "http://"+loopback.Addr(port)+"/healthz")
}

// runtimeReady makes the call that the kubelet starts with, and exits over. It
// fails for a while after the socket opens, as containerd recovers its state.
func runtimeReady(ctx context.Context) error {
	conn, err := grpc.NewClient("unix:///run/containerd/containerd.sock", grpc.WithTransportCredentials(insecure.NewCredentials()))
	if err != nil {
		return err
	}
	defer func() { _ = conn.Close() }()
	_, err = cri.NewRuntimeServiceClient(conn).Version(ctx, &cri.VersionRequest{})
	return err
}
