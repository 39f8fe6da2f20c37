package platform

import (
	"cmp"
	"context"
	"errors"

	"google.golang.org/protobuf/types/known/emptypb"

	berthv1 "github.com/berth-ml/berth/api/berth/v1"
	"github.com/berth-ml/berth/internal/store"
)

// GetProject returns a project.
func (p *Platform) GetProject(ctx context.Context, request *berthv1.GetProjectRequest) (*berthv1.Project, error) {
	project, err := p.store.Project(ctx, request.GetName())
	if err != nil {
		return nil, missing(err, "project", request.GetName())
	}
	hideQuotas(ctx, project)
	project.QuotaUsed, err = p.quotaUsed(ctx, project.GetName())
	return project, err
}

// ListProjects returns a page of projects.
func (p *Platform) ListProjects(ctx context.Context, request *berthv1.ListProjectsRequest) (*berthv1.ListProjectsResponse, error) {
	projects, next, err := p.store.Projects(ctx, scopes(ctx, berthv1.RoleViewer), request)
	hideQuotas(ctx, projects...)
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

	err = p.transact(ctx, request.GetPlanOnly(), func(tx *store.Store) error {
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
		if err := checkQuotaNames(ctx, tx, project, wanted); err != nil {
			return err
		}
		if err := tx.PutProject(ctx, wanted, p.now()); err != nil {
			return err
		}
		if err := p.audit(ctx, tx, "%s", cmp.Or(changedFields(written(project, name), wanted), "created")); err != nil {
			return err
		}
		project, err = tx.Project(ctx, name)
		return err
	})
	return project, err
}

// DeleteProject deletes a project that has no deployments or secrets.
func (p *Platform) DeleteProject(ctx context.Context, request *berthv1.DeleteProjectRequest) (*emptypb.Empty, error) {
	return p.delete(ctx, "project", request.GetName(), func(tx *store.Store) error { return tx.DeleteProject(ctx, request.GetName()) })
}

// delete makes, records and answers a deletion that takes effect at once.
func (p *Platform) delete(ctx context.Context, noun, name string, remove func(*store.Store) error) (*emptypb.Empty, error) {
	err := p.store.Transact(ctx, func(tx *store.Store) error {
		if err := remove(tx); err != nil {
			return err
		}
		return p.audit(ctx, tx, "deleted")
	})
	if errors.Is(err, store.ErrInUse) {
		return nil, refuse(ErrConflict, "%s %q still has deployments or secrets; delete them first", noun, name)
	}
	return &emptypb.Empty{}, missing(err, noun, name)
}
