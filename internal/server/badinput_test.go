//go:build integration

package server_test

import (
	"fmt"
	"slices"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"google.golang.org/grpc/codes"
	"google.golang.org/grpc/status"
	"google.golang.org/protobuf/encoding/protowire"
	"google.golang.org/protobuf/proto"

	berthv1 "github.com/berth-ml/berth/api/berth/v1"
	"github.com/berth-ml/berth/internal/client"
)

// A refusal is a request and its one violation: the field, and some of the words.
type refusal struct {
	request      proto.Message
	field, words string
}

func (r refusal) check(f fixture) error {
	f.t.Helper()
	_, err := f.call(r.request)
	r.assert(f.t, err)
	return err
}

func (r refusal) assert(t *testing.T, err error) {
	t.Helper()
	require.Equal(t, codes.InvalidArgument, status.Code(err), err)
	violations := client.Violations(err)
	require.Len(t, violations, 1, err)
	assert.Equal(t, r.field, violations[0].GetField())
	assert.Contains(t, violations[0].GetDescription(), r.words)
}

// refuseAlike checks that both protocols refuse each request in the same words, and that nothing is stored.
func (f fixture) refuseAlike(table ...refusal) {
	f.storesNothing(func() {
		for _, r := range table {
			f.run(fmt.Sprint(methodOf(r.request).Name(), " ", r.field), func(t *testing.T, f fixture) {
				assertSame(t, status.Convert(r.check(f.over(overGRPC))).Proto(), status.Convert(r.check(f.over(overREST))).Proto())
			})
		}
	})
}

func TestBadInputGets400AndTheFieldOverRESTAndGRPCAlikeAndStoresNothing(t *testing.T) {
	t.Setenv("KUBERNETES_SERVICE_HOST", "") // Also where the tests run in a pod.
	f := newFixture(t)
	f.putEnvironment("staging", `limits: {cpu: "8", memory: 16Gi, gpu: 2, replicas: 20}, gpu_types: {a100: {}}`)
	f.ok(spec("stateful: {}"))
	f.refuseAlike(slices.Concat(badPaths(), badSpecs, badDeployments, badEnvironments, badRollouts, badPrices, badConnections, badAccess, badOthers)...)
	assert.Nil(t, f.cluster.caller.Load(), "a request reached the cluster")
}

// REST has no way to leave these out.
var missingOverGRPC = []refusal{
	{req("PutDeployment", ""), "deployment", "is required"},
	{req("PlanDeployment", ""), "deployment", "is required"},
	{req("PatchDeployment", ""), "patch", "is required"},
	{req("PutEnvironment", ""), "environment", "is required"},
	{req("PutMember", ""), "member", "is required"},
	{req("GetRun", `id: ""`), "id", "is required"},
	{req("PutRun", `id: ""`), "id", "is required"},
	{req("WaitRun", `id: ""`), "id", "is required"},
	{req("CancelRun", `id: ""`), "id", "is required"},
	{req("StreamRunLogs", `id: ""`), "id", "is required"},
	{req("GetProject", `name: ""`), "name", "is required"},
}

func TestGRPCRefusesWhatRESTCannotSend(t *testing.T) {
	f := newFixture(t)
	newer := spec("job: {}").(*berthv1.PutDeploymentRequest)
	newer.Deployment.Spec.ProtoReflect().SetUnknown(protowire.AppendVarint(protowire.AppendTag(nil, 99, protowire.VarintType), 1))
	f.storesNothing(func() {
		for _, r := range append(slices.Concat(missingOverGRPC, infiniteBounds),
			refusal{newer, "spec", "has field number 99, which this server does not know"},
			refusal{spec(`service: {autoscaling: {target: "NaN"}}`), "spec.service.autoscaling.target", "0.01"},
		) {
			_ = r.check(f)
		}
		f.refused(job("args: [%s]", long(2<<20)), codes.ResourceExhausted, "larger than max")
	})
}

