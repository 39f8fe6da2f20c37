package platform

import (
	"testing"

	"github.com/stretchr/testify/assert"

	berthv1 "github.com/berth-ml/berth/api/berth/v1"
)

func TestRevisionsAreEquivalentIfTheyAskForTheSamePods(t *testing.T) {
	for _, c := range []struct {
		a, b string
		want bool
	}{
		{`spec {resources {cpu: "0.5"}}`, `spec {resources {cpu: "500m"}}`, true},
		{`spec {resources {memory: "1.1Gi"}}`, `spec {resources {memory: "1181116007"}}`, true},
		{`spec {volumes {size: "1Gi"}}`, `spec {volumes {size: "1024Mi"}}`, true},
		{`spec {probes {startup {period: "90s"}}}`, `spec {probes {startup {period: "1m30s"}}}`, true},
		{`number: 1 labels {key: "a"}`, `number: 2 author: "b"`, true},
		{`spec {resources {cpu: "0.5"}}`, `spec {resources {cpu: "501m"}}`, false},
		{`spec {resources {memory: "1Gi"}}`, `spec {resources {memory: "1G"}}`, false},
		{`spec {env {key: "A" value: "60s"}}`, `spec {env {key: "A" value: "1m"}}`, false},
		{`gpu_type {resource: "a/gpu"}`, `gpu_type {resource: "b/gpu"}`, false},
	} {
		assert.Equal(t, c.want, equivalent(parse(t, &berthv1.Revision{}, c.a), parse(t, &berthv1.Revision{}, c.b)), c)
	}
}
