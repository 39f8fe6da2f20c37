# A gRPC service, checked through the standard health service.
name: embedder
spec:
  image: dev.local/hello:1
  probes:
    readiness: {grpc: true, period: 2s}
  service: {protocol: grpc}
