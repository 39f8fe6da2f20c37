package main

import (
	"context"
	"errors"
	"fmt"
	"net"
	"os"
	"strings"
	"time"

	"github.com/spf13/cobra"
	"go.uber.org/zap"
	"golang.org/x/sync/errgroup"
	"k8s.io/client-go/tools/clientcmd"
	"k8s.io/utils/clock"

	"github.com/berth-ml/berth/internal/cli"
	"github.com/berth-ml/berth/internal/platform"
	"github.com/berth-ml/berth/internal/server"
	"github.com/berth-ml/berth/internal/signin"
	"github.com/berth-ml/berth/internal/store"
	"github.com/berth-ml/berth/internal/telemetry"
	"github.com/berth-ml/berth/internal/version"
	"github.com/berth-ml/berth/internal/worker"
)

const day = 24 * time.Hour

type serveOptions struct {
	listen, logLevel, credentialProfiles, issuers string
	tlsCert, tlsKey, metricsListen                string
	limits                                        server.Limits
	retention                                     store.Retention
}

func serveCommand() *cobra.Command {
	var o serveOptions
	cmd := &cobra.Command{
		Use:   "serve",
		Short: "Run the Berth server",
		Long: `Run the Berth server: the REST and gRPC API, and the worker that acts on clusters.

Its secrets come from the environment:
  BERTH_DATABASE_URL      Postgres, such as postgres://berth:password@db/berth (required)
  BERTH_ENCRYPTION_KEY    base64key:// and 32 bytes in base64 (required);
                          earlier keys may follow, after commas
  BERTH_BOOTSTRAP_TOKEN   a token to create the first ones with

With OTEL_EXPORTER_OTLP_ENDPOINT set, it sends traces there over HTTP.`,
		Args: cobra.NoArgs,
		RunE: func(cmd *cobra.Command, _ []string) error { return o.serve(cmd.Context()) },
	}
	flags := cmd.Flags()
	flags.StringVar(&o.listen, "listen", "127.0.0.1:7070", "the `address` for REST and gRPC")
	flags.StringVar(&o.metricsListen, "metrics-listen", "", "an `address` for /metrics and /debug, which need no token")
	flags.StringVar(&o.tlsCert, "tls-cert", "", "a PEM `file` with the server's certificate and its chain; read again when it changes")
	flags.StringVar(&o.tlsKey, "tls-key", "", "a PEM `file` with the certificate's private key")
	cmd.MarkFlagsRequiredTogether("tls-cert", "tls-key")
	flags.StringVar(&o.logLevel, "log-level", "info", "debug, info, warn or error")
	flags.StringVar(&o.credentialProfiles, "credential-profiles", "", "a kubeconfig `file` whose users environments may sign in as")
	flags.StringVar(&o.issuers, "issuers", "", "a `file` of the OIDC issuers that people and CI jobs sign in with")
	flags.IntVar(&o.limits.Rate, "max-rate", 500, "the calls a second that one caller may make; 0 for no limit")
	flags.IntVar(&o.limits.Streams, "max-streams", 500, "the watches, log streams and waits that one caller may have open; 0 for no limit")
	flags.IntVar(&o.retention.Revisions, "keep-revisions", 100, "how many of a deployment's revisions are kept; 0 for all")
	flags.DurationVar(&o.retention.Runs, "keep-runs", 90*day, "how long a run is kept after its pods; 0 for ever")
	flags.DurationVar(&o.retention.Events, "keep-events", 90*day, "how long an event is kept; 0 for ever")
	flags.DurationVar(&o.retention.Audit, "keep-audit", 400*day, "how long an audit entry is kept; 0 for ever")
	flags.DurationVar(&o.retention.Usage, "keep-usage", 400*day, "how long usage is kept; 0 for ever")
	cli.RefuseEmpty(cmd, "listen", "tls-cert", "tls-key", "issuers", "credential-profiles")
	return cmd
}

