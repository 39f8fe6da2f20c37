package platform

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"slices"

	"google.golang.org/protobuf/types/known/emptypb"

	berthv1 "github.com/berth-ml/berth/api/berth/v1"
	"github.com/berth-ml/berth/internal/store"
	"github.com/berth-ml/berth/internal/suggest"
)

// GetMember returns a member of a project.
func (p *Platform) GetMember(ctx context.Context, request *berthv1.GetMemberRequest) (*berthv1.Member, error) {
	member, err := p.store.Member(ctx, request.GetProject(), request.GetName())
	return member, missing(err, "member", request.GetName())
}

// ListMembers returns a page of a project's members.
func (p *Platform) ListMembers(ctx context.Context, request *berthv1.ListMembersRequest) (*berthv1.ListMembersResponse, error) {
	if err := p.checkScope(ctx, store.Key{Project: request.GetProject(), Environment: berthv1.All}); err != nil {
		return nil, err
	}
	members, next, err := p.store.Members(ctx, request.GetProject(), request)
	return &berthv1.ListMembersResponse{Members: members, NextPageToken: next}, badPage(err)
}

// PutMember creates or replaces a member.
func (p *Platform) PutMember(ctx context.Context, request *berthv1.PutMemberRequest) (member *berthv1.Member, err error) {
	project, name := request.GetProject(), request.GetName()
	v, err := p.checkMember(ctx, request)
	if err := cmp.Or(err, v.Err()); err != nil {
		return nil, err
	}
	wanted := written(request.GetMember(), name)
	wanted.Project = project

	err = p.transact(ctx, request.GetPlanOnly(), func(tx *store.Store) error {
		if _, err := tx.LockProject(ctx, project); err != nil {
			return missing(err, "project", project)
		}
		before, err := tx.Member(ctx, project, name)
		if err != nil && !errors.Is(err, store.ErrNotFound) {
			return err
		}
		member = before
		expected := precondition{"member", name, request.GetMember().GetEtag(), request.GetCreateOnly()}
		if err := expected.check(before.GetEtag()); err != nil || before != nil && sameWritten(before, wanted) {
			return err
		}
		if err := tx.PutMember(ctx, wanted, p.now()); err != nil {
			return err
		}
		if member, err = tx.Member(ctx, project, name); err != nil {
			return err
		}
		return p.audit(ctx, tx, "%s", changedFields(written(before, name), wanted))
	})
	return member, err
}

func (p *Platform) checkMember(ctx context.Context, request *berthv1.PutMemberRequest) (v Violations, err error) {
	member := request.GetMember()
	v.matchPath("name", member.GetName(), request.GetName())
	v.matchPath("project", member.GetProject(), request.GetProject())
	var trusted []string
	for _, ci := range p.issuers.CI {
		trusted = append(trusted, ci.Name)
	}
	switch issuer := member.GetCi().GetIssuer(); {
	case issuer == "" || slices.Contains(trusted, issuer):
	case len(trusted) == 0:
		v.Add("ci.issuer", "this server trusts no CI system; an admin has to add %q to the file of `berth serve --issuers`", issuer)
	default:
		v.Add("ci.issuer", "%q is not among the CI systems that this server trusts, %q%s", issuer, trusted, suggest.Hint(issuer, trusted))
	}
	for i, environment := range member.GetEnvironments() {
		if _, err := p.store.Environment(ctx, environment); errors.Is(err, store.ErrNotFound) {
			v.Add(fmt.Sprintf("environments[%d]", i), "environment %q does not exist", environment)
		} else if err != nil {
			return nil, err
		}
	}
	return v, nil
}

// DeleteMember deletes a member.
func (p *Platform) DeleteMember(ctx context.Context, request *berthv1.DeleteMemberRequest) (*emptypb.Empty, error) {
	return p.delete(ctx, "member", request.GetName(), func(tx *store.Store) error { return tx.DeleteMember(ctx, request.GetProject(), request.GetName()) })
}
