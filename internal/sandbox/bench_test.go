//go:build full

package sandbox_test

import (
	"syscall"
	"testing"
	"time"
)

// BenchmarkWarmStart measures `berth-sandbox up` on existing data, until it is
// ready. The peer is the first start, on an empty directory.
func BenchmarkWarmStart(b *testing.B) {
	dir := newDirectory(b)
	start := func() time.Duration {
		began := time.Now()
		r := dir.up(b)
		took := time.Since(began)
		r.stop(b, syscall.SIGINT)
		return took
	}
	first := start()
	var warm, worst time.Duration
	for b.Loop() {
		took := start()
		warm, worst = warm+took, max(worst, took)
	}
	b.ReportMetric(0, "ns/op")
	b.ReportMetric(first.Seconds(), "s-first")
	b.ReportMetric(worst.Seconds(), "worst-s-warm")
	b.ReportMetric(warm.Seconds()/float64(b.N)/first.Seconds(), "x-first")
}
