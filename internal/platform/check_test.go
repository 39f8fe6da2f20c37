package platform

import (
	"errors"
	"slices"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	berthv1 "github.com/berth-ml/berth/api/berth/v1"
	"github.com/berth-ml/berth/internal/cluster"
)

// soundSurvey is that of a cluster with everything.
func soundSurvey(t *testing.T) survey {
	s := survey{
		environment: parse(t, &berthv1.Environment{}, `name: "lab" ingress {domain: "lab.test" istio_gateway: "istio-system/public"} gpu_types {key: "t4" value {}}`),
		capabilities: parse(t, &berthv1.Capabilities{}, `knative {hpa: true} resource_metrics: true istio: true spark {suspend: true webhook: true}
			storage_classes {name: "fixed"} storage_classes {name: "fast" is_default: true expandable: true} extended_resources {key: "nvidia.com/gpu" value: 2}`),
		ingressClasses: map[string]bool{"traefik": true},
	}
	for flag := range cluster.KnativeFeatures() {
		s.capabilities.Knative.Features = append(s.capabilities.Knative.Features, flag)
	}
	return s
}

func TestEachFaultOfAClusterIsOneFindingWithItsFix(t *testing.T) {
	lack := func(purpose cluster.Purpose) []cluster.Permission {
		return []cluster.Permission{{Purpose: purpose, Group: "g", Resource: "things", Verbs: []string{"get", "list"}}}
	}
	plain := func(s *survey) *survey {
		s.environment.ServiceRuntime, s.capabilities.Knative = berthv1.RuntimeKubernetes, nil
		return s
	}
	for name, test := range map[string]struct {
		fault               func(*survey)
		check, message, fix string
	}{
		"no answer": {func(s *survey) { s.reachErr = errors.New("no route") }, "reach failed", "no route", "berth environment update lab"},
		"marked": {func(s *survey) {
			s.environment.Status = parse(t, &berthv1.EnvironmentStatus{}, `message: "cannot watch" transition_time {}`)
		}, "reach warning", "cannot watch", "berth environment get lab"},
		"no review":          {func(s *survey) { s.reviewErr = errors.New("forbidden") }, "permissions failed", "forbidden", "system:basic-user"},
		"a permission":       {func(s *survey) { s.lacks = lack(cluster.Always) }, "permissions failed", "\n- get, list on things.g", "rbac.yaml"},
		"one for Istio":      {func(s *survey) { s.lacks = lack(cluster.ForIstio) }, "permissions failed", "things.g", "rbac.yaml"},
		"one for usage":      {func(s *survey) { s.lacks = lack(cluster.ForMetrics) }, "permissions warning", "what pods use", "rbac.yaml"},
		"one for no Spark":   {func(s *survey) { s.lacks, s.capabilities.Spark = lack(cluster.ForSpark), nil }, "spark warning", "not installed", "2.4 or later"},
		"one for a driver":   {func(s *survey) { s.lacks = lack(cluster.ForSparkDrivers) }, "spark warning", "things.g", "berth-spark"},
		"no discovery":       {func(s *survey) { s.capabilities, s.discoverErr = nil, errors.New("list nodes") }, "discovery failed", "list nodes", "check again"},
		"no Knative":         {func(s *survey) { s.capabilities.Knative = nil }, "services failed", "not installed", "service_runtime: kubernetes"},
		"no domain":          {func(s *survey) { plain(s).environment.Ingress.Domain = "" }, "services warning", "cluster_local", "set ingress.domain"},
		"no ingress class":   {func(s *survey) { plain(s).ingressClasses = nil }, "services failed", "*.lab.test", "ingress controller"},
		"another class":      {func(s *survey) { plain(s).environment.Ingress.ClassName = "nginx" }, "services failed", `only ["traefik"]`, "one of those"},
		"no default ingress": {func(s *survey) { plain(s).ingressClasses["traefik"] = false }, "services warning", "default", "ingressclass traefik"},
		"a flag": {func(s *survey) {
			s.capabilities.Knative.Features = slices.DeleteFunc(s.capabilities.Knative.Features, func(flag string) bool { return flag == "kubernetes.podspec-nodeselector" })
		}, "knative_features warning", "podspec-nodeselector: scheduling.node_selector", `-p '{"data":{"kubernetes.podspec-nodeselector":"enabled"}}'`},
		"no metrics":   {func(s *survey) { plain(s).capabilities.ResourceMetrics = false }, "autoscaling warning", "cpu or memory", "install metrics-server"},
		"no HPA class": {func(s *survey) { s.capabilities.Knative.Hpa = false }, "autoscaling warning", "cpu or memory", "install Knative's HPA"},
		"no Istio":     {func(s *survey) { s.capabilities.Istio, s.environment.Ingress = false, nil }, "istio warning", "rules out route", "install Istio"},
		"idle gateway": {func(s *survey) { s.capabilities.Istio = false }, "istio failed", "istio-system/public", "remove ingress.istio_gateway"},
		"no gateway":   {func(s *survey) { s.environment.Ingress = nil }, "istio warning", "must name its gateway", "kubectl get gateways"},
		"old Spark":    {func(s *survey) { s.capabilities.Spark.Suspend = false }, "spark warning", "cannot suspend", "2.4 or later"},
		"no webhook":   {func(s *survey) { s.capabilities.Spark.Webhook = false }, "spark warning", "webhook", "webhook.enable=true"},
		"no storage":   {func(s *survey) { s.capabilities.StorageClasses = nil }, "storage warning", "rules out new volumes", "create a StorageClass"},
		"no default":   {func(s *survey) { s.capabilities.StorageClasses[1].IsDefault = false }, "storage warning", "must name", "is-default-class=true"},
		"bad default":  {func(s *survey) { s.environment.Defaults = &berthv1.Defaults{StorageClass: "slow"} }, "storage failed", `"slow"`, "name another"},
		"fixed size":   {func(s *survey) { s.environment.Defaults = &berthv1.Defaults{StorageClass: "fixed"} }, "storage warning", "cannot grow", "patch storageclass fixed"},
		"no such GPU":  {func(s *survey) { s.environment.GpuTypes["t4"].Resource = "amd.com/gpu" }, "gpus warning", "t4: amd.com/gpu", "device plugin"},
	} {
		t.Run(name, func(t *testing.T) {
			s := soundSurvey(t)
			test.fault(&s)
			faults := slices.DeleteFunc(s.findings(), func(c *berthv1.EnvironmentCheck) bool { return c.GetResult() == berthv1.CheckOK && c.GetFix() == "" })
			require.Len(t, faults, 1)
			assert.Equal(t, test.check, faults[0].GetName()+" "+faults[0].GetResult())
			assert.Contains(t, faults[0].GetMessage(), test.message)
			assert.Contains(t, faults[0].GetFix(), test.fix)
		})
	}
}

func TestOnlyWhatIsKnownIsChecked(t *testing.T) {
	s := soundSurvey(t)
	results := func() (all []string) {
		for _, check := range s.findings() {
			all = append(all, check.GetName()+" "+check.GetResult())
		}
		return all
	}
	assert.Equal(t, []string{"reach ok", "permissions ok", "services ok", "knative_features ok", "autoscaling ok", "istio ok", "spark ok", "storage ok", "gpus ok"}, results())

	// Knative may well be there, and its permission be why that is not known.
	s.capabilities, s.discoverErr, s.lacks = nil, errors.New("forbidden"), []cluster.Permission{{Purpose: cluster.ForKnative}}
	assert.Equal(t, []string{"reach ok", "permissions failed", "discovery failed"}, results())

	s.reachErr = errors.New("no route")
	assert.Equal(t, []string{"reach failed"}, results())
}
