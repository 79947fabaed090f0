package graph

import (
	"context"
	"errors"
	"maps"
	"slices"

	"github.com/99designs/gqlgen/graphql"
	"github.com/99designs/gqlgen/graphql/errcode"
	"github.com/99designs/gqlgen/graphql/handler/lru"
	"github.com/vektah/gqlparser/v2/ast"
	"github.com/vektah/gqlparser/v2/gqlerror"
	"github.com/vektah/gqlparser/v2/lexer"
	"github.com/vektah/gqlparser/v2/parser"
	"github.com/vektah/gqlparser/v2/validator"
	"github.com/vektah/gqlparser/v2/validator/rules"
)

// A parsed query is up to a hundred times the size of its text.
const (
	cachedQueries    = 250
	cachedQueryBytes = 4 << 10
)

// documents checks each query before gqlgen sees it, since validating a small text can take gigabytes.
// It is also gqlgen's cache, so a query that has passed is as a rule not read again.
type documents struct {
	graphql.Cache[*ast.QueryDocument]
	schema *ast.Schema
}

func newDocuments(schema *ast.Schema) documents {
	return documents{lru.New[*ast.QueryDocument](cachedQueries), schema}
}

func (d documents) Add(ctx context.Context, query string, document *ast.QueryDocument) {
	if len(query) <= cachedQueryBytes {
		d.Cache.Add(ctx, query, document)
	}
}

func (d documents) check(ctx context.Context, query string) (*ast.QueryDocument, gqlerror.List) {
	if document, passed := d.Get(ctx, query); passed {
		return document, nil
	}
	source := &ast.Source{Input: query}
	if problem := checkTokens(source); problem != nil {
		return nil, gqlerror.List{problem}
	}
	document, err := parser.ParseQueryWithTokenLimit(source, maxQueryTokens)
	if err != nil {
		return nil, withCode(errcode.ParseFailed, gqlerror.WrapIfUnwrapped(err))
	}
	if len(document.Operations) == 0 {
		return nil, withCode(errcode.ValidationFailed, gqlerror.Errorf("The query has no operation."))
	}
	if problem := checkShape(document); problem != nil {
		return nil, gqlerror.List{problem}
	}
	// Comparing fields is the dear part, and is cheap only among those that are valid by themselves.
	byThemselves, merging := rules.NewDefaultRules(), rules.OverlappingFieldsCanBeMergedRule
	byThemselves.RemoveRule(merging.Name)
	for _, set := range []*rules.Rules{byThemselves, rules.NewRules(merging)} {
		if problems := d.validate(document, set); problems != nil {
			return nil, withCode(errcode.ValidationFailed, problems...)
		}
	}
	d.Add(ctx, query, document)
	return document, nil
}

func withCode(code string, problems ...*gqlerror.Error) gqlerror.List {
	for _, problem := range problems {
		errcode.Set(problem, code)
	}
	return problems
}

var errEnoughErrors = errors.New("validation has found enough errors")

// validate stops at maxValidationErrors. A panic is the only way out of gqlparser's walk.
func (d documents) validate(document *ast.QueryDocument, set *rules.Rules) (problems gqlerror.List) {
	defer func() {
		if cause := recover(); cause != nil && len(problems) < maxValidationErrors {
			panic(cause)
		}
	}()
	report := func(options ...validator.ErrorOption) {
		problem := &gqlerror.Error{}
		for _, option := range options {
			option(problem)
		}
		if problems = append(problems, problem); len(problems) == maxValidationErrors {
			panic(errEnoughErrors)
		}
	}
	inner := set.GetInner()
	var events validator.Events
	for _, name := range slices.Sorted(maps.Keys(inner)) {
		inner[name](&events, report)
	}
	validator.Walk(d.schema, document, &events)
	return problems
}

// checkTokens leaves a syntax error to the parser, which words it better.
func checkTokens(source *ast.Source) *gqlerror.Error {
	tokens, nesting := lexer.New(source), 0
	for {
		token, err := tokens.ReadToken()
		switch kind := token.Kind; {
		case err != nil || kind == lexer.EOF:
			return nil
		case kind == lexer.BraceL || kind == lexer.BracketL:
			nesting++
		case kind == lexer.BraceR || kind == lexer.BracketR:
			nesting--
		case kind == lexer.Name && len(token.Value) > maxNameChars:
			return gqlerror.Errorf("The query has a name of more than %d characters.", maxNameChars)
		}
		if nesting > maxNesting {
			return tooDeep()
		}
	}
}

