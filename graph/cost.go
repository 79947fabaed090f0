package graph

import (
	"cmp"
	"encoding/json"
	"fmt"
	"reflect"
	"slices"
	"strconv"
	"strings"
	"time"

	"github.com/99designs/gqlgen/graphql/introspection"
	"github.com/vektah/gqlparser/v2/ast"

	"waypost/internal/analytics"
	"waypost/internal/core/paging"
)

// cost is the most that an operation can take: the values in its answer, and the work behind them.
type cost struct{ values, work int }

func (c cost) complexity() int { return c.values + c.work }

func (c cost) tooHigh() bool { return c.complexity() > maxComplexity }

// estimator stops as soon as the limit is passed, so that estimating is cheap and no sum overflows.
type estimator struct {
	cost
	schema    *ast.Schema
	variables map[string]any
	now       time.Time
}

// setting is what a field's ancestors say of it.
type setting struct {
	// times is how often it is resolved.
	times int
	// page is the length of the list that its parent's arguments ask for, or 0.
	page int
	// period and reading are the range, and the cost, of the `stats` that it is in.
	period  time.Duration
	reading int
}

// estimate needs a valid operation.
func estimate(schema *ast.Schema, operation *ast.OperationDefinition, variables map[string]any, now time.Time) cost {
	e := &estimator{schema: schema, variables: variables, now: now}
	e.eachField(operation.SelectionSet, func(field *ast.Field) { e.field(field, setting{times: 1}) })
	return e.cost
}

func (e *estimator) eachField(set ast.SelectionSet, visit func(*ast.Field)) {
	for i := 0; i < len(set) && !e.tooHigh(); i++ {
		switch selection := set[i].(type) {
		case *ast.Field:
			if !e.isSkipped(selection.Directives) {
				visit(selection)
			}
		case *ast.InlineFragment:
			if !e.isSkipped(selection.Directives) {
				e.eachField(selection.SelectionSet, visit)
			}
		case *ast.FragmentSpread:
			if !e.isSkipped(selection.Directives) {
				e.eachField(selection.Definition.SelectionSet, visit)
			}
		}
	}
}

func (e *estimator) isSkipped(directives ast.DirectiveList) bool {
	for _, directive := range directives {
		condition := e.arguments(directive.Arguments)["if"]
		if directive.Name == "skip" && condition == true || directive.Name == "include" && condition == false {
			return true
		}
	}
	return false
}

func (e *estimator) arguments(given ast.ArgumentList) map[string]any {
	arguments := map[string]any{}
	for _, argument := range given {
		arguments[argument.Name], _ = argument.Value.Value(e.variables) // A malformed one fails its field.
	}
	return arguments
}

func (e *estimator) field(field *ast.Field, in setting) {
	name, arguments := field.ObjectDefinition.Name+"."+field.Name, e.arguments(field.Arguments)
	work, within := e.workFor(name, field, arguments, in)
	e.values += in.times
	e.work += in.times * (work + sizeOf(arguments) - 1)

	switch name {
	case "Query.__schema":
		e.introspect(field.SelectionSet, introspection.WrapSchema(e.schema))
		return
	case "Query.__type":
		if definition := e.schema.Types[fmt.Sprint(arguments["name"])]; definition != nil {
			e.introspect(field.SelectionSet, introspection.WrapTypeFromDef(e.schema, definition))
		}
		return
	}
	if field.Definition.Type.Elem != nil {
		within.times *= lengthFor(name, field, arguments, in)
		if len(field.SelectionSet) == 0 {
			e.values += within.times / scalarsPerValue
		}
	} else if field.Definition.Arguments.ForName("first") != nil {
		within.page = pageSize(arguments, paging.DefaultSize)
	}
	within.times = min(within.times, maxComplexity+1)
	e.eachField(field.SelectionSet, func(child *ast.Field) { e.field(child, within) })
}

// ofLinks are the dimensions that need every link's clicks.
var ofLinks = []string{"TAG", "DOMAIN"}

