//go:build integration

package server_test

import (
	"encoding/json"
	"fmt"
	"slices"
	"strings"

	"go.yaml.in/yaml/v4"
	"google.golang.org/genproto/googleapis/api/annotations"
	"google.golang.org/protobuf/encoding/protojson"
	"google.golang.org/protobuf/proto"
	"google.golang.org/protobuf/reflect/protoreflect"
	"google.golang.org/protobuf/reflect/protoregistry"
)

// methods are the API's calls, from the descriptors.
var methods = func() (all []method) {
	protoregistry.GlobalFiles.RangeFilesByPackage("berth.v1", func(file protoreflect.FileDescriptor) bool {
		for i := range file.Services().Len() {
			service := file.Services().Get(i)
			for j := range service.Methods().Len() {
				all = append(all, newMethod(service.Methods().Get(j)))
			}
		}
		return true
	})
	return all
}()

// A method is a call with its route.
type method struct {
	protoreflect.MethodDescriptor
	verb, path, body string
}

func newMethod(descriptor protoreflect.MethodDescriptor) method {
	rule := proto.GetExtension(descriptor.Options(), annotations.E_Http).(*annotations.HttpRule)
	m := rule.ProtoReflect()
	pattern := m.WhichOneof(m.Descriptor().Oneofs().ByName("pattern"))
	return method{descriptor, strings.ToUpper(string(pattern.Name())), m.Get(pattern).String(), rule.GetBody()}
}

func methodOf(request proto.Message) method {
	return methods[slices.IndexFunc(methods, func(m method) bool { return m.Input() == request.ProtoReflect().Descriptor() })]
}

func (m method) inPath(field string) bool { return strings.Contains(m.path, "{"+field+"}") }

func newMessage(name protoreflect.FullName) proto.Message {
	return must(protoregistry.GlobalTypes.FindMessageByName(name)).New().Interface()
}

// req returns a call's request, with fields in YAML's flow style. The part of its
// path that they leave out is that of deployment app of demo in staging.
func req(call, fields string, args ...any) proto.Message {
	request := newMessage(protoreflect.FullName("berth.v1." + call + "Request"))
	defaults := map[string]any{"project": "demo", "environment": "staging", "name": "app", "id": "apply-1", "number": 1}
	values := map[string]any{}
	for name, value := range defaults {
		if methodOf(request).inPath(name) {
			values[name] = value
		}
	}
	return parseOver(values, request, fmt.Sprintf(fields, args...))
}

// spec returns the PUT of a deployment. Its spec gets an image.
func spec(fields string, args ...any) proto.Message {
	return req("PutDeployment", "deployment: {spec: {image: model, %s}}", fmt.Sprintf(fields, args...))
}

// service returns the PUT of a plain service, with more fields of the request.
func service(fields string, args ...any) proto.Message {
	return with(spec("service: {}"), fields, args...)
}

// with returns a request with more fields merged into it.
func with(request proto.Message, fields string, args ...any) proto.Message {
	proto.Merge(request, parse(request.ProtoReflect().New().Interface(), fmt.Sprintf(fields, args...)))
	return request
}

func parse[M proto.Message](m M, fields string) M { return parseOver(map[string]any{}, m, fields) }

func parseOver[M proto.Message](values map[string]any, m M, fields string) M {
	err := yaml.Unmarshal([]byte("{"+fields+"}"), &values)
	if err == nil {
		err = protojson.Unmarshal(must(json.Marshal(values)), m)
	}
	if err != nil {
		panic(fmt.Sprintf("%.300s: %v", fields, err))
	}
	return m
}

func must[T any](value T, err error) T {
	if err != nil {
		panic(err)
	}
	return value
}
