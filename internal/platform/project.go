package platform

import (
	"context"
	"errors"

	"google.golang.org/protobuf/types/known/emptypb"

	berthv1 "github.com/berth-ml/berth/api/berth/v1"
	"github.com/berth-ml/berth/internal/store"
)

// GetProject returns a project.
func (p *Platform) GetProject(ctx context.Context, request *berthv1.GetProjectRequest) (*berthv1.Project, error) {
	project, err := p.store.Project(ctx, request.GetName())
	return project, missing(err, "project", request.GetName())
}

// ListProjects returns a page of projects.
func (p *Platform) ListProjects(ctx context.Context, request *berthv1.ListProjectsRequest) (*berthv1.ListProjectsResponse, error) {
	projects, next, err := p.store.Projects(ctx, request)
	return &berthv1.ListProjectsResponse{Projects: projects, NextPageToken: next}, badPage(err)
}

// PutProject creates or replaces a project.
func (p *Platform) PutProject(ctx context.Context, request *berthv1.PutProjectRequest) (project *berthv1.Project, err error) {
	name := request.GetName()
	var v Violations
	if v.matchPath("name", request.GetProject().GetName(), name); v != nil {
		return nil, v
	}
	wanted := written(request.GetProject(), name)

	err = p.store.Transact(ctx, func(tx *store.Store) error {
		if err := tx.LockName(ctx, "projects", name); err != nil {
			return err
		}
		if project, err = tx.Project(ctx, name); err != nil && !errors.Is(err, store.ErrNotFound) {
			return err
		}
		expected := precondition{"project", name, request.GetProject().GetEtag(), request.GetCreateOnly()}
		if err := expected.check(project.GetEtag()); err != nil || project != nil && sameWritten(project, wanted) {
			return err
		}
		if err := tx.PutProject(ctx, wanted, p.now()); err != nil {
			return err
		}
		project, err = tx.Project(ctx, name)
		return err
	})
	return project, err
}

// DeleteProject deletes a project that has no deployments or secrets.
func (p *Platform) DeleteProject(ctx context.Context, request *berthv1.DeleteProjectRequest) (*emptypb.Empty, error) {
	return deleted(p.store.DeleteProject(ctx, request.GetName()), "project", request.GetName())
}

// deleted answers the deletion of something that holds deployments.
func deleted(err error, noun, name string) (*emptypb.Empty, error) {
	if errors.Is(err, store.ErrInUse) {
		return nil, refuse(ErrConflict, "%s %q still has deployments or secrets; delete them first", noun, name)
	}
	return &emptypb.Empty{}, missing(err, noun, name)
}
