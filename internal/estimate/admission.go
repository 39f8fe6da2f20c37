package estimate

import (
	"cmp"
	"fmt"
	"maps"
	"slices"

	corev1 "k8s.io/api/core/v1"
	nodev1 "k8s.io/api/node/v1"
	schedulingv1 "k8s.io/api/scheduling/v1"
	storagev1 "k8s.io/api/storage/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/labels"
	"k8s.io/component-helpers/storage/ephemeral"
	"k8s.io/utils/ptr"

	"github.com/berth-ml/berth/internal/capacity/fit"
)

// admission does to a new pod what the API server and its controllers would.
type admission struct {
	unread []string
	limits []corev1.LimitRangeItem
	// priorities has the default under the empty name.
	priorities map[string]*schedulingv1.PriorityClass
	runtimes   map[string]*nodev1.RuntimeClass
	// claims are those of the pod's namespace.
	claims       map[string]*corev1.PersistentVolumeClaim
	defaultClass string
}

func newAdmission(unread []string) admission {
	return admission{
		unread: unread, priorities: map[string]*schedulingv1.PriorityClass{}, runtimes: map[string]*nodev1.RuntimeClass{},
		claims: map[string]*corev1.PersistentVolumeClaim{},
	}
}

func (a *admission) addPriority(class *schedulingv1.PriorityClass) {
	if a.priorities[class.Name] = class; class.GlobalDefault {
		a.priorities[""] = class
	}
}

// addClass returns the class as one that waits for a pod. A volume that is made
// at once is made in time too, in a zone that cannot be foretold.
func (a *admission) addClass(class *storagev1.StorageClass) *storagev1.StorageClass {
	if class.Annotations["storageclass.kubernetes.io/is-default-class"] == "true" {
		a.defaultClass = class.Name
	}
	class = class.DeepCopy()
	class.VolumeBindingMode = new(storagev1.VolumeBindingWaitForFirstConsumer)
	return class
}

// admit returns the pod of a template, and why the API server would refuse it, if it would.
func (a *admission) admit(namespace string, template *corev1.PodTemplateSpec) (*corev1.Pod, error) {
	pod := fit.FromTemplate(namespace, template).Pod
	for _, c := range slices.Concat(pod.Spec.InitContainers, pod.Spec.Containers) {
		for _, limit := range a.limits {
			for name, amount := range limit.DefaultRequest {
				if _, asked := c.Resources.Requests[name]; !asked && limit.Type == corev1.LimitTypeContainer {
					c.Resources.Requests[name] = amount
				}
			}
		}
	}
	if affinity := pod.Spec.Affinity; affinity != nil {
		narrow(ptr.Deref(affinity.PodAffinity, corev1.PodAffinity{}).RequiredDuringSchedulingIgnoredDuringExecution, pod.Labels)
		narrow(ptr.Deref(affinity.PodAntiAffinity, corev1.PodAntiAffinity{}).RequiredDuringSchedulingIgnoredDuringExecution, pod.Labels)
	}
	if pod.Spec.NodeName != "" {
		pin(&pod.Spec)
	}
	return pod, cmp.Or(a.prioritize(&pod.Spec), a.giveRuntime(&pod.Spec))
}

// pin has a pod that names its node ask for it, as the kubelet still refuses one that it has no room for.
func pin(spec *corev1.PodSpec) {
	named := corev1.NodeSelectorRequirement{Key: metav1.ObjectNameField, Operator: corev1.NodeSelectorOpIn, Values: []string{spec.NodeName}}
	spec.NodeName, spec.PreemptionPolicy, spec.Affinity = "", new(corev1.PreemptNever), &corev1.Affinity{NodeAffinity: &corev1.NodeAffinity{
		RequiredDuringSchedulingIgnoredDuringExecution: &corev1.NodeSelector{NodeSelectorTerms: []corev1.NodeSelectorTerm{{MatchFields: []corev1.NodeSelectorRequirement{named}}}},
	}}
	spec.Tolerations = append(spec.Tolerations, corev1.Toleration{Operator: corev1.TolerationOpExists, Effect: corev1.TaintEffectNoSchedule})
}

