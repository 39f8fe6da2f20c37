package pod

import (
	"maps"
	"slices"
	"strings"

	"github.com/google/go-containerregistry/pkg/name"
	corev1 "k8s.io/api/core/v1"
)

// Digests returns the digest of the image that each container of the pods has
// run. It has none for one on which the pods disagree, as after a tag has moved.
func Digests(pods []*corev1.Pod) map[string]string {
	digests, disputed := map[string]string{}, map[string]bool{}
	for _, pod := range pods {
		for _, status := range Statuses(pod) {
			digest, container := digestOf(containerOf(pod, status.Name).Image, status.ImageID), status.Name
			if container == MainName(pod) {
				container = Main
			}
			if digest != "" {
				disputed[container] = disputed[container] || !slices.Contains([]string{"", digest}, digests[container])
				digests[container] = digest
			}
		}
	}
	maps.DeleteFunc(digests, func(container, _ string) bool { return disputed[container] })
	return digests
}

// digestOf returns a digest by which the image's own repository serves it, or
// "". A node knows an image that was loaded into it by an id that no registry has.
func digestOf(image, imageID string) string {
	if _, digest, pinned := strings.Cut(image, "@"); pinned {
		return digest
	}
	asked, askedErr := name.ParseReference(image)
	ran, ranErr := name.NewDigest(strings.TrimPrefix(imageID, "docker-pullable://"))
	if askedErr != nil || ranErr != nil || asked.Context().Name() != ran.Context().Name() {
		return ""
	}
	return ran.DigestStr()
}
