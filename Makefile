# Flags for the sandbox, such as SANDBOX_FLAGS='--kubeconfig ~/.kube/config'.
SANDBOX_FLAGS ?=

.PHONY: build run generate

build: ## Build the programs into bin/.
	go build -o bin/ ./cmd/...

run: build ## Start Postgres, Kubernetes, Knative and Berth in the foreground.
	@exec bin/berth-sandbox up $(SANDBOX_FLAGS)

generate: ## Regenerate the Go bindings and the OpenAPI document from the protos.
	go run ./tools/apigen
