package manifest

import (
	"bytes"
	"regexp"
	"strings"

	"go.yaml.in/yaml/v4"
)

// plainString matches the strings that may go without quotes: those that start
// like a word or path, and quantities such as 128Mi. The encoder would leave
// more bare, such as 1:30, which is 90 to a YAML 1.1 reader.
var plainString = regexp.MustCompile(`^([A-Za-z/][ -~]*|[0-9]+[A-Za-z]+)$`)

// JSONToYAML rewrites a JSON value as YAML with the keys in the same order, and
// with strings quoted wherever some reader would take them for something else.
func JSONToYAML(text []byte) ([]byte, error) {
	roots, problem := parseJSON(text)
	if problem != nil {
		problem.File = "output"
		return nil, problem
	}
	var out bytes.Buffer
	encoder := yaml.NewEncoder(&out)
	encoder.SetIndent(2)
	for _, root := range roots {
		quoteStrings(root)
		if err := encoder.Encode(root); err != nil {
			return nil, err
		}
	}
	if err := encoder.Close(); err != nil {
		return nil, err
	}
	return out.Bytes(), nil
}

func quoteStrings(node *yaml.Node) {
	if node.Tag == tagString {
		_, boolean := booleans[strings.ToLower(node.Value)]
		// One letter may be YAML 1.1's y or n.
		if boolean || strings.Contains("yYnN", node.Value) || !plainString.MatchString(node.Value) {
			node.Style = yaml.DoubleQuotedStyle
		}
	}
	for _, child := range node.Content {
		quoteStrings(child)
	}
}
