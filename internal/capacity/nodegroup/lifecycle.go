package nodegroup

import (
	"context"
	"errors"
	"fmt"
	"path"
	"slices"
	"time"

	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	capacityv1 "github.com/berth-ml/berth/api/capacity/v1alpha1"
	"github.com/berth-ml/berth/internal/capacity/cloud"
	"github.com/berth-ml/berth/internal/capacity/offer"
	"github.com/berth-ml/berth/internal/capacity/site"
)

// discoveryLife is how long a new group of the cloud may go unnoticed.
const discoveryLife = time.Minute

var errNoGroups = errors.New("this cloud has no groups of its own; give a machineType")

// syncSettings keeps a NodeGroup for each of the cloud's groups that the settings name. Deleting one leaves its machines.
func (p *pass) syncSettings(ctx context.Context) error {
	wanted, err := p.configured(ctx)
	if err != nil {
		return err
	}
	var errs []error
	p.groups = slices.DeleteFunc(p.groups, func(g *group) bool {
		spec, stays := wanted[g.Spec.CloudGroup]
		delete(wanted, g.Spec.CloudGroup)
		switch {
		case g.Labels[labelOrigin] != originSettings:
		case !stays:
			errs = append(errs, p.store.delete(ctx, g.NodeGroup))
			return true
		case spec.Min != g.Spec.Min || spec.Max != g.Spec.Max:
			g.Spec.Min, g.Spec.Max = spec.Min, spec.Max
			errs = append(errs, p.store.update(ctx, g.NodeGroup))
		}
		return false
	})
	for id, spec := range wanted {
		p.groups = append(p.groups, plannedGroup(offer.Name(path.Base(id), id), originSettings, spec))
	}
	return errors.Join(errs...)
}

func (p *pass) configured(ctx context.Context) (map[string]capacityv1.NodeGroupSpec, error) {
	wanted := map[string]capacityv1.NodeGroupSpec{}
	for _, text := range p.Discover {
		spec, _ := parseDiscovery(text)
		groups, has := p.Driver.(cloud.Groups)
		if !has {
			return nil, errNoGroups
		}
		ids, err := site.Recall(p.site.Memory, text, discoveryLife, func() ([]string, error) { return groups.FindGroups(ctx, spec.CloudGroup) })
		if err != nil {
			return nil, fmt.Errorf("discover %s: %w", text, err)
		}
		for _, id := range ids {
			wanted[id] = capacityv1.NodeGroupSpec{CloudGroup: id, Min: spec.Min, Max: spec.Max}
		}
	}
	for _, text := range p.Nodes {
		spec, _ := parseNodes(text)
		wanted[spec.CloudGroup] = spec
	}
	return wanted, nil
}

// plannedGroup is one that the cluster gets when it is saved.
func plannedGroup(name, origin string, spec capacityv1.NodeGroupSpec) *group {
	return newGroup(&capacityv1.NodeGroup{ObjectMeta: metav1.ObjectMeta{Name: name, Labels: map[string]string{labelOrigin: origin}}, Spec: spec})
}

func (g *group) hasFinalizer() bool { return slices.Contains(g.Finalizers, finalizer) }

func (p *pass) register(ctx context.Context, g *group) error {
	if g.launched() {
		g.Finalizers = append(g.Finalizers, finalizer)
	}
	if g.UID == "" {
		return p.store.create(ctx, g.NodeGroup)
	}
	return p.store.update(ctx, g.NodeGroup)
}

// retire deletes an empty group that was created or is being deleted. One that backs off stays, as the record of that.
func (p *pass) retire(ctx context.Context, g *group) error {
	created := g.Labels[labelOrigin] == originCreated && !g.backingOff(p.now)
	if len(g.Status.Machines) > 0 || !g.hasFinalizer() || !created && g.DeletionTimestamp == nil {
		return nil
	}
	// In this order, as the next pass would give the finalizer back to a group that is not yet deleted.
	if g.DeletionTimestamp == nil {
		if err := p.store.delete(ctx, g.NodeGroup); err != nil {
			return err
		}
		p.say(g, corev1.EventTypeNormal, "GroupRemoved", "the group is empty")
	}
	g.Finalizers = slices.DeleteFunc(g.Finalizers, func(f string) bool { return f == finalizer })
	return p.store.update(ctx, g.NodeGroup)
}

// readCloud lists all launched machines at once, and each of the cloud's groups by itself.
func (p *pass) readCloud(ctx context.Context) error {
	var launched []cloud.Machine
	var err error
	if p.Machines.launches() || slices.ContainsFunc(p.groups, (*group).launched) {
		if launched, err = p.Driver.List(ctx, nil); err != nil {
			p.unlisted, err = true, fmt.Errorf("list the machines: %w", err)
		}
	}
	byGroup, owners, errs := map[string][]cloud.Machine{}, map[string]string{}, []error{err}
	for _, m := range launched {
		if name := m.Tags[cloud.TagGroup]; name != "" {
			byGroup[name] = append(byGroup[name], m)
		}
	}
	// The oldest keeps a cloud's group that several name.
	slices.SortStableFunc(p.groups, func(a, b *group) int { return a.born(p.now).Compare(b.born(p.now)) })
	for _, g := range p.groups {
		if g.launched() {
			g.cloud, g.unread = cloud.Group{Machines: byGroup[g.Name], Template: p.launchTemplate(g)}, err
			delete(byGroup, g.Name)
		} else if g.cloud, g.unread = p.readGroup(ctx, g); g.unread != nil {
			errs = append(errs, fmt.Errorf("read the node group %s: %w", g.Name, g.unread))
		} else if owner := owners[g.cloud.ID]; owner != "" {
			g.unread, g.Status.Machines = fmt.Errorf("the node group %s has the same cloudGroup", owner), nil
		} else {
			owners[g.cloud.ID] = g.Name
		}
		for _, m := range g.cloud.Machines {
			g.listed[m.ID] = m
		}
		p.completeTemplate(ctx, g)
	}
	for _, machines := range byGroup {
		p.strays = append(p.strays, machines...)
	}
	return errors.Join(errs...)
}

func (p *pass) readGroup(ctx context.Context, g *group) (cloud.Group, error) {
	if groups, has := p.Driver.(cloud.Groups); has {
		return groups.Group(ctx, g.Spec.CloudGroup)
	}
	return cloud.Group{}, errNoGroups
}

func (g *group) born(now time.Time) time.Time {
	if g.UID == "" {
		return now
	}
	return g.CreationTimestamp.Time
}
