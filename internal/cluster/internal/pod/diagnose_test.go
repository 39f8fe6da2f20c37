package pod_test

import (
	"cmp"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"github.com/berth-ml/berth/internal/cluster/internal/fixture"
	"github.com/berth-ml/berth/internal/cluster/internal/pod"
	"github.com/berth-ml/berth/internal/cluster/internal/workload"
)

var template = pod.Template(fixture.Workload(1, `{
	stateful: {}, resources: {gpu: 2}, probes: {startup: {tcp: true, port: 80, period: 5s, failure_threshold: 6}}}`))

type steps = []fixture.Step

func TestDiagnoseNamesTheCause(t *testing.T) {
	const pullFailure = `failed to pull and unpack image "hello:1": failed to resolve reference "hello:1": not found`
	crash, killed := fixture.Exits(3, "Error", "loading\r\nno module named xgboost\r\n"), fixture.Exits(137, "Error", "")
	lastWords, backOff := []string{"loading", "no module named xgboost"}, fixture.Waits("CrashLoopBackOff", "back-off 10s")
	code := func(code int32) *int32 { return &code }

	for name, test := range map[string]struct {
		steps           steps
		warning, saying string
		want            *workload.Problem
	}{
		"a container that is being created": {steps: steps{fixture.Waits("ContainerCreating", "")}},
		"a container that has recovered":    {steps: steps{crash, crash, fixture.Ready}},
		"a failed pull": {
			steps: steps{fixture.Waits("ErrImagePull", pullFailure)},
			want:  &workload.Problem{Reason: "image_pull", Message: "image hello:1 cannot be pulled: not found", Fatal: true},
		},
		"a failed pull reads the same while it backs off": {
			steps: steps{fixture.Waits("ImagePullBackOff", `Back-off pulling image "hello:1": ErrImagePull: `+pullFailure)},
			want:  &workload.Problem{Reason: "image_pull", Message: "image hello:1 cannot be pulled: not found", Fatal: true},
		},
		"a bad configuration": {
			steps: steps{fixture.Waits("CreateContainerConfigError", "image will run as root")},
			want:  &workload.Problem{Reason: "cannot_start", Message: "the container cannot start: image will run as root", Fatal: true},
		},
		"too little memory to start": {
			steps: steps{fixture.Exits(128, "StartError", "runc create failed: unable to set memory limit to 2097152 (current usage: 2400256)")},
			want:  &workload.Problem{Reason: "out_of_memory", Message: "the container cannot even start within its memory limit of 256Mi", ExitCode: code(128)},
		},
		"a node that restarts is nobody's fault": {
			steps: steps{fixture.Exits(255, "Unknown", ""), fixture.Exits(255, "Unknown", "")},
			want:  &workload.Problem{Reason: "evicted", Message: "the container was lost, as happens when its node restarts (1 restart)"},
		},
		"a missing command": {
			steps: steps{fixture.Exits(128, "StartError", "executable file not found")},
			want:  &workload.Problem{Reason: "cannot_start", Message: "the container cannot start: executable file not found", ExitCode: code(128)},
		},
		"one crash may be bad luck": {
			steps: steps{crash},
			want:  &workload.Problem{Reason: "crash", Message: "the container exits with code 3", ExitCode: code(3), LogLines: lastWords},
		},
		"a restarted container gets its chance": {
			steps: steps{crash, fixture.Runs},
			want:  &workload.Problem{Reason: "crash", Message: "the container exits with code 3 (1 restart)", ExitCode: code(3), LogLines: lastWords},
		},
		"a crash loop": {
			steps: steps{crash, crash, crash, backOff},
			want:  &workload.Problem{Reason: "crash", Message: "the container exits with code 3 (2 restarts)", ExitCode: code(3), LogLines: lastWords, Fatal: true},
		},
		"a long log is cut to its end": {
			steps: steps{fixture.Exits(1, "Error", "dropped\n"+strings.Repeat("kept\n", 10))},
			want:  &workload.Problem{Reason: "crash", Message: "the container exits with code 1", ExitCode: code(1), LogLines: slices.Repeat([]string{"kept"}, 10)},
		},
		"a server that finishes": {
			steps: steps{fixture.Exits(0, "Completed", "")},
			want:  &workload.Problem{Reason: "crash", Message: "the container exits with code 0, but only a job may finish", ExitCode: code(0)},
		},
		"out of memory": {
			steps: steps{fixture.Exits(137, "OOMKilled", "")},
			want:  &workload.Problem{Reason: "out_of_memory", Message: "the container runs out of memory at its limit of 256Mi", ExitCode: code(137)},
		},
		"a kill while the startup probe still waits": {
			steps: steps{fixture.Aged(10 * time.Second), killed}, warning: "Unhealthy", saying: "Startup probe failed: refused",
			want: &workload.Problem{
				Reason: "out_of_memory", ExitCode: code(137),
				Message: "the container is killed (code 137), most likely for running out of memory at its limit of 256Mi",
			},
		},
		"a kill by the startup probe": {
			steps: steps{killed}, warning: "Unhealthy", saying: "Startup probe failed: refused",
			want: &workload.Problem{Reason: "probe_failing", Message: "the container is restarted because its startup probe fails: refused", ExitCode: code(137)},
		},
		"a kill by the liveness probe": {
			steps: steps{killed}, warning: "Unhealthy", saying: "Liveness probe failed: code 500",
			want: &workload.Problem{Reason: "probe_failing", Message: "the container is restarted because its liveness probe fails: code 500", ExitCode: code(137)},
		},
		"a crash is not blamed on the probe that it fails": {
			steps: steps{crash}, warning: "Unhealthy", saying: "Liveness probe failed: refused",
			want: &workload.Problem{Reason: "crash", Message: "the container exits with code 3", ExitCode: code(3), LogLines: lastWords},
		},
		"a failing readiness probe": {
			steps: steps{fixture.Runs}, warning: "Unhealthy", saying: "Readiness probe failed: code 503",
			want: &workload.Problem{Reason: "probe_failing", Message: "the container runs, but its readiness probe fails: code 503"},
		},
		"a probe may fail for a moment": {
			steps: steps{fixture.Aged(time.Second), fixture.Runs}, warning: "Unhealthy", saying: "Readiness probe failed: refused",
		},
		"no node fits": {
			steps: steps{fixture.Unschedulable("0/1 nodes are available: 1 Insufficient cpu. preemption: 0/1 nodes are available.")},
			want:  &workload.Problem{Reason: "unschedulable", Message: "waiting for a node that fits: 0/1 nodes are available: 1 Insufficient cpu"},
		},
		"no scheduler has looked": {
			steps: steps{fixture.Aged(time.Minute), func(p *corev1.Pod) { p.Spec.SchedulerName, p.Spec.NodeName, p.Status.Conditions = "berth", "", nil }},
			want:  &workload.Problem{Reason: "unschedulable", Message: "the scheduler has neither bound the pod nor said why; berth-capacity may not be running"},
		},
		"no GPUs are free": {
			steps: steps{fixture.Unschedulable("1 Insufficient nvidia.com/gpu. no new claims to deallocate, preemption: not helpful")},
			want:  &workload.Problem{Reason: "unschedulable", Message: "waiting for a node with 2 free GPUs: 1 Insufficient nvidia.com/gpu"},
		},
		"a volume that does not mount": {
			warning: "FailedMount", saying: "timed out",
			want: &workload.Problem{Reason: "volume", Message: "waiting for a volume: timed out"},
		},
		"a mount may fail for a moment": {steps: steps{fixture.Aged(time.Second)}, warning: "FailedMount", saying: "timed out"},
		"an eviction": {
			steps: steps{killed, func(p *corev1.Pod) {
				p.Status.Phase, p.Status.Reason, p.Status.Message = corev1.PodFailed, "Evicted", "low on disk"
			}},
			want: &workload.Problem{Reason: "evicted", Message: "the node gave up the pod (Evicted): low on disk"},
		},
	} {
		t.Run(name, func(t *testing.T) {
			p := fixture.Pod("a", template, test.steps...)
			live := workload.Live{p, fixture.Warning(p, test.warning, test.saying)}
			assert.Equal(t, test.want, pod.Diagnose([]*corev1.Pod{p}, live, fixture.Now))
		})
	}
}

