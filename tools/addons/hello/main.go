// Hello is the program in the sandbox's dev.local/hello image. It serves HTTP/1,
// h2c and the gRPC health service on one port, and has endpoints that make load
// and latency on demand, for trying out autoscaling and timeouts. $STATUS and
// $SCORE make it a bad revision that stays ready, for trying out guards.
package main

import (
	"cmp"
	"context"
	"fmt"
	"log"
	"net/http"
	"os"
	"os/signal"
	"strconv"
	"syscall"
	"time"

	"google.golang.org/grpc"
	"google.golang.org/grpc/health"
	"google.golang.org/grpc/health/grpc_health_v1"
)

const (
	maxBurn  = 10 * time.Second
	maxSleep = 5 * time.Minute
	// drainTimeout is short because a gRPC watch never ends by itself.
	drainTimeout = 2 * time.Second
)

func main() {
	log.SetOutput(os.Stdout)
	if err := serve(":" + cmp.Or(os.Getenv("PORT"), "8080")); err != nil {
		log.Fatal(err)
	}
}

func serve(addr string) error {
	status, err := strconv.Atoi(cmp.Or(os.Getenv("STATUS"), "200"))
	if err != nil || status < 200 || status > 599 {
		return fmt.Errorf("STATUS: %q is not a code between 200 and 599", os.Getenv("STATUS"))
	}
	score, err := strconv.ParseFloat(cmp.Or(os.Getenv("SCORE"), "1"), 64)
	if err != nil {
		return fmt.Errorf("SCORE: %q is not a number", os.Getenv("SCORE"))
	}

	ctx, stop := signal.NotifyContext(context.Background(), syscall.SIGTERM, os.Interrupt)
	defer stop()

	server := &http.Server{Addr: addr, Handler: routes(status, score), Protocols: new(http.Protocols)}
	server.Protocols.SetHTTP1(true)
	server.Protocols.SetUnencryptedHTTP2(true)

	log.Printf("listening on %s", addr)
	failed := make(chan error, 1)
	go func() { failed <- server.ListenAndServe() }()
	select {
	case err := <-failed:
		return err
	case <-ctx.Done():
	}

	drain, cancel := context.WithTimeout(context.Background(), drainTimeout)
	defer cancel()
	if err := server.Shutdown(drain); err != nil {
		log.Printf("dropping open requests: %v", err)
	}
	return nil
}

func routes(status int, score float64) http.Handler {
	rpc := grpc.NewServer()
	grpc_health_v1.RegisterHealthServer(rpc, health.NewServer())

	mux := http.NewServeMux()
	mux.Handle("/grpc.health.v1.Health/", rpc)
	mux.HandleFunc("/{$}", func(w http.ResponseWriter, r *http.Request) {
		log.Printf("%s %s", r.Method, r.URL.RequestURI())
		reply(w, status, cmp.Or(os.Getenv("GREETING"), "hello"))
	})
	mux.HandleFunc("/healthz", func(w http.ResponseWriter, _ *http.Request) {
		reply(w, http.StatusOK, "ok")
	})
	mux.HandleFunc("/metrics", func(w http.ResponseWriter, _ *http.Request) {
		reply(w, http.StatusOK, fmt.Sprintf("# HELP hello_score Stands for a model's own metric.\n# TYPE hello_score gauge\nhello_score %g", score))
	})
	mux.HandleFunc("/env", func(w http.ResponseWriter, r *http.Request) {
		reply(w, http.StatusOK, os.Getenv(r.FormValue("name")))
	})
	mux.Handle("/burn", timed(maxBurn, burn))
	mux.Handle("/sleep", timed(maxSleep, func(ctx context.Context) { <-ctx.Done() }))
	return mux
}

// timed runs work with a context that ends after ?ms= milliseconds.
func timed(limit time.Duration, work func(context.Context)) http.HandlerFunc {
	return func(w http.ResponseWriter, r *http.Request) {
		ms, err := strconv.ParseInt(r.FormValue("ms"), 10, 64)
		if err != nil || ms < 0 || ms > limit.Milliseconds() {
			http.Error(w, fmt.Sprintf("ms must be between 0 and %d", limit.Milliseconds()), http.StatusBadRequest)
			return
		}
		ctx, cancel := context.WithTimeout(r.Context(), time.Duration(ms)*time.Millisecond)
		defer cancel()
		work(ctx)
		reply(w, http.StatusOK, "done")
	}
}

func burn(ctx context.Context) {
	for ctx.Err() == nil { //nolint:revive // Spinning is the point.
	}
}

func reply(w http.ResponseWriter, status int, line string) {
	w.Header().Set("Content-Type", "text/plain; charset=utf-8")
	w.WriteHeader(status)
	_, _ = fmt.Fprintln(w, line)
}
