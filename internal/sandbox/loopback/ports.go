// Package loopback chooses and forwards ports on 127.0.0.1, the only address
// that the sandbox listens on.
package loopback

import (
	"fmt"
	"net"
	"strconv"
)

// Addr returns the loopback address with the given port.
func Addr(port int) string {
	return net.JoinHostPort("127.0.0.1", strconv.Itoa(port))
}

// Choose keeps each port that is free, and replaces one that is taken or zero
// with a free one. The results differ from each other.
func Choose(ports ...*int) error {
	for _, port := range ports {
		l, err := net.Listen("tcp", Addr(*port))
		if err != nil {
			l, err = net.Listen("tcp", Addr(0))
		}
		if err != nil {
			return fmt.Errorf("finding a free port: %w", err)
		}
		// Holding every port to the end is what keeps them distinct.
		defer func() { _ = l.Close() }() //nolint:gocritic // See above.
		*port = l.Addr().(*net.TCPAddr).Port
	}
	return nil
}
