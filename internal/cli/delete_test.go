//go:build integration

package cli_test

import (
	"testing"

	"github.com/stretchr/testify/require"

	berthv1 "github.com/berth-ml/berth/api/berth/v1"
)

func TestDeleteWaitsUntilAllAreGoneAndGoesOnPastAMissingOne(t *testing.T) {
	s := startServer(t)
	s.put(manifestOf("a", "job") + "---\n" + manifestOf("b", "job"))
	p := start(t, "", "delete a none b")
	p.stderr.await(t, "b: deleting")
	require.False(t, s.stored("a").DeleteVolumes)
	s.remove("a")
	s.report("b", &berthv1.DeploymentStatus{Phase: "deleting", Message: "waiting for its pods to stop"})
	p.stderr.await(t, "b: deleting, waiting for its pods to stop")
	s.remove("b")

	r := p.wait()
	require.Equal(t, 1, r.code)
	require.Equal(t, "a deleted\nb deleted\n", r.stdout)
	require.Contains(t, r.stderr, `has no deployment "none"`)
}

func TestDeleteTakesManifestsAndVolumes(t *testing.T) {
	s := startServer(t)
	s.put(manifestOf("a", "stateful"))
	require.Equal(t, result{0, "a is being deleted\n", ""}, start(t, manifestOf("a", "stateful"), "delete -f - --volumes --no-wait").wait())
	require.True(t, s.stored("a").DeleteVolumes)
}

func TestAbandonIsOfferedAndAllowedOnlyForALostCluster(t *testing.T) {
	s := startServer(t)
	s.put(manifestOf("a", "job"))
	require.Equal(t, 1, berth(t, "delete a --abandon").code)

	s.loseCluster()
	p := start(t, "", "delete a")
	p.stderr.await(t, "a: deleting")
	s.report("a", &berthv1.DeploymentStatus{Phase: "deleting", Reason: "cluster_unreachable", Message: "no route"})
	p.stderr.await(t, "if the cluster is gone for good: berth delete a --abandon\n")
	require.Equal(t, result{0, "a abandoned; its objects are left in the cluster\n", ""}, berth(t, "delete a --abandon"))
	require.Zero(t, p.wait().code)
}