func TestAFatalProblemWinsOverAWait(t *testing.T) {
	problem := pod.Diagnose([]*corev1.Pod{
		fixture.Pod("a", template, fixture.Unschedulable("full")),
		fixture.Pod("b", template, fixture.Waits("ErrImagePull", "first")),
		fixture.Pod("c", template, fixture.Waits("ErrImagePull", "second")),
	}, nil, fixture.Now)

	require.NotNil(t, problem)
	assert.Equal(t, "image hello:1 cannot be pulled: first", problem.Message)
}

func TestAClaimsFailureCountsUntilItIsBound(t *testing.T) {
	claim := &corev1.PersistentVolumeClaim{ObjectMeta: metav1.ObjectMeta{Name: "data-a", UID: "claim"}}
	p := fixture.Pod("a", template)
	p.Spec.Volumes = []corev1.Volume{{VolumeSource: corev1.VolumeSource{PersistentVolumeClaim: &corev1.PersistentVolumeClaimVolumeSource{ClaimName: claim.Name}}}}
	live := workload.Live{p, claim, fixture.Warning(claim, "ProvisioningFailed", "no space")}

	claim.Status.Phase = corev1.ClaimPending
	assert.Equal(t, &workload.Problem{Reason: "volume", Message: "waiting for a volume: no space"}, pod.Diagnose([]*corev1.Pod{p}, live, fixture.Now))
	claim.Status.Phase = corev1.ClaimBound
	assert.Nil(t, pod.Diagnose([]*corev1.Pod{p}, live, fixture.Now))
}

