//go:build integration

package worker_test

import (
	"net/http"
	"strings"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"google.golang.org/protobuf/types/known/timestamppb"
	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/api/resource"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	berthv1 "github.com/berth-ml/berth/api/berth/v1"
)

// bindPod plays a controller and the scheduler. Its pod has been on a node since then.
func (s *workerSuite) bindPod(template corev1.PodTemplateSpec, name string, since time.Time) *corev1.Pod {
	s.T().Helper()
	// It may be there from the pod before.
	_, _ = s.admin.CoreV1().ServiceAccounts(s.namespace()).Create(s.ctx(), &corev1.ServiceAccount{ObjectMeta: metav1.ObjectMeta{Name: "default"}}, metav1.CreateOptions{})
	pod := &corev1.Pod{ObjectMeta: template.ObjectMeta, Spec: template.Spec}
	pod.Name, pod.Spec.NodeName = name, s.project
	pod, err := s.admin.CoreV1().Pods(s.namespace()).Create(s.ctx(), pod, metav1.CreateOptions{})
	s.Require().NoError(err)
	pod.Status.Conditions = []corev1.PodCondition{{Type: corev1.PodScheduled, Status: corev1.ConditionTrue, LastTransitionTime: metav1.NewTime(since)}}
	return s.setPodStatus(pod)
}

func (s *workerSuite) setPodStatus(pod *corev1.Pod) *corev1.Pod {
	pod, err := s.admin.CoreV1().Pods(s.namespace()).UpdateStatus(s.ctx(), pod, metav1.UpdateOptions{})
	s.Require().NoError(err)
	return pod
}

func (s *workerSuite) finishPod(pod *corev1.Pod, at time.Time) {
	pod.Status.Phase, pod.Status.ContainerStatuses = corev1.PodSucceeded, []corev1.ContainerStatus{
		{Name: "main", State: corev1.ContainerState{Terminated: &corev1.ContainerStateTerminated{FinishedAt: metav1.NewTime(at)}}},
	}
	s.setPodStatus(pod)
}

func (s *workerSuite) usage(t require.TestingT, groupBy string) *berthv1.Usage {
	report, err := s.server.Usage.GetUsage(s.ctx(), &berthv1.GetUsageRequest{GroupBy: groupBy, EndTime: timestamppb.New(time.Now().Add(24 * time.Hour))})
	require.NoError(t, err)
	return report
}

func (s *workerSuite) TestARunsPodsAreMeteredAndPricedBeforeTheyAreRemoved() {
	room := corev1.ResourceList{corev1.ResourceCPU: resource.MustParse("8"), corev1.ResourceMemory: resource.MustParse("64Gi"), "nvidia.com/gpu": resource.MustParse("4")}
	_, err := s.admin.CoreV1().Nodes().Create(s.ctx(), &corev1.Node{
		ObjectMeta: metav1.ObjectMeta{Name: s.project, Labels: map[string]string{corev1.LabelInstanceTypeStable: "big", "nvidia.com/gpu.product": "Tesla-T4"}},
		Status:     corev1.NodeStatus{Capacity: room, Allocatable: room},
	}, metav1.CreateOptions{})
	s.Require().NoError(err)
	defer func() { s.NoError(s.admin.CoreV1().Nodes().Delete(s.ctx(), s.project, metav1.DeleteOptions{})) }()
	_, err = s.server.Environments.PutEnvironment(s.ctx(), &berthv1.PutEnvironmentRequest{Name: environment, Environment: &berthv1.Environment{
		Cluster: s.proxy.connection, Prices: &berthv1.Prices{MachineTypes: map[string]float64{"big": 4}},
	}})
	s.Require().NoError(err)
	s.put("train", `resources: {cpu: "1", memory: 2Gi, gpu: 2}, job: {ttl: 0s}`)
	job := s.untilReleased()

	// The pod comes and ends while no server runs, and the next one's watch never shows it.
	s.server.Stop()
	began := time.Now().Add(-5 * time.Hour)
	s.finishPod(s.bindPod(job.Spec.Template, "train", began), began.Add(3*time.Hour))
	s.complete(job)
	atRemoval := make(chan *berthv1.Usage, 10)
	started := make(chan struct{})
	s.proxy.interfere(func(w http.ResponseWriter, r *http.Request, forward http.Handler) {
		if r.URL.Path == "/api/v1/pods" {
			r.URL.RawQuery = strings.Replace(r.URL.RawQuery, "labelSelector=", "labelSelector=none,", 1)
		} else if isRemove(r) {
			<-started
			atRemoval <- s.usage(s.T(), "deployment,gpu_type")
		}
		forward.ServeHTTP(w, r)
	})
	s.server = s.another()
	close(started)

	s.eventually(func(c *assert.CollectT) { assert.Empty(c, s.jobs(c)) })
	rows := (<-atRemoval).GetRows()
	s.Require().Len(rows, 1)
	s.Equal([]string{"train", "Tesla-T4"}, []string{rows[0].GetDeployment(), rows[0].GetGpuType()})
	a := rows[0].GetAmounts()
	s.InDeltaSlice([]float64{3, 6, 6, 6}, []float64{a.GetCpuHours(), a.GetMemoryGibHours(), a.GetGpuHours(), a.GetUsd()}, 1e-9)
}

