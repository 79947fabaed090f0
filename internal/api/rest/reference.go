package rest

import (
	"bytes"
	"cmp"
	_ "embed"
	"fmt"
	"html/template"
	"maps"
	"net/http"
	"path"
	"slices"
	"strings"

	"github.com/danielgtaylor/huma/v2"
)

var (
	//go:embed reference.html
	referenceHTML string
	//go:embed reference.css
	referenceCSS []byte
)

type referenceOperation struct {
	*huma.Operation
	Parameters []referenceField
	Bodies     []referenceBody
	Sample     sample
}

// referenceBody is a request's body, or an answer.
type referenceBody struct {
	Label, MediaType, Note string
	Type                   referenceType
}

type referenceField struct {
	Name, In, Description, Default string
	Required                       bool
	Type                           referenceType
}

// referenceType is a schema in words, such as "list of " "Link" " or null". Name is that of a schema to link to.
type referenceType struct{ Before, Name, After string }

// renderReference makes the document into a page that needs no script.
func renderReference(document *huma.OpenAPI) ([]byte, error) {
	page, err := template.New("").Funcs(template.FuncMap{"pieces": func(text string) []string {
		return strings.Split(text, "`")
	}, "odd": func(i int) bool { return i%2 == 1 }}).
			Parse(referenceHTML)
	if err != nil {
		return nil, err
	}
	registry := document.Components.Schemas
	groups, schemas := map[string][]referenceOperation{}, map[string][]referenceField{}
	for _, at := range slices.Sorted(maps.Keys(document.Paths)) {
		for _, method := range []string{
			http.MethodPost, http.MethodGet, http.MethodPut, http.MethodPatch, http.MethodDelete,
		} {
			if op := operationsOf(document.Paths[at])[method]; op != nil {
				group := cmp.Or(strings.Join(op.Tags, ", "), "Operations")
				groups[group] = append(groups[group], describeOperation(registry, op))
			}
		}
	}
	for name, schema := range registry.Map() {
		schemas[name] = describeFields(registry, schema)
	}
	order := slices.Concat(linksTag, slices.DeleteFunc(slices.Sorted(maps.Keys(groups)), func(name string) bool {
		return name == linksTag[0]
	}))
	var rendered bytes.Buffer
	err = page.Execute(&rendered, map[string]any{
		"Info": document.Info, "Server": document.Servers[0].URL, "Order": order, "Groups": groups, "Schemas": schemas,
	})
	return rendered.Bytes(), err
}

func describeOperation(registry huma.Registry, op *huma.Operation) referenceOperation {
	described := referenceOperation{Operation: op, Sample: sampleOf(op.OperationID)}
	for _, p := range op.Parameters {
		field := referenceField{
			Name: p.Name, In: p.In, Description: p.Description, Required: p.Required,
			Type: describeType(registry, p.Schema),
		}
		if p.Schema != nil && p.Schema.Default != nil {
			field.Default = fmt.Sprint(p.Schema.Default)
		}
		described.Parameters = append(described.Parameters, field)
	}
	add := func(label, note string, content map[string]*huma.MediaType) {
		if len(content) == 0 {
			described.Bodies = append(described.Bodies, referenceBody{Label: label, Note: note})
		}
		for _, mediaType := range slices.Sorted(maps.Keys(content)) {
			body := referenceBody{Label: label, MediaType: mediaType, Note: note}
			if content[mediaType] != nil {
				body.Type = describeType(registry, content[mediaType].Schema)
			}
			described.Bodies = append(described.Bodies, body)
		}
	}
	if op.RequestBody != nil {
		add("Body", op.RequestBody.Description, op.RequestBody.Content)
	}
	for _, status := range slices.Sorted(maps.Keys(op.Responses)) {
		if status == "default" {
			add("Failure", "", op.Responses[status].Content)
		} else {
			add(status, "", op.Responses[status].Content)
		}
	}
	return described
}

// describeFields puts the required ones first.
func describeFields(registry huma.Registry, schema *huma.Schema) (fields []referenceField) {
	names := slices.Clone(schema.Required)
	for _, name := range slices.Sorted(maps.Keys(schema.Properties)) {
		if !slices.Contains(names, name) {
			names = append(names, name)
		}
	}
	for i, name := range names {
		property := schema.Properties[name]
		fields = append(fields, referenceField{
			Name: name, Description: property.Description, Required: i < len(schema.Required),
			Type: describeType(registry, property),
		})
	}
	return fields
}

func describeType(registry huma.Registry, schema *huma.Schema) (t referenceType) {
	if schema == nil {
		return t
	}
	values, isMap := schema.AdditionalProperties.(*huma.Schema)
	switch {
	case schema.Ref != "":
		t.Name, schema = path.Base(schema.Ref), registry.SchemaFromRef(schema.Ref)
	case schema.Items != nil:
		t = describeType(registry, schema.Items)
		t.Before = "list of " + t.Before
	case isMap:
		t = describeType(registry, values)
		t.Before = "map of " + t.Before
	case len(schema.Enum) > 0:
		t.Before = strings.Join(each(schema.Enum, func(value any) string { return fmt.Sprint(value) }), " | ")
	case schema.Type == huma.TypeString:
		t.Before = cmp.Or(schema.Format, schema.Type)
	default:
		t.Before = schema.Type
	}
	if schema.Nullable {
		t.After = " or null"
	}
	return t
}
