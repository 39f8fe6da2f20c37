//go:build integration

package client_test

import (
	"context"
	"iter"
	"testing"
	"time"

	"github.com/stretchr/testify/require"
	"google.golang.org/grpc/codes"
	"google.golang.org/grpc/status"

	berthv1 "github.com/berth-ml/berth/api/berth/v1"
	"github.com/berth-ml/berth/internal/client"
	"github.com/berth-ml/berth/internal/sandbox/pgtest"
	"github.com/berth-ml/berth/internal/server/servertest"
)

func TestMain(m *testing.M) { pgtest.Main(m) }

var everything = &berthv1.WatchDeploymentsRequest{Project: berthv1.All, Environment: berthv1.All}

func replace(t *testing.T, s *servertest.Server) *servertest.Server {
	return servertest.Start(t, servertest.Options{DatabaseURL: s.DatabaseURL, Address: s.Address})
}

func TestRetryOutlastsARestartButNotARefusal(t *testing.T) {
	s := servertest.Start(t, servertest.Options{})
	calls := 0
	get := func() (*berthv1.Project, error) {
		if calls++; calls == 3 {
			replace(t, s)
		}
		return s.Projects.GetProject(t.Context(), &berthv1.GetProjectRequest{Name: "Bad"})
	}

	_, err := client.Retry(t.Context(), s.Client, get)
	require.Equal(t, 1, calls)
	require.Regexp(t, "^name: ", err.Error())
	require.Equal(t, "name", client.Violations(err)[0].GetField())

	s.Stop()
	_, err = client.Retry(t.Context(), s.Client, get)
	require.Equal(t, codes.InvalidArgument, status.Code(err), "the second server answers")
}

func TestAServerThatWasNeverReachedIsNotWaitedFor(t *testing.T) {
	s := servertest.Start(t, servertest.Options{})
	s.Stop()
	calls := 0
	_, err := client.Retry(t.Context(), s.Client, func() (*berthv1.ListProjectsResponse, error) {
		calls++
		return s.Projects.ListProjects(t.Context(), &berthv1.ListProjectsRequest{})
	})
	require.ErrorContains(t, err, "cannot reach Berth at "+s.URL)
	require.Equal(t, 1, calls)

	_, err = client.Collect(s.Watch(t.Context(), everything))
	require.ErrorContains(t, err, "cannot reach Berth")
}

func TestAWatchTellsOfEachOutageOnce(t *testing.T) {
	first := servertest.Start(t, servertest.Options{})
	next, stop := iter.Pull2(first.Watch(t.Context(), everything))
	defer stop()
	expect := func(want string) {
		event, err, _ := next()
		for event.GetType() == berthv1.WatchHeartbeat {
			event, err, _ = next()
		}
		require.NoError(t, err)
		require.Equal(t, want, event.GetType())
	}
	expect(berthv1.WatchSynced)
	for s, i := first, 0; i < 2; i++ {
		s.Stop()
		expect(client.WatchInterrupted)
		s = replace(t, s)
		expect(berthv1.WatchSynced)
	}
}

func TestAWatchEndsWithARefusalOrItsContext(t *testing.T) {
	s := servertest.Start(t, servertest.Options{})
	_, err := client.Collect(s.Watch(t.Context(), &berthv1.WatchDeploymentsRequest{Project: "Bad", Environment: berthv1.All}))
	require.Equal(t, codes.InvalidArgument, status.Code(err))

	ctx, cancel := context.WithTimeout(t.Context(), 200*time.Millisecond)
	defer cancel()
	_, err = client.Collect(s.Watch(lateTimer{ctx, time.Now()}, everything))
	require.ErrorIs(t, err, context.DeadlineExceeded)
}

// lateTimer is a context on a busy machine: gRPC sees its deadline pass before it is done.
type lateTimer struct {
	context.Context
	deadline time.Time
}

func (c lateTimer) Deadline() (time.Time, bool) { return c.deadline, true }