func (s *workerSuite) TestPodsThatGoWhileTheClusterIsUnreachableEndAtTheBestEvidence() {
	s.put("db", `resources: {cpu: "1"}, `+idle)
	s.until("db", berthv1.PhaseReady, "")
	set, err := s.admin.AppsV1().StatefulSets(s.namespace()).Get(s.ctx(), "db", metav1.GetOptions{})
	s.Require().NoError(err)
	s.server.Stop()
	began, pods := time.Now().Truncate(time.Second), map[string]*corev1.Pod{}
	for _, fate := range []string{"stays", "finishes", "stops", "vanishes"} {
		template := set.Spec.Template.DeepCopy()
		template.Labels["fate"] = fate
		pods[fate] = s.bindPod(*template, fate, began.Add(-time.Hour))
	}
	s.server = s.another()
	untilHours := func(want map[string]float64) {
		s.T().Helper()
		s.eventually(func(c *assert.CollectT) {
			got := map[string]float64{}
			for _, row := range s.usage(c, "label:fate").GetRows() {
				got[row.GetLabels()["fate"]] = row.GetAmounts().GetCpuHours()
			}
			assert.InDeltaMapValues(c, want, got, 0.1)
		})
	}
	untilHours(map[string]float64{"stays": 1, "finishes": 1, "stops": 1, "vanishes": 1})

	s.proxy.cutOff()
	s.untilReachable(false)
	s.clock.leap(4 * time.Hour)
	s.finishPod(pods["finishes"], began.Add(time.Hour))
	_, err = s.admin.CoreV1().Events(s.namespace()).Create(s.ctx(), &corev1.Event{
		ObjectMeta: metav1.ObjectMeta{Name: "stops"}, Reason: "Killing", LastTimestamp: metav1.NewTime(began.Add(2 * time.Hour)),
		InvolvedObject: corev1.ObjectReference{Kind: "Pod", Namespace: s.namespace(), UID: pods["stops"].UID},
	}, metav1.CreateOptions{})
	s.Require().NoError(err)
	for _, name := range []string{"stops", "vanishes"} {
		s.Require().NoError(s.admin.CoreV1().Pods(s.namespace()).Delete(s.ctx(), name, *metav1.NewDeleteOptions(0)))
	}
	s.Contains(s.usage(s.T(), "").GetStaleEnvironments(), environment)
	s.InDelta(4, s.usage(s.T(), "").GetTotal().GetCpuHours(), 0.4, "time that is not known does not count")

	s.proxy.interfere(nil)
	untilHours(map[string]float64{"stays": 5, "finishes": 2, "stops": 3, "vanishes": 1})
}
