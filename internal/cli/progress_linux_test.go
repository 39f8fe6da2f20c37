//go:build integration

package cli_test

import (
	"testing"

	"github.com/stretchr/testify/require"
)

func TestOnATerminalAClockRunsAndIsErased(t *testing.T) {
	s := startServer(t)
	s.put(manifestOf("a", "service"))
	p := startOnTerminal(t, "wait a")
	p.stdout.await(t, `waiting \d+s`)
	s.report("a", ready())
	require.Regexp(t, `waiting \w+\r\x1b\[Ka: ready, 1/1 replicas ready\r\n(.*)\r\x1b\[KNAME`, p.wait().stdout)
}