func TestInvariant7WhatTheClusterCanNeverAcceptIsRefusedBeforeItIsStored(t *testing.T) {
	f := newFixture(t)
	f.putEnvironment("staging", `gpu_types: {t4: {node_selector: {model: t4}}, l4: {tolerations: [{key: gpu}]}}`)
	f.discover("staging", `capabilities: {
		knative: {max_scale_limit: 50, domain_template: "{{.Name}}-{{.Namespace}}.{{.Domain}}"}, storage_classes: [{name: fixed}, {name: fast}]}`)
	f.putEnvironment("bare", "")
	f.discover("bare", "capabilities: {}")
	f.putEnvironment("blind", "")
	f.discover("blind", "capabilities: {knative: {hpa: true}}")
	f.putEnvironment("plain", "service_runtime: kubernetes, ingress: {domain: a.test}")
	f.ok(with(volume("size: 2Gi, storage_class: fixed"), "name: db"))

	f.refuseAlike([]refusal{
		{service("environment: bare"), "spec.service", `needs Knative Serving, which the cluster of environment "bare" does not have`},
		{service("name: %s", long(51)), "name", "the limit is 63 characters"},
		{spec("service: {autoscaling: {metric: cpu}}"), "spec.service.autoscaling.metric", "needs Knative's HPA autoscaler"},
		{with(spec("service: {autoscaling: {metric: cpu}}"), "environment: blind"), "spec.service.autoscaling.metric", "needs metrics-server"},
		{spec("service: {initial_replicas: 0}"), "spec.service.initial_replicas", "allow-zero-initial-scale"},
		{spec("service: {max_replicas: 51}"), "spec.service.max_replicas", "max-scale-limit of 50"},
		{spec("service: {}, resources: {gpu: 1, gpu_type: t4}"), "spec.resources.gpu_type", "podspec-nodeselector"},
		{spec("service: {}, resources: {gpu: 1, gpu_type: l4}"), "spec.resources.gpu_type", "podspec-tolerations"},
		{spec("service: {}, init_containers: [{name: a}]"), "spec.init_containers", "podspec-init-containers"},
		{with(spec("service: {request_timeout: 1m}"), "environment: plain"), "spec.service.request_timeout", "needs Knative"},
		{with(spec("service: {min_replicas: 0}"), "environment: plain"), "spec.service.min_replicas", "0 needs Knative"},
		{spec("service: {}, route: {host: a.test, gateway: a/b}"), "spec.route", "Istio"},
		{spark(""), "spec.spark", "needs the Spark operator"},
		{volume("size: 1Gi"), "spec.volumes[0].storage_class", "no default storage class"},
		{volume("size: 1Gi, storage_class: slow"), "spec.volumes[0].storage_class", `"slow" is not among`},
		{with(volume("size: 1Gi"), "environment: bare"), "spec.volumes[0].storage_class", "has no storage class"},
		{with(volume("size: 1Gi, storage_class: fixed"), "name: db"), "spec.volumes[0].size", "cannot shrink"},
		{with(volume("size: 3Gi, storage_class: fixed"), "name: db"), "spec.volumes[0].size", "cannot grow"},
		{with(volume("size: 2Gi, storage_class: fast"), "name: db"), "spec.volumes[0].storage_class", "cannot change"},
	}...)
	f.ok(service("name: %s", long(50)))
}

func TestInvariant7ANamespaceIsLegalAndHasOneOwner(t *testing.T) {
	f := newFixture(t)
	for _, project := range []string{"kube", "knative", "default", "a", "a-b", long(56)} {
		f.ok(req("PutProject", "name: %s", project))
	}
	for _, environment := range []string{"system", "serving", "c", "b-c"} {
		f.putEnvironment(environment, "")
	}
	f.putEnvironment("plain", `namespace_template: "{project}"`)
	f.ok(req("PutEnvironment", "name: elsewhere, environment: {cluster: {%s, token: t}, namespace_template: '{project}-c'}", newFakeCluster(t).fields()))
	f.ok(service("project: a, environment: b-c"))
	assert.Equal(t, "a-b-c", f.deployment(service("project: a-b, environment: elsewhere")).GetStatus().GetNamespace(), "another cluster has its own names")

	f.refuseAlike([]refusal{
		{service("project: kube, environment: system"), "project", `"kube-system" in environment "system", which is reserved`},
		{service("project: knative, environment: serving"), "project", "is reserved"},
		{service("project: default, environment: plain"), "project", "is reserved"},
		{service("project: a-b, environment: c"), "project", `"a-b-c" in environment "c", which belongs to another project`},
		{service("project: %s", long(56)), "project", "longer than the limit of 63"},
		{req("PutEnvironment", "name: elsewhere, environment: {cluster: {%s, token: t}}", f.cluster.fields()), "cluster", "another environment already has"},
	}...)
}

func TestAllViolationsAreReportedAtOnce(t *testing.T) {
	newFixture(t).bothWays(func(t *testing.T, f fixture) {
		_, err := f.call(spec("service: {port: 0}, resources: {cpu: lots, memory: much}"))
		assert.Len(t, client.Violations(err), 3)
	})
}

func TestAnErrorFitsTheTrailersThatClientsAccept(t *testing.T) {
	newFixture(t).bothWays(func(_ *testing.T, f fixture) {
		for _, letter := range []string{"x", "é"} {
			huge := strings.Repeat(letter, 200)
			f.refused(spec("stateful: {ports: [%s]}", repeat(30, "{name: p#, port: 1, protocol: "+huge+huge+"}")), codes.InvalidArgument, " more")
			f.refused(spec("job: {}, env: {%s}", repeat(30, "#"+huge+": v")), codes.InvalidArgument, " more")
		}
		f.refused(req("GetProject", "name: %s", long(20000)), codes.NotFound, "does not exist")
		f.refused(service("deployment: {etag: %s}", long(20000)), codes.Aborted, "does not exist")
	})
}

func long(n int) string { return strings.Repeat("x", n) }

// repeat returns n items of a list or map, each with its index for #.
func repeat(n int, item string) string {
	items := make([]string, n)
	for i := range items {
		items[i] = strings.ReplaceAll(item, "#", fmt.Sprint(i))
	}
	return strings.Join(items, ", ")
}
