package sandbox

import (
	"fmt"
	"maps"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/berth-ml/berth/internal/sandbox/loopback"
	"github.com/berth-ml/berth/internal/sandbox/registry"
)

// The variables that describe the sandbox that a shell is set up for.
const (
	// DirVariable names its directory.
	DirVariable = "BERTH_SANDBOX_DIR"
	// RegistryVariable is the host and port of its registry. It and the two for
	// the private repositories are set only if the sandbox has a node of its own.
	RegistryVariable         = "BERTH_SANDBOX_REGISTRY"
	RegistryUsernameVariable = "BERTH_SANDBOX_REGISTRY_USERNAME"
	RegistryPasswordVariable = "BERTH_SANDBOX_REGISTRY_PASSWORD"
	// PrometheusVariable is the URL of its Prometheus, which also comes with the node.
	PrometheusVariable = "BERTH_SANDBOX_PROMETHEUS"
	// SparkVariable is 1 if it was started with Spark, and empty otherwise. It
	// also asks for Spark in the next one.
	SparkVariable = "BERTH_SANDBOX_SPARK"
)

// variables are environment variables by name.
type variables map[string]string

// environ returns this process's environment with v on top.
func (v variables) environ() []string {
	environ := os.Environ()
	for name, value := range v {
		environ = append(environ, name+"="+value) // os/exec keeps the last of each.
	}
	return environ
}

// environment is what a shell or a command needs to use the sandbox.
type environment struct {
	variables variables
	// bin goes in front of PATH.
	bin string
}

// script returns the environment as a POSIX shell script. PATH is extended and
// not replaced, because the shell that reads it is not the one that started us.
func (e environment) script() string {
	var script strings.Builder
	for _, name := range slices.Sorted(maps.Keys(e.variables)) {
		fmt.Fprintf(&script, "export %s=%s\n", name, shellQuote(e.variables[name]))
	}
	fmt.Fprintf(&script, "export PATH=%s:\"$PATH\"\n", shellQuote(e.bin))
	return script.String()
}

// shellQuote returns s as one word of a shell command.
func shellQuote(s string) string {
	const plain = "abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ0123456789_-./"
	if s != "" && strings.Trim(s, plain) == "" {
		return s
	}
	return "'" + strings.ReplaceAll(s, "'", `'\''`) + "'"
}

// publish writes the env file, whose presence says that the sandbox is ready.
func (s *sandbox) publish(v variables, tools installed) (environment, error) {
	self, err := os.Executable()
	if err != nil {
		return environment{}, err
	}
	// Links, because the rest of a conda prefix would shadow the user's programs.
	if err := os.Mkdir(s.dir.bin(), 0o755); err != nil {
		return environment{}, err
	}
	for name, target := range map[string]string{
		"berth":          berthBeside(self),
		"berth-capacity": capacityBeside(self),
		"berth-sandbox":  self,
		"kubectl":        filepath.Join(tools.kubernetes, "bin", "kubectl"),
	} {
		if err := os.Symlink(target, filepath.Join(s.dir.bin(), name)); err != nil {
			return environment{}, err
		}
	}

	v["KUBECONFIG"] = s.dir.kubeconfig()
	v[DirVariable] = string(s.dir)
	if s.Kubeconfig == "" {
		v[PrometheusVariable] = s.prometheusURL()
		v[RegistryVariable] = loopback.Addr(s.settings.Ports.Registry)
		v[RegistryUsernameVariable], v[RegistryPasswordVariable] = registry.Username, registry.Password
	}
	v[SparkVariable] = ""
	if s.Spark {
		v[SparkVariable] = "1"
	}
	env := environment{variables: v, bin: s.dir.bin()}
	s.onStop(func() { _ = os.Remove(s.dir.env()) })
	return env, writeFile(s.dir.env(), []byte(env.script()))
}
