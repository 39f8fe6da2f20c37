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
        prefix: /v1
    - uri:
        prefix: /v2
    route:
    - destination:
        host: knative-local-gateway.istio-system.svc.cluster.local
        port:
          number: 80
      headers:
        request:
          set:
            Host: scorer.demo-staging.svc
      weight: 70
    - destination:
        host: fallback
        port:
          number: 80
      weight: 30
    - destination:
        host: knative-local-gateway.istio-system.svc.cluster.local
        port:
          number: 80
      headers:
        request:
          set:
            Host: next.demo-staging.svc
