package cgroup

import (
	"os"
	"path/filepath"
	"strings"

	"github.com/berth-ml/berth/internal/sandbox/mountns"
)

// Remount is for a process in new mount, PID and cgroup namespaces. It replaces
// /sys with one in which the process's own group is the top of every
// hierarchy, so that the kubelet cannot reach the host's groups.
func Remount() error {
	hierarchies, err := ownHierarchies()
	if err != nil {
		return err
	}
	if err := mountns.Mount("sysfs", "/sys", "sysfs", 0, ""); err != nil {
		return err
	}
	if hierarchies[0].unified() {
		return mountUnified()
	}
	if err := mountns.Blank(root); err != nil {
		return err
	}
	for _, h := range hierarchies {
		if err := h.mountV1(); err != nil {
			return err
		}
	}
	return nil
}

func (h hierarchy) mountV1() error {
	if err := os.Mkdir(h.mountpoint, 0o755); err != nil {
		return err
	}
	if err := mountns.Mount("cgroup", h.mountpoint, "cgroup", 0, strings.Join(h.controllers, ",")); err != nil {
		return err
	}
	// Controllers that share a hierarchy are also expected under their own names.
	for _, controller := range h.controllers {
		alias := filepath.Join(root, strings.TrimPrefix(controller, "name="))
		if alias == h.mountpoint {
			continue
		}
		if err := os.Symlink(h.mountpoint, alias); err != nil {
			return err
		}
	}
	return nil
}

// mountUnified also empties the top group, which could not otherwise pass
// controllers down to the pods' groups.
func mountUnified() error {
	if err := mountns.Mount("cgroup2", root, "cgroup2", 0, ""); err != nil {
		return err
	}
	leaf := filepath.Join(root, "system")
	if err := os.Mkdir(leaf, 0o755); err != nil {
		return err
	}
	pids, err := os.ReadFile(filepath.Join(root, "cgroup.procs"))
	if err != nil {
		return err
	}
	for pid := range strings.FieldsSeq(string(pids)) {
		if err := write(leaf, "cgroup.procs", pid); err != nil {
			return err
		}
	}
	return delegate(root)
}
