package pod

import (
	"fmt"
	"maps"
	"slices"
	"strconv"

	corev1 "k8s.io/api/core/v1"

	berthv1 "github.com/berth-ml/berth/api/berth/v1"
	"github.com/berth-ml/berth/internal/cluster/internal/workload"
)

// AnnotationSecretVersion is the id of the values that a rendered Secret is to
// be filled with. Rendering never sees them, so no name or hash depends on them.
const AnnotationSecretVersion = "berth.dev/secret-version"

const filesVolume = "berth-files"

// Config renders the ConfigMap and the Secrets that the pod needs. They are
// immutable and named after what they hold, so a change rolls the pods, and a
// revision that still serves keeps its own.
func Config(w workload.Workload) (objects []workload.Object) {
	if files := w.Spec().GetFiles(); len(files) > 0 {
		data := map[string]string{}
		for i, path := range slices.Sorted(maps.Keys(files)) {
			data[fileKey(i)] = files[path]
		}
		objects = append(objects, &corev1.ConfigMap{ObjectMeta: w.Meta(filesName(w)), Immutable: new(true), Data: data})
	}
	for _, name := range slices.Sorted(maps.Keys(w.Revision.GetSecrets())) {
		secret := &corev1.Secret{ObjectMeta: w.Meta(secretName(w, name)), Immutable: new(true), Type: secretType(w, name)}
		secret.Annotations = map[string]string{AnnotationSecretVersion: w.Revision.GetSecrets()[name].GetId()}
		objects = append(objects, secret)
	}
	return objects
}

func configVolumes(w workload.Workload) (volumes []corev1.Volume) {
	if len(w.Spec().GetFiles()) > 0 {
		source := &corev1.ConfigMapVolumeSource{LocalObjectReference: corev1.LocalObjectReference{Name: filesName(w)}}
		volumes = append(volumes, corev1.Volume{Name: filesVolume, VolumeSource: corev1.VolumeSource{ConfigMap: source}})
	}
	mounted := map[string]bool{}
	for _, value := range w.Spec().GetSecretFiles() {
		mounted[value.GetSecret()] = true
	}
	for _, secret := range slices.Sorted(maps.Keys(mounted)) {
		source := &corev1.SecretVolumeSource{SecretName: secretName(w, secret)}
		volumes = append(volumes, corev1.Volume{Name: secretVolume(secret), VolumeSource: corev1.VolumeSource{Secret: source}})
	}
	return volumes
}

// configMounts makes each file a mount of its own, which leaves the rest of its
// directory as the image has it.
func configMounts(w workload.Workload) (mounts []corev1.VolumeMount) {
	for i, path := range slices.Sorted(maps.Keys(w.Spec().GetFiles())) {
		mounts = append(mounts, corev1.VolumeMount{Name: filesVolume, MountPath: path, SubPath: fileKey(i), ReadOnly: true})
	}
	for _, path := range slices.Sorted(maps.Keys(w.Spec().GetSecretFiles())) {
		value := w.Spec().GetSecretFiles()[path]
		mounts = append(mounts, corev1.VolumeMount{Name: secretVolume(value.GetSecret()), MountPath: path, SubPath: value.GetKey(), ReadOnly: true})
	}
	return mounts
}

func secretEnv(w workload.Workload, values map[string]*berthv1.SecretValue) (vars []corev1.EnvVar) {
	for _, name := range slices.Sorted(maps.Keys(values)) {
		vars = append(vars, corev1.EnvVar{Name: name, ValueFrom: &corev1.EnvVarSource{SecretKeyRef: &corev1.SecretKeySelector{
			LocalObjectReference: corev1.LocalObjectReference{Name: secretName(w, values[name].GetSecret())}, Key: values[name].GetKey(),
		}}})
	}
	return vars
}

func pullSecrets(w workload.Workload) (secrets []corev1.LocalObjectReference) {
	for _, name := range w.Spec().GetImagePullSecrets() {
		secrets = append(secrets, corev1.LocalObjectReference{Name: secretName(w, name)})
	}
	return secrets
}

func secretVolume(secret string) string { return "berth-secret-" + workload.Hash(secret) }

func fileKey(i int) string { return "file-" + strconv.Itoa(i) }

func filesName(w workload.Workload) string { return configName(w, "files", w.Spec().GetFiles()) }

func secretName(w workload.Workload, name string) string {
	return configName(w, name, []any{w.Revision.GetSecrets()[name].GetId(), secretType(w, name)})
}

func configName(w workload.Workload, what string, content any) string {
	return fmt.Sprintf("%s-%s-%s", w.Deployment.GetName(), what, workload.Hash([]any{w.Deployment.GetUid(), w.Run, content}))
}

func secretType(w workload.Workload, name string) corev1.SecretType {
	if slices.Contains(w.Spec().GetImagePullSecrets(), name) {
		return corev1.SecretTypeDockerConfigJson
	}
	return corev1.SecretTypeOpaque
}
