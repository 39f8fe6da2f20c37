package cli

import (
	"context"
	"errors"
	"fmt"

	"github.com/spf13/cobra"
	"google.golang.org/protobuf/proto"

	berthv1 "github.com/berth-ml/berth/api/berth/v1"
	"github.com/berth-ml/berth/internal/manifest"
)

const fileFlag = "file"

// resource is what a manifest describes.
type resource interface {
	proto.Message
	GetName() string
}

func addFileFlag(cmd *cobra.Command, paths *[]string) {
	cmd.Flags().StringArrayVarP(paths, fileFlag, "f", nil, "a manifest `file`, a directory of them, or - for standard input; repeatable")
	completeFlag(cmd, fileFlag, cobra.FixedCompletions([]string{"yaml", "yml", "json"}, cobra.ShellCompDirectiveFilterFileExt))
}

// onlyFiles accepts a command line with -f and no arguments.
func onlyFiles(cmd *cobra.Command, args []string) error {
	switch {
	case len(args) > 0:
		return fmt.Errorf("unexpected argument %q; put -f before each file", args[0])
	case !cmd.Flags().Changed(fileFlag):
		return errors.New("expected a manifest: -f FILE, -f DIRECTORY or -f -")
	}
	return nil
}

// readManifests reads all the manifests at paths, each of which needs a name.
func readManifests[M resource](ctx context.Context, s *session, paths []string) ([]manifest.Document[M], error) {
	// A read of a terminal or a pipe cannot be cancelled, so Ctrl-C leaves it behind.
	var documents []manifest.Document[M]
	read := make(chan error, 1)
	go func() {
		var err error
		documents, err = manifest.Read[M](paths, s.cmd.InOrStdin())
		read <- err
	}()
	select {
	case <-ctx.Done():
		return nil, ctx.Err()
	case err := <-read:
		problems := []error{err}
		for _, document := range documents {
			if document.Message.GetName() == "" {
				problems = append(problems, document.Problem("name", "is required"))
			}
		}
		return documents, errors.Join(problems...)
	}
}

type deploymentManifest = manifest.Document[*berthv1.Deployment]

// readDeployments reads manifests, and fills in their project and environment.
func (s *session) readDeployments(ctx context.Context, paths []string) ([]deploymentManifest, error) {
	documents, err := readManifests[*berthv1.Deployment](ctx, s, paths)
	if err != nil {
		return nil, err
	}
	for _, document := range documents {
		d := document.Message
		if d.Project, err = s.choose(projectSetting, d.GetProject(), document); err != nil {
			return nil, err
		}
		if d.Environment, err = s.choose(environmentSetting, d.GetEnvironment(), document); err != nil {
			return nil, err
		}
	}
	return documents, manifest.Unique(documents, func(d *berthv1.Deployment) string {
		return fmt.Sprintf("%q in %s/%s", d.GetName(), d.GetProject(), d.GetEnvironment())
	})
}

// choose prefers what a manifest says to a setting.
func (s *session) choose(setting setting, written string, document deploymentManifest) (string, error) {
	if written == "" {
		return setting.require(s.cmd)
	}
	if flag := setting.fromFlag(s.cmd); flag != "" && flag != written {
		s.notef("warning: %v", document.Problem(setting.flag, fmt.Sprintf("%q overrides -%s %s", written, setting.shorthand, flag)))
	}
	return written, nil
}
