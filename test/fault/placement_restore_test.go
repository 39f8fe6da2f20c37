//go:build integration && full

package fault

import (
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	berthv1 "github.com/berth-ml/berth/api/berth/v1"
)

// The cluster that the run has left was down, and so shows nothing of what the database has forgotten.
func TestInvariant3ARestoreDoesNotRepeatARunThatHasMovedSince(t *testing.T) {
	p := startPair(t)
	both := []*story{p.story(t, "found", ""), p.story(t, "removed", "ttl: 0s")}
	for _, s := range both {
		s.east.cutAfter(creation)
		s.west.fill() // So that it cannot move before the backup.
		s.placeInTheEast()
		s.until("the east is cut off", s.east.isCut)
	}
	restore := p.postgres.Backup(t)
	for _, s := range both {
		s.west.free()
		s.untilItHasMoved()
		s.succeedsIn(s.west, never, onceOnly)
	}
	both[1].until("its Job is removed", both[1].west.empty)

	p.server.Kill()
	restore()
	for _, s := range both {
		s.east.set(open)
	}
	p.server.Restart(t)
	for _, s := range both {
		s.untilRun("waits for an admin", func(run *berthv1.Run) bool { return run.GetStatus().GetReason() == berthv1.ReasonEnvironmentPaused })
		out, code := s.berth("environment", "resume", s.west.name)
		require.Zero(t, code, out)
	}
	both[0].succeedsIn(both[0].west, never, onceOnly)
	assert.Equal(t, berthv1.ReasonLost, both[1].outcome().GetStatus().GetReason())
	for _, s := range both {
		s.until("the stray Job is collected", s.east.empty)
		assert.Equal(t, []tally{never, onceOnly}, []tally{s.east.tally(s.name), s.west.tally(s.name)})
	}
}

func (s *story) untilItHasMoved() {
	s.untilRun("has moved", func(run *berthv1.Run) bool { return run.GetEnvironment() == s.west.name })
}

// untilRun outlasts a database or a server that is starting.
func (s *story) untilRun(what string, condition func(*berthv1.Run) bool) {
	s.until("the run "+what, func() bool {
		run, err := s.api.GetRun(s.t.Context(), &berthv1.GetRunRequest{Project: project, Environment: berthv1.All, Name: s.name, Id: s.name})
		return err == nil && condition(run)
	})
}
