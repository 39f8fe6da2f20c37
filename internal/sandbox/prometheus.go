package sandbox

import "github.com/berth-ml/berth/internal/sandbox/loopback"

// Knative's queue-proxy keeps this histogram of each pod's requests. Unlike
// kn_serving_invocation_duration_seconds, it includes the wait in the pod's
// queue, and the requests that time out or are turned away there.
const (
	requestDuration = "http_server_request_duration_seconds"
	ofThePods       = `namespace="$namespace", pod=~"$pods", container="queue-proxy"`
)

// gateQueries are the queries that the seeded environments offer to gates.
var gateQueries = object{
	// A status has no series until it has been answered once, hence the zero.
	"error_rate": `(sum(rate(` + requestDuration + `_count{` + ofThePods + `, http_response_status_code=~"5.."}[$window])) or vector(0))` +
		` / sum(rate(` + requestDuration + `_count{` + ofThePods + `}[$window]))`,
	"latency_p99": `histogram_quantile(0.99, sum by (le) (rate(` + requestDuration + `_bucket{` + ofThePods + `}[$window])))`,
}

func (s *sandbox) prometheusURL() string {
	return "http://" + loopback.Addr(s.settings.Ports.Prometheus)
}
