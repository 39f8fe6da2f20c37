//go:build compat

package compat

import (
	"encoding/json"
	"regexp"
	"testing"

	"github.com/hashicorp/terraform-plugin-framework/providerserver"
	"github.com/hashicorp/terraform-plugin-go/tfprotov6"
	"github.com/stretchr/testify/require"

	"github.com/berth-ml/berth/internal/terraform"
)

func listTerraform(t *testing.T) listing {
	schemas, err := providerserver.NewProtocol6(terraform.New())().GetProviderSchema(t.Context(), &tfprotov6.GetProviderSchemaRequest{})
	require.NoError(t, err)
	require.Empty(t, schemas.Diagnostics)

	l := listing{}
	l.addBlock("provider", schemas.Provider.Block)
	for kind, byName := range map[string]map[string]*tfprotov6.Schema{
		"resource": schemas.ResourceSchemas, "data": schemas.DataSourceSchemas, "ephemeral": schemas.EphemeralResourceSchemas,
	} {
		for name, schema := range byName {
			l.addBlock(kind+" "+name, schema.Block)
		}
	}
	for name, action := range schemas.ActionSchemas {
		l.addBlock("action "+name, action.Schema.Block)
	}
	return l
}

func (l listing) addBlock(subject string, block *tfprotov6.SchemaBlock) {
	l.addAttributes(subject, block.Attributes)
	for _, nested := range block.BlockTypes {
		l.offer("%s.%s is a %s block", subject, nested.TypeName, nested.Nesting)
		l.addBlock(subject+"."+nested.TypeName, nested.Block)
	}
}

func (l listing) addAttributes(owner string, attributes []*tfprotov6.SchemaAttribute) {
	l.offer("%s", owner)
	for _, attribute := range attributes {
		subject := owner + "." + attribute.Name
		if nested := attribute.NestedType; nested == nil {
			l.offer("%s is a %s", subject, attribute.Type)
		} else {
			l.offer("%s is a %s object", subject, nested.Nesting)
			if !repeatsSpec(subject) {
				l.addAttributes(subject, nested.Attributes)
			}
		}
		if attribute.Required || attribute.Optional {
			l.offer("%s can be set", subject)
		}
		if attribute.Required {
			l.require(owner, attribute.Name)
		}
		// An output that passes on such a value is an error.
		if !attribute.Sensitive && !attribute.WriteOnly {
			l.offer("%s can be shown", subject)
		}
	}
}

// repeatsSpec spares the listing twenty copies of what one function makes of one message.
func repeatsSpec(subject string) bool {
	return regexp.MustCompile(`[._](spec|overrides)$`).MatchString(subject) && subject != "resource berth_deployment.spec"
}

func TestEditsOfSchemas(t *testing.T) {
	list := func(t *testing.T, source string) listing {
		var block tfprotov6.SchemaBlock
		require.NoError(t, json.Unmarshal([]byte(source), &block))
		l := listing{}
		l.addBlock("resource berth_deployment", &block)
		return l
	}
	tryEdits(t, list, `{"Attributes": [{"Name": "spec", "Required": true, "NestedType": {"Nesting": 1, "Attributes": [
		{"Name": "size", "Optional": true}]}}]}`, map[string]edit{
		"a new attribute":          {`{"Name": "size"`, `{"Name": "note", "Optional": true}, {"Name": "size"`, ""},
		"no longer required":       {"Required", "Optional", ""},
		"a renamed attribute":      {"size", "count", "spec.size"},
		"a new required attribute": {`{"Name": "size"`, `{"Name": "note", "Required": true}, {"Name": "size"`, "spec requires note"},
		"read-only":                {"Optional", "Computed", "spec.size can be set"},
		"a list":                   {`"Nesting": 1`, `"Nesting": 2`, "spec is a SINGLE object"},
		"sensitive":                {`"Optional"`, `"Sensitive": true, "Optional"`, "spec.size can be shown"},
	})
}
