package node

import (
	"context"
	"fmt"
	"net"
	"os"
	"os/exec"
	"strings"

	"github.com/berth-ml/berth/internal/sandbox/controlplane"
	"github.com/berth-ml/berth/internal/sandbox/loopback"
	"github.com/berth-ml/berth/internal/sandbox/process"
)

const bridge, uplink = "pods", "eth0"

func configureLinks(ctx context.Context, commands ...string) error {
	cmd := exec.CommandContext(ctx, "ip", "-batch", "-")
	cmd.Stdin = strings.NewReader(strings.Join(commands, "\n") + "\n")
	_, err := process.Output(cmd)
	return err
}

// setUpNetwork gives the node no default route and no link to the host, so nothing can
// get out, and the pull of a missing image fails at once. A machine can reach only the node.
func (c Config) setUpNetwork(ctx context.Context) error {
	commands := []string{
		"link set lo up",
		// The bridge's address is fixed because it would otherwise change as pods come and go.
		"link add " + bridge + " address 02:00:00:00:00:01 type bridge",
		fmt.Sprintf("address add 10.244.%d.1/24 dev %s", c.slot(), bridge),
		"link set " + bridge + " up",
		"route add " + controlplane.ServiceCIDR + " dev " + bridge,
	}
	if c.Machine != nil {
		err := process.Await(ctx, "the link to the node", func(context.Context) error { _, err := net.InterfaceByName(uplink); return err })
		if err != nil {
			return err
		}
		commands = append(commands, "address add "+machineIP(c.slot())+"/30 dev "+uplink, "link set "+uplink+" up", "route add default via "+gatewayIP(c.slot()))
	}
	if err := configureLinks(ctx, commands...); err != nil {
		return err
	}
	// Without this, one pod's answer to another skips the reversal of a cluster IP.
	if err := os.WriteFile("/proc/sys/net/bridge/bridge-nf-call-iptables", []byte("1"), 0o644); err != nil {
		return fmt.Errorf("%w: run `sudo modprobe br_netfilter`, then try again", err)
	}
	return os.WriteFile("/proc/sys/net/ipv4/ip_forward", []byte("1"), 0o644)
}

// emptyNetwork reports whether this network namespace is still as it was created.
func emptyNetwork() bool {
	addrs, err := net.InterfaceAddrs()
	return err == nil && len(addrs) == 0
}

// forward leads from a port on the host's loopback to an address in the node.
type forward struct {
	hostPort int
	target   string
}

func (c Config) forwards() []forward {
	if c.Machine != nil {
		return nil
	}
	return []forward{
		{c.APIPort, loopback.Addr(apiServerPort)},
		{c.IngressPort, IngressIP + ":80"},
		{c.PrometheusPort, loopback.Addr(prometheusPort)},
		{c.RegistryPort, loopback.Addr(c.RegistryPort)},
	}
}

// serveForwards takes over the sockets that the keeper opened on the host.
func (c Config) serveForwards(fail func(error)) error {
	const firstExtraFile = 3
	for i, f := range c.forwards() {
		socket := os.NewFile(uintptr(firstExtraFile+i), f.target)
		l, err := net.FileListener(socket)
		if err != nil {
			return fmt.Errorf("taking over port %d: %w", f.hostPort, err)
		}
		// The listener has a copy. This one would be inherited by every component.
		if err := socket.Close(); err != nil {
			return err
		}
		go func() { fail(loopback.Forward(l, f.target)) }()
	}
	return nil
}
