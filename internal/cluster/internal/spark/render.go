// Package spark runs a deployment's runs as SparkApplications of the Kubeflow Spark operator.
package spark

import (
	"fmt"
	"path"

	sparkv1 "github.com/kubeflow/spark-operator/v2/api/v1beta2"
	"google.golang.org/protobuf/proto"
	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/api/resource"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/utils/ptr"

	berthv1 "github.com/berth-ml/berth/api/berth/v1"
	capacityv1 "github.com/berth-ml/berth/api/capacity/v1alpha1"
	"github.com/berth-ml/berth/internal/cluster/internal/pod"
	"github.com/berth-ml/berth/internal/cluster/internal/workload"
)

// Kind is the kind "spark".
type Kind struct{}

const (
	// The operator looks for these containers in the templates.
	driverContainer   = "spark-kubernetes-driver"
	executorContainer = "spark-kubernetes-executor"

	// maxName leaves room for what Spark appends to name the driver's pod and Service.
	maxName = 35

	retrySeconds = 10
)

// Render returns the run's SparkApplication. Nothing may apply it again, since
// the operator takes any edit but that of suspend for a wish to run it again.
func (Kind) Render(w workload.Workload) workload.Object {
	spec := w.Spec().GetSpark()
	driver, executor := Processes(w)
	app := &sparkv1.SparkApplication{
		ObjectMeta: w.RunMeta(maxName),
		Spec: sparkv1.SparkApplicationSpec{
			Suspend:             new(true),
			Type:                sparkv1.SparkApplicationTypeJava,
			Mode:                sparkv1.DeployModeCluster,
			SparkVersion:        spec.GetVersion(),
			Image:               new(w.Spec().GetImage()),
			MainApplicationFile: new(spec.GetMain()),
			Arguments:           w.Spec().GetArgs(),
			SparkConf:           spec.GetConf(),
			RestartPolicy:       restartPolicy(spec.GetRetries()),
			Driver:              sparkv1.DriverSpec{SparkPodSpec: podSpec(driver, spec.GetDriver(), driverContainer), CoreRequest: new(cores(spec.GetDriver().GetCpu()))},
			Executor: sparkv1.ExecutorSpec{
				SparkPodSpec: podSpec(executor, spec.GetExecutor(), executorContainer),
				CoreRequest:  new(cores(spec.GetExecutor().GetCpu())),
			},
		},
	}
	if w.Revision.GetScheduler() == capacityv1.SchedulerName {
		reserve(app.Spec.Driver.Template, app.Spec.Executor.Template, spec)
	}
	if spec.GetMainClass() != "" {
		app.Spec.MainClass = new(spec.GetMainClass())
	} else if path.Ext(spec.GetMain()) == ".py" {
		app.Spec.Type = sparkv1.SparkApplicationTypePython
	}
	// Spark sets this over the template's.
	if policy := pod.Template(driver).Spec.Containers[0].ImagePullPolicy; policy != "" {
		app.Spec.ImagePullPolicy = new(string(policy))
	}
	if replicas, dynamic := spec.GetExecutor().GetReplicas(), spec.GetDynamicAllocation(); dynamic == nil {
		app.Spec.Executor.Instances = &replicas
	} else {
		app.Spec.DynamicAllocation = &sparkv1.DynamicAllocation{
			Enabled: true, InitialExecutors: &replicas, MinExecutors: new(dynamic.GetMinExecutors()), MaxExecutors: new(dynamic.GetMaxExecutors()),
			ShuffleTrackingEnabled: new(true), // Kubernetes has no external shuffle service.
		}
	}
	return app
}

// Companions returns nothing: Spark creates the driver's Service itself.
func (Kind) Companions(workload.Workload) []workload.Object { return nil }

// Suspended reports whether the application has yet to be released.
func (Kind) Suspended(object workload.Object) bool {
	return ptr.Deref(object.(*sparkv1.SparkApplication).Spec.Suspend, false)
}

// Processes returns the driver and an executor, each as a workload of one pod.
func Processes(w workload.Workload) (driver, executor workload.Workload) {
	spec := w.Spec().GetSpark()
	var extra int64
	for _, key := range memorySettings {
		size, _ := settingMebibytes(key, spec.GetConf()[key]) // Check has refused what is no size.
		extra += size
	}
	return process(w, spec.GetDriver(), w.Revision.GetDriverGpuType(), 0), process(w, spec.GetExecutor(), w.Revision.GetGpuType(), extra)
}

func process(w workload.Workload, p *berthv1.SparkProcess, gpu *berthv1.GpuType, extraMebibytes int64) workload.Workload {
	memory := fmt.Sprintf("%dMi", mebibytes(p.GetMemory())+mebibytes(p.GetMemoryOverhead())+extraMebibytes)
	w.Revision = proto.CloneOf(w.Revision)
	w.Revision.GpuType, w.Spec().Args = gpu, nil
	w.Spec().Resources = &berthv1.Resources{
		Cpu: p.GetCpu(), CpuLimit: p.GetCpuLimit(), Memory: memory, MemoryLimit: memory, Gpu: p.Gpu, EphemeralStorage: p.GetEphemeralStorage(),
	}
	return w
}

func podSpec(w workload.Workload, p *berthv1.SparkProcess, container string) sparkv1.SparkPodSpec {
	template := pod.Override(w, pod.Template(w))
	for i := range template.Spec.Containers {
		if c := &template.Spec.Containers[i]; c.Name == pod.Main {
			c.Name = container
		}
	}
	metav1.SetMetaDataAnnotation(&template.ObjectMeta, pod.AnnotationMain, container)
	template.Spec.RestartPolicy = corev1.RestartPolicyNever

	cpu := resource.MustParse(p.GetCpu())
	spec := sparkv1.SparkPodSpec{
		Template:       &template,
		ServiceAccount: new(template.Spec.ServiceAccountName),
		Cores:          new(int32(cpu.Value())), // The tasks at once, rounded up.
		Memory:         new(jvmSize(p.GetMemory())),
		MemoryOverhead: new(jvmSize(p.GetMemoryOverhead())),
	}
	if p.GetCpuLimit() != "" {
		spec.CoreLimit = new(cores(p.GetCpuLimit()))
	}
	return spec
}

func restartPolicy(retries int32) sparkv1.RestartPolicy {
	if retries == 0 {
		return sparkv1.RestartPolicy{Type: sparkv1.RestartPolicyNever}
	}
	return sparkv1.RestartPolicy{
		Type:             sparkv1.RestartPolicyOnFailure,
		OnFailureRetries: &retries, OnFailureRetryInterval: new(int64(retrySeconds)),
		OnSubmissionFailureRetries: &retries, OnSubmissionFailureRetryInterval: new(int64(retrySeconds)),
	}
}

func cores(amount string) string { return new(resource.MustParse(amount)).String() }

// jvmSize writes a size as the JVM does, to which 2Gi is no number and 2G is 2Gi.
func jvmSize(size string) string { return fmt.Sprintf("%dm", mebibytes(size)) }

func mebibytes(size string) int64 { return (new(workload.Bytes(size)).Value() + 1<<20 - 1) >> 20 }
