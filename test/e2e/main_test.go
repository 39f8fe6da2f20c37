//go:build e2e

package e2e

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"io"
	"net"
	"net/http"
	"os"
	"os/exec"
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"k8s.io/client-go/kubernetes"
	"k8s.io/client-go/rest"
	"k8s.io/client-go/tools/clientcmd"

	"github.com/berth-ml/berth/internal/client"
)

const (
	// patience is generous because the node shares its cores with the tests.
	patience = 4 * time.Minute
	tick     = 100 * time.Millisecond
)

var (
	api        *client.Client
	kube       kubernetes.Interface
	kubeConfig *rest.Config
)

func TestMain(m *testing.M) {
	if err := connect(); err != nil {
		fmt.Fprintln(os.Stderr, "e2e:", err)
		os.Exit(1)
	}
	os.Exit(m.Run())
}

func connect() (err error) {
	// The tests kill the server and fill the cluster, so no other will do.
	if os.Getenv("BERTH_SANDBOX_DIR") == "" {
		return errors.New("there is no sandbox: run `make test`, or `make run` and `source .berth/env`")
	}
	// The commands that the tests run must not read the contexts of whoever runs them.
	if err := errors.Join(os.Setenv("BERTH_CONFIG", os.DevNull), os.Unsetenv("BERTH_CONTEXT")); err != nil {
		return err
	}
	if api, err = client.New(os.Getenv("BERTH_URL"), os.Getenv("BERTH_TOKEN")); err != nil {
		return err
	}
	if kubeConfig, err = clientcmd.BuildConfigFromFlags("", os.Getenv("KUBECONFIG")); err != nil {
		return err
	}
	kubeConfig.QPS = -1
	kube, err = kubernetes.NewForConfig(kubeConfig)
	return err
}

// A result is what a command printed, and its exit code.
type result struct {
	stdout, stderr string
	code           int
}

func execute(t testing.TB, stdin string, argv ...string) result {
	t.Helper()
	// Not the test's context, which has ended by the time of a cleanup.
	ctx, cancel := context.WithTimeout(context.Background(), patience)
	defer cancel()
	var stdout, stderr bytes.Buffer
	cmd := exec.CommandContext(ctx, argv[0], argv[1:]...)
	cmd.Stdin, cmd.Stdout, cmd.Stderr = strings.NewReader(stdin), &stdout, &stderr
	if err := cmd.Run(); cmd.ProcessState == nil || ctx.Err() != nil {
		t.Fatalf("%q: %v\n%s", argv, errors.Join(err, ctx.Err()), &stderr)
	}
	return result{stdout.String(), stderr.String(), cmd.ProcessState.ExitCode()}
}

// must runs a command that has to succeed, and returns its output.
func must(t testing.TB, argv ...string) string {
	t.Helper()
	r := execute(t, "", argv...)
	require.Zero(t, r.code, "%q:\n%s", argv, r.stderr)
	return r.stdout
}

func eventually(t testing.TB, check func(c *assert.CollectT)) {
	t.Helper()
	require.EventuallyWithT(t, check, patience, tick)
}

// dialIngress resolves *.localhost as curl and browsers do, which Go does not.
func dialIngress(ctx context.Context, network, address string) (net.Conn, error) {
	host, port, err := net.SplitHostPort(address)
	if err != nil || !strings.HasSuffix(host, ".localhost") {
		return nil, fmt.Errorf("%q is not an address of the sandbox's ingress", address)
	}
	return new(net.Dialer).DialContext(ctx, network, net.JoinHostPort("127.0.0.1", port))
}

var web = &http.Client{Transport: &http.Transport{DialContext: dialIngress}, Timeout: patience}

func fetch(ctx context.Context, url string) (string, error) {
	request, err := http.NewRequestWithContext(ctx, http.MethodGet, url, nil)
	if err != nil {
		return "", err
	}
	response, err := web.Do(request)
	if err != nil {
		return "", err
	}
	defer response.Body.Close()
	body, err := io.ReadAll(response.Body)
	if err == nil && response.StatusCode != http.StatusOK {
		err = fmt.Errorf("GET %s: %s: %s", url, response.Status, body)
	}
	return strings.TrimSuffix(string(body), "\n"), err
}

// answers asserts that a URL answers at the first try.
func answers(t testing.TB, url, want string) {
	t.Helper()
	got, err := fetch(t.Context(), url)
	require.NoError(t, err)
	require.Equal(t, want, got)
}

// shareOf returns how many of 1000 requests get an answer.
func shareOf(t *testing.T, url, answer string) (n int) {
	for range 1000 {
		got, err := fetch(t.Context(), url)
		require.NoError(t, err)
		if got == answer {
			n++
		}
	}
	return n
}
