# Flags for `make run`, such as SANDBOX_FLAGS='--kubeconfig ~/.kube/config'.
SANDBOX_FLAGS ?=
# `make run SPARK=1` adds the Spark operator and an image of Spark.
SPARK ?=
BERTH_CACHE ?= $(or $(XDG_CACHE_HOME),$(HOME)/.cache)/berth

LINTER_VERSION := 2.12.2
LINTER_PREFIX := $(BERTH_CACHE)/golangci-lint-$(LINTER_VERSION)
LINTER := $(LINTER_PREFIX)/bin/golangci-lint
# Its cached findings name files by path, so checkouts must not share them.
export GOLANGCI_LINT_CACHE := $(CURDIR)/bin/.lint-cache

PYTHON_PACKAGES := python=3.11 httpx=0.28.1 pyyaml=6.0.3 types-pyyaml=6.0.12.20260815 pytest=9.1.1 ruff=0.16.9 mypy=1.20.0 hatchling=1.32.0 pip
PYTHON_PREFIX := $(BERTH_CACHE)/python-$(firstword $(shell echo $(PYTHON_PACKAGES) | cksum))
PYTHON := $(PYTHON_PREFIX)/bin/python
NODE_MODULES := $(addsuffix /node_modules/.package-lock.json,sdk/typescript web)
CONDA_CREATE := micromamba create --yes --quiet --override-channels --channel conda-forge --prefix

GENERATED := '*.pb.go' 'api/*.pb.gw.go' openapi/openapi.json docs/reference.md internal/terraform/descriptions.json web/dist \
	$(addprefix sdk/python/src/berth/,models.py _async/api.py _sync) $(addprefix sdk/typescript/src/,models.ts api.ts)
# The tests on the node mostly wait, so more of them fit than there are cores.
E2E := bin/berth-sandbox exec --spark -- go test -count 1 -parallel 8 -timeout 40m
COMPAT := PYTHON=$(PYTHON) go test -count 1 -tags compat ./test/compat

.PHONY: help build run test-unit test test-full test-sdks test-console bench release lint check-compat baseline fixture generate check-generated

help: ## List the targets.
	@awk -F ':.*## ' '/^[a-z-]+:.*## / {printf "%-16s %s\n", $$1, $$2}' Makefile

build: ## Build the programs into bin/.
	go build -o bin/ ./cmd/...

run: build ## Start Postgres, Kubernetes, Knative and Berth in the foreground.
	@exec bin/berth-sandbox up $(if $(SPARK),--spark=$(SPARK)) $(SANDBOX_FLAGS)

test-unit: ## Run the tests that need nothing but Go.
	go test ./...

test: build ## Run those, the ones on Postgres and an API server, and the ones on a real node.
	bin/berth-sandbox install --spark
	go test -tags integration -timeout 15m ./...
	$(E2E) -tags e2e ./test/e2e
	$(MAKE) test-sdks test-console

test-full: build ## Run all tests: add the race detector, and those that start and stop whole sandboxes.
	bin/berth-sandbox install --spark
	go test -tags integration,full -race -timeout 40m ./...
	$(E2E) -tags e2e,full ./test/e2e
	$(MAKE) test-sdks test-console

