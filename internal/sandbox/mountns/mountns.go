// Package mountns rearranges the file system inside a private mount namespace.
package mountns

import (
	"fmt"
	"os"
	"syscall"
)

// Mount is mount(2) with an error that names the target.
func Mount(source, target, fstype string, flags uintptr, options string) error {
	if err := syscall.Mount(source, target, fstype, flags, options); err != nil {
		return fmt.Errorf("mounting %s: %w", target, err)
	}
	return nil
}

// Bind makes source visible at target as well.
func Bind(source, target string) error {
	return Mount(source, target, "", syscall.MS_BIND, "")
}

// Blank hides a directory under an empty one that anyone may enter.
func Blank(dir string) error {
	return Mount("tmpfs", dir, "tmpfs", 0, "mode=0755")
}

// Preserve calls cover, which mounts over parts of the file system, and then
// puts back whichever of dirs that has hidden, at its old path.
func Preserve(dirs []string, cover func() error) error {
	var held []*os.File
	defer func() {
		for _, dir := range held {
			_ = dir.Close()
		}
	}()
	for _, path := range dirs {
		dir, err := os.Open(path)
		if err != nil {
			return err
		}
		held = append(held, dir)
	}

	if err := cover(); err != nil {
		return err
	}
	for _, dir := range held {
		if err := restore(dir); err != nil {
			return err
		}
	}
	return nil
}

func restore(dir *os.File) error {
	before, err := dir.Stat()
	if err != nil {
		return err
	}
	if now, err := os.Stat(dir.Name()); err == nil && os.SameFile(before, now) {
		return nil
	}
	if err := os.MkdirAll(dir.Name(), 0o755); err != nil {
		return err
	}
	return Bind(fmt.Sprintf("/proc/self/fd/%d", dir.Fd()), dir.Name())
}
