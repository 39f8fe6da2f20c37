package cluster

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"maps"
	"slices"
	"strconv"
	"strings"

	corev1 "k8s.io/api/core/v1"
	apierrors "k8s.io/apimachinery/pkg/api/errors"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/version"
	netconfig "knative.dev/networking/pkg/config"
	"knative.dev/serving/pkg/apis/config"

	berthv1 "github.com/berth-ml/berth/api/berth/v1"
	"github.com/berth-ml/berth/internal/cluster/internal/service"
	"github.com/berth-ml/berth/internal/cluster/internal/workload"
)

// Ping checks that the cluster answers and accepts the credentials.
func (c *Controller) Ping(ctx context.Context) error {
	_, err := c.typed.CoreV1().Namespaces().Get(ctx, metav1.NamespaceDefault, metav1.GetOptions{})
	switch {
	case apierrors.IsNotFound(err):
		return nil
	case apierrors.IsUnauthorized(err):
		return errors.New("it refuses the credentials (401 Unauthorized); they may have expired")
	}
	return err
}

// Discover finds out what the cluster can run.
func (c *Controller) Discover(ctx context.Context) (*berthv1.Capabilities, error) {
	found := &berthv1.Capabilities{}
	for _, step := range []func(context.Context, *berthv1.Capabilities) error{
		c.discoverVersion, c.discoverAPIs, c.discoverStorage, c.discoverNodes,
	} {
		if err := step(ctx, found); err != nil {
			return nil, err
		}
	}
	return found, nil
}

func (c *Controller) discoverVersion(ctx context.Context, found *berthv1.Capabilities) error {
	var info version.Info
	if err := c.getJSON(ctx, "/version", &info); err != nil {
		return err
	}
	found.KubernetesVersion = info.GitVersion
	return nil
}

func (c *Controller) discoverAPIs(ctx context.Context, found *berthv1.Capabilities) error {
	var apis metav1.APIGroupList
	if err := c.getJSON(ctx, "/apis", &apis); err != nil {
		return err
	}
	has := func(name string) bool {
		return slices.ContainsFunc(apis.Groups, func(group metav1.APIGroup) bool { return group.Name == name })
	}
	found.ResourceMetrics = has("metrics.k8s.io")
	found.Istio = slices.ContainsFunc(apis.Groups, func(group metav1.APIGroup) bool {
		return slices.ContainsFunc(group.Versions, func(v metav1.GroupVersionForDiscovery) bool {
			return v.GroupVersion == virtualServices.GroupVersion().String()
		})
	})
	var err error
	if has(knativeServices.Group) {
		found.Knative, err = c.discoverKnative(ctx)
	}
	if has(sparkApplications.Group) && err == nil {
		found.Spark, err = c.discoverSpark(ctx)
	}
	return err
}

// discoverSpark goes by what the operator has installed, as nothing tells its version.
func (c *Controller) discoverSpark(ctx context.Context) (*berthv1.SparkCapabilities, error) {
	var definition struct {
		Spec struct {
			Versions []struct {
				Name   string
				Schema struct{ OpenAPIV3Schema jsonSchema }
			}
		}
	}
	if err := c.getJSON(ctx, "/apis/apiextensions.k8s.io/v1/customresourcedefinitions/"+sparkApplications.GroupResource().String(), &definition); err != nil {
		return nil, err
	}
	found := &berthv1.SparkCapabilities{}
	for _, version := range definition.Spec.Versions {
		if version.Name == sparkApplications.Version {
			_, found.Suspend = version.Schema.OpenAPIV3Schema.Properties["spec"].Properties["suspend"]
		}
	}
	webhooks, err := c.typed.AdmissionregistrationV1().MutatingWebhookConfigurations().List(ctx, metav1.ListOptions{})
	if err != nil {
		return nil, fmt.Errorf("look for the Spark operator's webhook: %w", err)
	}
	for _, configuration := range webhooks.Items {
		for _, webhook := range configuration.Webhooks {
			found.Webhook = found.Webhook || strings.HasSuffix(webhook.Name, "."+sparkApplications.Group)
		}
	}
	return found, nil
}

