//go:build integration

// Package chart_test renders the Helm chart. test/e2e installs it.
package chart_test

import (
	"bytes"
	"encoding/json"
	"fmt"
	"os"
	"os/exec"
	"reflect"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	appsv1 "k8s.io/api/apps/v1"
	corev1 "k8s.io/api/core/v1"
	rbacv1 "k8s.io/api/rbac/v1"
	"k8s.io/apimachinery/pkg/labels"
	"sigs.k8s.io/yaml"

	"github.com/berth-ml/berth/internal/cluster"
	"github.com/berth-ml/berth/internal/sandbox/kubetest"
	"github.com/berth-ml/berth/internal/sandbox/process"
	"github.com/berth-ml/berth/internal/sandbox/progress"
	"github.com/berth-ml/berth/internal/sandbox/toolchain"
	"github.com/berth-ml/berth/internal/signin"
)

const withImage = "image: {repository: example.com/berth}\n"

// helm runs Helm in a directory with the chart, and returns its output or its complaint.
func helm(t *testing.T, values string, args ...string) (string, error) {
	t.Helper()
	tools, err := toolchain.Open(progress.New(os.Stderr))
	require.NoError(t, err)
	program, err := tools.Helm(t.Context())
	require.NoError(t, err)
	// A copy, because go test runs a test again only for files that the test itself has read.
	dir := t.TempDir()
	require.NoError(t, os.CopyFS(dir, os.DirFS("berth")))

	var stderr bytes.Buffer
	cmd := exec.CommandContext(t.Context(), program, append(args, ".", "--values", "-")...)
	cmd.Dir, cmd.Stdin, cmd.Stderr = dir, strings.NewReader(values), &stderr
	cmd.Env = []string{"HOME=" + t.TempDir()} // The user's settings and clusters have no say.
	out, err := cmd.Output()
	if err != nil {
		return "", fmt.Errorf("%w: %s%s", err, out, &stderr)
	}
	return string(out), nil
}

func render(t *testing.T, values string) string {
	t.Helper()
	manifests, err := helm(t, values, "template", "berth", "--namespace", "berth-system")
	require.NoError(t, err)
	return manifests
}

func objects[T any](t *testing.T, manifests, kind string) (found []T) {
	t.Helper()
	for document := range strings.SplitSeq(manifests, "---\n") {
		if strings.Contains(document, "\nkind: "+kind+"\n") {
			var object T
			require.NoError(t, yaml.UnmarshalStrict([]byte(document), &object))
			found = append(found, object)
		}
	}
	return found
}

func only[T any](t *testing.T, manifests, kind string) T {
	t.Helper()
	found := objects[T](t, manifests, kind)
	require.Len(t, found, 1, kind)
	return found[0]
}

func read(t *testing.T, file string) string {
	t.Helper()
	content, err := os.ReadFile(file)
	require.NoError(t, err)
	return string(content)
}

func TestTheRoleGrantsWhatIsNeededAndNoMore(t *testing.T) {
	for _, sparkDrivers := range []bool{false, true} {
		var granted, needed []string
		manifests := render(t, withImage+fmt.Sprintf("rbac: {sparkDrivers: %t}", sparkDrivers))
		for _, rule := range only[rbacv1.ClusterRole](t, manifests, "ClusterRole").Rules {
			assert.Empty(t, rule.NonResourceURLs)
			for _, resource := range rule.Resources {
				granted = append(granted, fmt.Sprintln(rule.APIGroups, resource, strings.Join(rule.ResourceNames, ","), rule.Verbs))
			}
		}
		for _, p := range cluster.Permissions() {
			if sparkDrivers || p.Purpose != cluster.ForSparkDrivers {
				needed = append(needed, fmt.Sprintln([]string{p.Group}, strings.TrimSuffix(p.Resource+"/"+p.Subresource, "/"), p.Name, p.Verbs))
			}
		}
		assert.ElementsMatch(t, needed, granted, "sparkDrivers: %t", sparkDrivers)
	}
}

