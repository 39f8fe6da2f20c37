package sandbox

import (
	"context"
	"fmt"
	"net/http"
	"os"
	"os/exec"
	"path/filepath"
	"syscall"
	"time"

	"github.com/berth-ml/berth/internal/sandbox/loopback"
	"github.com/berth-ml/berth/internal/sandbox/process"
)

// restartInterval is the least time between two starts of the server. One that
// ran for longer is restarted at once; one that cannot start does not spin.
const restartInterval = time.Second

func berthBeside(self string) string { return filepath.Join(filepath.Dir(self), "berth") }

// findBerth returns the path of the berth program, if the sandbox will run it.
func (s *sandbox) findBerth() (string, error) {
	if s.NoServer {
		return "", nil
	}
	self, err := os.Executable()
	if err != nil {
		return "", err
	}
	berth, err := exec.LookPath(berthBeside(self))
	if err != nil {
		return "", fmt.Errorf("there is no berth program beside %s: run `make build`, or pass --no-server", self)
	}
	return berth, nil
}

// serverVariables configure `berth serve`.
func (s *sandbox) serverVariables(databaseURL string) variables {
	return variables{
		"BERTH_DATABASE_URL":    databaseURL,
		"BERTH_ENCRYPTION_KEY":  s.settings.EncryptionKey,
		"BERTH_BOOTSTRAP_TOKEN": s.settings.Token,
	}
}

// startServer starts and seeds Berth, and returns the variables for its clients.
func (s *sandbox) startServer(ctx context.Context, berth string, config variables, target *cluster) (variables, error) {
	addr := loopback.Addr(s.settings.Ports.Berth)
	api := apiClient{url: "http://" + addr, token: s.settings.Token}
	spec := func() process.Spec {
		cmd := exec.Command(berth, "serve", "--listen", addr)
		cmd.Env, cmd.ExtraFiles = config.environ(), []*os.File{s.childrenLock}
		return process.Spec{Name: "berth", LogDir: s.dir.logs(), Cmd: cmd, StopSignal: syscall.SIGTERM}
	}

	err := s.report.Step("Starting Berth", func() error {
		// A server that dies before it was ever ready is reported, not restarted.
		server, err := process.StartReady(ctx, spec(), process.HTTPCheck(http.DefaultClient, api.url+"/readyz"))
		if err != nil {
			return err
		}
		stopped := make(chan struct{})
		s.onStop(func() { <-stopped })
		go func() {
			defer close(stopped)
			s.fail(s.supervise(ctx, server, spec))
		}()
		return seed(ctx, api, target)
	})
	return variables{
		"BERTH_URL":         api.url,
		"BERTH_TOKEN":       api.token,
		"BERTH_PROJECT":     demoProject,
		"BERTH_ENVIRONMENT": environments[0],
	}, err
}

// supervise keeps a server running and its pid on file until ctx ends.
func (s *sandbox) supervise(ctx context.Context, server *process.Process, spec func() process.Spec) error {
	defer func() { _ = os.Remove(s.dir.serverPID()) }()
	for {
		earliestRestart := time.After(restartInterval)
		err := s.watchServer(ctx, server)
		if err != nil {
			return err
		}
		s.report.Printf("%v\nRestarting it.", server.Err())

		select {
		case <-ctx.Done():
			return ctx.Err()
		case <-earliestRestart:
		}
		if server, err = process.Start(spec()); err != nil {
			return err
		}
	}
}

// watchServer returns nil if the server exits. Otherwise it stops the server.
func (s *sandbox) watchServer(ctx context.Context, server *process.Process) error {
	defer server.Stop()
	if err := writeFile(s.dir.serverPID(), fmt.Appendf(nil, "%d\n", server.PID())); err != nil {
		return err
	}
	select {
	case <-ctx.Done():
		return ctx.Err()
	case <-server.Done():
		return nil
	}
}
