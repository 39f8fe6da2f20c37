package cluster

import (
	sparkv1 "github.com/kubeflow/spark-operator/v2/api/v1beta2"
	appsv1 "k8s.io/api/apps/v1"
	batchv1 "k8s.io/api/batch/v1"
	corev1 "k8s.io/api/core/v1"
	"k8s.io/utils/ptr"
	"knative.dev/serving/pkg/apis/autoscaling"
	servingv1 "knative.dev/serving/pkg/apis/serving/v1"

	berthv1 "github.com/berth-ml/berth/api/berth/v1"
	"github.com/berth-ml/berth/internal/cluster/internal/service"
	"github.com/berth-ml/berth/internal/cluster/internal/volume"
	"github.com/berth-ml/berth/internal/cluster/internal/workload"
)

// A Lineup is the pods of a revision or, for a kind with runs, those of one run.
type Lineup struct {
	Name, Namespace string
	// Sets start in their order.
	Sets []PodSet
	// Claims are those that Berth creates for all of the pods.
	Claims []*corev1.PersistentVolumeClaim
	// Surge is how many new pods have to start before an old one goes.
	Surge int32
	// Divisible is set if one pod at a time would get the work done.
	Divisible bool

	w workload.Workload
}

// A PodSet is equal pods.
type PodSet struct {
	Template corev1.PodTemplateSpec
	// Start is how many have to get nodes for it to begin. It then has from Min to Max.
	Start, Min, Max int32
	// Claims are made for each pod, as a StatefulSet does.
	Claims []corev1.PersistentVolumeClaim
}

// Owns reports whether a pod is the deployment's, and so stays or is replaced. Those of earlier runs are as any other's.
func (l Lineup) Owns(pod *corev1.Pod) bool { return l.w.Run == "" && l.w.Owns(pod) }

// Has reports whether a pod that the lineup owns is one of the set already.
func (s PodSet) Has(pod *corev1.Pod) bool {
	return workload.RevisionOf(pod) == workload.RevisionOf(&s.Template)
}

// LineupOf reads the pods from the objects that would be applied over a snapshot.
func LineupOf(installation string, deployment *berthv1.Deployment, revision *berthv1.Revision, snapshot *Snapshot) Lineup {
	w := workload.Workload{Installation: installation, Deployment: deployment, Revision: revision}
	if deployment.HasRuns() {
		w = w.ForRun(exampleRun(revision))
	}
	l := Lineup{Name: deployment.GetName(), Namespace: w.Namespace(), Claims: volume.Shared(w), w: w}
	for _, object := range render(w, snapshot.live) {
		switch o := object.(type) {
		case *servingv1.Service:
			l.addKnative(o)
		case *appsv1.Deployment:
			l.addPlain(o, snapshot)
		case *appsv1.StatefulSet:
			n := *o.Spec.Replicas
			l.Sets = []PodSet{{Template: o.Spec.Template, Start: n, Min: n, Max: n, Claims: o.Spec.VolumeClaimTemplates}}
		case *batchv1.Job:
			n := min(*o.Spec.Parallelism, *o.Spec.Completions)
			l.Sets, l.Divisible = []PodSet{{Template: o.Spec.Template, Start: n, Min: n, Max: n}}, w.Spec().GetJob().GetNodes() == 0
		case *sparkv1.SparkApplication:
			l.addSpark(&o.Spec)
		}
	}
	if w.Recreates() {
		l.Surge = 0
	}
	return l
}

func (l *Lineup) addKnative(rendered *servingv1.Service) {
	for _, of := range append(l.w.TrafficRevisions(), l.w) {
		spec := of.Spec().GetService()
		set := PodSet{Template: service.WithQueueProxy(of), Start: spec.GetMinReplicas(), Min: spec.GetMinReplicas(), Max: spec.GetMaxReplicas()}
		if of.Revision == l.w.Revision {
			// One that scales to zero still needs a pod to answer.
			set.Start = max(set.Start, 1)
			if !of.WasReady() && of.Revision.GetPodsRevision() == 0 {
				set.Start = max(set.Start, workload.Int(rendered.Spec.Template.Annotations[autoscaling.InitialScaleAnnotationKey]))
			}
		}
		// Knative gives its sidecar this much where nothing says otherwise.
		sidecar := &set.Template.Spec.Containers[len(set.Template.Spec.Containers)-1].Resources
		sidecar.Requests = merged(corev1.ResourceList{corev1.ResourceCPU: defaultRequests()[corev1.ResourceCPU]}, sidecar.Requests)
		l.Sets, l.Surge = append(l.Sets, set), l.Surge+set.Start
	}
}

func (l *Lineup) addPlain(rendered *appsv1.Deployment, snapshot *Snapshot) {
	spec, replicas := l.w.Spec().GetService(), rendered.Spec.Replicas
	if live, exists := snapshot.counterpart(rendered).(*appsv1.Deployment); exists && replicas == nil {
		replicas = live.Spec.Replicas // The autoscaler's.
	}
	start := min(ptr.Deref(replicas, 1), spec.GetMaxReplicas())
	l.Sets, l.Surge = []PodSet{{Template: rendered.Spec.Template, Start: start, Min: spec.GetMinReplicas(), Max: spec.GetMaxReplicas()}}, (start+3)/4
}

func (l *Lineup) addSpark(app *sparkv1.SparkApplicationSpec) {
	n := ptr.Deref(app.Executor.Instances, 0)
	executors := PodSet{Template: *app.Executor.Template, Start: n, Min: n, Max: n}
	if dynamic := app.DynamicAllocation; dynamic != nil {
		executors.Start, executors.Min, executors.Max = max(*dynamic.MinExecutors, 1), *dynamic.MinExecutors, *dynamic.MaxExecutors
	}
	l.Sets = []PodSet{{Template: *app.Driver.Template, Start: 1, Min: 1, Max: 1}, executors}
}
