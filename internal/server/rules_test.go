//go:build integration

package server_test

import (
	"errors"
	"fmt"
	"slices"
	"testing"

	"buf.build/gen/go/bufbuild/protovalidate/protocolbuffers/go/buf/validate"
	"buf.build/go/protovalidate"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"google.golang.org/protobuf/proto"
	"google.golang.org/protobuf/reflect/protoreflect"
	"google.golang.org/protobuf/reflect/protoregistry"
)

func TestEveryRuleInTheProtosHasBadInputThatBreaksIt(t *testing.T) {
	var rules []string
	protoregistry.GlobalFiles.RangeFilesByPackage("berth.v1", func(file protoreflect.FileDescriptor) bool {
		for i := range file.Messages().Len() {
			rules = append(rules, rulesOf(file.Messages().Get(i))...)
		}
		return true
	})
	require.Contains(t, rules, "berth.v1.Spec.working_dir string.max_len")

	for _, r := range slices.Concat(badPaths(), badSpecs, badDeployments, badEnvironments, badRollouts, infiniteBounds, badPrices, badConnections, badAccess, badExchanges, badOthers, missingOverGRPC) {
		if invalid, ok := errors.AsType[*protovalidate.ValidationError](protovalidate.Validate(r.request)); ok {
			broken := ruleOf(r.request.ProtoReflect().Descriptor(), invalid.Violations[0].Proto)
			rules = slices.DeleteFunc(rules, func(rule string) bool { return rule == broken })
		}
	}
	assert.Empty(t, rules, "add a row for each to badinput_table_test.go")
}

// rulesOf names a message's own rules by their ids, and those of its fields by field and path.
func rulesOf(message protoreflect.MessageDescriptor) (rules []string) {
	own, _ := proto.GetExtension(message.Options(), validate.E_Message).(*validate.MessageRules)
	rules = each(own.GetCel(), (*validate.Rule).GetId)
	for i := range message.Fields().Len() {
		field := message.Fields().Get(i)
		rules = append(rules, rulePaths(string(field.FullName())+" ", proto.GetExtension(field.Options(), validate.E_Field).(proto.Message).ProtoReflect())...)
	}
	return rules
}

func rulePaths(prefix string, rules protoreflect.Message) (paths []string) {
	rules.Range(func(field protoreflect.FieldDescriptor, value protoreflect.Value) bool {
		switch path := prefix + field.TextName(); {
		case field.Name() == "ignore", field.Name() == "lte": // A range is one rule, under gte.
		case field.Name() == "cel":
			for i := range value.List().Len() {
				paths = append(paths, fmt.Sprintf("%s[%d]", path, i))
			}
		case field.Message() != nil:
			paths = append(paths, rulePaths(path+".", value.Message())...)
		default:
			paths = append(paths, path)
		}
		return true
	})
	return paths
}

func ruleOf(message protoreflect.MessageDescriptor, violation *validate.Violation) string {
	if violation.GetRule() == nil {
		return violation.GetRuleId()
	}
	var field protoreflect.FieldDescriptor
	for _, element := range violation.GetField().GetElements() {
		field = message.Fields().ByNumber(protoreflect.FieldNumber(element.GetFieldNumber()))
		if message = field.Message(); field.IsMap() {
			message = field.MapValue().Message()
		}
	}
	return string(field.FullName()) + " " + protovalidate.FieldPathString(violation.GetRule())
}
