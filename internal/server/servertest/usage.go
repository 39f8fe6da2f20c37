package servertest

import (
	"testing"
	"time"

	"github.com/google/uuid"
	"github.com/stretchr/testify/require"

	"github.com/berth-ml/berth/internal/store"
)

// Meter plays the worker, which at that time has seen a new pod for each reading.
func (s *Server) Meter(t testing.TB, project, environment string, now time.Time, readings ...store.Reading) {
	t.Helper()
	ctx, namespace := t.Context(), project+"-"+environment
	if _, err := s.Store.Namespace(ctx, project, environment); err != nil {
		stored, err := s.Store.Environment(ctx, environment)
		require.NoError(t, err)
		require.NoError(t, s.Store.ClaimNamespace(ctx, project, stored.Environment, namespace))
	}
	for i := range readings {
		readings[i].Pod, readings[i].Namespace = uuid.NewString(), namespace
	}
	require.NoError(t, s.Store.Meter(ctx, environment, readings, now))
	require.NoError(t, s.Store.Heartbeat(ctx, environment, now))
}