func tooDeep() *gqlerror.Error {
	return gqlerror.Errorf("The query is nested too deep: the limit is %d fields, or %d levels of any kind.",
		maxDepth, maxNesting)
}

// shape measures a document that may not be valid, with its fragments expanded, and stops at the first limit.
type shape struct {
	fragments                   map[string]*ast.FragmentDefinition
	expanding                   []string
	parts, aliases, comparisons int
}

// place is a key of the answer, with the selections that fill it.
type place struct {
	selections, spreads int
	within              map[string]*place
}

func checkShape(document *ast.QueryDocument) *gqlerror.Error {
	s := &shape{fragments: map[string]*ast.FragmentDefinition{}}
	var definitions []ast.SelectionSet
	for _, operation := range document.Operations {
		definitions = append(definitions, operation.SelectionSet)
	}
	for _, fragment := range slices.Backward(document.Fragments) { // Of two with one name, validation reads the first.
		s.fragments[fragment.Name], definitions = fragment, append(definitions, fragment.SelectionSet)
	}
	for _, definition := range definitions {
		s.aliases = 0
		if problem := s.selections(definition, &place{}, 0, 1); problem != nil {
			return problem
		}
	}
	return nil
}

// selections counts a comparison once for each level of nesting, since validation repeats it at each.
func (s *shape) selections(set ast.SelectionSet, at *place, depth, nesting int) (problem *gqlerror.Error) {
	for i := 0; i < len(set) && problem == nil; i++ {
		if depth >= maxDepth || nesting > maxNesting {
			return tooDeep()
		}
		switch selection := set[i].(type) {
		case *ast.Field:
			own := at.enter(selection.Alias)
			s.comparisons += own.selections * nesting
			own.selections++
			if selection.Alias != selection.Name {
				s.aliases++
			}
			s.count(selection.Arguments, selection.Directives)
			problem = s.selections(selection.SelectionSet, own, depth+1, nesting+1)
		case *ast.InlineFragment:
			s.count(nil, selection.Directives)
			problem = s.selections(selection.SelectionSet, at, depth, nesting+1)
		case *ast.FragmentSpread:
			s.comparisons += at.spreads * nesting
			at.spreads++
			s.count(nil, selection.Directives)
			problem = s.spread(selection, at, depth, nesting)
		}
		if problem == nil {
			problem = s.checkCounts()
		}
	}
	return problem
}

func (s *shape) spread(spread *ast.FragmentSpread, at *place, depth, nesting int) *gqlerror.Error {
	fragment := s.fragments[spread.Name]
	if fragment == nil {
		return nil
	}
	if slices.Contains(s.expanding, spread.Name) {
		problem := gqlerror.ErrorPosf(spread.Position, "Cannot spread fragment %q within itself.", spread.Name)
		return withCode(errcode.ValidationFailed, problem)[0]
	}
	s.count(nil, fragment.Directives)
	s.expanding = append(s.expanding, spread.Name)
	defer func() { s.expanding = s.expanding[:len(s.expanding)-1] }()
	return s.selections(fragment.SelectionSet, at, depth, nesting+1)
}

func (p *place) enter(key string) *place {
	if p.within == nil {
		p.within = map[string]*place{}
	}
	if p.within[key] == nil {
		p.within[key] = &place{}
	}
	return p.within[key]
}

func (s *shape) count(arguments ast.ArgumentList, directives ast.DirectiveList) {
	s.parts++
	for _, argument := range arguments {
		s.countValue(argument.Value)
	}
	for _, directive := range directives {
		s.count(directive.Arguments, nil)
	}
}

func (s *shape) countValue(value *ast.Value) {
	s.parts += 1 + len(value.Raw)/bytesPerValue
	for _, child := range value.Children {
		s.countValue(child.Value)
	}
}

func (s *shape) checkCounts() *gqlerror.Error {
	switch {
	case s.aliases > maxAliases:
		return gqlerror.Errorf("The query has more than %d aliases.", maxAliases)
	case s.comparisons > maxComparisons:
		return gqlerror.Errorf("The query repeats fields or fragments too often. Ask for each once.")
	case s.parts > maxParts:
		return gqlerror.Errorf("The query has more than %d parts once its fragments are expanded.", maxParts)
	}
	return nil
}
