//go:build integration

package fault

import (
	"fmt"
	"strings"
	"sync"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	berthv1 "github.com/berth-ml/berth/api/berth/v1"
)

var never, onceOnly, takenBack = tally{}, tally{releases: 1, started: 1}, tally{releases: 1}

// The east is cheaper, so a run goes there if all else is equal.
var stories = map[string]func(*story){
	"silent": oneIsSilent, "burst": aBurst,
	"cut-at-creation": cutAtTheCreation, "cut-at-release": cutAtTheRelease, "withdrawn": roomComesElsewhere, "bound": roomComesInTheLastMoment,
}

func TestInvariant3APlacedRunStartsInOneClusterOnce(t *testing.T) {
	p := startPair(t)
	// These go alone, as a cluster that is too busy to answer has no verdict.
	for name, tell := range map[string]func(*story){"full": oneIsFull, "down": oneIsDown, "cheap": oneIsCheaper} {
		t.Run(name, func(t *testing.T) { tell(p.story(t, name, "")) })
	}
	var told sync.WaitGroup // Not t.Parallel, which takes turns by the cores, while these mostly wait.
	for name, tell := range stories {
		told.Go(func() { t.Run(name, func(t *testing.T) { tell(p.story(t, name, "")) }) })
	}
	told.Wait()
}

func oneIsFull(s *story) {
	s.east.fill()
	run := s.place(s.name)
	assert.Equal(s.t, "full-west can start it now, and full-east has no room for it yet", run.GetPlacement().GetMessage())
	s.succeedsIn(s.west, never, onceOnly)
}

func oneIsDown(s *story) {
	s.east.set(refusing)
	s.untilReachable(s.east.name, false)
	out, code := s.berth("run", s.name, "--id", s.name, "-p", project, "-e", "-", "--environments", "down-east,down-west")
	assert.Zero(s.t, code, out)
	assert.Contains(s.t, out, "run down of down is placed in down-west: down-west can start it now, and down-east cannot be reached")
	s.succeedsIn(s.west, never, onceOnly)
}

func oneIsSilent(s *story) {
	s.east.set(stalled)
	assert.Equal(s.t, berthv1.CandidateUnreachable, s.place(s.name).GetPlacement().GetCandidates()[1].GetVerdict())
	s.succeedsIn(s.west, never, onceOnly)
}

func oneIsCheaper(s *story) {
	run, err := s.put(s.name, &berthv1.Placement{Environments: []string{s.west.name, s.east.name}, Prefer: berthv1.PreferCheapest})
	require.NoError(s.t, err)
	assert.Equal(s.t, "cheap-east can start it now, and cheap-west costs more", run.GetPlacement().GetMessage())
	s.succeedsIn(s.east, onceOnly, never)
}

func aBurst(s *story) {
	s.east.fill()
	s.west.fill()
	const runs, repeats = 4, 2
	var calls sync.WaitGroup
	for i := range runs * repeats {
		calls.Go(func() {
			_, err := s.put(fmt.Sprint(s.name, i%runs), nil)
			assert.NoError(s.t, err)
		})
	}
	calls.Wait()
	all, err := s.api.ListRuns(s.t.Context(), &berthv1.ListRunsRequest{Project: project, Environment: berthv1.All, Name: s.name})
	require.NoError(s.t, err)
	placed := map[string]int{}
	for _, run := range all.GetRuns() {
		placed[run.GetEnvironment()]++
	}
	assert.Len(s.t, all.GetRuns(), runs)
	assert.Len(s.t, placed, 2)
}

func cutAtTheCreation(s *story) {
	s.east.cutAfter(creation)
	s.placeInTheEast()
	run := s.succeedsIn(s.west, never, onceOnly)
	assert.Equal(s.t, berthv1.ReasonClusterUnreachable, run.GetPlacement().GetMoves()[0].GetReason())

	require.False(s.t, s.east.empty(), "the cluster has made the Job")
	s.east.set(open)
	s.until("the stray Job is collected", s.east.empty)
	assert.Equal(s.t, never, s.east.tally(s.name))
}

