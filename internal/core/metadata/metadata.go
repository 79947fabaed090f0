// Package metadata owns the small JSON object that a program can keep on a link.
package metadata

import (
	"bytes"
	"encoding/json"
	"errors"
	"strconv"
	"strings"

	"waypost/internal/core/fault"
)

// MaxBytes bounds an object, as compact JSON.
const MaxBytes = 2048

// Object keeps its numbers as they were written, so that a 64-bit ID loses no digit.
type Object map[string]any

// UnmarshalJSON implements json.Unmarshaler.
func (o *Object) UnmarshalJSON(data []byte) error {
	decoder := json.NewDecoder(bytes.NewReader(data))
	decoder.UseNumber()
	return decoder.Decode((*map[string]any)(o))
}

// String is compact JSON with sorted keys, and nothing for an empty object.
func (o Object) String() string {
	if len(o) == 0 {
		return ""
	}
	var text strings.Builder
	encoder := json.NewEncoder(&text)
	encoder.SetEscapeHTML(false)
	_ = encoder.Encode(o) //nolint:errchkjson // It came from JSON.
	return strings.TrimSpace(text.String())
}

// OrEmpty is for an answer, in which no metadata is {}.
func (o Object) OrEmpty() Object {
	if o == nil {
		return Object{}
	}
	return o
}

// Check returns the object as Postgres will give it back, or nil for an empty one.
func Check(given Object) (checked Object, err error) {
	if len(given) == 0 {
		return checked, nil
	}
	stored, err := asStored(map[string]any(given))
	if err != nil {
		return nil, fault.At("metadata", fault.InvalidInput, "The metadata %s.", err)
	}
	if checked = stored.(map[string]any); len(checked.String()) > MaxBytes {
		return nil, fault.At("metadata", fault.InvalidInput, "The metadata is longer than %d bytes of JSON.", MaxBytes)
	}
	return checked, nil
}

func asStored(value any) (_ any, err error) {
	switch given := value.(type) {
	case string:
		if strings.Contains(given, "\x00") {
			return nil, errors.New("contains a null character")
		}
	case float64:
		return json.Number(strconv.FormatFloat(given, 'f', -1, 64)), nil
	case json.Number:
		if strings.ContainsAny(string(given), "eE") { // Postgres writes every digit out.
			number, err := given.Float64()
			if err != nil {
				return nil, errors.New("has a number that is too large")
			}
			return asStored(number)
		}
	case []any:
		items := make([]any, len(given))
		for i := 0; i < len(items) && err == nil; i++ {
			items[i], err = asStored(given[i])
		}
		return items, err
	case map[string]any:
		fields := make(map[string]any, len(given))
		for key, field := range given {
			if _, err = asStored(key); err == nil {
				fields[key], err = asStored(field)
			}
			if err != nil {
				return nil, err
			}
		}
		return fields, nil
	}
	return value, nil
}
