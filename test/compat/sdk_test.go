//go:build compat

package compat

import (
	"os"
	"path/filepath"
	"testing"

	"github.com/stretchr/testify/require"
)

func listPython(t *testing.T) listing {
	return listPythonModule(t, filepath.Join(repository, "sdk/python/src"), "berth")
}

func listPythonModule(t *testing.T, dir, name string) listing {
	python := os.Getenv("PYTHON")
	require.NotEmpty(t, python, "PYTHON must name one with the SDK's dependencies, as it does in `make check-compat`")
	return parse(output(t, python, "-B", "list_python.py", dir, name))
}

func listTypeScript(t *testing.T) listing {
	source := filepath.Join(repository, "sdk/typescript/src")
	return parse(output(t, "node", "list_typescript.mjs", filepath.Join(source, "index.ts"), filepath.Join(source, "node.ts")))
}

func TestEditsOfPython(t *testing.T) {
	list := func(t *testing.T, source string) listing {
		return listPythonModule(t, tree(t, map[string]string{"things.py": source}), "things")
	}
	tryEdits(t, list, `
class Failure(ValueError): ...
class Client:
    def __init__(self): self.url = ""
    def deploy(self, name, spec, *, wait=True): ...
`, map[string]edit{
		"a new option":      {"wait=True", "force=False, wait=True", ""},
		"a renamed method":  {"deploy", "put", "gone: things.Client.deploy"},
		"a renamed keyword": {"wait", "block", "gone: things.Client.deploy takes wait"},
		"another order":     {"name, spec", "spec, name", "gone: things.Client.deploy takes name as argument 1"},
		"a new argument":    {"*,", "*, project,", "new: things.Client.deploy requires project"},
		"a coroutine":       {"def deploy", "async def deploy", "gone: things.Client.deploy is a function"},
		"a lost attribute":  {"self.url", "self._url", "gone: things.Client.url"},
		"another base":      {"ValueError", "Exception", "gone: things.Failure is a ValueError"},
	})
}

func TestEditsOfTypeScript(t *testing.T) {
	list := func(t *testing.T, source string) listing {
		return parse(output(t, "node", "list_typescript.mjs", filepath.Join(tree(t, map[string]string{"things.ts": source}), "things.ts")))
	}
	tryEdits(t, list, `
		export interface WaitOptions { timeout?: number }
		export class Client { deploy(name: string): void {} }`, map[string]edit{
		"a new optional argument": {"name: string", "name: string, options?: WaitOptions", ""},
		"a new option":            {"timeout?: number", "timeout?: number; signal?: AbortSignal", ""},
		"a private method":        {"deploy", "private deploy", "gone: things.Client.deploy"},
		"a new argument":          {"name: string", "name: string, spec: object", "new: things.Client.deploy requires argument 2"},
		"another type":            {"number", "string", "gone: things.WaitOptions.timeout is number"},
		"a required option":       {"timeout?", "timeout", "new: things.WaitOptions requires timeout"},
	})
}
