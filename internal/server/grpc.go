package server

import (
	"context"

	"google.golang.org/grpc"
	"google.golang.org/grpc/reflection"

	berthv1 "github.com/berth-ml/berth/api/berth/v1"
	"github.com/berth-ml/berth/internal/platform"
	"github.com/berth-ml/berth/internal/version"
)

// services is the platform as gRPC wants it. With the Unsafe interfaces, a
// call that the protos have and the platform lacks does not compile.
type services struct {
	*platform.Platform
	berthv1.UnsafeAccessServiceServer
	berthv1.UnsafeDeploymentServiceServer
	berthv1.UnsafeEnvironmentServiceServer
	berthv1.UnsafeProjectServiceServer
	berthv1.UnsafeRolloutServiceServer
	berthv1.UnsafeSecretServiceServer
	berthv1.UnsafeServerServiceServer
	berthv1.UnsafeTokenServiceServer
	berthv1.UnsafeUsageServiceServer
}

func (services) GetVersion(context.Context, *berthv1.GetVersionRequest) (*berthv1.Version, error) {
	return version.Get(), nil
}

func (s services) WatchDeployments(request *berthv1.WatchDeploymentsRequest, stream berthv1.DeploymentService_WatchDeploymentsServer) error {
	return s.Platform.WatchDeployments(stream.Context(), request, stream.Send)
}

func (s services) StreamLogs(request *berthv1.StreamLogsRequest, stream berthv1.DeploymentService_StreamLogsServer) error {
	return s.Platform.StreamLogs(stream.Context(), request, stream.Send)
}

func (s services) StreamRunLogs(request *berthv1.StreamRunLogsRequest, stream berthv1.DeploymentService_StreamRunLogsServer) error {
	return s.Platform.StreamRunLogs(stream.Context(), request, stream.Send)
}

// newGRPC returns the gRPC server. The calls that last end with ctx.
func newGRPC(ctx context.Context, config Config, o *observer) *grpc.Server {
	g := gate{platform: config.Platform, limiter: newLimiter(config.Limits, config.Clock), observer: o, serving: ctx}
	rpc := grpc.NewServer(grpc.UnaryInterceptor(g.unary), grpc.StreamInterceptor(g.stream), grpc.MaxRecvMsgSize(maxRequestBytes))
	all := services{Platform: config.Platform}
	berthv1.RegisterAccessServiceServer(rpc, all)
	berthv1.RegisterDeploymentServiceServer(rpc, all)
	berthv1.RegisterEnvironmentServiceServer(rpc, all)
	berthv1.RegisterProjectServiceServer(rpc, all)
	berthv1.RegisterRolloutServiceServer(rpc, all)
	berthv1.RegisterSecretServiceServer(rpc, all)
	berthv1.RegisterServerServiceServer(rpc, all)
	berthv1.RegisterTokenServiceServer(rpc, all)
	berthv1.RegisterUsageServiceServer(rpc, all)
	reflection.Register(rpc)
	return rpc
}
