package platform

import (
	"context"
	"errors"

	berthv1 "github.com/berth-ml/berth/api/berth/v1"
	"github.com/berth-ml/berth/internal/store"
)

// GetRevision returns a revision.
func (p *Platform) GetRevision(ctx context.Context, request *berthv1.GetRevisionRequest) (*berthv1.Revision, error) {
	d, err := p.deployment(ctx, request)
	if err != nil {
		return nil, err
	}
	revision, err := p.store.Revision(ctx, d.GetUid(), request.GetNumber())
	if errors.Is(err, store.ErrNotFound) {
		return nil, refuse(ErrNotFound, "deployment %q has no revision %d; its newest is %d", d.GetName(), request.GetNumber(), d.GetRevision())
	}
	return revision, err
}

// ListRevisions returns a page of a deployment's revisions.
func (p *Platform) ListRevisions(ctx context.Context, request *berthv1.ListRevisionsRequest) (*berthv1.ListRevisionsResponse, error) {
	revisions, next, err := history(ctx, p, request, p.store.Revisions)
	return &berthv1.ListRevisionsResponse{Revisions: revisions, NextPageToken: next}, err
}

// GetRun returns a run.
func (p *Platform) GetRun(ctx context.Context, request *berthv1.GetRunRequest) (*berthv1.Run, error) {
	_, run, err := p.findRun(ctx, store.KeyOf(request), request.GetId(), berthv1.RoleViewer)
	if err != nil {
		return nil, err
	}
	return shown(ctx, request.GetProject(), run.Run), nil
}

// ListRuns returns a page of a job's runs, in one environment or in all.
func (p *Platform) ListRuns(ctx context.Context, request *berthv1.ListRunsRequest) (*berthv1.ListRunsResponse, error) {
	if _, err := p.holders(ctx, store.KeyOf(request), berthv1.RoleViewer); err != nil {
		return nil, err
	}
	runs, next, err := p.store.RunsOf(ctx, store.KeyOf(request), scopes(ctx, berthv1.RoleViewer), request)
	page := &berthv1.ListRunsResponse{NextPageToken: next}
	for _, run := range runs {
		page.Runs = append(page.Runs, shown(ctx, request.GetProject(), run.Run))
	}
	return page, badPage(err)
}

// ListEvents returns a page of a deployment's events.
func (p *Platform) ListEvents(ctx context.Context, request *berthv1.ListEventsRequest) (*berthv1.ListEventsResponse, error) {
	events, next, err := history(ctx, p, request, p.store.Events)
	return &berthv1.ListEventsResponse{Events: events, NextPageToken: next}, err
}

type historyRequest interface {
	store.Named
	store.Page
}

func history[T any](
	ctx context.Context, p *Platform, request historyRequest, list func(ctx context.Context, uid string, page store.Page) ([]T, string, error),
) ([]T, string, error) {
	d, err := p.deployment(ctx, request)
	if err != nil {
		return nil, "", err
	}
	items, next, err := list(ctx, d.GetUid(), request)
	return items, next, badPage(err)
}
