package node

import (
	"context"
	"errors"
	"fmt"
	"net"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strconv"
	"strings"

	"github.com/berth-ml/berth/internal/capacity/cloud/local"
	"github.com/berth-ml/berth/internal/sandbox/controlplane"
	"github.com/berth-ml/berth/internal/sandbox/gpu"
	"github.com/berth-ml/berth/internal/sandbox/loopback"
	"github.com/berth-ml/berth/internal/sandbox/process"
)

// Init sets up the namespaces that [Keep] made and runs the components in
// them, until one fails.
func Init(ctx context.Context, c Config) error {
	// Anywhere else, what follows would mount over the host's /run and /var/lib.
	if os.Getppid() != 1 || !emptyNetwork() {
		return errors.New(InitCommand + " is started by the sandbox, in namespaces of its own")
	}
	ctx, fail := context.WithCancelCause(ctx)
	defer fail(nil)

	if err := c.serveForwards(fail); err != nil {
		return err
	}
	if err := c.isolate(); err != nil {
		return fmt.Errorf("preparing the node's file system: %w", err)
	}
	if err := c.setUpNetwork(ctx); err != nil {
		return fmt.Errorf("preparing the node's network: %w", err)
	}
	start := c.startNode
	if c.Machine != nil {
		start = c.startMachine
	}
	if err := start(ctx, fail); err != nil {
		return err
	}
	<-ctx.Done()
	return context.Cause(ctx)
}

func (c Config) startNode(ctx context.Context, fail func(error)) error {
	// Before the components, one of whose connections could be given its port.
	if err := c.startRegistry(fail); err != nil {
		return fmt.Errorf("starting the registry: %w", err)
	}
	if err := c.bridgeCells(ctx, fail); err != nil {
		return fmt.Errorf("opening the sockets for cells: %w", err)
	}
	go func() { fail(serveMirror()) }()
	go func() { fail(gpu.Serve(ctx, pluginRegistry, gpu.Count)) }()
	credentials, err := c.writeConfigFiles(loopback.Addr(apiServerPort))
	if err != nil {
		return err
	}
	running, err := controlplane.Start(ctx, controlplane.Config{
		Etcd: c.Etcd, Kubernetes: c.Kubernetes, Credentials: credentials,
		DataDir: "/var/lib/etcd", LogDir: c.LogDir,
		Port: apiServerPort, EtcdPort: 2379, EtcdPeerPort: 2380,
		Flags: []string{"--advertise-address=" + nodeIP},
	})
	if err != nil {
		return err
	}
	running.OnExit(fail)
	labels := "--node-labels=" + gpu.ProductLabel + "=" + gpu.Product
	if err := c.start(ctx, fail, slices.Concat(c.controllers(credentials), c.agents(nodeIP, labels), []component{c.prometheus()})); err != nil {
		return err
	}
	go func() { fail(c.serveMachines()) }()
	// Last, because the sandbox takes its first answer to mean that the node is up.
	go func() { fail(serveImages(c.Dir)) }()
	return nil
}

func (c Config) startMachine(ctx context.Context, fail func(error)) error {
	if gpus := int(c.Machine.Shape.GPUs); gpus > 0 {
		go func() { fail(gpu.Serve(ctx, pluginRegistry, gpus)) }()
	}
	if _, err := c.writeConfigFiles(net.JoinHostPort(nodeIP, strconv.Itoa(apiServerPort))); err != nil {
		return err
	}
	if c.cellBoot() != nil {
		return c.startCell(ctx, fail)
	}
	flags := append(strings.Fields(c.Machine.UserData), "--provider-id="+local.Scheme+c.Machine.Name)
	return c.start(ctx, fail, c.agents(machineIP(c.slot()), flags...))
}

func (c Config) start(ctx context.Context, fail func(error), components []component) error {
	for _, component := range components {
		spec := process.Spec{
			Name:   c.logName(filepath.Base(component.program)),
			LogDir: c.LogDir,
			Cmd:    exec.Command(component.program, component.flags...),
		}
		p, err := process.StartReady(ctx, spec, component.ready)
		if err != nil {
			return err
		}
		p.OnExit(fail)
	}
	return nil
}
