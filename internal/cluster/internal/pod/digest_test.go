package pod_test

import (
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	corev1 "k8s.io/api/core/v1"

	"github.com/berth-ml/berth/internal/cluster/internal/pod"
)

var digest, otherDigest = "sha256:" + strings.Repeat("a", 64), "sha256:" + strings.Repeat("b", 64)

func ran(container, image, imageID string) *corev1.Pod {
	return &corev1.Pod{
		Spec:   corev1.PodSpec{Containers: []corev1.Container{{Name: container, Image: image}}},
		Status: corev1.PodStatus{ContainerStatuses: []corev1.ContainerStatus{{Name: container, ImageID: imageID}}},
	}
}

func TestADigestIsOneThatTheImagesRepositoryServes(t *testing.T) {
	for name, test := range map[string]struct{ image, id, want string }{
		"pulled":                  {"hello:1", "docker.io/library/hello@" + digest, digest},
		"pulled by Docker":        {"example.com/hello", "docker-pullable://example.com/hello@" + digest, digest},
		"pinned":                  {"hello@" + digest, "docker.io/library/hello@" + otherDigest, digest},
		"not pulled yet":          {"hello:1", "", ""},
		"loaded into the node":    {"hello:1", digest, ""},
		"from another repository": {"hello:1", "example.com/hello@" + digest, ""},
	} {
		assert.Equal(t, test.want, pod.Digests([]*corev1.Pod{ran("main", test.image, test.id)})["main"], name)
	}
}

func TestPodsThatDisagreeGiveNoDigest(t *testing.T) {
	first, moved, waiting := ran("main", "hello", "hello@"+digest), ran("main", "hello", "hello@"+otherDigest), ran("main", "hello", "")

	assert.Equal(t, map[string]string{"main": digest}, pod.Digests([]*corev1.Pod{first, waiting, first}))
	assert.Empty(t, pod.Digests([]*corev1.Pod{first, moved, moved}))
}

func TestTheMainContainersDigestIsUnderMainWhateverItsName(t *testing.T) {
	driver := ran("driver", "hello", "hello@"+digest)
	driver.Annotations = map[string]string{pod.AnnotationMain: "driver"}

	assert.Equal(t, map[string]string{"main": digest}, pod.Digests([]*corev1.Pod{driver}))
}
