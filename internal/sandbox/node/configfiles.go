package node

import (
	"embed"
	"errors"
	"os"
	"path/filepath"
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

func (c Config) writeConfigFiles(plane controlplane.Config) error {
	kubeconfig, err := plane.Credentials.Kubeconfig(plane.URL())
	if err != nil {
		return err
	}
	if err := os.WriteFile(kubeconfigPath, kubeconfig, 0o600); err != nil {
		return err
	}
	_, hostMemory, err := memoryBudget()
	if err != nil {
		return err
	}
	values := map[string]any{
		"ConfigDir":   configDir,
		"CNIPlugins":  filepath.Join(c.Kubernetes, "lib", "cni"),
		"PauseImage":  PauseImage,
		"Bridge":      bridge,
		"PodCIDR":     podCIDR,
		"DNSIP":       DNSIP,
		"CA":          plane.Credentials.Path(controlplane.CAFile),
		"ServingCert": plane.Credentials.Path(controlplane.ServingCertFile),
		"ServingKey":  plane.Credentials.Path(controlplane.ServingKeyFile),
		"HostMemory":  hostMemory,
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
