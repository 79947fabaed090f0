package internal_test

import (
	"go/parser"
	"go/token"
	"io/fs"
	"os"
	"path"
	"slices"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
)

// areas may each import only from those before them. docs/architecture.md draws the same order.
var areas = []string{
	"core", "edge", "local", "platform", "safety", "billing", "identity", "domains", "clicks", "links", "conversions",
	"analytics", "moderation", "system", "backups", "app", "api", "testkit",
}

// mayImport takes two folders, named from the top of the project.
func mayImport(from, to string, inTest bool) bool {
	fromTop, fromArea := placeOf(from)
	toTop, toArea := placeOf(to)
	switch {
	case to == "client": // The Go client is a module of its own.
		return from == "internal/api/apiclient"
	case toTop != "internal":
		usesPostgres := fromArea >= slices.Index(areas, "local") && (toTop == "ent" || toTop == "migrations")
		return toTop == fromTop || usesPostgres || (inTest && fromTop == "redirect" && toTop == "migrations")
	case inTest: // A test may use the whole app as its fixture.
		return true
	case fromTop == "redirect":
		return toArea <= slices.Index(areas, "edge")
	default:
		return toArea <= fromArea
	}
}

func placeOf(folder string) (top string, area int) {
	top, rest, _ := strings.Cut(folder, "/")
	name, _, _ := strings.Cut(rest, "/")
	if top != "internal" {
		return top, -1
	}
	return top, slices.Index(areas, name)
}

func TestImportsPointOneWay(t *testing.T) {
	project := os.DirFS("..")
	check := func(name string, _ fs.DirEntry, err error) error {
		if err != nil || path.Ext(name) != ".go" || path.Dir(name) == "internal" {
			return err
		}
		if top, area := placeOf(name); top == "internal" {
			require.NotEqual(t, -1, area, "%s is in no area", name)
		}
		file, err := parser.ParseFile(token.NewFileSet(), path.Join("..", name), nil, parser.ImportsOnly)
		if err != nil {
			return err
		}
		for _, spec := range file.Imports {
			if to, ours := strings.CutPrefix(strings.Trim(spec.Path.Value, `"`), "waypost/"); ours {
				assert.True(t, mayImport(path.Dir(name), to, strings.HasSuffix(name, "_test.go")),
					"%s imports %s", name, to)
			}
		}
		return nil
	}
	require.NoError(t, fs.WalkDir(project, "internal", check))
	require.NoError(t, fs.WalkDir(project, "redirect", check))
}

func TestTheRuleRefusesAnImportThatPointsUp(t *testing.T) {
	for from, to := range map[string]string{
		"internal/clicks": "internal/links", "internal/app": "jobs", "internal/links/explain": "redirect",
		"internal/api/rest": "graph", "internal/links": "internal/testkit/apptest", "internal/edge/answer": "ent",
		"redirect/lookup": "internal/platform/store", "redirect": "ent",
	} {
		assert.False(t, mayImport(from, to, false), "%s imports %s", from, to)
	}
}
