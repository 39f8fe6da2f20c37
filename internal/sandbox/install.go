package sandbox

import (
	"context"

	"github.com/berth-ml/berth/internal/sandbox/progress"
	"github.com/berth-ml/berth/internal/sandbox/toolchain"
)

// installed holds the paths that the toolchain returned.
type installed struct {
	postgres, kubernetes, etcd, addons string
}

// Install installs everything that a sandbox needs, and starts nothing.
func Install(ctx context.Context, report *progress.Reporter) error {
	_, err := install(ctx, report, true)
	return err
}

func install(ctx context.Context, report *progress.Reporter, withNode bool) (paths installed, err error) {
	tools, err := toolchain.Open(report)
	if err != nil {
		return paths, err
	}
	if paths.postgres, err = tools.Postgres(ctx); err != nil {
		return paths, err
	}
	// Even without a node, for kubectl.
	if paths.kubernetes, err = tools.Kubernetes(ctx); err != nil || !withNode {
		return paths, err
	}
	// Before the long builds, so that sudo asks while the user is still there.
	if err := tools.System(ctx); err != nil {
		return paths, err
	}
	if paths.etcd, err = tools.Etcd(ctx); err != nil {
		return paths, err
	}
	paths.addons, err = tools.Addons(ctx)
	return paths, err
}
