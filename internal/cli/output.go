package cli

import (
	"bytes"
	"encoding/json"
	"errors"
	"fmt"
	"slices"

	"google.golang.org/protobuf/proto"

	"github.com/berth-ml/berth/internal/apijson"
	"github.com/berth-ml/berth/internal/manifest"
)

// A format is the value of -o.
type format string

const (
	formatTable format = "table"
	formatJSON  format = "json"
	formatYAML  format = "yaml"
)

var formats = []string{string(formatTable), string(formatJSON), string(formatYAML)}

func (f *format) String() string { return string(*f) }
func (f *format) Type() string   { return "format" }

func (f *format) Set(value string) error {
	if !slices.Contains(formats, value) {
		return errors.New("must be table, json or yaml")
	}
	*f = format(value)
	return nil
}

func (s *session) format() format { return format(s.cmd.Flag(outputFlag).Value.String()) }

// message lets encoding/json write an API message as the REST API does.
type message struct{ proto.Message }

func (m message) MarshalJSON() ([]byte, error) { return apijson.Marshal(m.Message) }

// messages is never nil, so that an empty list is written as one.
func messages[M proto.Message](items []M) []message {
	wrapped := make([]message, len(items))
	for i, item := range items {
		wrapped[i] = message{item}
	}
	return wrapped
}

// collection is items in the shape of the API's lists: {"projects": [...]}.
func collection[M proto.Message](key string, items []M) any {
	return map[string]any{key: messages(items)}
}

// answer is the result of a command that was asked about so many things. Its
// shape follows the question, so that a script need not guess.
func answer[M proto.Message](asked int, key string, items []M) any {
	if asked == 1 && len(items) == 1 {
		return message{items[0]}
	}
	return collection(key, items)
}

// print writes a command's result: value with -o json or yaml, and else text.
func (s *session) print(value any, text string) error {
	return s.write(value, text, "  ", "")
}

// printItem writes one of a stream of results, as a line of JSON or a YAML document.
func (s *session) printItem(value any, text string) error {
	return s.write(value, text, "", "---\n")
}

func (s *session) write(value any, text, jsonIndent, yamlStart string) error {
	if s.format() != formatTable {
		var encoded bytes.Buffer
		encoder := json.NewEncoder(&encoded)
		encoder.SetEscapeHTML(false)
		encoder.SetIndent("", jsonIndent)
		if err := encoder.Encode(value); err != nil {
			return fmt.Errorf("writing JSON: %w", err)
		}
		text = encoded.String()
	}
	if s.format() == formatYAML {
		converted, err := manifest.JSONToYAML([]byte(text))
		if err != nil {
			return fmt.Errorf("writing YAML: %w", err)
		}
		text = yamlStart + string(converted)
	}
	_, err := fmt.Fprint(s.cmd.OutOrStdout(), text)
	return err
}

// printList writes a collection. An empty table would look like a fault, so it
// is a note instead.
func printList[M proto.Message](s *session, key string, items []M, t *table[M]) error {
	if len(items) == 0 && s.format() == formatTable {
		s.notef("No %s found.", key)
		return nil
	}
	return s.print(collection(key, items), t.render(items...))
}

// printGone confirms that something was removed, as in `project demo deleted`.
func (s *session) printGone(kind, name, verb string) error {
	return s.print(map[string]any{"name": name, verb: true}, fmt.Sprintf("%s %s %s\n", kind, name, verb))
}
