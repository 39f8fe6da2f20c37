// Package e2e tests Berth as a user meets it: through the berth command, on the
// sandbox's real node. `make test` starts a sandbox for it. With one of your own:
//
//	source .berth/env && go test -tags e2e ./test/e2e
package e2e
