package nodegroup

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"time"

	corev1 "k8s.io/api/core/v1"
	policyv1 "k8s.io/api/policy/v1"
	apierrors "k8s.io/apimachinery/pkg/api/errors"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/fields"

	capacityv1 "github.com/berth-ml/berth/api/capacity/v1alpha1"
	"github.com/berth-ml/berth/internal/capacity/cloud"
	"github.com/berth-ml/berth/internal/capacity/fit"
	"github.com/berth-ml/berth/internal/capacity/site"
)

const (
	// orphanGrace is the least age of what is collected for being on no record.
	orphanGrace = 10 * time.Minute
	// overdue is how long past its grace period a pod is waited for. On a node that has died, it stays for ever.
	overdue = time.Minute
)

// act does what the records of the groups say.
func (p *pass) act(ctx context.Context, groups []*group) error {
	if p.DryRun {
		return nil
	}
	errs := []error{p.launch(ctx, groups)}
	for _, g := range groups {
		if !g.launched() {
			errs = append(errs, p.resize(ctx, g))
		}
		for _, m := range g.machines() {
			errs = append(errs, p.drain(ctx, g, m))
		}
		// A node that has just been emptied is on record as that before it is ended.
		if err := p.save(ctx, g); err != nil {
			errs = append(errs, err)
			continue
		}
		errs = append(errs, p.terminate(ctx, g))
	}
	return errors.Join(errs...)
}

func isLeaving(t corev1.Taint) bool { return t.Key == capacityv1.TaintLeaving }

// drain keeps a node's taint in step with its phase, and evicts its pods.
func (p *pass) drain(ctx context.Context, g *group, m *machine) error {
	node, draining := p.cluster.Node(m.Node).Object, m.Phase == capacityv1.MachineDraining
	if node == nil {
		if draining {
			enter(m, capacityv1.MachineTerminating, p.now)
		}
		return nil
	}
	leaving := draining || m.Phase == capacityv1.MachineReplacing || m.Phase == capacityv1.MachineTerminating
	if slices.ContainsFunc(node.Spec.Taints, isLeaving) != leaving {
		// Evictions wait for a later pass, by when the schedulers have seen the taint. A machine that is being taken back has no such time.
		if err := p.taint(ctx, m.Node, leaving); err != nil || !g.listed[m.ID].Interrupted {
			return err
		}
	}
	if !draining {
		return nil
	}
	// Not from the cache, which may lack a pod that was bound just before the taint.
	list, err := p.kube.CoreV1().Pods("").List(ctx, metav1.ListOptions{FieldSelector: fields.OneTermEqualSelector("spec.nodeName", m.Node).String()})
	if err != nil {
		return fmt.Errorf("list the pods of %s: %w", m.Node, err)
	}
	left := slices.DeleteFunc(list.Items, func(pod corev1.Pod) bool {
		if pod.DeletionTimestamp != nil { // Even if it has ended, as only its kubelet can finish the deletion soon.
			return fit.StaysWithNode(&pod) || p.now.Sub(pod.DeletionTimestamp.Time) > overdue
		}
		return fit.StaysWithNode(&pod) || pod.Status.Phase == corev1.PodSucceeded || pod.Status.Phase == corev1.PodFailed
	})
	if len(left) == 0 {
		enter(m, capacityv1.MachineTerminating, p.now)
	}
	var errs []error
	for _, pod := range left {
		if pod.DeletionTimestamp == nil && (g.forces(m) || p.evictable(fit.NewPod(&pod))) {
			errs = append(errs, p.evict(ctx, g, m, &pod))
		}
	}
	return errors.Join(errs...)
}

func (p *pass) taint(ctx context.Context, name string, leaving bool) error {
	node, err := p.kube.CoreV1().Nodes().Get(ctx, name, metav1.GetOptions{})
	if err == nil && slices.ContainsFunc(node.Spec.Taints, isLeaving) != leaving {
		if node.Spec.Taints = slices.DeleteFunc(node.Spec.Taints, isLeaving); leaving {
			node.Spec.Taints = append(node.Spec.Taints, corev1.Taint{Key: capacityv1.TaintLeaving, Effect: corev1.TaintEffectNoSchedule})
		}
		_, err = p.kube.CoreV1().Nodes().Update(ctx, node, metav1.UpdateOptions{})
	}
	if err != nil && !apierrors.IsNotFound(err) {
		return fmt.Errorf("change the taints of %s: %w", name, err)
	}
	return nil
}

