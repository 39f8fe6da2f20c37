package node

import (
	"context"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"net"
	"net/http"
	"net/url"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"strings"
	"syscall"

	"github.com/berth-ml/berth/internal/sandbox/process"
)

// Images reach the node through a socket in its directory, which belongs to the
// directory's owner. Loading an image therefore needs no sudo.
const imagesSocket = "images.sock"

// ErrNotRunning means that no node is running in a directory.
var ErrNotRunning = errors.New("the node is not running")

// Images returns the names of the images on the node that is running in dir.
func Images(ctx context.Context, dir string) ([]string, error) {
	names, err := callImages(ctx, dir, http.MethodGet, nil, http.NoBody)
	return strings.Fields(names), err
}

// Import loads a Docker or OCI archive into the node that is running in dir,
// and returns the names of its images. An alias, if not empty, is one more name.
func Import(ctx context.Context, dir string, archive io.Reader, alias string) ([]string, error) {
	output, err := callImages(ctx, dir, http.MethodPost, url.Values{"alias": {alias}}, archive)
	var names []string
	for _, match := range unpacked.FindAllStringSubmatch(output, -1) {
		names = append(names, match[1])
	}
	return names, err
}

// unpacked matches what `ctr images import` prints for each image.
var unpacked = regexp.MustCompile(`(?m)^unpacking (\S+) `)

func callImages(ctx context.Context, dir, method string, query url.Values, body io.Reader) (string, error) {
	client := http.Client{Transport: &http.Transport{
		DisableKeepAlives: true,
		DialContext: func(ctx context.Context, _, _ string) (net.Conn, error) {
			return withSocketPath(dir, func(path string) (net.Conn, error) {
				return new(net.Dialer).DialContext(ctx, "unix", path)
			})
		},
	}}
	req, err := http.NewRequestWithContext(ctx, method, "http://node/images?"+query.Encode(), body)
	if err != nil {
		return "", err
	}
	resp, err := client.Do(req)
	if errors.Is(err, fs.ErrNotExist) || errors.Is(err, syscall.ECONNREFUSED) {
		return "", ErrNotRunning
	}
	if err != nil {
		return "", err
	}
	defer func() { _ = resp.Body.Close() }()
	answer, err := io.ReadAll(resp.Body)
	if err != nil {
		return "", err
	}
	if resp.StatusCode != http.StatusOK {
		return "", errors.New(strings.TrimSpace(string(answer)))
	}
	return string(answer), nil
}

func serveImages(dir string) error {
	l, err := listenForOwner(dir)
	if err != nil {
		return fmt.Errorf("opening the socket for images: %w", err)
	}
	mux := http.NewServeMux()
	mux.HandleFunc("GET /images", func(w http.ResponseWriter, r *http.Request) {
		ctrImages(w, r, "list", "--quiet")
	})
	mux.HandleFunc("POST /images", func(w http.ResponseWriter, r *http.Request) {
		ctrImages(w, r, "import", "--index-name="+r.URL.Query().Get("alias"), "-")
	})
	return http.Serve(l, mux)
}

// ctrImages pipes a request through `ctr images`.
func ctrImages(w http.ResponseWriter, r *http.Request, args ...string) {
	cmd := exec.CommandContext(r.Context(), "ctr", append([]string{"--namespace=k8s.io", "images"}, args...)...)
	cmd.Stdin = r.Body
	out, err := process.Output(cmd)
	if err != nil {
		http.Error(w, err.Error(), http.StatusInternalServerError)
		return
	}
	_, _ = w.Write(out)
}

func listenForOwner(dir string) (net.Listener, error) {
	socket := filepath.Join(dir, imagesSocket)
	if err := os.RemoveAll(socket); err != nil {
		return nil, err
	}
	l, err := withSocketPath(dir, func(path string) (net.Listener, error) { return net.Listen("unix", path) })
	if err != nil {
		return nil, err
	}
	var owner syscall.Stat_t
	if err := syscall.Stat(dir, &owner); err != nil {
		return nil, err
	}
	// Under the node's umask only the socket's owner may write, that is, connect.
	return l, os.Lchown(socket, int(owner.Uid), int(owner.Gid))
}

// withSocketPath calls use with a path to the socket that fits in a socket
// address, which holds 107 bytes, however long dir is.
func withSocketPath[T any](dir string, use func(path string) (T, error)) (T, error) {
	d, err := os.Open(dir)
	if err != nil {
		var none T
		return none, err
	}
	defer func() { _ = d.Close() }()
	return use(fmt.Sprintf("/proc/self/fd/%d/%s", d.Fd(), imagesSocket))
}
