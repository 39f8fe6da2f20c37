//go:build compat

package compat

import (
	"errors"
	"fmt"
	"strings"
	"testing"

	"buf.build/gen/go/bufbuild/protovalidate/protocolbuffers/go/buf/validate"
	"buf.build/go/protovalidate"
	"github.com/stretchr/testify/require"
	"google.golang.org/genproto/googleapis/api/annotations"
	"google.golang.org/protobuf/proto"
	"google.golang.org/protobuf/reflect/protoreflect"
	"google.golang.org/protobuf/reflect/protoregistry"
	"google.golang.org/protobuf/types/dynamicpb"

	berthv1 "github.com/berth-ml/berth/api/berth/v1"
)

func listAPI(t *testing.T) listing {
	l := listing{}
	protoregistry.GlobalFiles.RangeFilesByPackage("berth.v1", func(file protoreflect.FileDescriptor) bool {
		l.addFile(t, file)
		return true
	})
	return l
}

func (l listing) addFile(t *testing.T, file protoreflect.FileDescriptor) {
	for i := range file.Services().Len() {
		methods := file.Services().Get(i).Methods()
		for j := range methods.Len() {
			l.addMethod(methods.Get(j))
		}
	}
	l.addMessages(t, file.Messages())
	for i := range file.Extensions().Len() {
		rule := file.Extensions().Get(i)
		l.addRules("rule "+string(rule.FullName()), "", option(rule, validate.E_Predefined))
	}
	require.Zero(t, file.Enums().Len(), "%s: choices are strings, so enums are not listed", file.Path())
}

func (l listing) addMethod(m protoreflect.MethodDescriptor) {
	stream := map[bool]string{true: "stream "}
	l.offer("rpc %s(%s%s) %s%s", m.FullName(), stream[m.IsStreamingClient()], m.Input().FullName(), stream[m.IsStreamingServer()], m.Output().FullName())
	first := option(m, annotations.E_Http).Interface().(*annotations.HttpRule)
	for _, route := range append([]*annotations.HttpRule{first}, first.GetAdditionalBindings()...) {
		fields := route.ProtoReflect()
		if verb := fields.WhichOneof(fields.Descriptor().Oneofs().ByName("pattern")); verb != nil {
			l.offer("route %s %s calls %s, body %q, response %q",
				strings.ToUpper(string(verb.Name())), fields.Get(verb), m.Name(), route.GetBody(), route.GetResponseBody())
		}
	}
}

func (l listing) addMessages(t *testing.T, messages protoreflect.MessageDescriptors) {
	for i := range messages.Len() {
		message := messages.Get(i)
		if message.IsMapEntry() {
			continue
		}
		subject := "message " + string(message.FullName())
		l.addRules(subject, "", option(message, validate.E_Message))
		// Whichever rule refuses a field that is left out, an older program cannot set a new one.
		if refusal, ok := errors.AsType[*protovalidate.ValidationError](protovalidate.Validate(dynamicpb.NewMessage(message))); ok {
			for _, violation := range refusal.Violations {
				if field := violation.FieldDescriptor; field != nil {
					l.require(subject, string(field.Name()))
				}
			}
		}
		for j := range message.Fields().Len() {
			l.addField(message.Fields().Get(j))
		}
		l.addMessages(t, message.Messages())
		require.Zero(t, message.Enums().Len(), "%s: choices are strings, so enums are not listed", subject)
	}
}

func (l listing) addField(field protoreflect.FieldDescriptor) {
	shape := typeOf(field)
	if oneof := field.ContainingOneof(); oneof != nil && !oneof.IsSynthetic() {
		shape += " in " + string(oneof.Name())
	}
	if berthv1.InputOnly(field) {
		shape += ", input only"
	}
	if berthv1.OutputOnly(field) {
		shape += ", output only"
	}
	subject := "field " + string(field.FullName())
	l.offer("%s = %d, %s", subject, field.Number(), shape)
	l.addRules(subject, "", option(field, validate.E_Field))
}

func typeOf(field protoreflect.FieldDescriptor) string {
	name := field.Kind().String()
	if field.Message() != nil {
		name = string(field.Message().FullName())
	}
	switch {
	case field.IsMap():
		return fmt.Sprintf("map<%s, %s>", typeOf(field.MapKey()), typeOf(field.MapValue()))
	case field.IsList():
		return "repeated " + name
	case field.HasOptionalKeyword():
		return "optional " + name
	}
	return name
}

// addRules lists protovalidate's rules, each by its path among them.
func (l listing) addRules(subject, prefix string, rules protoreflect.Message) {
	l.offer("%s", subject)
	rules.Range(func(rule protoreflect.FieldDescriptor, value protoreflect.Value) bool {
		values := []protoreflect.Value{value}
		if rule.IsList() {
			values = nil
			for i := range value.List().Len() {
				values = append(values, value.List().Get(i))
			}
		}
		path := prefix + string(rule.Name())
		for _, value := range values {
			switch {
			case rule.Message() != nil:
				l.addRules(subject, path+".", value.Message())
			case rule.Name() == "id" || rule.Name() == "message": // Only the wording of a refusal.
			case rule.Name() == "ignore":
				l.offer("%s has %s %s", subject, path, rule.Enum().Values().ByNumber(value.Enum()).Name())
			case rule.Name() == "in":
				l.require(subject, path)
				l.offer("%s accepts %s", subject, value)
			default:
				l.require(subject, path+" "+strings.Join(strings.Fields(value.String()), " "))
			}
		}
		return true
	})
}

func option(d protoreflect.Descriptor, extension protoreflect.ExtensionType) protoreflect.Message {
	return proto.GetExtension(d.Options(), extension).(proto.Message).ProtoReflect()
}