// evict takes a budget's refusal for a wait.
func (p *pass) evict(ctx context.Context, g *group, m *machine, pod *corev1.Pod) error {
	err := p.kube.CoreV1().RESTClient().Post().Namespace(pod.Namespace).Resource("pods").Name(pod.Name).SubResource("eviction").MaxRetries(0).Body(&policyv1.Eviction{
		TypeMeta:   metav1.TypeMeta{APIVersion: "policy/v1", Kind: "Eviction"},
		ObjectMeta: metav1.ObjectMeta{Namespace: pod.Namespace, Name: pod.Name}, DeleteOptions: &metav1.DeleteOptions{Preconditions: &metav1.Preconditions{UID: &pod.UID}},
	}).Do(ctx).Error()
	if apierrors.IsTooManyRequests(err) {
		p.sayOnce(g, "Waiting", "%s, a %s, waits for the disruption budget of %s/%s", m.Node, g.describe(m), pod.Namespace, pod.Name)
	} else if err != nil && !apierrors.IsNotFound(err) && !apierrors.IsConflict(err) {
		return fmt.Errorf("evict %s/%s: %w", pod.Namespace, pod.Name, err)
	}
	return nil
}

// terminate asks for the end of machines until the cloud no longer lists them.
// Only then does a node go, as its kubelet would register it again.
func (p *pass) terminate(ctx context.Context, g *group) error {
	var errs []error
	var members []string
	gone := map[string]bool{}
	for _, m := range g.machines(capacityv1.MachineTerminating) {
		listed, isListed := g.listed[m.ID]
		var err error
		switch {
		case m.ID == "" || listed.State == cloud.Ending:
		case g.launched():
			err = p.Driver.Terminate(ctx, m.ID)
		case isListed:
			members = append(members, m.ID)
		}
		if err == nil && !isListed && (m.ID != "" || g.launched()) {
			err = p.deleteNode(ctx, m.Node)
			if gone[m.Name] = err == nil; err == nil && m.ID != "" {
				p.say(g, corev1.EventTypeNormal, "Removed", "%s, a %s, is gone", m.Name, g.describe(m))
			}
		}
		errs = append(errs, err)
	}
	g.drop(func(m machine) bool { return m.Phase == capacityv1.MachineTerminating && gone[m.Name] })
	if len(members) > 0 {
		errs = append(errs, p.Driver.(cloud.Groups).Remove(ctx, g.Spec.CloudGroup, members))
	}
	if err := errors.Join(errs...); err != nil {
		return fmt.Errorf("end machines of %s: %w", g.Name, err)
	}
	return nil
}

// deleteNode spares one whose name a machine that is still there has got since, as a cloud gives an address out again.
func (p *pass) deleteNode(ctx context.Context, name string) error {
	node := p.cluster.Node(name).Object
	if node == nil || slices.ContainsFunc(p.groups, func(g *group) bool {
		return slices.ContainsFunc(g.cloud.Machines, func(m cloud.Machine) bool { return p.nodeOf(m) == node })
	}) {
		return nil
	}
	err := p.kube.CoreV1().Nodes().Delete(ctx, name, metav1.DeleteOptions{Preconditions: &metav1.Preconditions{UID: &node.UID}})
	if apierrors.IsNotFound(err) || apierrors.IsConflict(err) {
		return nil
	}
	return err
}

// collect ends the launched machines whose group is gone, unless they have work, and gives back empty hosts.
func (p *pass) collect(ctx context.Context) error {
	var errs []error
	for _, m := range p.strays {
		node := p.nodeOf(m)
		regrouped := slices.ContainsFunc(p.groups, func(g *group) bool { return g.Name == m.Tags[cloud.TagGroup] })
		if regrouped || m.State == cloud.Ending || p.now.Sub(m.Created) < orphanGrace || node != nil && len(p.guests(node.Name)) > 0 {
			continue
		}
		g := plannedGroup(m.Tags[cloud.TagGroup], originCreated, capacityv1.NodeGroupSpec{})
		g.cloud.Template = cloud.NewTemplate(m.Type, m.Market)
		p.say(g, corev1.EventTypeWarning, "Collecting", "ending %s, a %s, whose group is gone", m.Name, g.describe(&machine{Zone: m.Zone, USDPerHour: p.priceOf(g, m.Zone)}))
		if p.DryRun {
			continue
		}
		err := p.Driver.Terminate(ctx, m.ID)
		if err == nil && node != nil {
			err = p.deleteNode(ctx, node.Name)
		}
		errs = append(errs, err)
	}
	if hosts, has := p.Driver.(cloud.Hosts); has && p.Machines.Host == cloud.AnyHost && !p.DryRun {
		_, err := site.Recall(p.site.Memory, "hosts", time.Minute, func() ([]string, error) { return hosts.ReleaseHosts(ctx, p.now.Add(-orphanGrace)) })
		errs = append(errs, err)
	}
	if err := errors.Join(errs...); err != nil {
		return fmt.Errorf("collect what is left over: %w", err)
	}
	return nil
}
