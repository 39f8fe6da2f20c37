// Package nodegroup buys machines for the pods that wait, and gives back those that are not needed.
//
// What it has decided is in the status of the NodeGroup resources before the
// cloud hears of it, so it can be killed at any step.
package nodegroup

import (
	"context"
	"errors"
	"fmt"
	"sync"
	"time"

	"github.com/prometheus/client_golang/prometheus"
	"go.uber.org/zap"
	corev1 "k8s.io/api/core/v1"
	"k8s.io/client-go/kubernetes"
	"k8s.io/client-go/rest"
	"k8s.io/utils/clock"

	capacityv1 "github.com/berth-ml/berth/api/capacity/v1alpha1"
	"github.com/berth-ml/berth/internal/capacity/cloud"
	"github.com/berth-ml/berth/internal/capacity/custom"
	"github.com/berth-ml/berth/internal/capacity/grow"
	"github.com/berth-ml/berth/internal/capacity/price"
	"github.com/berth-ml/berth/internal/capacity/site"
	"github.com/berth-ml/berth/internal/capacity/watch"
)

// Config is what a controller needs.
type Config struct {
	Settings
	Machines Machines
	// Passive leaves the decisions to whoever calls [Controller.Grow] and the like.
	Passive bool
	// Installation names the security group, and Region labels the nodes.
	Installation, Region string

	Driver  cloud.Driver
	Prices  func() *price.Catalog
	REST    *rest.Config
	Clock   clock.Clock
	Log     *zap.Logger
	Metrics prometheus.Registerer
}

const (
	// passTimeout keeps a cloud or a cluster that has gone silent from stopping the loop.
	passTimeout = 5 * time.Minute
	// mostRetries is how many passes follow each other at once while what they buy is sold out.
	mostRetries = 10
)

// Controller keeps the node groups of one cluster.
type Controller struct {
	Config
	kube    kubernetes.Interface
	store   store
	catalog *custom.Publisher
	metrics *metrics
	objects objects
	limits  grow.Budget
	// reserved is kept from the pods of launched machines.
	reserved corev1.ResourceList
	wake     chan struct{}
	soldOut  price.SoldOut

	// These belong to the passes. Losing them costs calls, never a machine.
	site *site.Site
	// samples has a ready node of each group, which tells more than its template.
	samples map[string]*corev1.Node
	// told has the events of the last pass that would otherwise be sent in each.
	told map[string]bool
	// appraised has when each node was last compared with cheaper ones.
	appraised map[string]time.Time
	// createFailures counts created groups in a row that failed for other reasons than stock.
	createFailures int
	createAfter    time.Time

	mu        sync.Mutex
	templates map[string]Template
}

// New calls nothing yet.
func New(config Config) (*Controller, error) {
	if err := errors.Join(append(config.Check(), config.Machines.Check()...)...); err != nil {
		return nil, err
	}
	kube, err := kubernetes.NewForConfig(config.REST)
	if err != nil {
		return nil, fmt.Errorf("connect to the cluster: %w", err)
	}
	limits, _ := config.Limits.budget()
	return &Controller{
		Config: config, kube: kube, metrics: newMetrics(config.Metrics), limits: limits, reserved: config.Machines.Kept(),
		store:   store{custom.For[capacityv1.NodeGroup](kube, capacityv1.NodeGroups)},
		catalog: custom.NewPublisher(kube, catalogName, config.ScanInterval),
		site:    &site.Site{Settings: config.Machines.Settings, Section: "machines", Firewall: "berth-" + config.Installation, Driver: config.Driver, Memory: site.NewMemory(config.Clock)},
		wake:    make(chan struct{}, 1), samples: map[string]*corev1.Node{}, appraised: map[string]time.Time{},
	}, nil
}

// Start defines the resources and follows the cluster until ctx ends. Its goroutines are among the tasks.
func (c *Controller) Start(ctx context.Context, tasks *sync.WaitGroup) error {
	if err := c.store.Define(ctx, capacityv1.NodeGroupDefinition); err != nil {
		return err
	}
	if err := c.catalog.Define(ctx, capacityv1.CatalogDefinition); err != nil {
		return err
	}
	return watch.Watcher{REST: c.REST, Log: c.Log, Tasks: tasks, DaemonSets: true, Set: c.objects.set, Delete: c.objects.delete}.Start(ctx)
}

// Run makes passes until ctx ends. Only one may run for a cluster.
func (c *Controller) Run(ctx context.Context) error {
	var tasks sync.WaitGroup
	defer tasks.Wait()
	ctx, stop := context.WithCancel(ctx)
	defer stop()
	if err := c.Start(ctx, &tasks); err != nil && ctx.Err() == nil {
		return err
	}
	c.Log.Info("keeping node groups", zap.Bool("dry_run", c.DryRun))
	for ctx.Err() == nil {
		if err := c.Scan(ctx); err != nil && ctx.Err() == nil {
			c.metrics.failures.Inc()
			c.Log.Warn("a pass over the node groups failed", zap.Error(err))
		}
		select {
		case <-ctx.Done():
		case <-c.wake:
		case <-c.Clock.After(c.ScanInterval):
		}
	}
	return nil
}

// Scan makes a pass, and more at once while machines turn out not to be had.
func (c *Controller) Scan(ctx context.Context) error {
	for retries := 0; ; retries++ {
		again, err := c.pass(ctx)
		if !again || retries == mostRetries || ctx.Err() != nil {
			return err
		}
	}
}
