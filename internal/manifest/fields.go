package manifest

import (
	"slices"

	"google.golang.org/genproto/googleapis/api/annotations"
	"google.golang.org/protobuf/proto"
	"google.golang.org/protobuf/reflect/protoreflect"
)

// writableFields returns the fields that a manifest may set.
func writableFields(message protoreflect.MessageDescriptor) []protoreflect.FieldDescriptor {
	var fields []protoreflect.FieldDescriptor
	for i := range message.Fields().Len() {
		if field := message.Fields().Get(i); !outputOnly(field) {
			fields = append(fields, field)
		}
	}
	return fields
}

// writable returns their names.
func writable(message protoreflect.MessageDescriptor) []string {
	var names []string
	for _, field := range writableFields(message) {
		names = append(names, string(field.Name()))
	}
	return names
}

func outputOnly(field protoreflect.FieldDescriptor) bool {
	behaviors, _ := proto.GetExtension(field.Options(), annotations.E_FieldBehavior).([]annotations.FieldBehavior)
	return slices.Contains(behaviors, annotations.FieldBehavior_OUTPUT_ONLY)
}

// isMessage reports whether a field holds one message, not a list or map.
func isMessage(field protoreflect.FieldDescriptor) bool {
	return field.Message() != nil && field.Cardinality() != protoreflect.Repeated
}
