package nodegroup

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"time"

	corev1 "k8s.io/api/core/v1"

	"github.com/berth-ml/berth/internal/capacity/cloud"
	"github.com/berth-ml/berth/internal/capacity/fit"
	"github.com/berth-ml/berth/internal/capacity/price"
)

// pass is one look at the cluster and the cloud, and what follows from it.
type pass struct {
	*Controller
	*view
	now    time.Time
	prices *price.Catalog
	groups []*group
	// strays are launched machines whose group is gone.
	strays []cloud.Machine
	// unlisted is set if the cloud has not said which machines were launched.
	unlisted bool
	// closed are the nodes that are to get no pods, and coming says what each node is that does not work yet.
	closed map[*fit.Node]bool
	coming map[*fit.Node]string
	// holds has what the new nodes were bought for.
	holds map[*fit.Node]map[string]int32
	// outlooks has what to tell each pod that waits.
	outlooks map[*corev1.Pod]corev1.PodCondition
	notes    []note
	// siteErr is why the cloud has not said where machines can go.
	siteErr error
	// again is set if something could not be had, so that another may be tried at once.
	again bool
	// retracted is set if a decision could not be recorded, so that the outlooks may be wrong.
	retracted bool
}

func (c *Controller) pass(ctx context.Context) (again bool, _ error) {
	ctx, cancel := context.WithTimeout(ctx, passTimeout)
	defer cancel()
	p := &pass{
		Controller: c, now: c.Clock.Now().Truncate(time.Second), prices: c.Prices(),
		closed: map[*fit.Node]bool{}, coming: map[*fit.Node]string{}, holds: map[*fit.Node]map[string]int32{},
		outlooks: map[*corev1.Pod]corev1.PodCondition{},
	}
	defer func(start time.Time) { c.metrics.passes.Observe(c.Clock.Since(start).Seconds()) }(c.Clock.Now())
	if err := p.load(ctx); err != nil {
		return false, err
	}
	errs := []error{p.syncSettings(ctx), p.readCloud(ctx)}
	// After the cloud, which takes a while, so that a node that has joined since is seen.
	p.view = newView(c.objects.all())
	for _, g := range p.groups {
		p.observe(g)
	}
	p.publishTemplates()
	if !c.Passive {
		p.decide(ctx)
	}
	for _, g := range p.groups {
		p.prepare(ctx, g)
	}
	// Nothing is done for a group until what was decided for it is on record.
	var recorded []*group
	for _, g := range p.groups {
		if err := p.save(ctx, g); err != nil {
			errs = append(errs, err)
			p.retract(g)
		} else if g.unread == nil && !c.DryRun {
			recorded = append(recorded, g)
		}
	}
	errs = append(errs, p.act(ctx, recorded), p.collect(ctx))
	for _, g := range recorded {
		errs = append(errs, p.save(ctx, g), p.retire(ctx, g))
	}
	errs = append(errs, p.publishCatalog(ctx), p.siteErr)
	p.metrics.observe(p.groups)
	p.announce(ctx)
	if !p.again && !c.Passive {
		errs = append(errs, p.tellPods(ctx))
	}
	return p.again, errors.Join(errs...)
}

func (p *pass) load(ctx context.Context) error {
	objects, err := p.store.List(ctx)
	if err != nil {
		return fmt.Errorf("list the node groups: %w", err)
	}
	for _, object := range objects {
		p.groups = append(p.groups, newGroup(object))
	}
	return nil
}

func (p *pass) decide(ctx context.Context) {
	p.model()
	p.keepMinimums(ctx)
	bought := p.grow(ctx)
	p.shrink(ctx, !bought)
}

func (p *pass) save(ctx context.Context, g *group) error {
	if g.launched() && g.DeletionTimestamp == nil && !g.hasFinalizer() || g.UID == "" {
		if err := p.register(ctx, g); err != nil {
			return err
		}
	}
	g.summarize(p.now)
	if status := g.encoded(); !bytes.Equal(status, g.saved) {
		if err := p.store.updateStatus(ctx, g.NodeGroup); err != nil {
			return err
		}
		g.saved = status
	}
	return nil
}
