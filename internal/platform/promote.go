package platform

import (
	"cmp"
	"context"
	"fmt"
	"strings"

	"google.golang.org/protobuf/proto"

	berthv1 "github.com/berth-ml/berth/api/berth/v1"
	"github.com/berth-ml/berth/internal/store"
)

// PromoteDeployment applies a revision's spec and labels in another environment.
// It is a PUT there, so that environment's defaults, limits and secrets hold.
func (p *Platform) PromoteDeployment(ctx context.Context, request *berthv1.PromoteDeploymentRequest) (*berthv1.PromoteDeploymentResponse, error) {
	if request.GetTarget() == request.GetEnvironment() {
		return nil, Invalid("target", "is the environment that is promoted from")
	}
	source, err := p.deployment(ctx, request)
	if err != nil {
		return nil, err
	}
	var answer promotion
	revision, err := answer.choose(ctx, p.store, source, request.GetRevision())
	if err != nil {
		return nil, err
	}
	key := store.Key{Project: source.GetProject(), Environment: request.GetTarget(), Name: source.GetName()}
	given := &berthv1.Deployment{Labels: revision.GetLabels(), Spec: answer.specOf(revision, source.GetEnvironment())}
	promote := func(tx *store.Store, a *acceptance) error {
		if err := a.load(ctx, tx, key, precondition{noun: "deployment", name: key.Name, etag: request.GetEtag()}, given.GetSpec()); err != nil {
			return err
		}
		given.Overrides, given.ExpireAfter = cmp.Or(request.GetOverrides(), a.deployment.GetOverrides()), a.deployment.GetExpireAfter()
		if image := given.GetOverrides().GetImage(); image != "" {
			answer.warn("the overrides in %s keep its image at %s", key.Environment, image)
		}
		a.cause = fmt.Sprintf("promoted from revision %d in %s", revision.GetNumber(), source.GetEnvironment())
		return p.accept(ctx, tx, a, given)
	}

	response := &berthv1.PromoteDeploymentResponse{}
	if request.GetPlanOnly() {
		response.Plan, err = p.plan(ctx, promote)
	} else {
		var a acceptance
		err = p.store.Transact(ctx, func(tx *store.Store) error { return promote(tx, &a) })
		response.Deployment = a.deployment
	}
	response.Warnings = answer.warnings
	return response, scopeGone(err, key)
}

// A promotion collects what is not promoted as it ran.
type promotion struct{ warnings []string }

func (x *promotion) warn(format string, args ...any) {
	x.warnings = append(x.warnings, fmt.Sprintf(format, args...))
}

func (x *promotion) choose(ctx context.Context, s *store.Store, d *berthv1.Deployment, number int32) (*berthv1.Revision, error) {
	if number != 0 {
		revision, err := numberedRevision(ctx, s, d, number)
		if err == nil && !isGood(revision) {
			x.warn("revision %d has not been ready or succeeded in %s; it is %s", number, d.GetEnvironment(), revision.GetOutcome())
		}
		return revision, err
	}
	if d.GetKept() {
		return nil, errKept(d)
	}
	revision, err := newestGood(ctx, s, d, func(*berthv1.Revision) bool { return true })
	switch {
	case err != nil:
	case revision == nil:
		err = refuse(ErrConflict, "no revision of deployment %q has been ready or succeeded in environment %q; name one", d.GetName(), d.GetEnvironment())
	case revision.GetNumber() != d.GetRevision():
		x.warn("revision %d is promoted, as the newest, %d, has not been ready or succeeded", revision.GetNumber(), d.GetRevision())
	}
	return revision, err
}

// specOf returns a revision's spec as it was written, with each image pinned to the digest that ran.
func (x *promotion) specOf(revision *berthv1.Revision, environment string) *berthv1.Spec {
	spec := proto.CloneOf(revision.GetWrittenSpec())
	ran := map[string]string{berthv1.MainContainer: revision.GetSpec().GetImage()}
	for _, c := range revision.GetSpec().ExtraContainers() {
		ran[c.GetName()] = c.GetImage()
	}
	pin := func(container string, image *string) {
		switch digest := revision.GetImageDigests()[container]; {
		case *image == "" || strings.Contains(*image, "@"):
		case *image != ran[container]:
			x.warn("image %s is not pinned, as the overrides in %s kept it from running there", *image, environment)
		case digest == "":
			x.warn("image %s is not pinned, as no digest of it is known in %s; its tag may stand for another image by now", *image, environment)
		default:
			*image += "@" + digest
		}
	}
	pin(berthv1.MainContainer, &spec.Image)
	for _, c := range spec.ExtraContainers() {
		pin(c.GetName(), &c.Image)
	}
	if service := spec.GetService(); len(service.GetTraffic()) > 0 {
		x.warn("service.traffic is left out, as it names revisions of %s", environment)
		service.Traffic = nil
	}
	return spec
}
