package pod

import (
	"cmp"
	"encoding/json"
	"fmt"

	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/labels"

	berthv1 "github.com/berth-ml/berth/api/berth/v1"
	capacityv1 "github.com/berth-ml/berth/api/capacity/v1alpha1"
	"github.com/berth-ml/berth/internal/cluster/internal/workload"
)

// askCell sends the pod to the node of the cells, where annotations say what labels would elsewhere.
func askCell(template *corev1.PodTemplateSpec, w workload.Workload) {
	cell := w.Spec().GetCell()
	if cell == nil {
		return
	}
	template.Spec.NodeSelector = labels.Merge(w.Spec().GetScheduling().GetNodeSelector(), labels.Set{capacityv1.LabelCells: "true"})
	template.Spec.Tolerations = append(template.Spec.Tolerations, corev1.Toleration{Key: capacityv1.TaintCells, Operator: corev1.TolerationOpExists})
	wishes := map[string]string{
		capacityv1.CellInstanceType: cell.GetMachineType(),
		capacityv1.CellGPUType:      cmp.Or(w.Revision.GetGpuType().GetNodeSelector()[capacityv1.LabelGPUType], w.Spec().GetResources().GetGpuType()),
	}
	if cell.GetOrOnDemand() {
		wishes[capacityv1.CellLaunchType] = "prefer-spot"
	} else if cell.GetSpot() {
		wishes[capacityv1.CellLaunchType] = "spot"
	}
	if cell.GetDisk() != "" {
		wishes[capacityv1.CellVolumeSize] = new(workload.Bytes(cell.GetDisk())).String()
	}
	for name, value := range wishes {
		if value != "" {
			metav1.SetMetaDataAnnotation(&template.ObjectMeta, capacityv1.CellPrefix+name, value)
		}
	}
}

func checkCell(v *workload.Violations, w workload.Workload) {
	spec := w.Spec()
	if spec.GetCell() == nil {
		return
	}
	for i, volume := range spec.GetVolumes() {
		if !volume.GetScratch() && !volume.GetSharedMemory() {
			v.Add(fmt.Sprintf("spec.volumes[%d]", i), "cannot be mounted in a cell, which has only scratch and shared_memory; keep lasting data in object storage")
		}
	}
	if disk := spec.GetCell().GetDisk(); disk != "" && (new(workload.Bytes(disk)).CmpInt64(1<<30) < 0 || new(workload.Bytes(disk)).CmpInt64(64<<40) > 0) {
		v.Add("spec.cell.disk", "%s is not from 1Gi to 64Ti", disk)
	}
	if Shares(w) {
		v.Add("spec.resources.gpu_type", "is shared, and a cell has whole GPUs for one pod")
	}
	const alone = "has no meaning in a cell, where each pod has a machine of its own"
	if len(spec.GetScheduling().GetPodAffinity()) > 0 {
		v.Add("spec.scheduling.pod_affinity", alone)
	}
	if len(spec.GetScheduling().GetTopologySpread()) > 0 {
		v.Add("spec.scheduling.topology_spread", alone)
	}
}

func cellOf(pod *corev1.Pod) *berthv1.CellStatus {
	var s capacityv1.CellSummary
	if json.Unmarshal([]byte(pod.Annotations[capacityv1.AnnotationCell]), &s) != nil {
		return nil
	}
	return &berthv1.CellStatus{Name: s.Name, Instance: s.Instance, MachineType: s.Type, Market: workload.Market(s.Market), Zone: s.Zone, UsdPerHour: s.USDPerHour}
}

// cellless returns why a pod on the node of the cells has none, or nil.
func cellless(pod *corev1.Pod) *workload.Problem {
	switch c := condition(pod, capacityv1.ConditionMachineComing); {
	case pod.Spec.NodeSelector[capacityv1.LabelCells] == "" || pod.Spec.NodeName == "" || c.Status == "":
		return nil
	case c.Status == corev1.ConditionTrue:
		return &workload.Problem{Reason: berthv1.ReasonBooting, Message: "waiting for a cell: " + c.Message}
	case c.Reason == capacityv1.ReasonCellRefused:
		return &workload.Problem{Reason: berthv1.ReasonCannotStart, Message: "no cell can run the pod: " + c.Message, Fatal: true}
	default:
		return &workload.Problem{Reason: berthv1.ReasonUnschedulable, Message: "waiting for a cell: " + c.Message}
	}
}
