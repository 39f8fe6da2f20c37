package platform

import (
	"math"
	"testing"
	"time"

	"buf.build/go/protovalidate"
	"github.com/stretchr/testify/require"
	"google.golang.org/protobuf/proto"
	apiresource "k8s.io/apimachinery/pkg/api/resource"

	berthv1 "github.com/berth-ml/berth/api/berth/v1"
	"github.com/berth-ml/berth/internal/cluster"
)

// Platform and cluster read amounts with MustParse, drop the errors of durations,
// and give Kubernetes seconds in 32 bits. All of that rests on the rules in the protos.
func FuzzWhatTheRulesAcceptCanBeRead(f *testing.F) {
	for _, seed := range []string{
		"", "1", "500m", ".5", "0.001", "999999.999", "999999999m", "1.", "1e3", "+1", "1\n", "１",
		"1k", "1.1Gi", ".000001M", "999999.999999Ti", "999999999999999", "8Ei",
		"0s", "90s", "1h30m", "99999h9999999m999999999s", "1.5h", "1ms",
	} {
		f.Add(seed)
	}
	f.Fuzz(func(t *testing.T, text string) {
		accepted := func(m proto.Message) bool {
			err := protovalidate.Validate(m)
			if err != nil {
				require.IsType(t, &protovalidate.ValidationError{}, err, "a rule failed to run")
			}
			return err == nil && text != ""
		}
		// admits takes a spec through all that a PUT computes.
		admits := func(spec *berthv1.Spec) {
			environment := &berthv1.Environment{Limits: &berthv1.Limits{Cpu: "8", Memory: "1Gi"}}
			revision := resolve(spec, "", environment)
			_ = checkLimits(spec, revision.GetSpec(), environment)
			_ = checkConsistency(revision.GetSpec())
			cluster.Check(environment, &berthv1.Deployment{Kind: spec.Kind()}, revision, nil)
			require.True(t, equivalent(revision, revision))
		}

		for _, r := range []*berthv1.Resources{{Cpu: text}, {Memory: text}} {
			if accepted(r) {
				amount := apiresource.MustParse(text)
				require.Positive(t, amount.Value())
				require.Less(t, amount.AsApproximateFloat64(), float64(math.MaxInt64))
				admits(&berthv1.Spec{Resources: r, Service: &berthv1.Service{}})
				admits(&berthv1.Spec{Spark: &berthv1.Spark{Driver: &berthv1.SparkProcess{Cpu: r.GetCpu(), Memory: r.GetMemory()}}})
			}
		}
		if job := (&berthv1.Job{Ttl: text}); accepted(job) {
			d, err := time.ParseDuration(text)
			require.NoError(t, err)
			require.Equal(t, d, time.Duration(int32(d/time.Second))*time.Second)
			admits(&berthv1.Spec{Job: job})
		}
		if probe := (&berthv1.Probe{Tcp: true, Period: text}); accepted(probe) {
			admits(&berthv1.Spec{Probes: &berthv1.Probes{Startup: probe}, Service: &berthv1.Service{}})
		}
	})
}
