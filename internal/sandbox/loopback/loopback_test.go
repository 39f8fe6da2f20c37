package loopback_test

import (
	"io"
	"net"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/berth-ml/berth/internal/sandbox/loopback"
)

func listen(t *testing.T, port int) *net.TCPListener {
	l, err := net.Listen("tcp", loopback.Addr(port))
	require.NoError(t, err)
	t.Cleanup(func() { _ = l.Close() })
	return l.(*net.TCPListener)
}

func TestAReservedPortIsFreeButNotGivenOutAgain(t *testing.T) {
	var first int
	release, err := loopback.Reserve(&first)
	require.NoError(t, err)
	defer release()

	second := first
	release, err = loopback.Reserve(&second)
	require.NoError(t, err)
	defer release()

	assert.NotEqual(t, first, second)
	listen(t, first)
}

func TestForwardAnswersAClientThatHasFinishedSending(t *testing.T) {
	front, back := listen(t, 0), listen(t, 0)
	go func() { _ = loopback.Forward(front, back.Addr().String()) }()

	client, err := net.DialTCP("tcp", nil, front.Addr().(*net.TCPAddr))
	require.NoError(t, err)
	_, err = client.Write([]byte("ping"))
	require.NoError(t, err)
	require.NoError(t, client.CloseWrite())

	server, err := back.Accept()
	require.NoError(t, err)
	request, err := io.ReadAll(server)
	require.NoError(t, err)
	_, err = server.Write(append(request, " pong"...))
	require.NoError(t, err)
	require.NoError(t, server.Close())

	answer, err := io.ReadAll(client)
	require.NoError(t, err)
	assert.Equal(t, "ping pong", string(answer))
}
