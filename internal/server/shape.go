package server

import (
	"bytes"
	"encoding/json"
	"fmt"
	"io"
	"maps"
	"net/http"
	"net/url"
	"slices"
	"unicode/utf8"

	"github.com/getkin/kin-openapi/openapi3"
	"github.com/getkin/kin-openapi/openapi3filter"
	"github.com/getkin/kin-openapi/routers"
	"github.com/getkin/kin-openapi/routers/gorillamux"

	"github.com/berth-ml/berth/internal/platform"
	"github.com/berth-ml/berth/internal/suggest"
	"github.com/berth-ml/berth/openapi"
)

// A shape checks REST requests against the OpenAPI document: which parameters
// and fields there are, and of what type. Values are the gate's to judge.
type shape struct{ router routers.Router }

// noBody passes what some clients send for nothing: {} and null.
var noBody = openapi3.NewObjectSchema().WithoutAdditionalProperties().WithNullable()

func newShape() (shape, error) {
	document, err := openapi3.NewLoader().LoadFromData([]byte(openapi.JSON))
	if err != nil {
		return shape{}, fmt.Errorf("load the OpenAPI document: %w", err)
	}
	router, err := gorillamux.NewRouter(document)
	if err != nil {
		return shape{}, fmt.Errorf("read the OpenAPI document's routes: %w", err)
	}
	return shape{router}, nil
}

// check also rewrites the request into what the gateway expects.
func (s shape) check(request *http.Request) error {
	request.URL.RawPath = "" // The gateway routes by the decoded path, and so must this.
	route, path, err := s.router.FindRoute(request)
	if err != nil {
		return err
	}
	if !utf8.ValidString(request.URL.Path) {
		return routers.ErrPathNotFound
	}
	// Whatever curl says by default; as a form, the gateway would take the body for parameters.
	request.Header.Set("Content-Type", jsonType)
	if err := checkParameters(&openapi3filter.RequestValidationInput{Request: request, Route: route, PathParams: path}); err != nil {
		return err
	}

	var body []byte
	if expected := route.Operation.RequestBody; expected != nil {
		value, err := checkBody(request.Body, expected.Value.Content.Get(jsonType).Schema.Value, request.Method == http.MethodPatch)
		if err != nil {
			return err
		}
		if body, err = json.Marshal(value); err != nil {
			return err
		}
	} else if _, err := checkBody(request.Body, noBody, false); err != nil {
		// Or a DELETE with an etag in its body would delete whatever is there.
		return platform.Invalid("", "this call takes no body; its options go in the query")
	}
	request.Body = io.NopCloser(bytes.NewReader(body))
	return nil
}

func checkParameters(input *openapi3filter.RequestValidationInput) error {
	query, err := url.ParseQuery(input.Request.URL.RawQuery)
	if err != nil {
		return platform.Invalid("", "the query is not URL-encoded: %v", err)
	}
	input.QueryParams = query
	var v platform.Violations
	known := map[string]*openapi3.Parameter{}
	for _, parameter := range input.Route.Operation.Parameters {
		if p := parameter.Value; p.In == openapi3.ParameterInQuery {
			known[p.Name] = p
		} else if openapi3filter.ValidateParameter(input.Request.Context(), input, p) != nil {
			v.Add(p.Name, "must be %s", typeName(p.Schema.Value))
		}
	}

	for _, name := range slices.Sorted(maps.Keys(query)) {
		switch parameter, values := known[name], query[name]; {
		case parameter == nil:
			v.Add(name, "is not a parameter of this call%s", suggest.Hint(name, slices.Collect(maps.Keys(known))))
		case len(values) > 1:
			v.Add(name, "is given %d times", len(values))
		case !utf8.ValidString(values[0]):
			v.Add(name, "is not UTF-8")
		case values[0] == "" && parameter.Schema.Value.Type.Is(openapi3.TypeString):
			// As the first page's token.
		case values[0] == "" || openapi3filter.ValidateParameter(input.Request.Context(), input, parameter) != nil:
			v.Add(name, "must be %s", typeName(parameter.Schema.Value))
		}
	}
	return v.Err()
}

func typeName(schema *openapi3.Schema) string {
	switch {
	case schema.Type.Is(openapi3.TypeBoolean):
		return "true or false"
	case schema.Type.Is(openapi3.TypeInteger):
		return "a whole number of up to 32 bits"
	case schema.Type.Is(openapi3.TypeNumber):
		return "a number"
	case schema.Format == "date-time":
		return "a time such as 2026-01-31T09:00:00Z"
	case schema.Format == "byte":
		return "a string in base64"
	case schema.Type.Is(openapi3.TypeArray):
		return "a list"
	case schema.Type.Is(openapi3.TypeObject):
		return "an object"
	}
	return "a string"
}
