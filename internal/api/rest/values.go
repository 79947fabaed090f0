package rest

import (
	"reflect"

	"github.com/danielgtaylor/huma/v2"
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
