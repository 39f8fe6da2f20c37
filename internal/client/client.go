// Package client connects to a Berth server. It adds to the generated gRPC
// clients what each of their users needs: readable errors, paging, and calls
// and watches that outlast a restart of the server.
package client

import (
	"context"
	"crypto/tls"
	"crypto/x509"
	"fmt"
	"sync/atomic"
	"time"

	"google.golang.org/grpc"
	"google.golang.org/grpc/backoff"
	"google.golang.org/grpc/keepalive"
	"google.golang.org/protobuf/proto"
	"google.golang.org/protobuf/reflect/protoreflect"

	berthv1 "github.com/berth-ml/berth/api/berth/v1"
)

// maxResponseBytes holds a page of 1000 deployments of 256 KiB, and their status.
const maxResponseBytes = 512 << 20

// gRPC's defaults suit a daemon: they back off to two minutes and give a dead
// address 20 seconds. Here someone is waiting.
var connectParams = grpc.ConnectParams{
	Backoff:           backoff.Config{BaseDelay: 100 * time.Millisecond, Multiplier: 1.6, Jitter: 0.2, MaxDelay: 750 * time.Millisecond},
	MinConnectTimeout: 5 * time.Second,
}

// Pings end a stream whose server vanished without closing it. gRPC servers
// hang up on clients that ping more often than this.
var keepaliveParams = keepalive.ClientParameters{Time: 5 * time.Minute}

// Client is a connection to one server. It is safe for concurrent use.
type Client struct {
	Access       berthv1.AccessServiceClient
	Deployments  berthv1.DeploymentServiceClient
	Environments berthv1.EnvironmentServiceClient
	Projects     berthv1.ProjectServiceClient
	Rollouts     berthv1.RolloutServiceClient
	Secrets      berthv1.SecretServiceClient
	Server       berthv1.ServerServiceClient
	Tokens       berthv1.TokenServiceClient
	Usage        berthv1.UsageServiceClient

	url  string
	conn *grpc.ClientConn
	// reached tells a server that is restarting from an address that is wrong.
	reached atomic.Bool
}

// An Option changes how a client connects.
type Option func(*tls.Config)

// WithRoots trusts these certificates in place of the system's, unless they are nil.
func WithRoots(roots *x509.CertPool) Option {
	return func(config *tls.Config) { config.RootCAs = roots }
}

// New returns a client of the server at an http or https URL. It connects at
// the first call.
func New(url, token string, options ...Option) (*Client, error) {
	address, transport, err := endpoint(url, options...)
	if err != nil {
		return nil, err
	}
	c := &Client{url: url}
	c.conn, err = grpc.NewClient("passthrough:///"+address,
		grpc.WithTransportCredentials(transport),
		grpc.WithPerRPCCredentials(bearer(token)),
		grpc.WithConnectParams(connectParams),
		grpc.WithKeepaliveParams(keepaliveParams),
		grpc.WithDefaultCallOptions(grpc.MaxCallRecvMsgSize(maxResponseBytes)),
		grpc.WithChainUnaryInterceptor(throttleCall, c.interceptCall),
		grpc.WithChainStreamInterceptor(throttleStream, c.interceptStream),
	)
	if err != nil {
		return nil, fmt.Errorf("connecting to %s: %w", url, err)
	}
	c.Access = berthv1.NewAccessServiceClient(c.conn)
	c.Deployments = berthv1.NewDeploymentServiceClient(c.conn)
	c.Environments = berthv1.NewEnvironmentServiceClient(c.conn)
	c.Projects = berthv1.NewProjectServiceClient(c.conn)
	c.Rollouts = berthv1.NewRolloutServiceClient(c.conn)
	c.Secrets = berthv1.NewSecretServiceClient(c.conn)
	c.Server = berthv1.NewServerServiceClient(c.conn)
	c.Tokens = berthv1.NewTokenServiceClient(c.conn)
	c.Usage = berthv1.NewUsageServiceClient(c.conn)
	return c, nil
}

// Invoke makes a call that is known by its description.
func (c *Client) Invoke(ctx context.Context, method protoreflect.MethodDescriptor, request, answer proto.Message) error {
	return c.conn.Invoke(ctx, fmt.Sprintf("/%s/%s", method.Parent().FullName(), method.Name()), request, answer)
}

// Close ends the connection and the calls on it.
func (c *Client) Close() error { return c.conn.Close() }

// bearer is a token as gRPC credentials. Those of grpc/credentials/oauth
// refuse cleartext, which a local server speaks.
type bearer string

func (b bearer) GetRequestMetadata(context.Context, ...string) (map[string]string, error) {
	if b == "" {
		return nil, nil
	}
	return map[string]string{"authorization": "Bearer " + string(b)}, nil
}

func (bearer) RequireTransportSecurity() bool { return false }
