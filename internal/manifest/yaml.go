package manifest

import (
	"bytes"
	"errors"
	"fmt"
	"io"

	"go.yaml.in/yaml/v4"
)

const (
	tagNull   = "!!null"
	tagString = "!!str"
	tagMerge  = "!!merge"
)

func parseYAML(text []byte) ([]*yaml.Node, *Problem) {
	var roots []*yaml.Node
	for stream := yaml.NewDecoder(bytes.NewReader(text)); ; {
		var document yaml.Node
		switch err := stream.Decode(&document); {
		case errors.Is(err, io.EOF):
			return roots, nil
		case err != nil:
			return nil, explain(syntaxProblem(err), text, yamlSlips)
		}
		roots = append(roots, document.Content...)
	}
}

func syntaxProblem(err error) *Problem {
	syntax, ok := errors.AsType[*yaml.LoadError](err)
	if !ok {
		return problemAt(0, "is not valid YAML: %v", err)
	}
	line := syntax.Mark.Line
	// An unclosed quote or bracket is noticed far from where it was opened.
	var context string
	if start := syntax.ContextMark.Line; start != 0 && start != line {
		context = fmt.Sprintf(" (%s from line %d)", syntax.ContextMsg, start)
	}
	return problemAt(line, "is not valid YAML: %s%s", clip(syntax.Message), context)
}

// resolve returns the node that an alias stands for, and any other as it is.
func resolve(node *yaml.Node) *yaml.Node {
	if node.Kind == yaml.AliasNode {
		return node.Alias
	}
	return node
}

func isNull(node *yaml.Node) bool {
	return node.Kind == yaml.ScalarNode && node.ShortTag() == tagNull
}

// isBlank tells a key with nothing after it from a null that was spelt out.
func isBlank(node *yaml.Node) bool {
	return isNull(node) && node.Value == "" && node.Style&yaml.TaggedStyle == 0
}
