package main

import (
	"context"
	"encoding/json"
	"maps"

	"github.com/getkin/kin-openapi/openapi3"
	"google.golang.org/protobuf/proto"
	"google.golang.org/protobuf/types/descriptorpb"
	"google.golang.org/protobuf/types/pluginpb"
)

// openAPI merges the plugin's documents, one for each service, into Berth's.
// The result describes shape alone: values are protovalidate's to judge, so
// that REST and gRPC refuse the same things in the same words.
func openAPI(ctx context.Context, request *pluginpb.CodeGeneratorRequest) ([]byte, error) {
	request = proto.CloneOf(request)
	for _, file := range request.ProtoFile {
		useProtoNames(file.MessageType)
	}
	files, err := runPlugin(ctx, "protoc-gen-openapiv3", "", request)
	if err != nil {
		return nil, err
	}

	merged := &openapi3.T{
		Info:     &openapi3.Info{Title: "Berth", Version: "v1", Description: "A control plane for ML workloads on Kubernetes."},
		Paths:    openapi3.NewPaths(),
		Security: openapi3.SecurityRequirements{{"bearer": {}}},
		Components: &openapi3.Components{
			Schemas: openapi3.Schemas{},
			SecuritySchemes: openapi3.SecuritySchemes{
				"bearer": {Value: openapi3.NewSecurityScheme().WithType("http").WithScheme("bearer")},
			},
		},
	}
	for _, file := range files {
		var part openapi3.T
		if err := json.Unmarshal([]byte(file.GetContent()), &part); err != nil {
			return nil, err
		}
		merged.OpenAPI = part.OpenAPI
		merged.Tags = append(merged.Tags, part.Tags...)
		maps.Copy(merged.Components.Schemas, part.Components.Schemas)
		for path, item := range part.Paths.Map() {
			merged.Paths.Set(path, item)
			for _, operation := range item.Operations() {
				if body := operation.RequestBody; body != nil {
					closeObject(body.Value.Content.Get("application/json").Schema)
				}
			}
		}
	}
	for _, schema := range merged.Components.Schemas {
		closeObject(schema)
	}
	document, err := json.MarshalIndent(merged, "", "  ")
	return append(document, '\n'), err
}

// useProtoNames makes snake_case the JSON names, as it is in manifests.
func useProtoNames(messages []*descriptorpb.DescriptorProto) {
	for _, message := range messages {
		for _, field := range message.Field {
			field.JsonName = field.Name
		}
		useProtoNames(message.NestedType)
	}
}

// closeObject makes a misspelt field an error instead of a no-op.
func closeObject(schema *openapi3.SchemaRef) {
	if schema.Ref == "" {
		schema.Value.WithoutAdditionalProperties()
	}
}
