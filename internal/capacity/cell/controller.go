// Package cell gives each pod of one node a machine of its own, for as long as the pod lives.
//
// A few workers find the pods their cells. Each cell then has a goroutine, which
// writes each decision to its Cell resource before it acts on it, so the process
// can be killed at any step. One poller asks the cloud about all cells at once.
package cell

import (
	"context"
	"errors"
	"fmt"
	"net"
	"slices"
	"sync"

	"github.com/prometheus/client_golang/prometheus"
	"go.uber.org/zap"
	"golang.org/x/sync/errgroup"
	"golang.org/x/sync/semaphore"
	corev1 "k8s.io/api/core/v1"
	apierrors "k8s.io/apimachinery/pkg/api/errors"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/types"
	"k8s.io/client-go/kubernetes"
	"k8s.io/client-go/kubernetes/scheme"
	corev1client "k8s.io/client-go/kubernetes/typed/core/v1"
	"k8s.io/client-go/rest"
	"k8s.io/client-go/tools/cache"
	"k8s.io/client-go/tools/record"
	"k8s.io/client-go/util/workqueue"
	"k8s.io/utils/clock"

	capacityv1 "github.com/berth-ml/berth/api/capacity/v1alpha1"
	"github.com/berth-ml/berth/internal/capacity/cell/front"
	"github.com/berth-ml/berth/internal/capacity/cell/gateway"
	"github.com/berth-ml/berth/internal/capacity/cell/latest"
	"github.com/berth-ml/berth/internal/capacity/cell/link"
	"github.com/berth-ml/berth/internal/capacity/cloud"
	"github.com/berth-ml/berth/internal/capacity/custom"
	"github.com/berth-ml/berth/internal/capacity/price"
	"github.com/berth-ml/berth/internal/capacity/site"
)

// Config is what a controller needs.
type Config struct {
	Settings
	Installation string
	// Namespace has the Secret with the controller's key.
	Namespace string

	Driver cloud.Driver
	// Tasks is nil where there are no container instances.
	Tasks  cloud.Tasks
	Prices func() *price.Catalog
	// Dial reaches the agents, and Listen takes the API server's calls.
	Dial   link.Dialer
	Listen func() (net.Listener, error)

	REST    *rest.Config
	Log     *zap.Logger
	Metrics prometheus.Registerer
}

const (
	workers = 16
	// parallelChanges limits the launches and terminations that are open at once.
	parallelChanges = 64
	keySecret       = "berth-cell-key"
)

// Controller keeps the cells of one cluster.
type Controller struct {
	Config
	kube     kubernetes.Interface
	records  custom.Client[capacityv1.Cell]
	catalog  *custom.Publisher
	gateways *gateway.Cluster
	site     *site.Site
	metrics  *metrics
	changes  *semaphore.Weighted
	soldOut  price.SoldOut
	listing  latest.Value[listing]
	// hurry asks for the next listing to come soon.
	hurry chan struct{}

	// These are set before any cell starts.
	identity link.Identity
	pods     cache.Store
	queue    workqueue.TypedRateLimitingInterface[string]
	events   record.EventRecorder
	tasks    sync.WaitGroup

	mu     sync.Mutex
	byName map[string]*cell
	byPod  map[types.UID]*cell
	// setbacks are by a pod's UID, or a pool's name.
	setbacks map[string]setback
}

// New calls nothing yet.
func New(config Config) (*Controller, error) {
	config.Settings = config.WithDefaults()
	if err := errors.Join(config.Check()...); err != nil {
		return nil, err
	}
	kube, err := kubernetes.NewForConfig(config.REST)
	gateways, gatewayErr := gateway.New(config.REST)
	if err := errors.Join(err, gatewayErr); err != nil {
		return nil, fmt.Errorf("connect to the cluster: %w", err)
	}
	return &Controller{
		Config: config, kube: kube, records: custom.For[capacityv1.Cell](kube, capacityv1.Cells), gateways: gateways, metrics: newMetrics(config.Metrics),
		site: &site.Site{
			Settings: config.Settings.Settings, Section: "cells", Firewall: "berth-" + config.Installation + "-cells", OpenToNetwork: true,
			Driver: config.Driver, Memory: site.NewMemory(clock.RealClock{}),
		},
		catalog: custom.NewPublisher(kube, catalogName, catalogEvery), changes: semaphore.NewWeighted(parallelChanges), hurry: make(chan struct{}, 1),
		byName: map[string]*cell{}, byPod: map[types.UID]*cell{}, setbacks: map[string]setback{},
	}, nil
}

