// Package cgroup confines the node to a control group of its own, under either
// version of the cgroup file system.
package cgroup

import (
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"strconv"
	"syscall"
	"time"
)

// Limits cap everything in a group together.
type Limits struct {
	MemoryBytes int64
	Processes   int
}

// Group is one control group, with a directory in every hierarchy.
type Group struct {
	name        string
	hierarchies []hierarchy
}

// Create makes an empty group, in place of any that a crash left under that name.
func Create(name string, limits Limits) (*Group, error) {
	hierarchies, err := ownHierarchies()
	if err != nil {
		return nil, err
	}
	g := &Group{name: name, hierarchies: hierarchies}
	if err := g.Remove(); err != nil {
		return nil, err
	}
	for _, h := range hierarchies {
		if err := h.create(name, limits); err != nil {
			return nil, errors.Join(fmt.Errorf("creating the node's cgroup: %w", err), g.Remove())
		}
	}
	return g, nil
}

// Within runs start with this process in the group, so that whatever it starts
// is born there, and then moves this process back out.
func (g *Group) Within(start func() error) (err error) {
	defer func() {
		for _, h := range g.hierarchies {
			err = errors.Join(err, move(os.Getpid(), h.own))
		}
	}()
	for _, h := range g.hierarchies {
		if err := move(os.Getpid(), h.dir(g.name)); err != nil {
			return err
		}
	}
	return start()
}

// Remove deletes the group and all below it. Its processes must have been
// killed, but may still be on their way out.
func (g *Group) Remove() error {
	deadline := time.Now().Add(10 * time.Second)
	for {
		var err error
		for _, h := range g.hierarchies {
			err = errors.Join(err, removeTree(h.dir(g.name)))
		}
		if !errors.Is(err, syscall.EBUSY) || time.Now().After(deadline) {
			return err
		}
		time.Sleep(50 * time.Millisecond)
	}
}

// removeTree is os.RemoveAll for cgroups, whose files cannot be deleted.
func removeTree(dir string) error {
	entries, err := os.ReadDir(dir)
	if errors.Is(err, fs.ErrNotExist) {
		return nil
	}
	if err != nil {
		return err
	}
	for _, entry := range entries {
		if !entry.IsDir() {
			continue
		}
		if err := removeTree(filepath.Join(dir, entry.Name())); err != nil {
			return err
		}
	}
	return os.Remove(dir)
}

func move(pid int, dir string) error {
	return write(dir, "cgroup.procs", strconv.Itoa(pid))
}

func write(dir, file, value string) error {
	return os.WriteFile(filepath.Join(dir, file), []byte(value), 0o644)
}
