# A web service that scales with its requests, down to zero.
name: hello
spec:
  image: dev.local/hello:1
  env:
    GREETING: Hello from Berth
  service: {}
