// Command apilint runs Google's api-linter over the API's protos, from the
// repository's root. Unlike the linter's own command, it takes their imports
// from Go packages, so that no proto file has to be copied or downloaded.
package main

import (
	_ "embed"
	"fmt"
	"io/fs"
	"log"
	"os"
	"path"
	"strings"

	"github.com/googleapis/api-linter/lint"
	"github.com/googleapis/api-linter/rules"
	"github.com/jhump/protoreflect/desc"            //nolint:staticcheck // The linter takes these descriptors.
	"github.com/jhump/protoreflect/desc/protoparse" //nolint:staticcheck // It makes them.

	// The linter's rules link the other imports.
	_ "buf.build/gen/go/bufbuild/protovalidate/protocolbuffers/go/buf/validate"
)

//go:embed rules.yaml
var configuration string

//go:embed waivers.txt
var waivers string

func main() {
	findings, err := check("api")
	if err != nil {
		log.Fatal(err)
	}
	if lines := judge(findings, waivers); len(lines) > 0 {
		fmt.Println(strings.Join(lines, "\n"))
		os.Exit(1)
	}
}

// check returns what the rules that are on find in the protos under root.
func check(root string) (findings []finding, err error) {
	names, err := fs.Glob(os.DirFS(root), "berth/v1/*.proto")
	if err != nil {
		return nil, err
	}
	if len(names) == 0 {
		return nil, fmt.Errorf("there are no protos in %s/berth/v1", root)
	}
	parser := protoparse.Parser{ImportPaths: []string{root}, IncludeSourceCodeInfo: true, LookupImport: desc.LoadFileDescriptor}
	files, err := parser.ParseFiles(names...)
	if err != nil {
		return nil, err
	}
	configs, err := lint.ReadConfigsYAML(strings.NewReader(configuration))
	if err != nil {
		return nil, fmt.Errorf("rules.yaml: %w", err)
	}
	registry := lint.NewRuleRegistry()
	if err := rules.Add(registry); err != nil {
		return nil, err
	}
	responses, err := lint.New(registry, configs).LintProtos(files...)
	for _, response := range responses {
		for _, problem := range response.Problems {
			findings = append(findings, finding{
				file:    path.Join(root, response.FilePath),
				element: strings.TrimPrefix(path.Base(problem.Descriptor.GetFullyQualifiedName()), "berth.v1."),
				rule:    string(problem.RuleID),
				message: problem.Message,
			})
		}
	}
	return findings, err
}
