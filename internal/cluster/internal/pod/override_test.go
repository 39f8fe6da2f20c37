package pod_test

import (
	"testing"

	"github.com/stretchr/testify/assert"
	corev1 "k8s.io/api/core/v1"

	"github.com/berth-ml/berth/internal/cluster/internal/fixture"
	"github.com/berth-ml/berth/internal/cluster/internal/pod"
)

func TestOverridesMergeAsKubectlPatchWould(t *testing.T) {
	type template = corev1.PodTemplateSpec
	for name, test := range map[string]struct {
		patch string
		want  func(*template, *corev1.Container)
	}{
		"a mapping merges": {
			`metadata: {labels: {team: risk}}`,
			func(p *template, _ *corev1.Container) { p.Labels["team"] = "risk" },
		},
		"a whole number stays whole": {
			`spec: {securityContext: {runAsUser: 1000660000}}`,
			func(p *template, _ *corev1.Container) {
				p.Spec.SecurityContext = &corev1.PodSecurityContext{RunAsUser: new(int64(1000660000))}
			},
		},
		"a list merges by its key": {
			`spec: {containers: [{name: main, env: [{name: B, value: changed}]}]}`,
			func(_ *template, main *corev1.Container) { main.Env[1].Value = "changed" },
		},
		"a list without a key is replaced": {
			`spec: {containers: [{name: main, args: [other]}]}`,
			func(_ *template, main *corev1.Container) { main.Args = []string{"other"} },
		},
		"$patch deletes an item": {
			`spec: {containers: [{name: main, env: [{name: A, $patch: delete}]}]}`,
			func(_ *template, main *corev1.Container) { main.Env = main.Env[1:] },
		},
		"$patch replaces a list": {
			`spec: {containers: [{name: main, env: [{name: C}, {$patch: replace}]}]}`,
			func(_ *template, main *corev1.Container) { main.Env = []corev1.EnvVar{{Name: "C"}} },
		},
		"null removes a field": {
			`spec: {enableServiceLinks: null, containers: [{name: main, resources: {limits: null}}]}`,
			func(p *template, main *corev1.Container) { p.Spec.EnableServiceLinks, main.Resources.Limits = nil, nil },
		},
	} {
		t.Run(name, func(t *testing.T) {
			w := fixture.Workload(1, "{stateful: {}, args: [serve], env: {A: a, B: b}, pod_overrides: {"+test.patch+"}}")
			want, got := pod.Template(w), pod.Override(w, pod.Template(w))
			test.want(&want, &want.Spec.Containers[0])

			assert.Equal(t, want.String(), got.String())
			assert.Empty(t, pod.Check(w, pod.Template, nil))
		})
	}
}

func TestAPatchThatDoesNotApplyIsRefusedAndChangesNothing(t *testing.T) {
	for _, patch := range []string{
		`hostAliases: []`,
		`spec: {hostname: 1}`,
		`spec: {Hostname: a}`,
		`spec: text`,
		`spec: {containers: {name: main}}`,
		`spec: {containers: [main]}`,
		`spec: {containers: [null]}`,
		`spec: {containers: [[]]}`,
		`spec: {containers: [{image: nameless}]}`,
		`spec: {containers: [{name: {a: b}}, {name: {a: b}}]}`,
		`spec: {containers: [{name: main, resources: {limits: {cpu: lots}}}]}`,
		`spec: {$patch: shuffle}`,
		`spec: {$retainKeys: 1}`,
		`spec: {$setElementOrder/containers: [1]}`,
	} {
		t.Run(patch, func(t *testing.T) {
			w := fixture.Workload(1, "{stateful: {}, pod_overrides: {"+patch+"}}")

			fixture.AssertViolations(t, []string{"spec.pod_overrides: is not a patch on a pod template"}, pod.Check(w, pod.Template, nil))
			assert.Equal(t, pod.Template(w), pod.Override(w, pod.Template(w)))
		})
	}
}