func TestUncreatedNamesTheControllersLastRefusal(t *testing.T) {
	controller := &metav1.ObjectMeta{UID: "controller"}
	earlier := fixture.Warning(controller, "FailedCreate", `pods "a-1" is forbidden: no service account`)
	earlier.LastTimestamp.Time = fixture.Now.Add(-time.Second)
	later := fixture.Warning(controller, "FailedCreate", `pods "a-2" is forbidden: exceeded quota: team`)

	assert.Equal(t, &workload.Problem{Reason: "rejected", Message: "the cluster refuses a pod: no service account"},
		pod.Uncreated(controller, workload.Live{earlier}))
	assert.Equal(t, &workload.Problem{Reason: "quota", Message: "the namespace's quota has no room for a pod: exceeded quota: team"},
		pod.Uncreated(controller, workload.Live{earlier, later}))
	assert.Nil(t, pod.Uncreated(&metav1.ObjectMeta{UID: "another"}, workload.Live{earlier, later}))
}

func TestDiagnoseBlamesTheRightContainer(t *testing.T) {
	const always, never = corev1.RestartPolicyAlways, corev1.RestartPolicyNever
	crash, finish := fixture.Exits(3, "Error", ""), fixture.Exits(0, "Completed", "")
	fetched := fixture.In("fetch", finish)
	for name, test := range map[string]struct {
		policy  corev1.RestartPolicy
		steps   steps
		message string
		fatal   bool
	}{
		"an init container may finish":     {always, steps{fetched}, "", false},
		"also on its second try":           {always, steps{fixture.In("fetch", crash, finish)}, "", false},
		"an init container's crash loop":   {always, steps{fixture.In("fetch", crash, crash)}, "container fetch exits with code 3 (1 restart)", true},
		"a job's init container":           {never, steps{fixture.In("fetch", crash)}, "container fetch exits with code 3", true},
		"a sidecar's image":                {always, steps{fetched, fixture.In("shipper", fixture.Waits("ErrImagePull", "not found"))}, "image shipper cannot be pulled: not found", true},
		"a sidecar's own limit":            {always, steps{fetched, fixture.In("shipper", fixture.Exits(137, "OOMKilled", ""))}, "container shipper runs out of memory at its limit of 32Mi", false},
		"a server's sidecar must not end":  {always, steps{fetched, fixture.In("shipper", finish)}, "container shipper exits with code 0, but only a job may finish", false},
		"a job's sidecar gets its chance":  {never, steps{fetched, fixture.In("shipper", crash, fixture.Runs)}, "container shipper exits with code 3 (1 restart)", false},
		"not a job's sidecar, once killed": {never, steps{fetched, fixture.In("shipper", fixture.Exits(137, "Error", "")), crash}, "the container exits with code 3", true},
	} {
		t.Run(name, func(t *testing.T) {
			whole := pod.Template(fixture.WithWholePod(fixture.Workload(1, "job: {}")))
			whole.Spec.RestartPolicy = test.policy

			problem := cmp.Or(pod.Diagnose([]*corev1.Pod{fixture.Pod("a", whole, test.steps...)}, nil, fixture.Now), &workload.Problem{})
			assert.Equal(t, []any{test.message, test.fatal}, []any{problem.Message, problem.Fatal})
		})
	}
}

func TestSparksShutdownDoesNotCrowdOutTheCause(t *testing.T) {
	const chatter, cause = "26/03/01 12:00:00 INFO ShutdownHookManager: Deleting directory", "26/03/01 12:00:00 ERROR Etl: no such table"
	lastLines := func(log string) []string {
		return pod.Diagnose([]*corev1.Pod{fixture.Pod("a", template, fixture.Exits(1, "Error", log))}, nil, fixture.Now).LogLines
	}

	assert.Equal(t, []string{"Traceback", cause}, lastLines("Traceback\n"+cause+strings.Repeat("\n"+chatter, 12)))
	assert.Equal(t, []string{chatter}, lastLines(chatter), "unless there is nothing else")
}

func TestAPreemptedPodIsNamedAsSuch(t *testing.T) {
	p := fixture.Pod("a", template, fixture.Runs)
	pods := []*corev1.Pod{p}
	assert.Nil(t, pod.Displaced(pods, workload.Live{p}))
	assert.Equal(t, &workload.Problem{Reason: "evicted", Message: "the scheduler has evicted a pod, which costs no retry: it makes way"},
		pod.Displaced(pods, workload.Live{p, fixture.Warning(p, "Preempted", "it makes way")}))
}

func TestReadyPodsAreNotGivenAsWhatIsMissing(t *testing.T) {
	ready := []*corev1.Pod{{Status: corev1.PodStatus{Phase: corev1.PodRunning, Conditions: []corev1.PodCondition{{Type: corev1.PodReady, Status: corev1.ConditionTrue}}}}}
	assert.Equal(t, "1 of 2 replicas are ready and up to date", pod.Tally(ready, 2))
	assert.Equal(t, "1 of 1 replicas are ready and up to date, and have yet to settle", pod.Tally(ready, 1))
}
