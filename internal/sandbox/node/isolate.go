package node

import (
	"os"
	"path/filepath"
	"syscall"

	"github.com/berth-ml/berth/internal/sandbox/cgroup"
	"github.com/berth-ml/berth/internal/sandbox/mountns"
)

const pluginRegistry = "/var/lib/kubelet/plugins_registry"

// hostSysctls are set by the kubelet, but belong to the whole machine. With
// them, a kernel oops would reboot the user's laptop.
var hostSysctls = []string{
	"kernel/panic",
	"kernel/panic_on_oops",
	"kernel/keys/root_maxkeys",
	"kernel/keys/root_maxbytes",
	"vm/overcommit_memory",
	"vm/panic_on_oom",
}

// isolate gives the components the paths that they expect, backed by the
// node's own directory, so that they leave the host's as they are.
func (c Config) isolate() error {
	syscall.Umask(0o022)
	if err := syscall.Sethostname([]byte(c.hostname())); err != nil {
		return err
	}
	if err := mountns.Mount("", "/", "", syscall.MS_REC|syscall.MS_PRIVATE, ""); err != nil {
		return err
	}
	if err := mountns.Mount("proc", "/proc", "proc", 0, ""); err != nil {
		return err
	}
	if err := cgroup.Remount(); err != nil {
		return err
	}
	// A CI user's home is often under /var/lib.
	if err := mountns.Preserve([]string{c.Dir, c.LogDir, c.Kubernetes, filepath.Dir(c.Etcd), filepath.Dir(c.Prometheus)}, c.mountState); err != nil {
		return err
	}
	// Unlike the rest of the kubelet's directory, a socket is no use a second time.
	if err := os.RemoveAll(pluginRegistry); err != nil {
		return err
	}
	for _, dir := range []string{pluginRegistry, configDir} {
		if err := os.MkdirAll(dir, 0o750); err != nil {
			return err
		}
	}
	if err := maskSysctls(); err != nil {
		return err
	}
	// Mount propagation into pods needs this. The tie to the host was cut above.
	return mountns.Mount("", "/", "", syscall.MS_REC|syscall.MS_SHARED, "")
}

func (c Config) mountState() error {
	// Closed to others, because images hold set-uid programs and pods hold secrets.
	data := c.stateDir()
	if err := os.MkdirAll(data, 0o700); err != nil {
		return err
	}
	// In this order, and /run last, since data may lie under one of them.
	for _, name := range []string{"log", "lib"} {
		dir := filepath.Join(data, name)
		if err := os.MkdirAll(dir, 0o755); err != nil {
			return err
		}
		if err := mountns.Bind(dir, "/var/"+name); err != nil {
			return err
		}
	}
	return mountns.Blank("/run")
}

// maskSysctls covers each of hostSysctls with a plain file for the kubelet to write.
func maskSysctls() error {
	for _, name := range hostSysctls {
		mask := filepath.Join(configDir, filepath.Base(name))
		if err := os.WriteFile(mask, []byte("0"), 0o644); err != nil {
			return err
		}
		if err := mountns.Bind(mask, "/proc/sys/"+name); err != nil {
			return err
		}
	}
	return nil
}
