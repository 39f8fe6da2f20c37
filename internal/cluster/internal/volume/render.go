// Package volume renders a deployment's volumes, and says which changes to them are safe.
package volume

import (
	"cmp"
	"slices"

	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	berthv1 "github.com/berth-ml/berth/api/berth/v1"
	"github.com/berth-ml/berth/internal/cluster/internal/workload"
)

// Sources returns the volumes of a pod that shares its new ones with the other pods.
func Sources(w workload.Workload) (volumes []corev1.Volume) {
	for _, v := range w.Spec().GetVolumes() {
		volume := corev1.Volume{Name: v.GetName()}
		if v.GetScratch() || v.GetSharedMemory() {
			volume.EmptyDir = emptyDir(v)
		} else {
			volume.PersistentVolumeClaim = &corev1.PersistentVolumeClaimVolumeSource{
				ClaimName: cmp.Or(v.GetClaim(), ClaimName(w, v.GetName())), ReadOnly: !isWritten(w.Spec(), v),
			}
		}
		volumes = append(volumes, volume)
	}
	return volumes
}

func isWritten(spec *berthv1.Spec, v *berthv1.Volume) bool {
	for _, c := range spec.ExtraContainers() {
		if slices.ContainsFunc(c.GetMounts(), func(m *berthv1.Mount) bool { return m.GetVolume() == v.GetName() && !m.GetReadOnly() }) {
			return true
		}
	}
	return v.GetMountPath() != "" && !v.GetReadOnly()
}

func emptyDir(v *berthv1.Volume) *corev1.EmptyDirVolumeSource {
	source := &corev1.EmptyDirVolumeSource{}
	if v.GetSharedMemory() {
		source.Medium = corev1.StorageMediumMemory
	}
	if v.GetSize() != "" {
		source.SizeLimit = new(workload.Bytes(v.GetSize()))
	}
	return source
}

// ClaimName returns the name of a new volume's claim. A StatefulSet adds the replica's number to it.
func ClaimName(w workload.Workload, volume string) string {
	return volume + "-" + w.Deployment.GetName()
}

// Templates returns a claim for each new volume, under the volume's name. They
// lack the deployment's uid, since a later one of its name takes them up again.
func Templates(w workload.Workload) (claims []corev1.PersistentVolumeClaim) {
	for _, v := range w.Spec().GetVolumes() {
		if !v.IsNew() {
			continue
		}
		claim := corev1.PersistentVolumeClaim{
			ObjectMeta: metav1.ObjectMeta{Name: v.GetName(), Labels: w.Selector()},
			Spec: corev1.PersistentVolumeClaimSpec{
				AccessModes: []corev1.PersistentVolumeAccessMode{corev1.ReadWriteOnce},
				Resources:   corev1.VolumeResourceRequirements{Requests: corev1.ResourceList{corev1.ResourceStorage: workload.Bytes(v.GetSize())}},
			},
		}
		if v.GetAccessMode() == "read_write_many" {
			claim.Spec.AccessModes[0] = corev1.ReadWriteMany
		}
		if class := v.GetStorageClass(); class != "" {
			claim.Spec.StorageClassName = &class
		}
		claims = append(claims, claim)
	}
	return claims
}

// Shared returns the claims that Berth creates itself. A StatefulSet creates its own.
func Shared(w workload.Workload) (claims []*corev1.PersistentVolumeClaim) {
	if w.Spec().GetStateful() != nil {
		return nil
	}
	for _, claim := range Templates(w) {
		claim.Name, claim.Namespace = ClaimName(w, claim.Name), w.Namespace()
		claims = append(claims, &claim)
	}
	return claims
}
