package pod

import (
	"fmt"
	"maps"
	"slices"
	"strconv"

	corev1 "k8s.io/api/core/v1"

	"github.com/berth-ml/berth/cluster/internal/workload"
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

// IsConfig reports whether an object is of a type that Config renders.
func IsConfig(object workload.Object) bool {
	switch object.(type) {
	case *corev1.ConfigMap, *corev1.Secret:
		return true
	}
	return false
}

// attachConfig makes a pod use what Config renders. Each file is a mount of its
// own, which leaves the rest of its directory as the image has it.
func attachConfig(pod *corev1.PodSpec, w workload.Workload) {
	spec, main := w.Spec(), &pod.Containers[0]
	mount := func(volume corev1.Volume, path, key string) {
		if !slices.ContainsFunc(pod.Volumes, func(v corev1.Volume) bool { return v.Name == volume.Name }) {
			pod.Volumes = append(pod.Volumes, volume)
		}
		main.VolumeMounts = append(main.VolumeMounts, corev1.VolumeMount{Name: volume.Name, MountPath: path, SubPath: key, ReadOnly: true})
	}
	for i, path := range slices.Sorted(maps.Keys(spec.GetFiles())) {
		source := &corev1.ConfigMapVolumeSource{LocalObjectReference: corev1.LocalObjectReference{Name: filesName(w)}}
		mount(corev1.Volume{Name: filesVolume, VolumeSource: corev1.VolumeSource{ConfigMap: source}}, path, fileKey(i))
	}
	for _, path := range slices.Sorted(maps.Keys(spec.GetSecretFiles())) {
		value := spec.GetSecretFiles()[path]
		source := &corev1.SecretVolumeSource{SecretName: secretName(w, value.GetSecret())}
		mount(corev1.Volume{Name: "berth-secret-" + workload.Hash(value.GetSecret()), VolumeSource: corev1.VolumeSource{Secret: source}}, path, value.GetKey())
	}
	for _, name := range slices.Sorted(maps.Keys(spec.GetSecretEnv())) {
		value := spec.GetSecretEnv()[name]
		main.Env = append(main.Env, corev1.EnvVar{Name: name, ValueFrom: &corev1.EnvVarSource{SecretKeyRef: &corev1.SecretKeySelector{
			LocalObjectReference: corev1.LocalObjectReference{Name: secretName(w, value.GetSecret())}, Key: value.GetKey(),
		}}})
	}
	for _, name := range spec.GetImagePullSecrets() {
		pod.ImagePullSecrets = append(pod.ImagePullSecrets, corev1.LocalObjectReference{Name: secretName(w, name)})
	}
}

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
