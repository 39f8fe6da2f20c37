package sandbox

import (
	"context"

	"github.com/berth-ml/berth/internal/sandbox/addons"
	"github.com/berth-ml/berth/internal/sandbox/progress"
	"github.com/berth-ml/berth/internal/sandbox/toolchain"
)

// installed holds the paths that the toolchain returned.
type installed struct {
	postgres, kubernetes, etcd, prometheus, addons string
	// spark is nil unless it was asked for.
	spark *addons.SparkConfig
}

// Install installs everything that a sandbox with these options needs, and
// what only tests do. It starts nothing.
func Install(ctx context.Context, options Options, report *progress.Reporter) error {
	if _, err := install(ctx, options, report); err != nil {
		return err
	}
	tools, err := toolchain.Open(report)
	if err != nil {
		return err
	}
	for _, tool := range []func(context.Context) (string, error){tools.Dex, tools.Kwok, tools.Helm, tools.Moto, tools.Prometheus, tools.Terraform, tools.OpenTofu} {
		if _, err := tool(ctx); err != nil {
			return err
		}
	}
	return nil
}

func install(ctx context.Context, options Options, report *progress.Reporter) (paths installed, err error) {
	tools, err := toolchain.Open(report)
	if err != nil {
		return paths, err
	}
	if paths.postgres, err = tools.Postgres(ctx); err != nil {
		return paths, err
	}
	// Even without a node, for kubectl.
	if paths.kubernetes, err = tools.Kubernetes(ctx); err != nil || options.Kubeconfig != "" {
		return paths, err
	}
	// Before the long builds, so that sudo asks while the user is still there.
	if err := tools.System(ctx); err != nil {
		return paths, err
	}
	if paths.prometheus, err = tools.Prometheus(ctx); err != nil {
		return paths, err
	}
	if paths.etcd, err = tools.Etcd(ctx); err != nil {
		return paths, err
	}
	if paths.addons, err = tools.Addons(ctx); err != nil || !options.Spark {
		return paths, err
	}
	paths.spark, err = installSpark(ctx, tools)
	return paths, err
}

func installSpark(ctx context.Context, tools *toolchain.Toolchain) (_ *addons.SparkConfig, err error) {
	var spark addons.SparkConfig
	if spark.Helm, err = tools.Helm(ctx); err != nil {
		return nil, err
	}
	if spark.Images.Runtime, err = tools.Spark(ctx); err != nil {
		return nil, err
	}
	if spark.Images.Operator, err = tools.SparkOperator(ctx); err != nil {
		return nil, err
	}
	return &spark, nil
}
