# A server with a volume that outlives its pods, its updates and, unless
# `berth delete --volumes` says otherwise, the deployment itself.
name: features
spec:
  image: dev.local/busybox:1
  command: [sh, -c]
  args:
    - |
      trap exit TERM
      date >> /data/index.html
      httpd -f -p 8080 -h /data & wait
  volumes:
    - {name: data, mount_path: /data, size: 1Gi}
  probes:
    readiness: {tcp: true, period: 2s}
  stateful:
    ports: [{name: http, port: 80, target_port: 8080}]