test-sdks: build $(PYTHON) $(NODE_MODULES) ## Install the wheel and the tarball in empty directories, and test them against a sandbox.
	rm -rf bin/sdk && mkdir -p bin/sdk/node
	$(PYTHON) -m pip install --quiet --root-user-action ignore --no-index --no-deps --no-build-isolation --target bin/sdk/python ./sdk/python
	cd sdk/typescript && npm pack --silent --pack-destination ../../bin/sdk && cp -r test examples ../../bin/sdk/node
	cd bin/sdk/node && echo '{"type": "module"}' > package.json && npm install --silent --prefer-offline ../*.tgz
	bin/berth-sandbox exec -- sh -ec '\
		PYTHONPATH=$(CURDIR)/bin/sdk/python $(PYTHON) -m pytest sdk/python; \
		cd bin/sdk/node; node --test --test-reporter spec test/*.test.js'

test-console: build $(PYTHON) $(NODE_MODULES) ## Test the built console in Chromium, against a sandbox.
	PYTHON=$(PYTHON) bin/berth-sandbox exec -- go test -count 1 -timeout 20m -tags e2e ./test/console

bench: build $(NODE_MODULES) ## Run the benchmarks.
	go test -tags full -run '^$$' -bench . -benchtime 3x -timeout 20m ./internal/sandbox
	bin/berth-sandbox exec -- go test -tags e2e -run '^$$' -bench . -benchtime 5x -timeout 20m ./test/e2e
	bin/berth-sandbox exec -- go test -tags e2e -run '^$$' -bench . -benchtime 1x -timeout 20m ./test/console
	go test -tags full -run '^$$' -bench . -timeout 0 ./test/bench
	go test -tags full -run '^$$' -bench . -benchtime 1x -timeout 0 ./test/scheduler
	go test -tags integration -run '^$$' -bench . -benchtime 1x -timeout 20m ./test/cloud
	go test -tags integration,full -run '^$$' -bench . -benchtime 3x -timeout 30m ./test/usage
ifdef OPENB
	go test -run '^$$' -bench Placing -benchtime 5x ./internal/capacity/simulate -openb '$(abspath $(OPENB))'
	go test -run '^$$' -bench Packing -benchtime 1x ./internal/capacity/simulate -openb '$(abspath $(OPENB))'
ifdef PRICES
	go test -run '^$$' -bench Sets -benchtime 3x -timeout 0 ./internal/capacity/grow -openb '$(abspath $(OPENB))' -prices '$(abspath $(PRICES))'
else
	@echo 'The benchmarks of buying machines were left out. For those, pass PRICES=DIRECTORY too.'
endif
else
	@echo 'The benchmarks on the GPU trace were left out. For those, pass OPENB=DIRECTORY; see docs/performance.md.'
endif

release: ## Build archives and the chart into bin/release/VERSION. Takes VERSION=v1.2.3, and PLATFORMS.
	go run ./tools/release -version '$(VERSION)' $(if $(PLATFORMS),-platforms '$(PLATFORMS)')

lint: check-compat $(LINTER) $(PYTHON) $(NODE_MODULES) ## Run the linters, which also enforce who may import whom, the type checkers, and check-compat.
	go run ./tools/apilint
	$(LINTER) run ./...
	cd tools/addons && $(LINTER) run ./hello/...
	cd sdk/python && $(PYTHON) -m ruff check && $(PYTHON) -m ruff format --check && $(PYTHON) -m mypy
	cd sdk/typescript && npm run --silent lint
	cd web && npm run --silent lint

check-compat: build $(PYTHON) $(firstword $(NODE_MODULES)) ## Fail if a program that was written against the last release could break.
	$(COMPAT)

baseline: build $(PYTHON) $(firstword $(NODE_MODULES)) ## Make today's interfaces the ones that check-compat holds to.
	$(COMPAT) -run Baseline -update

fixture: build ## Fill a sandbox's database, and keep its dump for the tests of upgrades. Takes VERSION=v1.2.3.
	$(if $(VERSION),,$(error pass VERSION, such as VERSION=v1.2.3))
	bin/berth-sandbox exec -- go test -count 1 -tags integration,record -run Record ./test/upgrade -version '$(VERSION)'

$(LINTER):
	$(CONDA_CREATE) $(LINTER_PREFIX) golangci-lint=$(LINTER_VERSION)

$(PYTHON):
	$(CONDA_CREATE) $(PYTHON_PREFIX) $(PYTHON_PACKAGES)

%/node_modules/.package-lock.json: %/package-lock.json
	cd $* && npm ci --silent

generate: $(NODE_MODULES) ## Regenerate the Go bindings, the OpenAPI document and the clients from the protos, and build the console.
	go run ./tools/apigen
	cd web && npm run --silent build

check-generated: generate ## Fail if what is committed is not what the sources give.
	git diff --exit-code -- $(GENERATED)
	! git ls-files --others --exclude-standard -- $(GENERATED) | grep .