// narrow merges the keys that terms name into their selectors.
func narrow(terms []corev1.PodAffinityTerm, own map[string]string) {
	for _, term := range terms {
		for operator, keys := range map[metav1.LabelSelectorOperator][]string{metav1.LabelSelectorOpIn: term.MatchLabelKeys, metav1.LabelSelectorOpNotIn: term.MismatchLabelKeys} {
			for _, key := range keys {
				if value, has := own[key]; has && term.LabelSelector != nil {
					term.LabelSelector.MatchExpressions = append(term.LabelSelector.MatchExpressions, metav1.LabelSelectorRequirement{Key: key, Operator: operator, Values: []string{value}})
				}
			}
		}
	}
}

func (a *admission) prioritize(spec *corev1.PodSpec) error {
	if class := a.priorities[spec.PriorityClassName]; class != nil {
		spec.Priority, spec.PreemptionPolicy = &class.Value, cmp.Or(spec.PreemptionPolicy, class.PreemptionPolicy)
	} else if spec.PriorityClassName != "" && !slices.Contains(a.unread, "priorityclasses") {
		return fmt.Errorf("the cluster has no priority class %q", spec.PriorityClassName)
	}
	return nil
}

func (a *admission) giveRuntime(spec *corev1.PodSpec) error {
	if spec.RuntimeClassName == nil || slices.Contains(a.unread, "runtimeclasses") {
		return nil
	}
	class := a.runtimes[*spec.RuntimeClassName]
	if class == nil {
		return fmt.Errorf("the cluster has no runtime class %q", *spec.RuntimeClassName)
	}
	scheduling := ptr.Deref(class.Scheduling, nodev1.Scheduling{})
	spec.Overhead = maps.Clone(ptr.Deref(class.Overhead, nodev1.Overhead{}).PodFixed)
	spec.NodeSelector, spec.Tolerations = labels.Merge(spec.NodeSelector, scheduling.NodeSelector), append(spec.Tolerations, scheduling.Tolerations...)
	return nil
}

// mount gives a named pod its own claims, and returns those of all its claims that have yet to be created.
func (a *admission) mount(pod *corev1.Pod, own []corev1.PersistentVolumeClaim, shared []*corev1.PersistentVolumeClaim) (created []any) {
	wanted := map[string]corev1.PersistentVolumeClaimSpec{}
	for _, claim := range shared {
		wanted[claim.Name] = claim.Spec
	}
	volumes := slices.Clone(pod.Spec.Volumes)
	for _, claim := range own {
		name := claim.Name + "-" + pod.Name
		wanted[name], volumes = claim.Spec, append(volumes, claimVolume(name))
	}
	blind := slices.ContainsFunc([]string{"persistentvolumeclaims", "persistentvolumes", "storageclasses"}, func(r string) bool { return slices.Contains(a.unread, r) })
	pod.Spec.Volumes = nil
	for _, v := range volumes {
		if v.Ephemeral != nil && v.Ephemeral.VolumeClaimTemplate != nil {
			name := ephemeral.VolumeClaimName(pod, &v)
			wanted[name], v = v.Ephemeral.VolumeClaimTemplate.Spec, claimVolume(name)
		}
		if v.PersistentVolumeClaim != nil {
			name := v.PersistentVolumeClaim.ClaimName
			spec, ours := wanted[name]
			fresh := ours && a.claims[name] == nil
			// The first pod would tie a new volume to its node, from where one for many reaches the others.
			if blind || fresh && slices.Contains(spec.AccessModes, corev1.ReadWriteMany) {
				continue
			} else if fresh {
				spec.StorageClassName = cmp.Or(spec.StorageClassName, &a.defaultClass)
				created = append(created, &corev1.PersistentVolumeClaim{ObjectMeta: metav1.ObjectMeta{Namespace: pod.Namespace, Name: name}, Spec: spec})
			}
		}
		pod.Spec.Volumes = append(pod.Spec.Volumes, v)
	}
	return created
}

func claimVolume(name string) corev1.Volume {
	return corev1.Volume{Name: name, VolumeSource: corev1.VolumeSource{PersistentVolumeClaim: &corev1.PersistentVolumeClaimVolumeSource{ClaimName: name}}}
}