type jsonSchema struct{ Properties map[string]jsonSchema }

// discoverKnative goes by labels, because Knative may be in any namespace.
func (c *Controller) discoverKnative(ctx context.Context) (*berthv1.KnativeCapabilities, error) {
	const knative = "app.kubernetes.io/name=knative-serving"
	list, err := c.typed.CoreV1().ConfigMaps("").List(ctx, metav1.ListOptions{LabelSelector: knative})
	if err != nil {
		return nil, fmt.Errorf("read Knative's settings: %w", err)
	}
	settings := map[string]map[string]string{}
	for _, configMap := range list.Items {
		settings[configMap.Name] = configMap.Data
	}
	hpa, err := c.typed.AppsV1().Deployments("").List(ctx, metav1.ListOptions{LabelSelector: knative, FieldSelector: "metadata.name=autoscaler-hpa"})
	if err != nil {
		return nil, fmt.Errorf("look for Knative's HPA autoscaler: %w", err)
	}

	autoscaler, defaults, features := settings["config-autoscaler"], settings[config.DefaultsConfigName], map[string]string{}
	for _, name := range service.DefaultFeatures {
		features[name] = string(config.Enabled)
	}
	maps.Copy(features, settings[config.FeaturesConfigName])
	found := &berthv1.KnativeCapabilities{
		Hpa:            len(hpa.Items) > 0,
		MaxScaleLimit:  workload.Int(autoscaler["max-scale-limit"]),
		DomainTemplate: settings[netconfig.ConfigMapName][netconfig.DomainTemplateKey],

		MaxRequestTimeoutSeconds: workload.Int(defaults["max-revision-timeout-seconds"]),
		MaxConcurrencyLimit:      workload.Int(defaults["container-concurrency-max-limit"]),
	}
	found.ZeroInitialScale, _ = strconv.ParseBool(autoscaler["allow-zero-initial-scale"])
	for _, name := range slices.Sorted(maps.Keys(features)) {
		if strings.EqualFold(features[name], string(config.Enabled)) || strings.EqualFold(features[name], string(config.Allowed)) {
			found.Features = append(found.Features, name)
		}
	}
	return found, nil
}

func (c *Controller) discoverStorage(ctx context.Context, found *berthv1.Capabilities) error {
	classes, err := c.typed.StorageV1().StorageClasses().List(ctx, metav1.ListOptions{})
	if err != nil {
		return fmt.Errorf("list storage classes: %w", err)
	}
	for _, class := range classes.Items {
		found.StorageClasses = append(found.StorageClasses, &berthv1.StorageClass{
			Name:       class.Name,
			IsDefault:  class.Annotations["storageclass.kubernetes.io/is-default-class"] == "true",
			Expandable: class.AllowVolumeExpansion != nil && *class.AllowVolumeExpansion,
		})
	}
	return nil
}

func (c *Controller) discoverNodes(ctx context.Context, found *berthv1.Capabilities) error {
	nodes, err := c.machines(ctx)
	if err != nil {
		return err
	}
	found.ExtendedResources = map[string]int32{}
	for _, node := range nodes {
		for name, amount := range node.Status.Allocatable {
			if strings.Contains(string(name), "/") && !strings.Contains(string(name), corev1.ResourceDefaultNamespacePrefix) {
				found.ExtendedResources[string(name)] += int32(amount.Value())
			}
		}
	}
	return nil
}

func (c *Controller) getJSON(ctx context.Context, path string, into any) error {
	body, err := c.typed.Discovery().RESTClient().Get().AbsPath(path).SetHeader("Accept", "application/json").DoRaw(ctx)
	if err == nil {
		err = json.Unmarshal(body, into)
	}
	if err != nil {
		return fmt.Errorf("read %s: %w", path, err)
	}
	return nil
}
