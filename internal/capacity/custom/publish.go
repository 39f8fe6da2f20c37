package custom

import (
	"context"
	"fmt"
	"time"

	"k8s.io/apimachinery/pkg/api/equality"
	apierrors "k8s.io/apimachinery/pkg/api/errors"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/client-go/kubernetes"

	capacityv1 "github.com/berth-ml/berth/api/capacity/v1alpha1"
)

// catalogLife is how long a catalog outlasts the last pass that was due.
const catalogLife = 15 * time.Minute

// Publisher keeps one catalog in the cluster. It is for one goroutine.
type Publisher struct {
	Client[capacityv1.Catalog]
	name  string
	every time.Duration
	// stored is nil until the cluster has been asked.
	stored *capacityv1.Catalog
}

// NewPublisher returns one that is to be called at least so often.
func NewPublisher(kube kubernetes.Interface, name string, every time.Duration) *Publisher {
	return &Publisher{Client: For[capacityv1.Catalog](kube, capacityv1.Catalogs), name: name, every: every}
}

// Publish writes the catalog if it has changed, or is about to expire.
func (p *Publisher) Publish(ctx context.Context, spec capacityv1.CatalogSpec, now time.Time) error {
	if p.stored == nil {
		stored := new(capacityv1.Catalog)
		if err := Exchange(ctx, p.Request("GET").Name(p.name), stored); err != nil && !apierrors.IsNotFound(err) {
			return fmt.Errorf("read the catalog %s: %w", p.name, err)
		}
		p.stored = stored
	}
	if p.stored.Expires.Sub(now) > p.every+catalogLife/2 && equality.Semantic.DeepEqual(p.stored.Spec, spec) {
		return nil
	}
	stored, err := p.Apply(ctx, p.name, &capacityv1.Catalog{
		TypeMeta:   metav1.TypeMeta{APIVersion: capacityv1.Catalogs.GroupVersion().String(), Kind: "Catalog"},
		ObjectMeta: metav1.ObjectMeta{Name: p.name}, Spec: spec, Expires: metav1.NewTime(now.Add(p.every + catalogLife)),
	})
	if err != nil {
		return fmt.Errorf("write the catalog %s: %w", p.name, err)
	}
	p.stored = stored
	return nil
}
