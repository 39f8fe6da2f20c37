//go:build integration && full

package usage

import (
	"testing"
	"time"

	"github.com/jackc/pgx/v5"
	"github.com/stretchr/testify/require"
	"google.golang.org/protobuf/types/known/timestamppb"

	berthv1 "github.com/berth-ml/berth/api/berth/v1"
	"github.com/berth-ml/berth/internal/server/servertest"
)

// aYear has 10,000 deployments in 100 projects with a pod each that has run all year,
// and 2,000,000 pods of ten minutes, of 500 jobs. The triggers, which would take
// many minutes over those, are off, and so each pod goes to the day of its end.
const aYear = `
	SET session_replication_role = replica;
	INSERT INTO usage_accounts SELECT md5(i::text)::uuid, md5('')::uuid, 'project-' || i % 100, 'staging', 'model-' || i, '', jsonb_build_object('team', 'team-' || i % 20)
	FROM generate_series(1, 10000) i;
	INSERT INTO usage_spans SELECT md5(i::text)::uuid, now() - interval '365 days' - i * interval '1 minute', NULL, false, md5(i::text)::uuid, 1, 2, 0, 0.05
	FROM generate_series(1, 10000) i;
	INSERT INTO usage_heartbeats VALUES ('staging', now());
	INSERT INTO usage_spans SELECT lpad(i::text, 32, '0')::uuid, t - interval '10 minutes', t, false, md5((1 + i % 500)::text)::uuid, 4, 16, 1, 0.5
	FROM generate_series(1, 2000000) i, LATERAL (SELECT now() - (2000000 - i) * interval '15.768 seconds' AS t) ends;
	INSERT INTO usage_days SELECT account, date_trunc('day', end_time, 'UTC'), count(*) / 6.0, sum(cores) / 6, sum(memory_gib) / 6, sum(gpus) / 6, sum(usd_per_hour) / 6, count(*) / 6.0, 0
	FROM usage_spans WHERE end_time IS NOT NULL GROUP BY 1, 2;
	ANALYZE`

func BenchmarkUsageOfTwoMillionPods(b *testing.B) {
	server := servertest.Start(b, servertest.Options{})
	conn, err := pgx.Connect(b.Context(), server.DatabaseURL)
	require.NoError(b, err)
	defer conn.Close(b.Context())
	_, err = conn.Exec(b.Context(), aYear)
	require.NoError(b, err)

	ago := func(days int) *timestamppb.Timestamp { return timestamppb.New(time.Now().AddDate(0, 0, -days)) }
	for name, request := range map[string]*berthv1.GetUsageRequest{
		"a project's month by deployment and day": {Project: "project-7", GroupBy: "deployment", Interval: "day"},
		"a month by deployment":                   {GroupBy: "project,environment,deployment"},
		"a year by team and month":                {StartTime: ago(365), GroupBy: "label:team", Interval: "month"},
		"a week by project and hour":              {StartTime: ago(7), GroupBy: "project", Interval: "hour"},
	} {
		b.Run(name, func(b *testing.B) {
			for b.Loop() {
				report, err := server.Usage.GetUsage(b.Context(), request)
				require.NoError(b, err)
				require.NotEmpty(b, report.GetRows())
			}
		})
	}
}
