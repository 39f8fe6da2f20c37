//go:build integration || full

package sandbox_test

import (
	"io/fs"
	"net"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"testing"

	"github.com/stretchr/testify/require"
)

// footprint is what a running sandbox has on the host.
type footprint struct {
	dir       directory
	processes []hostProcess
	// cgroup is the name of the node's, if it has one yet.
	cgroup string
}

type hostProcess struct {
	pid, parent int
	command     string
}

var nodeCgroup = regexp.MustCompile(`berth-[0-9a-f]{12}`)

func (r *running) footprint(t testing.TB) footprint {
	all := hostProcesses(t)
	f := footprint{dir: r.dir}
	for parents := []int{r.cmd.Process.Pid}; len(parents) > 0; parents = parents[1:] {
		for _, p := range all {
			if p.parent != parents[0] {
				continue
			}
			f.processes, parents = append(f.processes, p), append(parents, p.pid)
			if name := nodeCgroup.FindString(readProc(p.pid, "cgroup")); name != "" {
				f.cgroup = name
			}
		}
	}
	return f
}

// remains describes each process, cgroup, mount and link that is still there.
func (f footprint) remains(t require.TestingT) []string {
	var left []string
	for _, p := range hostProcesses(t) {
		same := func(was hostProcess) bool { return was.pid == p.pid && was.command == p.command }
		// The second test finds what was started after the footprint was taken.
		if slices.ContainsFunc(f.processes, same) || strings.Contains(p.command, string(f.dir)) {
			left = append(left, "process "+p.command)
		}
	}
	// Errors are passed over: other programs' groups come and go during the walk.
	_ = filepath.WalkDir("/sys/fs/cgroup", func(path string, entry fs.DirEntry, err error) error {
		if err == nil && entry.Name() == f.cgroup {
			left = append(left, "cgroup "+path)
		}
		return nil
	})
	for mount := range strings.Lines(readProc(os.Getpid(), "mountinfo")) {
		if strings.Contains(mount, filepath.Base(string(f.dir))) {
			left = append(left, "mount "+mount)
		}
	}
	if _, err := net.InterfaceByName("pods"); err == nil {
		left = append(left, "the pods' bridge")
	}
	return left
}

// hostProcesses leaves out those that have exited and only await their parent.
func hostProcesses(t require.TestingT) []hostProcess {
	entries, err := os.ReadDir("/proc")
	require.NoError(t, err)
	var all []hostProcess
	for _, entry := range entries {
		pid, err := strconv.Atoi(entry.Name())
		if err != nil {
			continue
		}
		// The state and the parent follow the name, which may hold anything.
		stat := readProc(pid, "stat")
		fields := strings.Fields(stat[strings.LastIndexByte(stat, ')')+1:])
		if len(fields) < 2 || fields[0] == "Z" {
			continue
		}
		parent, err := strconv.Atoi(fields[1])
		require.NoError(t, err)
		all = append(all, hostProcess{pid: pid, parent: parent, command: strings.ReplaceAll(readProc(pid, "cmdline"), "\x00", " ")})
	}
	return all
}

// readProc returns nothing for a process that has gone.
func readProc(pid int, file string) string {
	content, _ := os.ReadFile(filepath.Join("/proc", strconv.Itoa(pid), file))
	return string(content)
}