func TestRBACCanBeSwitchedOff(t *testing.T) {
	assert.NotContains(t, render(t, withImage+"rbac: {create: false, sparkDrivers: true}"), rbacv1.GroupName)
}

// A Secret of the chart's could be replaced by an upgrade, and would go with an uninstall.
func TestTheChartMakesNoSecretAndNothingAtRandom(t *testing.T) {
	manifests := render(t, read(t, "testdata/everything.yaml"))
	assert.Empty(t, objects[corev1.Secret](t, manifests, "Secret"))
	assert.Equal(t, manifests, render(t, read(t, "testdata/everything.yaml")))
}

func TestAnAPIServerTakesEveryOptionWithoutAWarning(t *testing.T) {
	kubeconfig := t.TempDir() + "/kubeconfig"
	require.NoError(t, os.WriteFile(kubeconfig, kubetest.Start(t).Kubeconfig(), 0o600))
	tools, err := toolchain.Open(progress.New(os.Stderr))
	require.NoError(t, err)
	prefix, err := tools.Kubernetes(t.Context())
	require.NoError(t, err)
	apply := func(manifests string) {
		cmd := exec.CommandContext(t.Context(), prefix+"/bin/kubectl", "--kubeconfig", kubeconfig, "--cache-dir", t.TempDir(),
			"--warnings-as-errors", "apply", "--server-side", "--validate=strict", "-f", "-")
		cmd.Stdin = strings.NewReader(manifests)
		_, err := process.Output(cmd)
		require.NoError(t, err)
	}

	apply("{apiVersion: v1, kind: Namespace, metadata: {name: berth-system, labels: {pod-security.kubernetes.io/warn: restricted}}}")
	apply(render(t, withImage))
	apply(render(t, read(t, "testdata/everything.yaml")))
	_, err = helm(t, read(t, "testdata/everything.yaml"), "lint", "--strict")
	assert.NoError(t, err)
}

func TestIssuersReachTheServerAsWrittenAndAChangeReplacesItsPods(t *testing.T) {
	manifests := render(t, read(t, "testdata/everything.yaml"))
	config, err := signin.ParseConfig([]byte(only[corev1.ConfigMap](t, manifests, "ConfigMap").Data["issuers.yaml"]))
	require.NoError(t, err)
	assert.Equal(t, signin.Config{
		People: &signin.People{
			Issuer: "https://login.example.com", ClientID: "0123", Scopes: []string{"openid", "roles"}, UserClaim: "sub", GroupsClaim: "roles",
			Session: 8 * time.Hour, AdminUsers: []string{"admin@example.com"}, AdminGroups: []string{"no"},
		},
		CI: []signin.CI{{Name: "builds", Issuer: "https://ci.example.com", Audience: "berth"}},
	}, config)

	changed := render(t, strings.Replace(read(t, "testdata/everything.yaml"), "8h", "9h", 1))
	assert.NotEqual(t, only[appsv1.Deployment](t, manifests, "Deployment").Spec.Template, only[appsv1.Deployment](t, changed, "Deployment").Spec.Template)
}

func TestTheSchemaHasEveryFieldOfAnIssuer(t *testing.T) {
	type schema struct {
		Properties map[string]schema
		Items      *schema
	}
	var root schema
	require.NoError(t, json.Unmarshal([]byte(read(t, "berth/values.schema.json")), &root))
	issuers := root.Properties["issuers"]
	for config, allowed := range map[reflect.Type]schema{
		reflect.TypeFor[signin.Config](): issuers,
		reflect.TypeFor[signin.People](): issuers.Properties["people"],
		reflect.TypeFor[signin.CI]():     *issuers.Properties["ci"].Items,
	} {
		assert.Len(t, allowed.Properties, config.NumField(), config)
		for field := range config.Fields() {
			assert.Contains(t, allowed.Properties, field.Tag.Get("yaml"))
		}
	}
}

