package manifest

import (
	"fmt"
	"math"
	"regexp"
	"strconv"
	"strings"

	"go.yaml.in/yaml/v4"
	"google.golang.org/protobuf/reflect/protoreflect"
)

var (
	decimal     = regexp.MustCompile(`^[-+]?(\d+\.?\d*|\.\d+)([eE][-+]?\d+)?$`)
	leadingZero = regexp.MustCompile(`^[-+]?0\d`)

	// booleans has YAML 1.1's words too, which are safe where a boolean is due.
	booleans = map[string]bool{"true": true, "yes": true, "on": true, "false": false, "no": false, "off": false}
)

// scalar converts the text of a node, whatever YAML would take it for.
func scalar(node *yaml.Node, kind protoreflect.Kind) (protoreflect.Value, error) {
	var none protoreflect.Value
	// The parser has cut the tag off, so taking the rest would lose a word.
	if node.Style&yaml.TaggedStyle != 0 && node.ShortTag() != tagString && !isNull(node) {
		return none, fmt.Errorf("starts with %s, which YAML reads as a tag; put the value in quotes", clip(node.ShortTag()))
	}

	switch kind {
	case protoreflect.StringKind:
		if node.Kind != yaml.ScalarNode {
			return none, fmt.Errorf("must be a string, not %s; if it is meant as text, put it in quotes", describe(node))
		}
		return protoreflect.ValueOfString(node.Value), nil
	case protoreflect.BoolKind:
		value, ok := booleans[strings.ToLower(node.Value)]
		if !ok {
			return none, fmt.Errorf("must be true or false, not %s", describe(node))
		}
		return protoreflect.ValueOfBool(value), nil
	case protoreflect.Int32Kind:
		value, err := wholeNumber(node)
		return protoreflect.ValueOfInt32(value), err
	case protoreflect.DoubleKind:
		value, err := number(node)
		return protoreflect.ValueOfFloat64(value), err
	default:
		return none, fmt.Errorf("has the type %s, which a manifest cannot set", kind)
	}
}

func number(node *yaml.Node) (float64, error) {
	switch {
	case !decimal.MatchString(node.Value):
		return 0, fmt.Errorf("must be a number, not %s", describe(node))
	case leadingZero.MatchString(node.Value):
		return 0, fmt.Errorf("%s is octal to some YAML readers and decimal to others; write it without the leading zero", clip(node.Value))
	}
	value, err := strconv.ParseFloat(node.Value, 64)
	if err != nil {
		return 0, outOfRange(node)
	}
	return value, nil
}

// wholeNumber takes 2.0 too, which is how some programs write 2.
func wholeNumber(node *yaml.Node) (int32, error) {
	switch value, err := number(node); {
	case err != nil:
		return 0, err
	case value != math.Trunc(value):
		return 0, fmt.Errorf("must be a whole number, not %s", clip(node.Value))
	case value < math.MinInt32 || value > math.MaxInt32:
		return 0, outOfRange(node)
	default:
		return int32(value), nil
	}
}

func outOfRange(node *yaml.Node) error { return fmt.Errorf("%s is out of range", clip(node.Value)) }
