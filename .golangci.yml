version: "2"

run:
  build-tags: [integration, e2e, full, account, upstream, compat, record]

linters:
  default: standard
  enable:
    - copyloopvar
    - depguard
    - durationcheck
    - errorlint
    - exhaustive
    - gocritic
    - intrange
    - misspell
    - modernize
    - nilerr
    - nolintlint
    - nosprintfhostport
    - predeclared
    - revive
    - unconvert
    - usestdlibvars
    - usetesting
  settings:
    exhaustive:
      default-signifies-exhaustive: true
    nolintlint:
      require-explanation: true
      require-specific: true
    # Who may import whom; docs/architecture.md draws it. Tests may import anything.
    depguard:
      rules:
        api:
          list-mode: lax
          files: ["${base-path}/api/**", "${base-path}/openapi/**", "${base-path}/db-migrations/**"]
          deny: &ours
            - {pkg: github.com/berth-ml/berth, desc: "is against the layers in docs/architecture.md"}
        cluster:
          list-mode: lax
          files: ["${base-path}/internal/cluster/**", "!$test"]
          allow: [github.com/berth-ml/berth/api, github.com/berth-ml/berth/internal/cluster]
          deny: *ours
        store:
          list-mode: lax
          files: ["**/internal/store/**", "!$test"]
          allow: [github.com/berth-ml/berth/api, github.com/berth-ml/berth/db-migrations]
          deny: *ours
        platform:
          list-mode: lax
          files: ["**/internal/platform/**", "!$test"]
          allow:
            - github.com/berth-ml/berth/api
            - github.com/berth-ml/berth/internal/cluster
            - github.com/berth-ml/berth/internal/convert
            - github.com/berth-ml/berth/internal/estimate
            - github.com/berth-ml/berth/internal/guard
            - github.com/berth-ml/berth/internal/signin
            - github.com/berth-ml/berth/internal/store
            - github.com/berth-ml/berth/internal/suggest
          deny: *ours
        estimate:
          list-mode: lax
          files: ["**/internal/estimate/**", "!$test"]
          allow:
            - github.com/berth-ml/berth/api
            - github.com/berth-ml/berth/internal/cluster
            # These call nothing, and link no cloud's SDK.
            - github.com/berth-ml/berth/internal/capacity/cell/order
            - github.com/berth-ml/berth/internal/capacity/fit
            - github.com/berth-ml/berth/internal/capacity/grow
            - github.com/berth-ml/berth/internal/capacity/mix
            - github.com/berth-ml/berth/internal/capacity/offer
            - github.com/berth-ml/berth/internal/capacity/place
            - github.com/berth-ml/berth/internal/capacity/price
          deny: *ours
        worker:
          list-mode: lax
          files: ["**/internal/worker/**", "!$test"]
          allow:
            - github.com/berth-ml/berth/api
            - github.com/berth-ml/berth/internal/cluster
            - github.com/berth-ml/berth/internal/estimate
            - github.com/berth-ml/berth/internal/guard
            - github.com/berth-ml/berth/internal/platform
            - github.com/berth-ml/berth/internal/store
          deny: *ours
        server:
          list-mode: lax
          files: ["**/internal/server/*.go", "!$test"]
          allow:
            - github.com/berth-ml/berth/api
            - github.com/berth-ml/berth/openapi
            - github.com/berth-ml/berth/internal/apijson
            - github.com/berth-ml/berth/internal/console
            - github.com/berth-ml/berth/internal/platform
            - github.com/berth-ml/berth/internal/suggest
            - github.com/berth-ml/berth/internal/version
          deny: *ours
        console:
          list-mode: lax
          files: ["**/internal/console/**", "!$test"]
          allow: [github.com/berth-ml/berth/internal/signin, github.com/berth-ml/berth/web]
          deny: *ours
        clients:
          list-mode: lax
          files: ["**/internal/cli/**", "**/internal/client/**", "**/internal/explain/**", "**/internal/terraform/**", "**/internal/manifest/**", "**/internal/apijson/**", "**/internal/suggest/**", "!$test"]
          allow:
            - github.com/berth-ml/berth/api
            - github.com/berth-ml/berth/internal/apijson
            - github.com/berth-ml/berth/internal/client
            - github.com/berth-ml/berth/internal/convert
            - github.com/berth-ml/berth/internal/explain
            - github.com/berth-ml/berth/internal/manifest
            - github.com/berth-ml/berth/internal/suggest
            - github.com/berth-ml/berth/internal/yamlfile
            - github.com/berth-ml/berth/internal/version
          deny: *ours
        capacity:
          list-mode: lax
          files: ["**/internal/capacity/**", "!$test"]
          allow: [github.com/berth-ml/berth/api/capacity, github.com/berth-ml/berth/internal/capacity, github.com/berth-ml/berth/internal/suggest, github.com/berth-ml/berth/internal/yamlfile]
          deny: *ours
        sandbox:
          list-mode: lax
          files: ["**/internal/sandbox/**", "!$test"]
          allow:
            - github.com/berth-ml/berth/internal/sandbox
            # It serves the local driver, and boots its cells.
            - github.com/berth-ml/berth/internal/capacity/cell/link
            - github.com/berth-ml/berth/internal/capacity/cloud
            - github.com/berth-ml/berth/internal/capacity/price
          deny: *ours
  exclusions:
    generated: strict
    presets: [std-error-handling]

formatters:
  enable: [gofumpt, goimports]
  settings:
    goimports:
      local-prefixes: [github.com/berth-ml/berth]

issues:
  max-issues-per-linter: 0
  max-same-issues: 0
