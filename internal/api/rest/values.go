package rest

import (
	"reflect"

	"github.com/danielgtaylor/huma/v2"

	"waypost/internal/core/paging"
)

// optional is a parameter whose absence differs from its zero value.
type optional[T any] struct {
	value T
	given bool
}

func (optional[T]) Schema(registry huma.Registry) *huma.Schema {
	return huma.SchemaFromType(registry, reflect.TypeFor[T]())
}

func (o *optional[T]) Receiver() reflect.Value { return reflect.ValueOf(&o.value).Elem() }

func (o *optional[T]) OnParamSet(given bool, _ any) { o.given = given }

func (o *optional[T]) orNil() *T {
	if !o.given {
		return nil
	}
	return &o.value
}

// reply is an answer that is only a JSON body.
type reply[T any] struct{ Body T }

// each never returns nil, so that an empty list is [] in JSON.
func each[From, To any](list []From, convert func(From) To) []To {
	converted := make([]To, len(list))
	for i, item := range list {
		converted[i] = convert(item)
	}
	return converted
}

func orNull(text string) *string {
	if text == "" {
		return nil
	}
	return &text
}

// Paging is the parameters of a list.
type Paging struct {
	Limit  int    `query:"limit" default:"50" minimum:"1" maximum:"250" doc:"How many a page holds, up to 250."`
	Cursor string `query:"cursor" doc:"The nextCursor of the page before."`
}

func (p *Paging) request() paging.Request {
	return paging.Request{First: &p.Limit, After: orNull(p.Cursor)}
}

// List is a page of anything.
type List[T any] struct {
	Items      []T     `json:"items" doc:"Those on this page."`
	NextCursor *string `json:"nextCursor" doc:"Pass it as cursor to go on. Null on the last page."`
}

func nextCursor[T any](page paging.Page[T], cursorOf func(T) string) *string {
	if !page.HasMore {
		return nil
	}
	return new(cursorOf(page.Items[len(page.Items)-1]))
}

// whole is a list that is never longer than a page.
func whole[From, To any](all []From, present func(From) To, err error) (*reply[List[To]], error) {
	return &reply[List[To]]{List[To]{Items: each(all, present)}}, err
}

// Identified names one thing.
type Identified struct {
	ID string `path:"id" doc:"Its ID."`
}

// noContent is the answer to a removal.
type noContent struct{}