func cutAtTheRelease(s *story) {
	s.east.cutAfter(release)
	s.placeInTheEast()
	s.untilItStays("it may have started, and only its cluster can tell")
	s.east.set(open)
	s.succeedsIn(s.east, onceOnly, never)
}

// The cluster is cut off in the midst of the withdrawal, which then goes on from what is on record.
func roomComesElsewhere(s *story) {
	s.cutWhileMoving()
	s.untilItStays("only its cluster can tell")
	assert.Equal(s.t, never, s.west.tally(s.name))
	s.east.free() // Too late: its pod is being deleted.
	s.east.set(open)
	s.succeedsIn(s.west, takenBack, onceOnly)
	s.until("nothing is left behind", s.east.empty)
}

func roomComesInTheLastMoment(s *story) {
	s.east.trap.Store(&trap{podDeletion, func(forward func()) {
		s.east.free()
		assert.Eventually(s.t, func() bool { return s.east.tally(s.name).started > 0 }, patience, time.Millisecond)
		forward()
	}})
	s.waitInTheEast()
	s.west.free()
	s.succeedsIn(s.east, onceOnly, never)
	assert.Nil(s.t, s.east.trap.Load(), "no withdrawal was tried")
	s.until("its pod is let go", func() bool { return !s.east.holdsAPod() })
}

// placeInTheEast leaves no choice, but keeps the west as a candidate.
func (s *story) placeInTheEast() {
	_, err := s.api.StopDeployment(s.t.Context(), &berthv1.StopDeploymentRequest{Project: project, Environment: s.west.name, Name: s.name})
	require.NoError(s.t, err)
	require.Equal(s.t, s.east.name, s.place(s.name).GetEnvironment())
	_, err = s.api.StartDeployment(s.t.Context(), &berthv1.StartDeploymentRequest{Project: project, Environment: s.west.name, Name: s.name})
	require.NoError(s.t, err)
}

// waitInTheEast has the run released there, while both sites are full.
func (s *story) waitInTheEast() {
	s.east.fill()
	s.west.fill()
	s.placeInTheEast()
	s.untilItStays(s.west.name + " has no room for it yet")
}

func (s *story) cutWhileMoving() {
	s.east.cutAfter(withdrawal)
	s.waitInTheEast()
	s.west.free()
	s.until("its Job is suspended", s.east.isCut)
	require.True(s.t, s.east.holdsAPod())
}

func (s *story) put(id string, placement *berthv1.Placement) (*berthv1.Run, error) {
	return s.api.PutRun(s.t.Context(), &berthv1.PutRunRequest{Project: project, Environment: berthv1.All, Name: s.name, Id: id, Run: &berthv1.Run{Placement: placement}})
}

func (s *story) place(id string) *berthv1.Run {
	run, err := s.put(id, nil)
	require.NoError(s.t, err)
	return run
}

func (s *story) untilItStays(why string) {
	s.t.Helper()
	require.EventuallyWithT(s.t, func(c *assert.CollectT) {
		run, err := s.api.GetRun(s.t.Context(), &berthv1.GetRunRequest{Project: project, Environment: berthv1.All, Name: s.name, Id: s.name})
		assert.True(c, strings.HasSuffix(run.GetStatus().GetMoveMessage(), why), "%v %v", run, err)
	}, patience, 5*tick)
}

func (s *story) outcome() *berthv1.Run {
	run, err := s.api.WaitRun(s.t.Context(), &berthv1.WaitRunRequest{Project: project, Environment: berthv1.All, Name: s.name, Id: s.name, Timeout: patience.String()})
	require.NoError(s.t, err)
	return run
}

// succeedsIn also checks what each cluster has seen of the run, and that a repeated call starts nothing.
func (s *story) succeedsIn(at *site, east, west tally) *berthv1.Run {
	s.t.Helper()
	run := s.outcome()
	require.Equal(s.t, []string{berthv1.PhaseSucceeded, at.name}, []string{run.GetStatus().GetPhase(), run.GetEnvironment()}, run)
	assert.Equal(s.t, run.String(), s.place(s.name).String())
	s.until("the watch has seen its pod", func() bool { return at.tally(s.name).started > 0 })
	assert.Equal(s.t, []tally{east, west}, []tally{s.east.tally(s.name), s.west.tally(s.name)})
	return run
}
