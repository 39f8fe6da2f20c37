package toolchain

import (
	"context"
	"errors"
	"os/exec"
	"strings"

	"github.com/berth-ml/berth/internal/sandbox/process"
)

// Postgres returns the conda prefix that holds PostgreSQL. It is a prefix of
// its own because unit tests need nothing else.
func (t *Toolchain) Postgres(ctx context.Context) (string, error) {
	return t.conda(ctx, "postgres", "postgresql=18.6")
}

// Kubernetes returns the conda prefix that holds the Kubernetes programs,
// CoreDNS and Traefik in bin, and the CNI plugins in lib/cni.
func (t *Toolchain) Kubernetes(ctx context.Context) (string, error) {
	return t.conda(ctx, "kubernetes", "kubernetes=1.34.3", "cni-plugins=1.3.0", "coredns=1.8.4", "traefik=3.7.1")
}

func (t *Toolchain) conda(ctx context.Context, name string, packages ...string) (string, error) {
	list := strings.Join(packages, " ")
	return t.ensure(ctx, entry{
		name:   name,
		inputs: []byte(list),
		title:  "Installing " + list + " from conda-forge",
		fill: func(dir string) error {
			if _, err := exec.LookPath("micromamba"); err != nil {
				return errors.New("micromamba is not on PATH: install it as https://mamba.readthedocs.io describes (it is one file), then try again")
			}
			args := []string{"create", "--yes", "--quiet", "--prefix", dir, "--override-channels", "--channel", "conda-forge"}
			_, err := process.Output(exec.CommandContext(ctx, "micromamba", append(args, packages...)...))
			return err
		},
	})
}