func TestMistakesInValuesAreRefusedByName(t *testing.T) {
	for values, want := range map[string]string{
		"{}":                                     "image.repository is required",
		"image: {repository: berth, digest: v1}": "/image/digest",
		withImage + "replica: 3":                 "'replica' not allowed",
		withImage + "replicas: two":              "/replicas",
		withImage + "logLevel: verbose":          "/logLevel",
		withImage + "tls: {secret: tls}":         "'secret' not allowed",
		withImage + "resources: {limit: {}}":     "'limit' not allowed",
		withImage + "ingress: {enabled: true}":   "ingress.host is required",

		withImage + "secrets: {encryptionKey: base64key://here}":                     "/secrets/encryptionKey",
		withImage + "serviceAccount: {create: false}":                                "serviceAccount.name is required",
		withImage + "issuers: {people: {issuer: x, clientId: berth}}":                "'clientId' not allowed",
		withImage + "metrics: {enabled: false, serviceMonitor: {enabled: true}}":     "needs metrics.enabled",
		withImage + "metrics: {serviceMonitor: {enabled: true, interval: a minute}}": "/metrics/serviceMonitor/interval",
	} {
		_, err := helm(t, values, "template", "berth")
		assert.ErrorContains(t, err, want, values)
	}
}

func TestMonitoringCarriesTheChartsFilesAndFindsOnlyTheMetricsPort(t *testing.T) {
	manifests := render(t, withImage+"metrics: {serviceMonitor: {enabled: true}, prometheusRule: {enabled: true}, dashboard: {enabled: true}}")
	assert.Equal(t, read(t, "berth/files/dashboard.json"), only[corev1.ConfigMap](t, manifests, "ConfigMap").Data["berth.json"])
	rules, err := yaml.Marshal(only[map[string]any](t, manifests, "PrometheusRule")["spec"])
	require.NoError(t, err)
	assert.YAMLEq(t, read(t, "berth/files/alerts.yaml"), string(rules))

	monitor := only[struct {
		APIVersion, Kind string
		Metadata         any
		Spec             struct {
			JobLabel  string
			Selector  struct{ MatchLabels map[string]string }
			Endpoints []struct{ Port, Interval string }
		}
	}](t, manifests, "ServiceMonitor").Spec
	scraped := slices.DeleteFunc(objects[corev1.Service](t, manifests, "Service"), func(service corev1.Service) bool {
		return !labels.SelectorFromSet(monitor.Selector.MatchLabels).Matches(labels.Set(service.Labels))
	})
	require.Len(t, scraped, 1)
	assert.Equal(t, "berth", scraped[0].Labels[monitor.JobLabel])
	assert.Equal(t, monitor.Endpoints[0].Port, scraped[0].Spec.Ports[0].Name)
}

func TestCapacityGetsItsConfigurationAsAFile(t *testing.T) {
	const values = withImage + `capacity: {enabled: true, replicas: %d, config: {machines: {user_data: "{{.Labels}}"}, cluster_autoscaler: {listen: ":8086"}}}`
	manifests := render(t, fmt.Sprintf(values, 1))
	assert.Contains(t, string(objects[corev1.Secret](t, manifests, "Secret")[0].Data["config.yaml"]), `"user_data":"{{.Labels}}"`)
	pod := objects[appsv1.Deployment](t, manifests, "Deployment")[0].Spec.Template.Spec
	assert.Contains(t, pod.Containers[0].Args, "--config="+pod.Containers[0].VolumeMounts[0].MountPath+"/config.yaml")
	assert.Equal(t, "berth-capacity", pod.Volumes[0].Secret.SecretName)
	assert.EqualValues(t, 8086, objects[corev1.Service](t, manifests, "Service")[0].Spec.Ports[0].Port)
	_, err := helm(t, fmt.Sprintf(values, 2), "template", "berth")
	assert.ErrorContains(t, err, "capacity.replicas must be 1")
}
