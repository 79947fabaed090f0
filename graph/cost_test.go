package graph

import (
	"io/fs"
	"os"
	"regexp"
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/require"
	"github.com/vektah/gqlparser/v2"
	"github.com/vektah/gqlparser/v2/ast"
	"github.com/vektah/gqlparser/v2/parser"

	"waypost/graph/generated"
)

var servedSchema = generated.NewExecutableSchema(generated.Config{}).Schema()

func TestTheCostTablesNameRealFields(t *testing.T) {
	for _, table := range []map[string]int{workOf, lengthOf} {
		for name := range table {
			object, field, _ := strings.Cut(name, ".")
			require.NotNil(t, servedSchema.Types[object].Fields.ForName(field), name)
		}
	}
}

func TestANewListIsNotFree(t *testing.T) {
	schema := gqlparser.MustLoadSchema(&ast.Source{Input: `type Query { name: String more: [Query!]! }`})
	document, problems := newDocuments(schema).check(t.Context(), `{ more { more { more { name } } } }`)
	require.Empty(t, problems)
	require.True(t, estimate(schema, document.Operations[0], nil, time.Time{}).tooHigh())
}

// queriesIn returns what the pattern captures in a folder's files.
func queriesIn(t *testing.T, folder, pattern string) (queries []string) {
	t.Helper()
	files, finder := os.DirFS(folder), regexp.MustCompile(pattern)
	require.NoError(t, fs.WalkDir(files, ".", func(path string, entry fs.DirEntry, err error) error {
		if err != nil || entry.IsDir() {
			return err
		}
		text, err := fs.ReadFile(files, path)
		for _, match := range finder.FindAllSubmatch(text, -1) {
			// The app strips gql.tada's own directive before it sends a query.
			queries = append(queries, strings.ReplaceAll(string(match[1]), "@_unmask", ""))
		}
		return err
	}))
	require.NotEmpty(t, queries)
	return queries
}

func TestTheAppsAndTheManualsQueriesAreWithinTheLimits(t *testing.T) {
	queries := append(queriesIn(t, "../web/src", "graphql\\(\\s*`([^`]+)`"),
		queriesIn(t, "../docs", "```graphql([^`]+)```")...)
	fragments, spreads := map[string]string{}, regexp.MustCompile(`\.\.\.(\w+)`)
	var operations []string
	for _, query := range queries {
		document, err := parser.ParseQuery(&ast.Source{Input: query})
		require.NoError(t, err, query)
		if len(document.Operations) > 0 {
			operations = append(operations, query)
		} else {
			fragments[document.Fragments[0].Name] = query
		}
	}
	for _, query := range operations {
		for before := ""; before != query; { // A fragment may spread others.
			before = query
			for _, spread := range spreads.FindAllStringSubmatch(query, -1) {
				if fragment := fragments[spread[1]]; !strings.Contains(query, fragment) {
					query += fragment
				}
			}
		}
		document, problems := newDocuments(servedSchema).check(t.Context(), query)
		require.Empty(t, problems, query)
		// With no range and no step, a series is taken to be at its longest.
		fullest := map[string]any{"first": 250, "ids": make([]any, 250), "inputs": make([]any, 100)}
		now := time.Date(2040, 1, 1, 0, 0, 0, 0, time.UTC)
		require.False(t, estimate(servedSchema, document.Operations[0], fullest, now).tooHigh(), query)
	}
}
