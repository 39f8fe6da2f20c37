// Package docs_test holds the manual to what the repository has.
package docs_test

import (
	"io/fs"
	"os"
	"path"
	"regexp"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"google.golang.org/protobuf/reflect/protoreflect"

	berthv1 "github.com/berth-ml/berth/api/berth/v1"
)

var repository = os.DirFS("../..")

func read(t *testing.T, file string) string {
	t.Helper()
	text, err := fs.ReadFile(repository, file)
	require.NoError(t, err)
	return string(text)
}

func glob(t *testing.T, patterns ...string) (files []string) {
	for _, pattern := range patterns {
		matches, err := fs.Glob(repository, pattern)
		require.NoError(t, err)
		require.NotEmpty(t, matches, pattern)
		files = append(files, matches...)
	}
	return files
}

func TestCoverageNamesFieldsAndTestsThatExist(t *testing.T) {
	var tests strings.Builder
	for _, file := range glob(t, "test/e2e/*_test.go", "internal/cluster/*_test.go", "internal/cluster/internal/*/*_test.go", "internal/worker/*_test.go",
		"internal/capacity/*/*_test.go", "internal/capacity/cell/*/*_test.go", "test/scheduler/*_test.go", "test/cloud/*_test.go") {
		tests.WriteString(read(t, file))
	}
	rows := regexp.MustCompile("(?m)^[|].*[|](.*)[|] (`Test.*) [|]$").FindAllStringSubmatch(read(t, "docs/coverage.md"), -1)
	require.NotEmpty(t, rows)
	code := regexp.MustCompile("`([^`]+)`")
	for _, row := range rows {
		for _, field := range code.FindAllStringSubmatch(row[1], -1) {
			assert.True(t, isField(field[1]), "spec.%s", field[1])
		}
		for _, test := range code.FindAllStringSubmatch(row[2], -1) {
			assert.True(t, strings.Contains(tests.String(), " "+test[1]+"("), test[1])
		}
	}
}

func isField(fieldPath string) bool {
	message := (&berthv1.Spec{}).ProtoReflect().Descriptor()
	for name := range strings.SplitSeq(fieldPath, ".") {
		if message == nil || message.Fields().ByName(protoreflect.Name(name)) == nil {
			return false
		}
		message = message.Fields().ByName(protoreflect.Name(name)).Message()
	}
	return true
}

func TestLinksLeadSomewhere(t *testing.T) {
	link := regexp.MustCompile(`\]\(([^):#]*)(?:#([^)]+))?\)`)
	for _, page := range glob(t, "README.md", "docs/*.md") {
		for _, match := range link.FindAllStringSubmatch(read(t, page), -1) {
			target := page
			if match[1] != "" {
				target = path.Join(path.Dir(page), match[1])
			}
			if _, err := fs.Stat(repository, target); assert.NoError(t, err, page) && match[2] != "" {
				assert.Contains(t, anchors(read(t, target)), match[2], "%s links to %s", page, target)
			}
		}
	}
}

func anchors(page string) (names []string) {
	for _, heading := range regexp.MustCompile(`(?m)^#+ (.*)$`).FindAllStringSubmatch(page, -1) {
		name := regexp.MustCompile(`[^-_ a-z0-9]`).ReplaceAllString(strings.ToLower(heading[1]), "")
		names = append(names, strings.ReplaceAll(name, " ", "-"))
	}
	return names
}
