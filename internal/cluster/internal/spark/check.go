package spark

import (
	"fmt"
	"maps"
	"path"
	"slices"
	"strings"

	berthv1 "github.com/berth-ml/berth/api/berth/v1"
	"github.com/berth-ml/berth/internal/cluster/internal/pod"
	"github.com/berth-ml/berth/internal/cluster/internal/workload"
)

// minHeap is a round size above the 450 MiB without which Spark does not start.
const minHeap = 512

// Check refuses what Spark, or this cluster's operator, cannot run.
func (Kind) Check(w workload.Workload, capabilities *berthv1.Capabilities) (v workload.Violations) {
	spec := w.Spec().GetSpark()
	switch extension := path.Ext(spec.GetMain()); {
	case !isReachable(spec.GetMain()):
		v.Add("spec.spark.main", "%q must be a URL; for a file in the image or in files, write local:///path", spec.GetMain())
	case extension == ".py" && spec.GetMainClass() != "":
		v.Add("spec.spark.main_class", "is for a jar, not for a Python script")
	case extension != ".py" && spec.GetMainClass() == "":
		v.Add("spec.spark.main_class", "is required, as main is not a .py file")
	}
	if heap := spec.GetDriver().GetMemory(); mebibytes(heap) < minHeap {
		v.Add("spec.spark.driver.memory", "%s is below Spark's minimum of %dMi", heap, minHeap)
	}
	if heap := spec.GetExecutor().GetMemory(); mebibytes(heap) < minHeap {
		v.Add("spec.spark.executor.memory", "%s is below Spark's minimum of %dMi", heap, minHeap)
	}
	shares := w.Revision.GetGpuType().GetShared() || w.Revision.GetDriverGpuType().GetShared()
	for _, key := range slices.Sorted(maps.Keys(spec.GetConf())) {
		if problem := checkSetting(spec, key); problem != "" {
			v.Add(fmt.Sprintf("spec.spark.conf[%q]", key), "%s", problem)
		} else if shares && (deviceSetting.MatchString(key) || strings.HasSuffix(key, "Env."+pod.VisibleDevices)) {
			v.Add(fmt.Sprintf("spec.spark.conf[%q]", key), "would have Spark pick devices, which Berth does with a shared gpu_type")
		}
	}

	switch operator := capabilities.GetSpark(); {
	case capabilities == nil:
	case operator == nil:
		v.Add("spec.spark", "needs the Spark operator, which %s does not have", w.Where())
	case !operator.GetSuspend():
		v.Add("spec.spark", "needs version 2.4 or later of the Spark operator, as that of %s cannot suspend an application", w.Where())
	case !operator.GetWebhook():
		v.Add("spec.spark", "needs the Spark operator's webhook, which %s does not have", w.Where())
	}
	return v
}
