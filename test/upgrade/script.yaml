# What `make fixture` stores. It has to leave a row in every table. $HERE is the
# path of the project risk in the environment lab. A call with `until` is repeated
# until its answer has that text, as Go prints a map. The last PUT of a path must
# be one that can be repeated to no effect.
calls:
  - call: PUT /v1/environments/lab
    body:
      description: Für Versuche, "quoted" and with a tab	in it
      labels: {tier: lab}
      cluster: {kubeconfig: $KUBECONFIG}
      ingress: {istio_gateway: istio-system/public}
      defaults: {resources: {cpu: 20m, memory: 64Mi}, max_replicas: 3}
      limits: {cpu: "4", gpu: 2}
      policy: {registries: {allow: ["dev.local/*"]}}
      prometheus: {url: $PROMETHEUS, token: unused, queries: {up: 'up{pod=~"$pods"}'}}
      prices: {cloud: aws, cpu: 0.03, memory_gib: 0.004, gpu: 0.35}
      gpu_types: {t4: {resource: nvidia.com/gpu}}
  - {call: GET /v1/environments/lab, until: "reachable:true"}
  - call: PUT /v1/projects/risk
    body: {description: Credit risk, quotas: {"-": {cpu: "16", memory: 32Gi, gpu: 2, deployments: 20}}}
  - {call: PUT /v1/projects/risk/members/ada, body: {user: ada@example.com, role: admin}}
  - {call: PUT /v1/projects/risk/members/analysts, body: {group: analysts, role: viewer, environments: [lab]}}
  - {call: POST /v1/tokens, body: {name: operator}}
  - {call: POST /v1/tokens, body: {name: ci, project: risk, environment: lab, role: deployer, ttl: 24h}}
  - {call: PUT $HERE/secrets/db, body: {data: {password: first}}}
  - {call: PUT $HERE/secrets/db, body: {data: {password: "pä$$word\n"}, binary_data: {store: AP8Q}}}

  - call: PUT $HERE/deployments/scorer
    body: {spec: {image: dev.local/hello:1, service: {min_replicas: 1}}}
  - {call: GET $HERE/deployments/scorer, until: "phase:ready"}
  - call: PUT $HERE/deployments/scorer
    body:
      labels: {team: risk}
      managed_by: terraform
      expire_after: 720h
      spec:
        image: dev.local/hello:1
        env: {GREETING: "grüß $(you)"}
        secret_env: {DB_PASSWORD: {secret: db, key: password}}
        files: {/etc/app/config.yaml: "threshold: 0.8\n"}
        resources: {memory: 0.1Gi}
        probes: {readiness: {path: /healthz, period: 1s}}
        rollout: {guard: {steps: [50], step_duration: 1s, period: 1s, gates: [{name: up, min: 1}]}}
        route: {host: scorer.example.com}
        pod_overrides: {metadata: {annotations: {example.com/owner: ada}}}
        service: {min_replicas: 1, autoscaling: {metric: rps, target: 7.5}}
      overrides: {env: {MODE: lab}}
  - {call: GET $HERE/deployments/scorer, until: "phase:succeeded"}
  - {call: GET $HERE/deployments/scorer, until: "settled:true"}

  - call: PUT $HERE/deployments/features
    body:
      spec:
        image: dev.local/hello:1
        volumes: [{name: data, mount_path: /data, size: 1Gi}]
        resources: {gpu: 1, gpu_type: t4}
        stateful: {ports: [{name: http, port: 80, target_port: 8080}]}
  - {call: GET $HERE/deployments/features, until: "phase:ready"}
  - {call: "POST $HERE/deployments/features:hold", body: {}}

  - call: PUT $HERE/deployments/nightly
    body:
      spec:
        image: dev.local/busybox:1
        command: [sh, -c, 'printf "one\ntwo \000 three\n"; exit $CODE']
        env: {CODE: "0"}
        secret_files: {/etc/store: {secret: db, key: store}}
        job: {schedule: "30 2 29 2 *", time_zone: Europe/Berlin, ttl: 0s}
  - {call: PUT $HERE/deployments/nightly/runs/good, body: {}}
  - {call: PUT $HERE/deployments/nightly/runs/bad, body: {env: {CODE: "3"}}}
  - {call: PUT /v1/projects/risk/environments/-/deployments/nightly/runs/anywhere, body: {placement: {label_selector: tier=lab, prefer: cheapest}}}
  - {call: GET $HERE/deployments/nightly/runs/anywhere, until: "phase:succeeded"}
  - {call: GET $HERE/deployments/nightly/runs/good, until: "phase:succeeded"}
  - {call: GET $HERE/deployments/nightly/runs/bad, until: "phase:failed"}
  - {call: GET $HERE/deployments/nightly/pods, until: "pods:[]"}

  - {call: PUT $HERE/deployments/idle, body: {spec: {image: dev.local/hello:1, job: {trigger: manual}}}}
  - {call: "POST $HERE/deployments/idle:stop", body: {}}
  - {call: GET $HERE/deployments/idle, until: "phase:stopped"}

  - {call: PUT $HERE/deployments/gone, body: {spec: {image: dev.local/hello:1, stateful: {replicas: 0}}}}
  - {call: GET $HERE/deployments/gone, until: "settled:true"}
  - {call: DELETE $HERE/deployments/gone}
  - {call: "GET $HERE/deployments?phase=deleting", until: "deployments:[]"}

# What is read back. A list of deployments brings their revisions, events and runs. None may need the cluster.
reads:
  - /v1/environments
  - /v1/projects
  - /v1/projects/risk
  - /v1/projects/risk/members
  - /v1/tokens
  - /v1/audit
  - /v1/projects/-/environments/-/secrets
  - /v1/projects/-/environments/-/deployments
  - $HERE/deployments/nightly/runs/good/logs
  - $HERE/deployments/nightly/runs/bad/logs
  - /v1/usage?deployment=nightly&group_by=project,environment&start_time=2026-01-01T00:00:00Z&end_time=2100-01-01T00:00:00Z
