//go:build integration

package store_test

import (
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	berthv1 "github.com/berth-ml/berth/api/berth/v1"
)

func TestRevisionOutcomes(t *testing.T) {
	f := newFixture(t)
	for name, test := range map[string]struct {
		outcomes []string
		want     string
	}{
		"one without an outcome is superseded": {nil, "superseded"},
		"a failed one stays failed":            {[]string{"failed"}, "failed"},
		"a failed one may recover":             {[]string{"failed", "ready"}, "ready"},
		"one that was ready stays so":          {[]string{"ready", "failed"}, "ready"},
	} {
		t.Run(name, func(t *testing.T) {
			ctx, d := t.Context(), f.accept(deployment(name))
			require.NoError(t, f.AddRevision(ctx, d.Uid, &berthv1.Revision{Number: 1, Spec: d.Spec}))
			for _, outcome := range test.outcomes {
				require.NoError(t, f.SetOutcome(ctx, d.Uid, 1, outcome))
			}
			require.NoError(t, f.AddRevision(ctx, d.Uid, &berthv1.Revision{Number: 2}))

			first, err := f.Revision(ctx, d.Uid, 1)
			require.NoError(t, err)
			assertSame(t, &berthv1.Revision{Number: 1, Spec: d.Spec, Outcome: test.want}, first)
			second, err := f.Revision(ctx, d.Uid, 2)
			require.NoError(t, err)
			assert.Equal(t, "pending", second.Outcome)
		})
	}
}
