package graph

import (
	"github.com/99designs/gqlgen/graphql/introspection"
	"github.com/vektah/gqlparser/v2/ast"
)

// introspect counts exactly, by walking the schema. Its lists differ too much in length for one bound to suit them.
func (e *estimator) introspect(set ast.SelectionSet, node any) {
	e.work++
	e.eachField(set, func(field *ast.Field) {
		e.values++
		for _, child := range introspected(node, field.Name) {
			e.introspect(field.SelectionSet, child)
		}
	})
}

// introspected returns the objects in one field of a part of the schema.
func introspected(node any, field string) []any {
	switch node := node.(type) {
	case *introspection.Schema:
		return inSchema(node, field)
	case *introspection.Type:
		return inType(node, field)
	case *introspection.Field:
		switch field {
		case "args":
			return pointers(node.Args)
		case "type":
			return present(node.Type)
		}
	case *introspection.InputValue:
		if field == "type" {
			return present(node.Type)
		}
	case *introspection.Directive:
		if field == "args" {
			return pointers(node.Args)
		}
	}
	return nil
}

func inSchema(schema *introspection.Schema, field string) []any {
	switch field {
	case "types":
		return pointers(schema.Types())
	case "directives":
		return pointers(schema.Directives())
	case "queryType":
		return present(schema.QueryType())
	case "mutationType":
		return present(schema.MutationType())
	case "subscriptionType":
		return present(schema.SubscriptionType())
	}
	return nil
}

func inType(t *introspection.Type, field string) []any {
	switch field {
	case "fields":
		return pointers(t.Fields(true))
	case "inputFields":
		return pointers(t.InputFields())
	case "interfaces":
		return pointers(t.Interfaces())
	case "possibleTypes":
		return pointers(t.PossibleTypes())
	case "enumValues":
		return pointers(t.EnumValues(true))
	case "ofType":
		return present(t.OfType())
	}
	return nil
}

func pointers[T any](items []T) []any {
	return each(items, func(item T) any { return &item })
}

func present(t *introspection.Type) []any {
	if t == nil {
		return nil
	}
	return []any{t}
}
