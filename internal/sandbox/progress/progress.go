// Package progress tells the user what the sandbox is doing and how long it took.
package progress

import (
	"io"
	"log"
	"time"
)

// Reporter writes progress as plain lines, which read the same on a terminal
// and in a CI log. It is safe for concurrent use.
type Reporter struct {
	log *log.Logger
}

// New returns a Reporter that writes to w.
func New(w io.Writer) *Reporter {
	return &Reporter{log: log.New(w, "", 0)}
}

// Printf writes one line.
func (r *Reporter) Printf(format string, args ...any) {
	r.log.Printf(format, args...)
}

// Step announces work, runs it, and reports its duration if it succeeds.
func (r *Reporter) Step(title string, work func() error) error {
	r.Printf("%s ...", title)
	start := time.Now()
	if err := work(); err != nil {
		return err
	}
	r.Printf("  done in %.1fs", time.Since(start).Seconds())
	return nil
}
