package fit

import (
	"errors"
	"fmt"
	"slices"

	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/labels"
)

// terms are what a pod says about being near other pods.
type terms struct {
	near []*term
	// opinions are those that also bind or sway the pods that come later: all but the required affinity.
	opinions []*term
}

type term struct {
	// key is equal for terms that mean the same.
	key        string
	topology   string
	pods       labels.Selector
	names      []string
	namespaces labels.Selector
	// weight is 0 for a required term, and negative for a preferred anti-affinity.
	weight int64
}

func (c *Cluster) matches(t *term, p *Pod) bool {
	return (slices.Contains(t.names, p.Namespace) || t.namespaces.Matches(c.namespaces[p.Namespace])) && t.pods.Matches(labels.Set(p.Labels))
}

// Needs reports whether a pod has to be near such pods as the other.
func (c *Cluster) Needs(p *Pod, other *corev1.Pod) bool {
	return slices.ContainsFunc(p.terms.near, func(t *term) bool { return c.matches(t, &Pod{Pod: other}) })
}

func (p *Pod) readTerms() error {
	if p.Spec.Affinity == nil {
		return nil
	}
	var errs []error
	read := func(into *[]*term, source corev1.PodAffinityTerm, weight int32) {
		t, err := newTerm(p.Namespace, source, weight)
		if err != nil {
			errs = append(errs, fmt.Errorf("spec.affinity: %w", err))
			return
		}
		*into = append(*into, t)
	}
	if a := p.Spec.Affinity.PodAffinity; a != nil {
		for _, t := range a.RequiredDuringSchedulingIgnoredDuringExecution {
			read(&p.terms.near, t, 0)
		}
		for _, t := range a.PreferredDuringSchedulingIgnoredDuringExecution {
			read(&p.terms.opinions, t.PodAffinityTerm, t.Weight)
		}
	}
	if a := p.Spec.Affinity.PodAntiAffinity; a != nil {
		for _, t := range a.RequiredDuringSchedulingIgnoredDuringExecution {
			read(&p.terms.opinions, t, 0)
		}
		for _, t := range a.PreferredDuringSchedulingIgnoredDuringExecution {
			read(&p.terms.opinions, t.PodAffinityTerm, -t.Weight)
		}
	}
	return errors.Join(errs...)
}

// newTerm does not read matchLabelKeys, which the API server has merged into the selector.
func newTerm(namespace string, source corev1.PodAffinityTerm, weight int32) (*term, error) {
	if len(source.Namespaces) == 0 && source.NamespaceSelector == nil {
		source.Namespaces = []string{namespace}
	}
	key, _ := source.Marshal() // It has no way to fail.
	pods, err := metav1.LabelSelectorAsSelector(source.LabelSelector)
	if err != nil {
		return nil, err
	}
	namespaces, err := metav1.LabelSelectorAsSelector(source.NamespaceSelector)
	return &term{fmt.Sprint(weight, ":", string(key)), source.TopologyKey, pods, source.Namespaces, namespaces, int64(weight)}, err
}

// opinions has the terms of the pods that are on nodes. Replicas have the same ones, so a new pod is matched against few.
type opinions map[string]*opinion

type opinion struct {
	*term
	holders map[*Pod]bool
}

func (o opinions) add(p *Pod) {
	for _, t := range p.terms.opinions {
		if o[t.key] == nil {
			o[t.key] = &opinion{t, map[*Pod]bool{}}
		}
		o[t.key].holders[p] = true
	}
}

func (o opinions) remove(p *Pod) {
	for _, t := range p.terms.opinions {
		if held := o[t.key]; held != nil {
			if delete(held.holders, p); len(held.holders) == 0 {
				delete(o, t.key)
			}
		}
	}
}
