package sandbox

import (
	"cmp"
	"context"
	"errors"
	"fmt"

	"github.com/berth-ml/berth/internal/sandbox/gpu"
	"github.com/berth-ml/berth/internal/sandbox/process"
)

const demoProject = "demo"

// environments share the one cluster. The first is the default.
var environments = []string{"staging", "production"}

// seed creates the project and the environments, and waits until Berth has
// reached their cluster. What exists already keeps the user's edits.
func seed(ctx context.Context, api apiClient, target *cluster) error {
	const project = "/v1/projects/" + demoProject
	err := api.get(ctx, project, &object{})
	if errors.Is(err, errNotFound) {
		err = api.put(ctx, project, object{})
	}
	if err != nil {
		return fmt.Errorf("creating project %s: %w", demoProject, err)
	}

	for _, name := range environments {
		if err := connectEnvironment(ctx, api, name, target); err != nil {
			return fmt.Errorf("creating environment %s: %w", name, err)
		}
	}
	for _, name := range environments {
		err := process.Await(ctx, "environment "+name, func(ctx context.Context) error {
			return checkEnvironment(ctx, api, name, target)
		})
		if err != nil {
			return err
		}
	}
	return nil
}

func environmentPath(name string) string { return "/v1/environments/" + name }

// connectEnvironment points an environment at the cluster, whose ports may
// have changed since the last run.
func connectEnvironment(ctx context.Context, api apiClient, name string, target *cluster) error {
	var env object
	if err := api.get(ctx, environmentPath(name), &env); errors.Is(err, errNotFound) {
		env = newEnvironment(name)
	} else if err != nil {
		return err
	}
	env["cluster"] = object{"kubeconfig": string(target.kubeconfig)}
	delete(env, "ingress")
	if target.ingressPort != 0 {
		env["ingress"] = object{"port": target.ingressPort}
	}
	if target.prometheusURL != "" {
		prometheus, ok := env["prometheus"].(object)
		if !ok {
			prometheus = object{"queries": gateQueries}
		}
		prometheus["url"] = target.prometheusURL
		env["prometheus"] = prometheus
	}
	return api.put(ctx, environmentPath(name), env)
}

func newEnvironment(name string) object {
	return object{
		"prices":   object{"cpu": 0.03, "memory_gib": 0.004, "gpu": 0.35},
		"labels":   object{"tier": name},
		"defaults": object{"resources": object{"cpu": "50m", "memory": "128Mi"}},
		"limits":   object{"cpu": "8", "memory": "16Gi", "gpu": 8, "replicas": 20},
		"gpu_types": object{"t4": object{
			"resource":      gpu.Resource,
			"node_selector": object{gpu.ProductLabel: gpu.Product},
			"tolerations":   []object{{"key": gpu.Resource, "operator": "exists", "effect": "no_schedule"}},
		}, "a100": object{ // Only the machines that are bought have these.
			"resource":      gpu.Resource,
			"node_selector": object{"berth.dev/gpu-type": "a100"},
			"tolerations":   []object{{"key": machineTaint, "operator": "exists", "effect": "no_schedule"}},
		}},
	}
}

func checkEnvironment(ctx context.Context, api apiClient, name string, target *cluster) error {
	var env struct {
		Status struct {
			Reachable    bool
			Message      string
			Capabilities struct{ Knative any }
		}
	}
	if err := api.get(ctx, environmentPath(name), &env); err != nil {
		return err
	}
	if !env.Status.Reachable {
		return fmt.Errorf("its cluster is not reachable: %s", cmp.Or(env.Status.Message, "no answer yet"))
	}
	// Someone else's cluster may well be without it.
	if target.own && env.Status.Capabilities.Knative == nil {
		return errors.New("it has not discovered Knative")
	}
	return nil
}
