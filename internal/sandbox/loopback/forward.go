package loopback

import (
	"io"
	"net"
	"sync"
	"time"
)

const dialTimeout = 3 * time.Second

// Forward relays every connection that l accepts to target, until l fails or
// is closed. It copies bytes, so TLS, h2c and upgrades all pass through.
func Forward(l *net.TCPListener, target string) error {
	for {
		client, err := l.AcceptTCP()
		if err != nil {
			return err
		}
		go relay(client, target)
	}
}

func relay(client *net.TCPConn, target string) {
	defer func() { _ = client.Close() }()
	conn, err := net.DialTimeout("tcp", target, dialTimeout)
	if err != nil {
		return // Hanging up is the only way to tell a TCP client.
	}
	defer func() { _ = conn.Close() }()
	server := conn.(*net.TCPConn)

	var both sync.WaitGroup
	both.Go(func() { pipe(server, client) })
	both.Go(func() { pipe(client, server) })
	both.Wait()
}

// pipe closes one direction only: a client that has finished sending may still
// be waiting for its answer.
func pipe(to, from *net.TCPConn) {
	_, _ = io.Copy(to, from)
	_ = to.CloseWrite()
}
