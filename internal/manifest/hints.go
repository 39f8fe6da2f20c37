package manifest

import (
	"fmt"
	"strconv"
	"strings"

	"go.yaml.in/yaml/v4"
	"google.golang.org/protobuf/reflect/protoreflect"

	"github.com/berth-ml/berth/internal/suggest"
)

// A place is a message's position in a manifest.
type place struct {
	parent  *place
	path    string
	message protoreflect.MessageDescriptor
}

func (p *place) join(field string) string {
	if p.path == "" {
		return field
	}
	return p.path + "." + field
}

// hint says what an unknown key may have been meant as. A right name at the
// wrong indentation is likelier than a near miss, and a near miss likelier than
// a name from far away.
func (p *place) hint(key string) string {
	if strings.ContainsRune(key, '\u00a0') {
		return "; it " + noBreakSpace
	}
	near := p.below(key, 1)
	if p.parent != nil {
		near = append(near, p.parent.below(key, 0)...)
	}
	if len(near) > 0 {
		return belongsAt(near)
	}
	if hint := suggest.Hint(key, writable(p.message)); hint != "" {
		return hint
	}
	if far := p.below(key, 2); len(far) > 0 {
		return belongsAt(far)
	}
	return "; the fields here are " + strings.Join(writable(p.message), ", ")
}

func belongsAt(paths []string) string {
	if !strings.Contains(paths[0], ".") {
		return "; it belongs at the top level"
	}
	return "; it belongs at " + strings.Join(paths, " or ")
}

// below returns the paths of the fields of that name, so many levels down.
func (p *place) below(name string, levels int) []string {
	var paths []string
	for _, field := range writableFields(p.message) {
		switch path := p.join(string(field.Name())); {
		case levels == 0 && string(field.Name()) == name:
			paths = append(paths, path)
		case levels > 0 && isMessage(field):
			paths = append(paths, (&place{p, path, field.Message()}).below(name, levels-1)...)
		}
	}
	return paths
}

// listHint shows how to write as a list what was written as one item.
func listHint(node *yaml.Node, field protoreflect.FieldDescriptor) string {
	words := strings.Fields(clip(node.Value))
	switch {
	case field.Kind() != protoreflect.StringKind || len(words) == 0:
		return `start each item with "- "`
	case strings.ContainsAny(node.Value, "\"'|&;<>$\n"):
		// Splitting at spaces would change what it means.
		return `write each argument as an item, or use a shell: command: [sh, -c, "..."]`
	}
	for i, word := range words {
		words[i] = strconv.Quote(word)
	}
	return fmt.Sprintf("write it as %s: [%s]", field.Name(), strings.Join(words, ", "))
}

// kubernetesMarker finds the key that gives a Kubernetes manifest away. kind
// alone does not, since Berth's own output has one.
func kubernetesMarker(entries []entry) (entry, bool) {
	if version, ok := find(entries, "apiVersion"); ok {
		return version, true
	}
	kind, hasKind := find(entries, "kind")
	_, hasMetadata := find(entries, "metadata")
	return kind, hasKind && hasMetadata
}

// describe names a value for a sentence such as "must be a list, not ...".
func describe(node *yaml.Node) string {
	switch node.Kind {
	case yaml.MappingNode:
		return "a mapping"
	case yaml.SequenceNode:
		return "a list"
	default:
		return strconv.Quote(clip(node.Value))
	}
}