// workFor returns the work of resolving a field once, and the setting of the fields in it.
func (e *estimator) workFor(name string, field *ast.Field, arguments map[string]any, in setting) (int, setting) {
	within := setting{times: in.times, period: in.period, reading: in.reading}
	work, listed := workOf[name]
	switch isResolved := hasResolver[strings.ToLower(name)]; {
	case listed:
	case isResolved && field.ObjectDefinition == e.schema.Mutation:
		within.page = bulkSize(field, arguments)
		work = changeCost * max(within.page, 1)
	case isResolved:
		work = statementCost
	}
	switch {
	case name == "Link.qrCode":
		work += pictureCost(arguments["style"])
	case strings.HasPrefix(name, "ClickStats.breakdown") && slices.Contains(ofLinks, fmt.Sprint(arguments["by"])):
		work = in.reading
	case name == "ClickStats.previous" || name == "ClickStats.recent":
		work = in.reading
	case field.Definition.Type.Name() == "ClickStats":
		if arguments["tag"] != nil || lengthOfList(arguments["filter"]) > 0 {
			work *= filterFactor
		}
		within.period, within.reading = e.period(arguments), work
	}
	return work, within
}

func lengthFor(name string, field *ast.Field, arguments map[string]any, in setting) int {
	switch {
	case name == "ClickStats.series", name == "ClickStats.measure":
		return points(in.period, arguments["by"])
	case field.Name == "userErrors":
		return 1
	case field.Definition.Arguments.ForName("first") != nil:
		return pageSize(arguments, cmp.Or(lengthOf[name], paging.DefaultSize))
	default:
		return cmp.Or(lengthOf[name], in.page, unlistedLength)
	}
}

// pageSize takes a size that is out of bounds as the nearest within them, and leaves refusing it to the field.
func pageSize(arguments map[string]any, fallback int) int {
	if arguments["first"] == nil {
		return fallback
	}
	return min(max(number(arguments["first"], paging.MaxSize), 1), paging.MaxSize)
}

// bulkSize is the length of a mutation's longest list, or 0 if it takes none.
func bulkSize(field *ast.Field, arguments map[string]any) (size int) {
	for _, argument := range field.Definition.Arguments {
		if argument.Type.Elem != nil {
			size = max(size, 1, lengthOfList(arguments[argument.Name]))
		}
	}
	return min(size, paging.MaxSize)
}

func pictureCost(given any) (work int) {
	style, _ := given.(map[string]any)
	if strings.EqualFold(fmt.Sprint(style["format"]), "PNG") {
		side := min(max(number(style["size"], 512), 0), 4096)
		work = side * side / pixelsPerValue
	}
	if logo, _ := style["logo"].(string); logo != "" {
		work = 2*work + logoCost
	}
	return work
}

// firstClick is before any stored click, and so bounds a range that has no start.
var firstClick = time.Date(2020, 1, 1, 0, 0, 0, 0, time.UTC)

func (e *estimator) period(arguments map[string]any) time.Duration {
	instant := func(given any, layout string, fallback time.Time) time.Time {
		text, _ := given.(string)
		if at, err := time.Parse(layout, strings.ToUpper(text)); err == nil {
			return at
		}
		return fallback
	}
	if days, given := arguments["days"].(map[string]any); given {
		last := instant(days["last"], time.DateOnly, e.now)
		return last.AddDate(0, 0, 1).Sub(instant(days["first"], time.DateOnly, firstClick))
	}
	return instant(arguments["to"], time.RFC3339, e.now).Sub(instant(arguments["from"], time.RFC3339, firstClick))
}

// points allows for a step that is cut at each end, and for a change of the clocks.
func points(period time.Duration, by any) int {
	step := time.Hour
	switch strings.ToUpper(fmt.Sprint(by)) {
	case "DAY":
		step = 24 * time.Hour
	case "MONTH":
		step = 28 * 24 * time.Hour
	}
	return min(int(max(period, 0)/step)+3, analytics.MaxPoints)
}

func number(given any, fallback int) int {
	if n, err := strconv.ParseFloat(fmt.Sprint(given), 64); err == nil {
		return int(min(max(n, -1), maxComplexity))
	}
	return fallback
}

// lengthOfList counts a single value as a list of one, as GraphQL does.
func lengthOfList(given any) int {
	switch list := reflect.ValueOf(given); list.Kind() {
	case reflect.Invalid:
		return 0
	case reflect.Slice:
		return list.Len()
	default:
		return 1
	}
}

// sizeOf counts the values in an argument.
func sizeOf(given any) int {
	size := 1
	switch given := given.(type) {
	case string:
		size += len(given) / bytesPerValue
	case json.Number:
		size += len(given) / bytesPerValue
	case map[string]any:
		for _, item := range given {
			size += sizeOf(item)
		}
	default:
		if list := reflect.ValueOf(given); list.Kind() == reflect.Slice {
			for _, item := range list.Seq2() {
				size += sizeOf(item.Interface())
			}
		}
	}
	return size
}
