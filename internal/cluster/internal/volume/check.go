package volume

import (
	"fmt"
	"slices"

	berthv1 "github.com/berth-ml/berth/api/berth/v1"
	"github.com/berth-ml/berth/internal/cluster/internal/workload"
)

const wayForward = "add a volume under a new name and copy the data"

// Check refuses volumes that the cluster cannot provide, and changes that it
// cannot make to one with data on it.
func Check(w workload.Workload, previous *berthv1.Revision, capabilities *berthv1.Capabilities) workload.Violations {
	var v workload.Violations
	before := previous.GetSpec().GetVolumes()
	if w.Deployment.GetStatus().GetReason() == berthv1.ReasonConflict && !w.Applied() {
		before = nil // The cluster never had those, and this may be their correction.
	}
	for i, volume := range w.Spec().GetVolumes() {
		field := fmt.Sprintf("spec.volumes[%d]", i)
		switch j := slices.IndexFunc(before, func(b *berthv1.Volume) bool { return b.IsNew() && b.GetName() == volume.GetName() }); {
		case !volume.IsNew():
		case j >= 0:
			checkChange(&v, field, before[j], volume, capabilities)
		case capabilities != nil && storageClass(volume, capabilities) == nil:
			v.Add(field+".storage_class", "%s", missingClass(volume, capabilities))
		}
	}
	return v
}

func checkChange(v *workload.Violations, field string, before, after *berthv1.Volume, capabilities *berthv1.Capabilities) {
	class := storageClass(before, capabilities)
	if before.GetStorageClass() != after.GetStorageClass() && (class == nil || class != storageClass(after, capabilities)) {
		v.Add(field+".storage_class", "cannot change once the volume exists; %s", wayForward)
	}
	if before.GetAccessMode() != after.GetAccessMode() {
		v.Add(field+".access_mode", "cannot change once the volume exists; %s", wayForward)
	}
	switch size := workload.Bytes(after.GetSize()); size.Cmp(workload.Bytes(before.GetSize())) {
	case -1:
		v.Add(field+".size", "cannot shrink from %s to %s; %s", before.GetSize(), after.GetSize(), wayForward)
	case 1:
		if class != nil && !class.GetExpandable() {
			v.Add(field+".size", "cannot grow from %s, as storage class %q does not allow expansion; %s", before.GetSize(), class.GetName(), wayForward)
		}
	}
}

func storageClass(volume *berthv1.Volume, capabilities *berthv1.Capabilities) *berthv1.StorageClass {
	for _, class := range capabilities.GetStorageClasses() {
		if class.GetName() == volume.GetStorageClass() || volume.GetStorageClass() == "" && class.GetIsDefault() {
			return class
		}
	}
	return nil
}

func missingClass(volume *berthv1.Volume, capabilities *berthv1.Capabilities) string {
	var names []string
	for _, class := range capabilities.GetStorageClasses() {
		names = append(names, class.GetName())
	}
	if len(names) == 0 {
		return "the cluster has no storage class; its admin has to add one"
	}
	if volume.GetStorageClass() == "" {
		return fmt.Sprintf("is required, as the cluster has no default storage class; it has %q", names)
	}
	return fmt.Sprintf("%q is not among the cluster's storage classes %q", volume.GetStorageClass(), names)
}
