package nodegroup

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"

	corev1 "k8s.io/api/core/v1"
	"k8s.io/client-go/util/retry"

	capacityv1 "github.com/berth-ml/berth/api/capacity/v1alpha1"
	"github.com/berth-ml/berth/internal/capacity/grow"
	"github.com/berth-ml/berth/internal/capacity/offer"
)

// ErrOrder is for an order that the group's state does not allow.
var ErrOrder = errors.New("cannot be done")

// Template is what the last pass knew of a group's next machine.
type Template struct {
	Node *corev1.Node
	// USDPerHour is nil if it is not known.
	USDPerHour *float64
	takes      grow.Budget
}

func (p *pass) publishTemplates() {
	templates := map[string]Template{}
	for _, g := range p.groups {
		if zone := ""; g.unread == nil && g.unfit == nil {
			if len(g.Spec.Zones) == 1 {
				zone = g.Spec.Zones[0]
			}
			usd := p.priceOf(g, zone)
			templates[g.Name] = Template{grow.Renamed(p.templateNode(g, zone), g.Name+"-template"), usd, offer.Takes(g.cloud.Template.Shape, usd)}
		}
	}
	p.mu.Lock()
	defer p.mu.Unlock()
	p.templates = templates
}

// Template returns false for a group that cannot grow, or that no pass has seen.
func (c *Controller) Template(name string) (Template, bool) {
	c.mu.Lock()
	defer c.mu.Unlock()
	t, known := c.templates[name]
	return t, known
}

// Groups returns all as they are now.
func (c *Controller) Groups(ctx context.Context) ([]*capacityv1.NodeGroup, error) {
	return c.store.List(ctx)
}

// Grow records more machines for the next pass to launch.
func (c *Controller) Grow(ctx context.Context, name string, count int) error {
	groups, err := c.store.List(ctx)
	if err != nil {
		return err
	}
	left := c.limits
	for _, g := range groups {
		t, _ := c.Template(g.Name)
		for range g.Status.Machines {
			left = left.Minus(t.takes)
		}
	}
	return c.order(ctx, name, func(g *group) error {
		t, known := c.Template(name)
		switch now := c.Clock.Now(); {
		case !known || g.backingOff(now) || g.DeletionTimestamp != nil:
			return fmt.Errorf("%w: the group cannot grow now: %s", ErrOrder, cmp.Or(g.Status.Message, "it has not been read yet"))
		case count < 1 || g.size()+count > int(g.Spec.Max):
			return fmt.Errorf("%w: the group has %d machines and may have %d, so not %d more", ErrOrder, g.size(), g.Spec.Max, count)
		}
		for rest, i := left, 0; i < count; rest, i = rest.Minus(t.takes), i+1 {
			if !rest.Affords(t.takes) {
				return fmt.Errorf("%w: %d more would exceed a limit", ErrOrder, count)
			}
			g.add(machine{Phase: capacityv1.MachineLaunching, USDPerHour: t.USDPerHour}, c.Clock.Now())
		}
		return nil
	})
}

// Remove records that machines are to end at once, without a drain. It takes provider ids, or names for those that have none.
func (c *Controller) Remove(ctx context.Context, name string, ids []string) error {
	return c.order(ctx, name, func(g *group) error {
		for _, id := range ids {
			i := slices.IndexFunc(g.Status.Machines, func(m machine) bool { return strings.EqualFold(m.ID, id) || m.Name == id })
			if i < 0 || id == "" {
				return fmt.Errorf("%w: the group has no machine %q", ErrOrder, id)
			}
			enter(&g.Status.Machines[i], capacityv1.MachineTerminating, c.Clock.Now())
		}
		return nil
	})
}

// Cancel takes back machines that have not become nodes.
func (c *Controller) Cancel(ctx context.Context, name string, count int) error {
	return c.order(ctx, name, func(g *group) error {
		open := slices.DeleteFunc(g.machines(capacityv1.MachineLaunching, capacityv1.MachineBooting), func(m *machine) bool { return m.Node != "" })
		if count < 1 || count > len(open) {
			return fmt.Errorf("%w: %d of the group's machines are no nodes yet, so not %d can be taken back", ErrOrder, len(open), count)
		}
		for _, m := range open[len(open)-count:] {
			enter(m, capacityv1.MachineTerminating, c.Clock.Now())
		}
		return nil
	})
}

// order does not wait for a pass that is under way. That one's write then fails, and the next starts from this.
func (c *Controller) order(ctx context.Context, name string, change func(*group) error) error {
	if c.DryRun {
		return fmt.Errorf("%w in a dry run", ErrOrder)
	}
	err := retry.RetryOnConflict(retry.DefaultRetry, func() error {
		object, err := c.store.get(ctx, name)
		if err != nil {
			return err
		}
		g := newGroup(object)
		if err := change(g); err != nil {
			return err
		}
		g.Status.Size = int32(g.size())
		return c.store.updateStatus(ctx, object)
	})
	select {
	case c.wake <- struct{}{}:
	default:
	}
	return err
}
