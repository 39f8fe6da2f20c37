package berthv1

import (
	"slices"

	"google.golang.org/genproto/googleapis/api/annotations"
	"google.golang.org/protobuf/proto"
	"google.golang.org/protobuf/reflect/protoreflect"
)

// InputOnly reports whether a field is one that no response has.
func InputOnly(field protoreflect.FieldDescriptor) bool {
	return hasBehavior(field, annotations.FieldBehavior_INPUT_ONLY)
}

// OutputOnly reports whether a field is one that is ignored in a request.
func OutputOnly(field protoreflect.FieldDescriptor) bool {
	return hasBehavior(field, annotations.FieldBehavior_OUTPUT_ONLY)
}

func hasBehavior(field protoreflect.FieldDescriptor, behavior annotations.FieldBehavior) bool {
	behaviors, _ := proto.GetExtension(field.Options(), annotations.E_FieldBehavior).([]annotations.FieldBehavior)
	return slices.Contains(behaviors, behavior)
}
