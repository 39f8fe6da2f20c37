// Package loopback chooses and forwards ports on 127.0.0.1, the only address
// that the sandbox listens on.
package loopback

import (
	"errors"
	"fmt"
	"net"
	"strconv"
	"syscall"
)

// Addr returns the loopback address with the given port.
func Addr(port int) string {
	return net.JoinHostPort("127.0.0.1", strconv.Itoa(port))
}

// Reserve keeps each port that is free, and replaces one that is taken or zero
// with a free one. Until release is called, no other call in any process gets
// the same ports, although they stay free to listen on.
func Reserve(ports ...*int) (release func(), err error) {
	var claims []net.Listener
	release = func() {
		for _, claim := range claims {
			_ = claim.Close()
		}
	}
	for _, port := range ports {
		claim, got, err := reserve(*port)
		// Bounded, because with no port left the error is the same.
		for tries := 0; errors.Is(err, syscall.EADDRINUSE) && tries < 100; tries++ {
			claim, got, err = reserve(0)
		}
		if err != nil {
			release()
			return nil, fmt.Errorf("reserving a port: %w", err)
		}
		claims, *port = append(claims, claim), got
	}
	return release, nil
}

// reserve claims a port through an abstract socket named after it, which leaves
// no file behind. Probing alone would not do: a sandbox chooses its ports up to
// a minute before it listens on them.
func reserve(want int) (claim net.Listener, port int, err error) {
	probe, err := net.Listen("tcp", Addr(want))
	if err != nil {
		return nil, 0, err
	}
	defer func() { _ = probe.Close() }()
	port = probe.Addr().(*net.TCPAddr).Port
	claim, err = net.Listen("unix", fmt.Sprintf("@berth-sandbox/port/%d", port))
	return claim, port, err
}
