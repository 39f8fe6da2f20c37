package cli

import (
	"context"
	"errors"
	"fmt"
	"slices"

	"github.com/spf13/cobra"
	"google.golang.org/protobuf/encoding/protojson"
	"google.golang.org/protobuf/proto"
	"google.golang.org/protobuf/types/known/structpb"

	berthv1 "github.com/berth-ml/berth/api/berth/v1"
	"github.com/berth-ml/berth/internal/client"
	"github.com/berth-ml/berth/internal/manifest"
)

type exportOptions struct {
	all, kubernetes bool
	revision        int32
}

func exportCommand() *cobra.Command {
	var o exportOptions
	cmd := &cobra.Command{
		Use:   "export NAME... | --all",
		Short: "Print deployments as manifests, or as Kubernetes objects",
		Long: `Print deployments as manifests that change nothing when they are applied again.
With --kubernetes, print the objects that Berth makes of one, for kubectl.`,
		Example:           "  berth export --all > berth.yaml\n  berth export scorer --kubernetes --revision 3",
		Args:              o.checkArguments,
		ValidArgsFunction: completeNames(deploymentNames),
		RunE:              connected(o.run),
	}
	flags := cmd.Flags()
	flags.BoolVar(&o.all, "all", false, "export every deployment of the project and environment")
	flags.BoolVar(&o.kubernetes, "kubernetes", false, "print the Kubernetes objects, without secret values")
	flags.Int32Var(&o.revision, "revision", 0, "with --kubernetes, the revision's `number` (default the newest)")
	return cmd
}

func (o *exportOptions) checkArguments(cmd *cobra.Command, args []string) error {
	switch revision := cmd.Flags().Changed("revision"); {
	case o.kubernetes && (o.all || len(args) != 1):
		return errors.New("--kubernetes takes one NAME")
	case o.all == (len(args) > 0):
		return errors.New("expected either names or --all")
	case revision && !o.kubernetes:
		return errors.New("--revision needs --kubernetes")
	case revision && o.revision < 1:
		return errors.New("--revision counts from 1")
	}
	return nil
}

func (o *exportOptions) run(ctx context.Context, s *session, names []string) error {
	if o.all {
		return exportAll(ctx, s)
	}
	refs, err := s.refs(names...)
	if err != nil {
		return err
	}
	if o.kubernetes {
		return o.exportObjects(ctx, s, refs[0])
	}
	// All are fetched first, so that a failure leaves no half of a file.
	manifests := make([]*berthv1.Deployment, len(refs))
	for i, r := range refs {
		d, err := s.getDeployment(ctx, r)
		if err != nil {
			return err
		}
		manifests[i] = s.asManifest(d)
	}
	return s.printManifests(len(names), manifests)
}

func exportAll(ctx context.Context, s *session) error {
	scope, err := s.scope()
	if err != nil {
		return err
	}
	var manifests []*berthv1.Deployment
	for d, err := range s.deployments(ctx, new(listOptions).request(scope, fullPage)) {
		switch {
		case err != nil:
			return err
		case d.GetStatus().GetPhase() == berthv1.PhaseDeleting:
			s.notef("%s is left out, as it is being deleted.", scope.label(d))
		default:
			manifests = append(manifests, s.asManifest(d))
		}
	}
	if len(manifests) == 0 {
		s.notef("No deployments found.")
	}
	return s.printManifests(0, manifests)
}

// asManifest keeps what a user writes. An etag would make the file good for one apply only.
func (s *session) asManifest(d *berthv1.Deployment) *berthv1.Deployment {
	if d.GetKept() {
		s.notef("warning: %s was kept after a restore, and this spec is older than what runs", d.GetName())
	}
	s.keepNewer(&berthv1.Deployment{}, d) // A file can hold none of them.
	return &berthv1.Deployment{
		Name: d.GetName(), Project: d.GetProject(), Environment: d.GetEnvironment(),
		Labels: d.GetLabels(), Spec: d.GetSpec(), Overrides: d.GetOverrides(), ExpireAfter: d.GetExpireAfter(),
	}
}

func (o *exportOptions) exportObjects(ctx context.Context, s *session, r ref) error {
	rendered, err := client.Retry(ctx, s.api, func() (*berthv1.RenderDeploymentResponse, error) {
		return s.api.Deployments.RenderDeployment(ctx, &berthv1.RenderDeploymentRequest{
			Project: r.project, Environment: r.environment, Name: r.name, Revision: o.revision,
		})
	})
	if err != nil {
		return err
	}
	objects := rendered.GetObjects()
	if slices.ContainsFunc(objects, func(object *structpb.Struct) bool { return object.GetFields()["kind"].GetStringValue() == "Secret" }) {
		s.notef("warning: the Secrets come without their values; fill them in before you apply them")
	}
	if s.format() == formatJSON {
		return s.print(map[string]any{"apiVersion": "v1", "kind": "List", "items": sparsely(objects)}, "")
	}
	return printDocuments(s, objects)
}

// printManifests writes what apply reads. There is no table of it, so YAML is the default.
func (s *session) printManifests(asked int, deployments []*berthv1.Deployment) error {
	if s.format() == formatJSON {
		if asked == 1 {
			return s.print(sparse{deployments[0]}, "")
		}
		return s.print(map[string]any{"deployments": sparsely(deployments)}, "")
	}
	return printDocuments(s, deployments)
}

// sparse is message without the fields that are not set, as a person would write it.
type sparse struct{ proto.Message }

func (m sparse) MarshalJSON() ([]byte, error) {
	return protojson.MarshalOptions{UseProtoNames: true}.Marshal(m.Message)
}

func sparsely[M proto.Message](items []M) []sparse {
	wrapped := make([]sparse, len(items))
	for i, item := range items {
		wrapped[i] = sparse{item}
	}
	return wrapped
}

func printDocuments[M proto.Message](s *session, items []M) error {
	for i, item := range items {
		text, err := sparse{item}.MarshalJSON()
		if err == nil {
			text, err = manifest.JSONToYAML(text)
		}
		if err != nil {
			return fmt.Errorf("writing YAML: %w", err)
		}
		if i > 0 {
			text = append([]byte("---\n"), text...)
		}
		if _, err := s.cmd.OutOrStdout().Write(text); err != nil {
			return err
		}
	}
	return nil
}
