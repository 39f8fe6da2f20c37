// Package node runs a Kubernetes cluster in namespaces of its own,
// with no route to anything outside them.
//
// It is the only part of the sandbox that needs root, and takes three processes:
//
//   - the sandbox, as the user, calls [Start];
//   - the keeper, as root, runs [Keep]: it opens the host's ports, makes the
//     cgroup and the namespaces, and cleans up after them;
//   - the init, inside the namespaces, runs [Init]: it starts the components.
//
// The init starts another for each machine that is bought, in namespaces within its own.
//
// Stopping is switching the power off. When the init ends, the kernel kills
// every process in its PID namespace, and the mounts and links go with them.
package node

import (
	"context"
	"encoding/json"
	"fmt"
	"io"
	"net"
	"os"
	"path/filepath"
	"syscall"

	"github.com/berth-ml/berth/internal/sandbox/controlplane"
	"github.com/berth-ml/berth/internal/sandbox/loopback"
	"github.com/berth-ml/berth/internal/sandbox/machines"
	"github.com/berth-ml/berth/internal/sandbox/process"
	"github.com/berth-ml/berth/internal/sandbox/progress"
)

// Name is the name of the Kubernetes node.
const Name = "berth-sandbox"

// Addresses inside the node. The services' are in [controlplane.ServiceCIDR].
const (
	clusterCIDR = "10.244.0.0/16"
	nodeIP      = "10.244.0.1"
	apiServerIP = "10.96.0.1"
	// DNSIP is the cluster IP that pods use as their name server.
	DNSIP = "10.96.0.10"
	// IngressIP is the cluster IP whose port 80 is forwarded from the host.
	IngressIP = "10.96.0.80"

	apiServerPort = 6443
	// prometheusPort is not the usual one, which Knative's controller claims on the node's network.
	prometheusPort = 9190
)

// The subcommands under which this program must offer [Keep] and [Init]. Each
// takes a [Config] in JSON as its only argument.
const (
	KeepCommand = "node-keeper"
	InitCommand = "node-init"
)

// PauseImage holds a pod's namespaces open. No pod starts until it is loaded.
const PauseImage = "dev.local/berth/pause:1"

// Config describes a node.
type Config struct {
	// Etcd and Prometheus are the programs, and Kubernetes the prefix, from the toolchain.
	Etcd, Prometheus, Kubernetes string
	// Dir holds the node's state, of which the part in DataDir is root's.
	Dir    string
	LogDir string
	// These ports are opened on the host's loopback.
	APIPort, IngressPort, PrometheusPort, RegistryPort int
	// Machine is set for the init of a machine that the local driver has asked for.
	Machine *machines.Spec
}

// DataDir returns the part of a node's directory that only root can delete.
func DataDir(dir string) string { return filepath.Join(dir, "data") }

func (c Config) credentialsDir() string { return filepath.Join(c.Dir, "pki") }

// Node is a running node.
type Node struct {
	// Kubeconfig is an administrator's, for use on the host.
	Kubeconfig []byte

	keeper *process.Process
	// lifeline is the keeper's standard input. The user may not signal root's
	// process, but closing this works, and happens even under kill -9.
	lifeline io.Closer
}

// Start starts a node and waits until its API server answers and it takes images.
func Start(ctx context.Context, c Config, report *progress.Reporter) (*Node, error) {
	credentials, err := controlplane.EnsureCredentials(c.credentialsDir(), append(kubeletIPs(), net.ParseIP(apiServerIP))...)
	if err != nil {
		return nil, err
	}
	n := &Node{}
	if n.Kubeconfig, err = credentials.Kubeconfig("https://" + loopback.Addr(c.APIPort)); err != nil {
		return nil, err
	}

	argv, err := c.commandLine(KeepCommand)
	if err != nil {
		return nil, err
	}
	cmd, err := process.AsRoot(ctx, report, "run the Kubernetes node, which needs namespaces, mounts and cgroups", argv...)
	if err != nil {
		return nil, err
	}
	if n.lifeline, err = cmd.StdinPipe(); err != nil {
		return nil, err
	}
	defer context.AfterFunc(ctx, n.cutLifeline)()

	spec := process.Spec{Name: "node", LogDir: c.LogDir, Cmd: cmd, StopSignal: syscall.SIGTERM, Terse: true}
	n.keeper, err = process.StartReady(ctx, spec, func(ctx context.Context) error {
		_, err := Images(ctx, c.Dir)
		return err
	})
	if err != nil {
		return nil, err
	}
	return n, nil
}

// OnExit calls report when the node has stopped, as it does if a component dies.
func (n *Node) OnExit(report func(error)) { n.keeper.OnExit(report) }

// Stop stops the node and waits until nothing is left of it but its data.
func (n *Node) Stop() {
	n.cutLifeline()
	n.keeper.Stop()
}

func (n *Node) cutLifeline() { _ = n.lifeline.Close() }

// commandLine returns the arguments that run this program's subcommand with c.
func (c Config) commandLine(subcommand string) ([]string, error) {
	self, err := os.Executable()
	if err != nil {
		return nil, err
	}
	config, err := json.Marshal(c)
	return []string{self, subcommand, string(config)}, err
}

// ParseConfig reads the argument of [KeepCommand] and [InitCommand].
func ParseConfig(arg string) (Config, error) {
	var c Config
	if err := json.Unmarshal([]byte(arg), &c); err != nil {
		return Config{}, fmt.Errorf("reading the node's configuration: %w", err)
	}
	return c, nil
}
