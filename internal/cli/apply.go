package cli

import (
	"context"
	"errors"
	"maps"

	"github.com/spf13/cobra"
	"google.golang.org/grpc/codes"
	"google.golang.org/grpc/status"
	"google.golang.org/protobuf/proto"

	berthv1 "github.com/berth-ml/berth/api/berth/v1"
	"github.com/berth-ml/berth/internal/client"
	"github.com/berth-ml/berth/internal/manifest"
)

type applyOptions struct {
	paths []string
	wait  waitOptions
}

func applyCommand() *cobra.Command {
	var o applyOptions
	cmd := &cobra.Command{
		Use:   "apply -f FILE|DIR|-",
		Short: "Create or update deployments, and wait for the outcome",
		Long: `Create or update the deployments in YAML or JSON manifests, and wait until each
is ready, has succeeded or has failed. Nothing is applied if a file cannot be read.`,
		Example: "  berth apply -f scorer.yaml\n  berth apply -f deploy/ -e production --timeout 10m",
		Args:    onlyFiles,
		RunE:    connected(o.run),
	}
	addFileFlag(cmd, &o.paths)
	o.wait.addFlags(cmd)
	return cmd
}

func (o *applyOptions) run(ctx context.Context, s *session, _ []string) error {
	documents, err := s.readDeployments(ctx, o.paths)
	if err != nil {
		return err
	}
	scope := commonScope(manifest.Messages(documents))

	stored, err := putEach(s, documents, func(d *berthv1.Deployment) (*berthv1.Deployment, error) {
		stored, change, err := s.putDeployment(ctx, d)
		if err == nil {
			s.notef("%s %s (revision %d)", scope.label(stored), change, stored.GetRevision())
		}
		return stored, err
	})
	if len(stored) == 0 || (err != nil && !errors.Is(err, errRefused)) {
		return err
	}
	return errors.Join(s.settle(ctx, stored, len(documents), o.wait), err)
}

// putDeployment stores d, and says in a word what that changed.
func (s *session) putDeployment(ctx context.Context, d *berthv1.Deployment) (stored *berthv1.Deployment, change string, err error) {
	before, err := s.beforePut(ctx, d)
	if err != nil {
		return nil, "", err
	}
	// A manifest that names the manager speaks for it, unless it only does so because it came from a get.
	if fromManager := d.GetManagedBy() == before.GetManagedBy() && d.GetEtag() == ""; !fromManager && !sameContent(before, d) {
		s.warnIfManaged(before)
	}
	stored, err = client.Retry(ctx, s.api, func() (*berthv1.Deployment, error) {
		return s.api.Deployments.PutDeployment(ctx, &berthv1.PutDeploymentRequest{
			Project: d.GetProject(), Environment: d.GetEnvironment(), Name: d.GetName(), Deployment: d,
		})
	})
	switch {
	case status.Code(err) == codes.NotFound:
		return nil, "", s.misspeltScope(ctx, d, err)
	case err != nil:
		return nil, "", err
	case before.GetUid() != stored.GetUid():
		return stored, "created", nil
	case before.GetGeneration() != stored.GetGeneration():
		return stored, "updated", nil
	}
	return stored, "unchanged", nil
}

// beforePut returns the deployment that d would replace, or nil.
func (s *session) beforePut(ctx context.Context, d *berthv1.Deployment) (*berthv1.Deployment, error) {
	// If the name is bad, the put will say so, along with all else that is.
	before, err := s.getDeployment(ctx, refOf(d))
	if code := status.Code(err); err != nil && code != codes.NotFound && code != codes.InvalidArgument {
		return nil, err
	}
	s.keepNewer(d, before)
	// An etag guards another's change from being overwritten. With nothing to
	// overwrite, it must not keep a saved file from being applied once more.
	if d.GetEtag() != "" && (before == nil || sameContent(before, d)) {
		d.Etag = before.GetEtag()
	}
	return before, nil
}

func sameContent(a, b *berthv1.Deployment) bool {
	return proto.Equal(a.GetSpec(), b.GetSpec()) && proto.Equal(a.GetOverrides(), b.GetOverrides()) && maps.Equal(a.GetLabels(), b.GetLabels()) &&
		a.GetExpireAfter() == b.GetExpireAfter()
}
