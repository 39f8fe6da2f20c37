# *v1.VirtualService
metadata:
  labels:
    berth.dev/deployment: scorer
    berth.dev/environment: staging
    berth.dev/installation: ours
    berth.dev/project: demo
    berth.dev/uid: uid-1
  name: scorer-route
  namespace: demo-staging
spec:
  gateways:
  - edge/public
  hosts:
  - scores.example.com
  http:
  - match:
    - uri:
        prefix: /
    rewrite:
      authority: inner.example.com
    route:
    - destination:
        host: scorer
        port:
          number: 6333
      weight: 100
