//go:build compat

package compat

import (
	"testing"

	"github.com/bufbuild/protocompile"
	"github.com/stretchr/testify/require"
	"google.golang.org/protobuf/proto"
	"google.golang.org/protobuf/reflect/protodesc"
	"google.golang.org/protobuf/reflect/protoregistry"
	"google.golang.org/protobuf/types/descriptorpb"
)

func TestEditsOfProtos(t *testing.T) {
	tryEdits(t, listProto, `syntax = "proto3";
		import "buf/validate/validate.proto";
		import "google/api/annotations.proto";
		service Things {
			rpc Put(Thing) returns (Thing) { option (google.api.http) = {put: "/v1/things/{name}" body: "*"}; }
		}
		message Thing {
			string name = 1 [(buf.validate.field).string.max_len = 63];
			optional int32 size = 2;
			optional string mode = 3 [(buf.validate.field).string = {in: ["a", "b"]}];
			// More.
		}`, map[string]edit{
		"a new field":          {"// More.", "string note = 4 [(buf.validate.field).string.max_len = 9];", ""},
		"a new choice":         {`"b"`, `"b", "c"`, ""},
		"a dropped limit":      {"[(buf.validate.field).string.max_len = 63]", "", ""},
		"a renamed field":      {"size", "count", "gone: field Thing.size"},
		"a renumbered field":   {"= 2", "= 9", "gone: field Thing.size = 2"},
		"another type":         {"int32", "int64", "gone: field Thing.size = 2, optional int32"},
		"lost presence":        {"optional int32", "int32", "gone: field Thing.size = 2, optional int32"},
		"a dropped choice":     {`, "b"`, "", "gone: field Thing.mode accepts b"},
		"a lower limit":        {"63", "52", "new: field Thing.name requires string.max_len 52"},
		"a new required field": {"// More.", "string note = 4 [(buf.validate.field).string.min_len = 1];", "new: message Thing requires note"},
		"a moved route":        {"/things/", "/stuff/", "gone: route PUT /v1/things/{name}"},
		"another verb":         {"put:", "post:", "gone: route PUT"},
		"a stream":             {"returns (", "returns (stream ", "gone: rpc Things.Put"},
	})
}

func listProto(t *testing.T, source string) listing {
	compiler := protocompile.Compiler{Resolver: protocompile.CompositeResolver{
		&protocompile.SourceResolver{Accessor: protocompile.SourceAccessorFromMap(map[string]string{"things.proto": source})},
		protocompile.ResolverFunc(func(path string) (protocompile.SearchResult, error) {
			file, err := protoregistry.GlobalFiles.FindFileByPath(path)
			return protocompile.SearchResult{Desc: file}, err
		}),
	}}
	compiled, err := compiler.Compile(t.Context(), "things.proto")
	require.NoError(t, err)
	// Through the wire format, which gives the options their Go types, as in generated code.
	wire, err := proto.Marshal(protodesc.ToFileDescriptorProto(compiled[0]))
	require.NoError(t, err)
	var described descriptorpb.FileDescriptorProto
	require.NoError(t, proto.Unmarshal(wire, &described))
	file, err := protodesc.NewFile(&described, protoregistry.GlobalFiles)
	require.NoError(t, err)

	l := listing{}
	l.addFile(t, file)
	return l
}
