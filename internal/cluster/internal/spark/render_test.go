package spark_test

import (
	"strings"
	"testing"

	sparkv1 "github.com/kubeflow/spark-operator/v2/api/v1beta2"
	"github.com/stretchr/testify/assert"
	rbacv1 "k8s.io/api/rbac/v1"
	"k8s.io/apimachinery/pkg/util/validation"

	berthv1 "github.com/berth-ml/berth/api/berth/v1"
	"github.com/berth-ml/berth/internal/cluster/internal/fixture"
	"github.com/berth-ml/berth/internal/cluster/internal/spark"
	"github.com/berth-ml/berth/internal/cluster/internal/workload"
)

var kind spark.Kind

func run(spec string) workload.Workload {
	return fixture.Workload(1, spec).ForRun(&berthv1.Run{Id: "apply-1"})
}

func render(w workload.Workload) *sparkv1.SparkApplication {
	return kind.Render(w).(*sparkv1.SparkApplication)
}

func TestRenderPython(t *testing.T) {
	w := run(`{spark: {executor: {replicas: 2}}, args: [--day, monday], env: {MODE: fast}}`)

	fixture.AssertGolden(t, "python", append(spark.Access(w), render(w))...)
}

func TestRenderAJarWithGPUsAndDynamicAllocation(t *testing.T) {
	w := run(`{image_pull_policy: always, spark: {
		main: "local:///app/etl.jar", main_class: com.example.Etl, retries: 2, conf: {spark.sql.shuffle.partitions: "8"},
		driver: {cpu: "0.5", cpu_limit: "1"}, executor: {cpu: 2500m, memory: 4Gi, gpu: 2, ephemeral_storage: 10Gi, replicas: 2},
		dynamic_allocation: {min_executors: 1, max_executors: 5}}}`)
	w.Revision.GpuType = fixture.Parse[berthv1.GpuType]("{resource: nvidia.com/gpu, node_selector: {model: t4}}")

	fixture.AssertGolden(t, "jvm", render(w))
}

func TestMemoryReachesSparkInTheJVMsNotation(t *testing.T) {
	for size, want := range map[string]string{"2Gi": "2048m", "1.5G": "1431m", "1.1Gi": "1127m", "536870912": "512m"} {
		process := `{memory: "` + size + `", memory_overhead: "` + size + `"}`
		app := render(run("spark: {driver: " + process + ", executor: " + process + "}")).Spec

		assert.Equal(t, []string{want, want, want, want}, []string{*app.Driver.Memory, *app.Driver.MemoryOverhead, *app.Executor.Memory, *app.Executor.MemoryOverhead})
	}
}

func TestTheLongestNameLeavesRoomForWhatIsAppended(t *testing.T) {
	w := run("spark: {}")
	w.Deployment.Name = strings.Repeat("a", 52)

	for _, suffix := range []string{"-0123456789abcdef-driver-svc", "-0123456789abcdef-exec-10000", "-ui-svc"} {
		assert.Empty(t, validation.IsDNS1035Label(render(w).Name+suffix), suffix)
	}
}

func TestTheAccountThatTheDriverRunsAsGetsItsRights(t *testing.T) {
	for _, fields := range []string{"identity: {service_account: theirs}", "pod_overrides: {spec: {serviceAccountName: theirs}}"} {
		w := run("{spark: {}, " + fields + "}")

		assert.Equal(t, "theirs", *render(w).Spec.Driver.ServiceAccount, fields)
		assert.Equal(t, "theirs", workload.All[*rbacv1.RoleBinding](spark.Access(w))[0].Subjects[0].Name, fields)
	}
}

func TestTheDriverReservesItsLeastExecutors(t *testing.T) {
	for spec, want := range map[string]string{
		"executor: {replicas: 3}": `^{"pods":3,.*"memory":"1433Mi"`,
		"executor: {replicas: 3}, dynamic_allocation: {min_executors: 2, max_executors: 9}": `^{"pods":2,`,
		"dynamic_allocation: {max_executors: 9}":                                            `^{"pods":1,`,
	} {
		w := run("{spark: {" + spec + "}}")
		assert.NotContains(t, render(w).Spec.Driver.Template.Annotations, "berth.dev/reserve")
		w.Revision.Scheduler = "berth"
		assert.Regexp(t, want, render(w).Spec.Driver.Template.Annotations["berth.dev/reserve"])
	}
}
