package pod_test

import (
	"testing"

	berthv1 "github.com/berth-ml/berth/api/berth/v1"
	"github.com/berth-ml/berth/internal/cluster/internal/fixture"
	"github.com/berth-ml/berth/internal/cluster/internal/pod"
)

var limits = fixture.Parse[berthv1.Limits](`{cpu: "2", memory: 1Gi, gpu: 1}`)

func TestCheckNamesTheFieldThatSpoilsThePod(t *testing.T) {
	for fields, want := range map[string][]string{
		`scheduling: {node_selector: {model: t4, pool: ml}}`:     nil,
		`scheduling: {node_selector: {model: a100}}`:             {`spec.scheduling.node_selector["model"]: must be "t4"`},
		`pod_annotations: {berth.dev/restarts: "1"}`:             {`spec.pod_annotations["berth.dev/restarts"]: is reserved`},
		`pod_annotations: {cell.berth.dev/launch-type: spot}`:    {`spec.pod_annotations["cell.berth.dev/launch-type"]: is reserved for spec.cell`},
		`pod_annotations: {autoscaling.knative.dev/window: 10s}`: {`spec.pod_annotations["autoscaling.knative.dev/window"]: is reserved`},
		`security: {add_capabilities: [NET_ADMIN]}`:              {"spec.security: is beyond the baseline"},

		`sidecars: [{name: a, resources: {cpu: 1900m, memory: 768Mi, memory_limit: 768Mi}}]`: nil,
		`sidecars: [{name: a, resources: {cpu: "2", memory: 1Mi, memory_limit: 1Mi}}]`: {
			`spec.sidecars: the pod's cpu comes to 2100m, above the limit of 2 in environment "staging"`,
		},
	} {
		t.Run(fields, func(t *testing.T) {
			w := fixture.Workload(1, "{stateful: {}, resources: {gpu: 1}, "+fields+"}")
			w.Revision.GpuType.NodeSelector = map[string]string{"model": "t4"}
			fixture.AssertViolations(t, want, pod.Check(w, pod.Template, limits))
		})
	}
}

func TestCheckJudgesThePodAsItsOverridesLeaveIt(t *testing.T) {
	for patch, want := range map[string]string{
		`metadata: {labels: {berth.dev/template: a}}`:        "must not add the label berth.dev/template",
		`metadata: {labels: {berth.dev/project: a}}`:         "must not change the label berth.dev/project",
		`metadata: {labels: {berth.dev/installation: null}}`: "must not change the label berth.dev/installation",
		`metadata: {labels: {berth.dev/run: null}}`:          "must not change the label berth.dev/run",
		`metadata: null`:               "must not change the label",
		`metadata: {name: a}`:          "can set only labels and annotations",
		`metadata: {finalizers: [a]}`:  "can set only labels and annotations",
		`spec: {restartPolicy: Never}`: "must not set restartPolicy",
		`spec: null`:                   "must keep the container main",
		`spec: {hostNetwork: true}`:    "is beyond the baseline",

		`spec: {containers: [{name: main, $patch: delete}]}`:                             "must keep the container main",
		`spec: {containers: [{name: main, image: other}]}`:                               "must keep the container main",
		`spec: {containers: [{name: scorer, tty: true}]}`:                                `adds a container "scorer" with no image`,
		`spec: {containers: [{name: main, volumeMounts: [{name: a, mountPath: /a}]}]}`:   `mounts a volume "a"`,
		`spec: {containers: [{name: main, resources: {limits: {memory: 2Gi}}}]}`:         "the pod's memory comes to 2Gi",
		`spec: {containers: [{name: main, resources: {limits: {amd.com/gpu: 2}}}]}`:      "the pod's gpu comes to 2",
		`spec: {containers: [{name: a, image: a, resources: {requests: {cpu: 2}}}]}`:     "the pod's cpu comes to 2100m",
		`spec: {initContainers: [{name: a, image: a, resources: {requests: {cpu: 3}}}]}`: "the pod's cpu comes to 3",
	} {
		t.Run(patch, func(t *testing.T) {
			w := fixture.Workload(1, "{job: {}, pod_overrides: {"+patch+"}}")
			w.Installation = "" // As when a request is judged.
			fixture.AssertViolations(t, []string{"spec.pod_overrides: " + want}, pod.Check(w, pod.Template, limits))
		})
	}
}