// Run works until ctx ends, and leaves the cells running. It is called once, and by one process at a time.
func (c *Controller) Run(ctx context.Context) error {
	if err := c.run(ctx); ctx.Err() == nil {
		return err
	}
	return nil
}

func (c *Controller) run(ctx context.Context) error {
	defer c.tasks.Wait()
	ctx, stop := context.WithCancel(ctx)
	defer stop()
	c.queue = workqueue.NewTypedRateLimitingQueue(workqueue.NewTypedItemExponentialFailureRateLimiter[string](firstPause, longestPause))
	defer c.queue.ShutDown()
	events := record.NewBroadcaster(record.WithContext(ctx))
	events.StartRecordingToSink(&corev1client.EventSinkImpl{Interface: c.kube.CoreV1().Events("")})
	c.events = events.NewRecorder(scheme.Scheme, corev1.EventSource{Component: capacityv1.Component})

	node := &front.Node{Settings: c.Node, Arch: c.Arch, Kube: c.kube, Log: c.Log, Backends: c.backends}
	// The node first, since the pods of one that turned out to be another's would all be taken for lost.
	for _, step := range []func(context.Context) error{node.Register, c.loadKey, c.findDNS, c.defineCatalog, c.followPods, c.adopt} {
		if err := step(ctx); err != nil {
			return err
		}
	}
	listener, err := c.Listen()
	if err != nil {
		return fmt.Errorf("cells.node.port: %w", err)
	}
	c.Log.Info("keeping cells", zap.String("node", c.Node.Name))
	c.queue.Add(poolsKey)
	parts, ctx := errgroup.WithContext(ctx)
	context.AfterFunc(ctx, c.queue.ShutDown)
	parts.Go(func() error { return node.Serve(ctx, listener) })
	for _, loop := range append(slices.Repeat([]func(context.Context){c.work}, workers), node.Keep, c.poll, c.collect, c.publish) {
		parts.Go(func() error { loop(ctx); return nil })
	}
	return parts.Wait()
}

// loadKey makes one the first time. Cells trust it alone, so it has to outlast them.
func (c *Controller) loadKey(ctx context.Context) error {
	secrets := c.kube.CoreV1().Secrets(c.Namespace)
	secret, err := secrets.Get(ctx, keySecret, metav1.GetOptions{})
	if apierrors.IsNotFound(err) {
		secret, err = secrets.Create(ctx, &corev1.Secret{
			ObjectMeta: metav1.ObjectMeta{Name: keySecret}, Immutable: new(true), Data: map[string][]byte{"seed": link.NewSeed()},
		}, metav1.CreateOptions{})
	}
	if err == nil && len(secret.Data["seed"]) != link.SeedSize {
		err = errors.New("it has no seed of 32 bytes")
	}
	if err != nil {
		return fmt.Errorf("read the Secret %s/%s: %w", c.Namespace, keySecret, err)
	}
	c.identity = link.NewIdentity(secret.Data["seed"])
	return nil
}

func (c *Controller) findDNS(ctx context.Context) error {
	if len(c.ClusterDNS) > 0 {
		return nil
	}
	service, err := c.kube.CoreV1().Services(metav1.NamespaceSystem).Get(ctx, "kube-dns", metav1.GetOptions{})
	if err != nil {
		return fmt.Errorf("cells.cluster_dns: is required, as the Service kube-system/kube-dns cannot be read: %w", err)
	}
	c.ClusterDNS = []string{service.Spec.ClusterIP}
	return nil
}

// adopt takes over the cells of the last leader, each from where that left it.
func (c *Controller) adopt(ctx context.Context) error {
	if err := c.records.Define(ctx, capacityv1.CellDefinition); err != nil {
		return err
	}
	records, err := c.records.List(ctx)
	if err != nil {
		return fmt.Errorf("list the cells: %w", err)
	}
	c.mu.Lock()
	defer c.mu.Unlock()
	for _, record := range records {
		c.start(ctx, *record)
	}
	return nil
}
