package cell

import (
	"context"
	"time"

	"go.uber.org/zap"
	"k8s.io/apimachinery/pkg/util/wait"

	capacityv1 "github.com/berth-ml/berth/api/capacity/v1alpha1"
)

const (
	// catalogName is that of the catalog in which the cells tell Berth's plans what they may buy.
	catalogName  = "cells"
	catalogEvery = time.Minute
)

func (c *Controller) terms() *capacityv1.CellTerms {
	return &capacityv1.CellTerms{
		Types: c.Types, Architecture: c.Arch, Reserved: c.Kept(), DiskGiB: c.DiskGiB, PriceCeiling: c.PriceCeiling,
		Allow: capacityv1.CellAllowance(c.Allow), Dedicated: c.Host != "", ContainerInstances: c.Tasks != nil,
	}
}

func (c *Controller) defineCatalog(ctx context.Context) error {
	return c.catalog.Define(ctx, capacityv1.CatalogDefinition)
}

// publish keeps the catalog up with the prices, until ctx ends.
func (c *Controller) publish(ctx context.Context) {
	wait.UntilWithContext(ctx, func(ctx context.Context) {
		call, cancel := context.WithTimeout(ctx, callTimeout)
		defer cancel()
		err := c.catalog.Publish(call, capacityv1.CatalogSpec{Cells: c.terms(), Prices: c.Prices().Packed()}, time.Now())
		if err != nil && ctx.Err() == nil {
			c.Log.Warn("cannot publish what cells may buy", zap.Error(err))
		}
	}, catalogEvery)
}
