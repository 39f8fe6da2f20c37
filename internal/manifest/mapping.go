package manifest

import (
	"slices"
	"strings"

	"go.yaml.in/yaml/v4"
)

// An entry is a key of a mapping with its value, aliases resolved.
type entry struct {
	key   string
	line  int
	value *yaml.Node
	// firstLine is where the key came before, if this entry repeats it.
	firstLine int
}

// entries lists a mapping with its "<<" merges applied: its own keys win, and
// then those of the earlier merge.
func (d *decoder) entries(mapping *yaml.Node, path string) []entry {
	var own, merged []entry
	lines := map[string]int{}
	for pair := range slices.Chunk(mapping.Content, 2) {
		key, line, value := resolve(pair[0]), pair[0].Line, resolve(pair[1])
		switch {
		case key.Kind != yaml.ScalarNode:
			d.report(line, path, "has %s as a key; put text with brackets or braces in quotes", describe(key))
		case key.ShortTag() == tagMerge:
			merged = append(merged, d.merge(value, line, path)...)
		default:
			own = append(own, entry{key.Value, line, value, lines[key.Value]})
			lines[key.Value] = line
		}
	}
	for _, e := range merged {
		if lines[e.key] == 0 || e.firstLine != 0 {
			own = append(own, e)
			lines[e.key] = e.line
		}
	}
	return own
}

// merge lists what the value of a "<<" brings in.
func (d *decoder) merge(value *yaml.Node, line int, path string) []entry {
	sources := []*yaml.Node{value}
	if value.Kind == yaml.SequenceNode {
		sources = value.Content
	}
	var merged []entry
	for _, source := range sources {
		if source = resolve(source); source.Kind != yaml.MappingNode {
			d.report(line, path, "<< merges mappings, as in <<: *defaults, not %s", describe(source))
			continue
		}
		merged = append(merged, d.entries(source, path)...)
	}
	return merged
}

// topLevel drops the keys of a document that are only there to hold anchors.
func topLevel(entries []entry) []entry {
	return slices.DeleteFunc(entries, func(e entry) bool { return strings.HasPrefix(e.key, "x-") })
}

func find(entries []entry, key string) (entry, bool) {
	if i := slices.IndexFunc(entries, func(e entry) bool { return e.key == key }); i >= 0 {
		return entries[i], true
	}
	return entry{}, false
}
