package node

import (
	"embed"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"runtime"
	"text/template"

	"github.com/berth-ml/berth/internal/sandbox/controlplane"
)

// configDir is private to the node, and written anew at every start.
const (
	configDir      = "/run/berth"
	kubeconfigPath = configDir + "/kubeconfig"
)

//go:embed config
var configTemplates embed.FS

// writeConfigFiles points the components at an API server, and returns the credentials that they use.
func (c Config) writeConfigFiles(apiServer string) (controlplane.Credentials, error) {
	credentials, err := controlplane.LoadCredentials(c.credentialsDir())
	if err == nil {
		err = c.writeTemplates(credentials, "https://"+apiServer)
	}
	if err != nil {
		return credentials, fmt.Errorf("writing the components' configuration: %w", err)
	}
	return credentials, nil
}

func (c Config) writeTemplates(credentials controlplane.Credentials, server string) error {
	kubeconfig, err := credentials.Kubeconfig(server)
	if err != nil {
		return err
	}
	if err := os.WriteFile(kubeconfigPath, kubeconfig, 0o600); err != nil {
		return err
	}
	nodeMemory, hostMemory, err := memoryBudget()
	if err != nil {
		return err
	}
	values := map[string]any{
		"ConfigDir":   configDir,
		"Kubeconfig":  kubeconfigPath,
		"CNIPlugins":  filepath.Join(c.Kubernetes, "lib", "cni"),
		"PauseImage":  PauseImage,
		"Bridge":      bridge,
		"PodCIDR":     podRange(c.slot()),
		"DNSIP":       DNSIP,
		"CA":          credentials.Path(controlplane.CAFile),
		"ServingCert": credentials.Path(controlplane.ServingCertFile),
		"ServingKey":  credentials.Path(controlplane.ServingKeyFile),
		"HostMemory":  hostMemory,
		"HostCores":   0,
		"KubeMemory":  "768Mi",
		"Mirror":      "",
		"Cell":        c.cellBoot() != nil,
	}
	if m := c.Machine; m != nil {
		values["HostMemory"], values["KubeMemory"] = max(nodeMemory+hostMemory-m.Shape.MemoryMiB<<20, 0), "256Mi"
		values["HostCores"], values["Mirror"] = max(runtime.NumCPU()-int(m.Shape.CPU), 0), mirrorAddr
	}
	if c.cellBoot() != nil {
		values["CNIPlugins"] = cellPlugins
	}

	templates, err := template.New("").Option("missingkey=error").ParseFS(configTemplates, "config/*")
	if err != nil {
		return err
	}
	for _, t := range templates.Templates() {
		f, err := os.Create(filepath.Join(configDir, t.Name()))
		if err != nil {
			return err
		}
		if err := errors.Join(t.Execute(f, values), f.Close()); err != nil {
			return err
		}
	}
	return nil
}
