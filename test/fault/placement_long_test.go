//go:build integration && full

package fault

import (
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	corev1 "k8s.io/api/core/v1"

	berthv1 "github.com/berth-ml/berth/api/berth/v1"
)

func init() {
	stories["fenced"], stories["cancelled"], stories["deleted"] = cutBeforeTheSuspension, cancelledWhileMoving, deletedWhileMoving
}

func cutBeforeTheSuspension(s *story) {
	s.east.cutAfter(podDeletion)
	s.waitInTheEast()
	s.west.free()
	s.until("Kubernetes has failed its pod", func() bool { return s.east.pods()[0].Status.Phase == corev1.PodFailed })
	s.east.set(open)
	s.succeedsIn(s.west, takenBack, onceOnly)
	s.until("nothing is left behind", s.east.empty)
}

func cancelledWhileMoving(s *story) {
	s.cutWhileMoving()
	_, err := s.api.CancelRun(s.t.Context(), &berthv1.CancelRunRequest{Project: project, Environment: berthv1.All, Name: s.name, Id: s.name})
	require.NoError(s.t, err)
	s.east.set(open)
	assert.Equal(s.t, berthv1.ReasonCancelled, s.outcome().GetStatus().GetReason())
	s.until("nothing is left behind", s.east.empty)
	assert.Equal(s.t, []tally{takenBack, never}, []tally{s.east.tally(s.name), s.west.tally(s.name)})
}

func deletedWhileMoving(s *story) {
	s.cutWhileMoving()
	_, err := s.api.DeleteDeployment(s.t.Context(), &berthv1.DeleteDeploymentRequest{Project: project, Environment: s.east.name, Name: s.name})
	require.NoError(s.t, err)
	s.east.set(open)
	s.until("nothing is left behind", s.east.empty)
	assert.Equal(s.t, []tally{takenBack, never}, []tally{s.east.tally(s.name), s.west.tally(s.name)})
}
