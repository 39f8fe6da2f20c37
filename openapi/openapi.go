// Package openapi embeds the OpenAPI document that is generated from the protos.
package openapi

import _ "embed"

// JSON is the OpenAPI 3 document of Berth's REST API.
//
//go:embed openapi.json
var JSON string
