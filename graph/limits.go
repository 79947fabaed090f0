package graph

import (
	"fmt"
	"strconv"

	"github.com/99designs/gqlgen/graphql"
	"github.com/vektah/gqlparser/v2/ast"
	"github.com/vektah/gqlparser/v2/gqlerror"

	"waypost/internal/paging"
)

// These are above what the web app and the standard introspection query need.
const (
	maxBodyBytes   = 1 << 20
	maxQueryBytes  = 128 << 10
	maxQueryTokens = 5000
	maxDepth       = 20
	maxAliases     = 100
	maxComplexity  = 50_000
	// A field with arguments is a statement of its own, as a rule.
	statementCost = 25
)

// size measures a selection as it would run, with its fragments expanded.
type size struct{ depth, aliases, complexity int }

type measurer struct {
	variables map[string]any
	// Each fragment is measured once, so nesting them cannot make the measuring itself slow.
	fragments map[string]size
}

func checkLimits(operation *graphql.OperationContext) gqlerror.List {
	measured := measurer{operation.Variables, map[string]size{}}.selections(operation.Operation.SelectionSet)
	switch {
	case measured.depth > maxDepth:
		return gqlerror.List{gqlerror.Errorf("The query is nested more than %d deep.", maxDepth)}
	case measured.aliases > maxAliases:
		return gqlerror.List{gqlerror.Errorf("The query has more than %d aliases.", maxAliases)}
	case measured.complexity > maxComplexity:
		return gqlerror.List{gqlerror.Errorf("The query's complexity is over %d. Ask for smaller pages or fewer fields.", maxComplexity)}
	}
	return nil
}

func (m measurer) selections(set ast.SelectionSet) (total size) {
	for _, selection := range set {
		var part size
		switch s := selection.(type) {
		case *ast.Field:
			part = m.field(s)
		case *ast.InlineFragment:
			part = m.selections(s.SelectionSet)
		case *ast.FragmentSpread:
			if _, known := m.fragments[s.Name]; !known {
				m.fragments[s.Name] = m.selections(s.Definition.SelectionSet)
			}
			part = m.fragments[s.Name]
		}
		// Sums stop just past their limits, so they cannot overflow.
		total = size{
			depth:      max(total.depth, part.depth),
			aliases:    min(total.aliases+part.aliases, maxAliases+1),
			complexity: min(total.complexity+part.complexity, maxComplexity+1),
		}
	}
	return total
}

func (m measurer) field(field *ast.Field) size {
	measured := m.selections(field.SelectionSet)
	measured.depth++
	if field.Alias != field.Name {
		measured.aliases++
	}
	if field.Definition.Arguments.ForName("after") != nil {
		measured.complexity *= m.pageSize(field)
	}
	measured.complexity++
	if len(field.Definition.Arguments) > 0 {
		measured.complexity += statementCost
	}
	return measured
}

func (m measurer) pageSize(field *ast.Field) int {
	if first := field.Arguments.ForName("first"); first != nil {
		given, _ := first.Value.Value(m.variables)
		if n, err := strconv.Atoi(fmt.Sprint(given)); err == nil {
			return min(max(n, 1), paging.MaxSize)
		}
	}
	return paging.DefaultSize
}
