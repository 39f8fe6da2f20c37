package cgroup

import (
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strconv"
	"strings"

	"github.com/moby/sys/mountinfo"
)

// root is where every program expects the cgroup file system.
const root = "/sys/fs/cgroup"

// hierarchy is one tree of groups: the only one under v2, one of many under v1.
type hierarchy struct {
	// controllers is empty under v2.
	controllers []string
	mountpoint  string
	// own is the directory of this process's group.
	own string
}

func ownHierarchies() ([]hierarchy, error) {
	membership, err := os.ReadFile("/proc/self/cgroup")
	if err != nil {
		return nil, err
	}
	mounts, err := mountinfo.GetMounts(mountinfo.FSTypeFilter("cgroup", "cgroup2"))
	if err != nil {
		return nil, err
	}
	hierarchies := parseHierarchies(string(membership), mounts)
	if len(hierarchies) == 0 {
		return nil, errors.New("no cgroup file system is mounted at " + root)
	}
	return hierarchies, nil
}

// parseHierarchies matches the lines of /proc/self/cgroup with their mounts. A
// hybrid host counts as v1, as it does for the kubelet.
func parseHierarchies(membership string, mounts []*mountinfo.Info) []hierarchy {
	var hierarchies []hierarchy
	for line := range strings.Lines(membership) {
		_, rest, _ := strings.Cut(strings.TrimSpace(line), ":")
		list, path, _ := strings.Cut(rest, ":")
		controllers := strings.FieldsFunc(list, func(r rune) bool { return r == ',' })

		i := slices.IndexFunc(mounts, func(m *mountinfo.Info) bool {
			if len(controllers) == 0 {
				return m.FSType == "cgroup2" && m.Mountpoint == root
			}
			return filepath.Dir(m.Mountpoint) == root && slices.Contains(strings.Split(m.VFSOptions, ","), controllers[0])
		})
		if i < 0 {
			continue
		}
		// In a container, the mount shows only a part of the tree.
		own := filepath.Join(mounts[i].Mountpoint, strings.TrimPrefix(path, mounts[i].Root))
		hierarchies = append(hierarchies, hierarchy{controllers: controllers, mountpoint: mounts[i].Mountpoint, own: own})
	}
	return hierarchies
}

func (h hierarchy) unified() bool { return len(h.controllers) == 0 }

// dir returns where a new group goes. Under v1 that is below the caller's, whose
// limits then still apply. Under v2 a group that holds processes cannot pass
// controllers down, so it goes at the top.
func (h hierarchy) dir(name string) string {
	if h.unified() {
		return filepath.Join(h.mountpoint, name)
	}
	return filepath.Join(h.own, name)
}

func (h hierarchy) create(name string, limits Limits) error {
	dir := h.dir(name)
	if err := os.Mkdir(dir, 0o755); err != nil {
		return err
	}
	memory, processes := strconv.FormatInt(limits.MemoryBytes, 10), strconv.Itoa(limits.Processes)
	if h.unified() {
		if err := delegate(h.mountpoint); err != nil {
			return err
		}
		return errors.Join(write(dir, "memory.max", memory), write(dir, "pids.max", processes))
	}

	var err error
	for _, controller := range h.controllers {
		switch controller {
		case "memory":
			err = errors.Join(err, write(dir, "memory.limit_in_bytes", memory))
		case "pids":
			err = errors.Join(err, write(dir, "pids.max", processes))
		case "cpuset": // A new one is empty, and admits no process.
			err = errors.Join(err, inherit(dir, "cpuset.cpus"), inherit(dir, "cpuset.mems"))
		}
	}
	return err
}

func inherit(dir, file string) error {
	value, err := os.ReadFile(filepath.Join(filepath.Dir(dir), file))
	if err != nil {
		return err
	}
	return write(dir, file, string(value))
}

// delegate passes every controller of a v2 group on to its children.
func delegate(dir string) error {
	controllers, err := os.ReadFile(filepath.Join(dir, "cgroup.controllers"))
	if err != nil {
		return err
	}
	for controller := range strings.FieldsSeq(string(controllers)) {
		if err := write(dir, "cgroup.subtree_control", "+"+controller); err != nil {
			return fmt.Errorf("enabling the %s controller: %w", controller, err)
		}
	}
	return nil
}
