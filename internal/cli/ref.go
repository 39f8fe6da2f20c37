package cli

import (
	"context"
	"fmt"

	"github.com/spf13/cobra"

	berthv1 "github.com/berth-ml/berth/api/berth/v1"
)

// A ref names a deployment.
type ref struct{ project, environment, name string }

func refOf(d *berthv1.Deployment) ref { return ref{d.GetProject(), d.GetEnvironment(), d.GetName()} }

// scope returns the chosen project and environment, without a name.
func (s *session) scope() (ref, error) {
	project, err := projectSetting.require(s.cmd)
	if err != nil {
		return ref{}, err
	}
	environment, err := environmentSetting.require(s.cmd)
	return ref{project: project, environment: environment}, err
}

// refs returns the deployments of those names in the chosen scope, each once.
func (s *session) refs(names ...string) ([]ref, error) {
	r, err := s.scope()
	if err != nil {
		return nil, err
	}
	var refs []ref
	seen := map[string]bool{}
	for _, r.name = range names {
		if !seen[r.name] {
			refs, seen[r.name] = append(refs, r), true
		}
	}
	return refs, nil
}

// named turns a function of one deployment into the RunE of a command with a NAME.
func named(run func(context.Context, *session, ref) error) func(*cobra.Command, []string) error {
	return connected(func(ctx context.Context, s *session, args []string) error {
		refs, err := s.refs(args[0])
		if err != nil {
			return err
		}
		return run(ctx, s, refs[0])
	})
}

// command returns the line that runs a berth command on r in the user's shell.
func (r ref) command(verb string) string {
	return fmt.Sprintf("berth %s %s%s%s", verb, r.name, projectSetting.argument(r.project), environmentSetting.argument(r.environment))
}

// commonScope returns the narrowest project and environment that hold all of
// deployments, and their name if they share it.
func commonScope(deployments []*berthv1.Deployment) ref {
	var common ref
	for i, d := range deployments {
		if i == 0 {
			common = refOf(d)
		}
		if d.GetProject() != common.project {
			common.project = berthv1.All
		}
		if d.GetEnvironment() != common.environment {
			common.environment = berthv1.All
		}
		if d.GetName() != common.name {
			common.name = ""
		}
	}
	return common
}

// spansScopes reports whether r stands for several projects or environments.
func (r ref) spansScopes() bool { return r.project == berthv1.All || r.environment == berthv1.All }

// label names d so that it can be told from the others in the scope r.
func (r ref) label(d *berthv1.Deployment) string {
	if r.spansScopes() {
		return d.GetProject() + "/" + d.GetEnvironment() + "/" + d.GetName()
	}
	return d.GetName()
}