func (o serveOptions) serve(ctx context.Context) error {
	if min(o.limits.Rate, o.limits.Streams, o.retention.Revisions) < 0 || min(o.retention.Runs, o.retention.Events, o.retention.Audit, o.retention.Usage) < 0 {
		return errors.New("a --max or --keep flag is negative; 0 is for no limit")
	}
	log, err := telemetry.NewLogger(o.logLevel)
	if err != nil {
		return fmt.Errorf("--log-level: %w", err)
	}
	config, err := o.platformConfig()
	if err != nil {
		return err
	}
	var certificate *server.Certificate
	if o.tlsCert != "" || o.tlsKey != "" {
		if certificate, err = server.LoadCertificate(o.tlsCert, o.tlsKey, config.Clock, log); err != nil {
			return fmt.Errorf("--tls-cert and --tls-key: %w", err)
		}
	}
	databaseURL := secret("BERTH_DATABASE_URL")
	if databaseURL == "" {
		return errors.New("BERTH_DATABASE_URL is not set; set it to a Postgres URL, such as postgres://berth:password@db/berth")
	}
	if config.Store, err = store.Open(ctx, databaseURL); err != nil {
		return err
	}
	defer config.Store.Close()
	config.Feed = config.Store.NewFeed()
	p, err := platform.New(ctx, config)
	if err != nil {
		return err
	}
	return o.run(ctx, config, server.Config{Platform: p, Limits: o.limits, Clock: config.Clock, Log: log, Certificate: certificate})
}

// run runs the server's parts until ctx ends or one of them fails.
func (o serveOptions) run(ctx context.Context, config platform.Config, api server.Config) error {
	log, metrics := api.Log, telemetry.NewRegistry()
	metrics.MustRegister(config.Store.Metrics()...)
	traces, flush, err := telemetry.Traces(ctx, log)
	if err != nil {
		return err
	}
	defer flush()
	api.Metrics, api.Traces = metrics, traces
	w := worker.New(worker.Config{
		Store: config.Store, Feed: config.Feed, Platform: api.Platform, Clock: config.Clock, Log: log, Retention: o.retention, Metrics: metrics, Traces: traces,
	})
	listener, err := new(net.ListenConfig).Listen(ctx, "tcp", o.listen)
	if err != nil {
		return fmt.Errorf("--listen: %w", err)
	}
	defer listener.Close()

	parts, ctx := errgroup.WithContext(ctx)
	if o.metricsListen != "" {
		listener, err := new(net.ListenConfig).Listen(ctx, "tcp", o.metricsListen)
		if err != nil {
			return fmt.Errorf("--metrics-listen: %w", err)
		}
		parts.Go(func() error { return telemetry.Serve(ctx, listener, metrics, func() any { return w.Dump() }) })
	}
	parts.Go(func() error { config.Feed.Run(ctx, log); return nil })
	parts.Go(func() error { w.Run(ctx); return nil })
	parts.Go(func() error { return server.Serve(ctx, listener, api) })
	log.Info("serving", zap.Stringer("address", listener.Addr()), zap.Bool("tls", api.Certificate != nil), zap.String("version", version.Get().GetVersion()))
	return parts.Wait()
}

func (o serveOptions) platformConfig() (platform.Config, error) {
	config := platform.Config{Clock: clock.RealClock{}, EncryptionKey: secret("BERTH_ENCRYPTION_KEY"), BootstrapToken: secret("BERTH_BOOTSTRAP_TOKEN")}
	if config.EncryptionKey == "" {
		return config, errors.New("BERTH_ENCRYPTION_KEY is not set; make one with: echo base64key://$(openssl rand -base64 32)")
	}
	if o.issuers != "" {
		text, err := os.ReadFile(o.issuers)
		if err == nil {
			config.Issuers, err = signin.ParseConfig(text)
		}
		if err != nil {
			return config, fmt.Errorf("--issuers %s: %w", o.issuers, err)
		}
	}
	if o.credentialProfiles == "" {
		return config, nil
	}
	profiles, err := clientcmd.LoadFromFile(o.credentialProfiles)
	if err == nil {
		err = clientcmd.ResolveLocalPaths(profiles)
	}
	if err != nil {
		return config, fmt.Errorf("--credential-profiles: %w", err)
	}
	config.CredentialProfiles = profiles.AuthInfos
	return config, nil
}

// secret reads a variable and removes it, so that credential plugins do not
// inherit it. One that was filled from a file often ends in a newline.
func secret(name string) string {
	defer os.Unsetenv(name)
	return strings.TrimSpace(os.Getenv(name))
}
