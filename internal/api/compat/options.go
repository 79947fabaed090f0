package compat

import (
	"cmp"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"maps"
	"net/http"
	"net/url"
	"slices"
	"strconv"
	"strings"
	"time"

	"waypost/internal/core/fault"
)

// Options are a request's parameters and the fields of its body. Reading one uses it up, and Done refuses the rest.
// A reader returns nothing for an option that is absent, null or wrong.
type Options struct {
	unread map[string]any
	err    error
}

// FromForm takes name[] for name, as PHP does.
func FromForm(form url.Values) *Options {
	o := &Options{unread: map[string]any{}}
	for name, values := range form {
		var list []any
		for _, value := range values {
			list = append(list, value)
		}
		name = strings.TrimSuffix(name, "[]")
		if o.unread[name] = list; len(list) == 1 {
			o.unread[name] = list[0]
		}
	}
	return o
}

// FromJSON reads the query, and the JSON object in the body if there is one.
func FromJSON(w http.ResponseWriter, r *http.Request) *Options {
	query, err := url.ParseQuery(r.URL.RawQuery)
	o := FromForm(query)
	if err != nil {
		o.err = fault.New(fault.InvalidInput, "The query is not properly percent-encoded.")
	}
	var body map[string]any
	decoder := json.NewDecoder(http.MaxBytesReader(w, r.Body, MaxBodyBytes))
	decoder.UseNumber()
	if err := decoder.Decode(&body); err != nil && !errors.Is(err, io.EOF) {
		o.err = fault.New(fault.InvalidInput, "The body must be a JSON object of at most %d MiB.", MaxBodyBytes>>20)
	}
	maps.Copy(o.unread, body)
	return o
}

// Has reports whether an option was sent, even as null, and is still unread.
func (o *Options) Has(name string) bool {
	_, sent := o.unread[name]
	return sent
}

// Refuse makes Done fail, with a sentence that begins with the option's name.
func (o *Options) Refuse(name, format string, args ...any) {
	o.err = cmp.Or[error](o.err, fault.At(name, fault.InvalidInput, "%q %s.", name, fmt.Sprintf(format, args...)))
}

// Text reads text. A number or a truth value counts as its spelling.
func (o *Options) Text(name string) string {
	value := o.unread[name]
	delete(o.unread, name)
	switch value.(type) {
	case string, json.Number, bool:
		return fmt.Sprint(value)
	case nil:
	default:
		o.Refuse(name, "must be a single value")
	}
	return ""
}

// Optional is Text, with nil for the empty one.
func (o *Options) Optional(name string) *string {
	if text := o.Text(name); text != "" {
		return &text
	}
	return nil
}

// Required is Text that may not be empty.
func (o *Options) Required(name string) string {
	text := o.Text(name)
	if text == "" {
		o.Refuse(name, "is required")
	}
	return text
}

// Choice reads one of the values, of which the first is the default.
func (o *Options) Choice(name string, values ...string) string {
	text := cmp.Or(o.Text(name), values[0])
	if !slices.Contains(values, text) {
		o.Refuse(name, "is supported only as %s", strings.Join(values, " or "))
		return values[0]
	}
	return text
}

// Number reads a whole number within bounds.
func (o *Options) Number(name string, fallback, least, most int) int {
	text := o.Text(name)
	if text == "" {
		return fallback
	}
	number, err := strconv.Atoi(text)
	if err != nil || number < least || number > most {
		o.Refuse(name, "must be a whole number from %d to %d", least, most)
		return fallback
	}
	return number
}

// Flag reads a truth value.
func (o *Options) Flag(name string, fallback bool) bool {
	flag, err := strconv.ParseBool(cmp.Or(o.Text(name), strconv.FormatBool(fallback)))
	if err != nil {
		o.Refuse(name, "must be true or false")
	}
	return flag
}

// Time reads ISO 8601. A time without a zone is in UTC.
func (o *Options) Time(name string) *time.Time {
	text := o.Text(name)
	if text == "" {
		return nil
	}
	for _, layout := range []string{time.RFC3339, "2006-01-02T15:04:05Z0700", "2006-01-02T15:04:05", time.DateOnly} {
		// An offset's plus arrives as a space when a script does not encode it.
		if at, err := time.Parse(layout, strings.Replace(text, " ", "+", 1)); err == nil {
			return &at
		}
	}
	o.Refuse(name, "must be a time such as 2030-01-31T09:00:00+00:00")
	return nil
}

// List reads a list of texts, or one by itself.
func (o *Options) List(name string) (texts []string) {
	items, isList := o.unread[name].([]any)
	if !isList {
		if text := o.Text(name); text != "" {
			texts = append(texts, text)
		}
		return texts
	}
	delete(o.unread, name)
	for _, item := range items {
		text, isText := item.(string)
		if !isText {
			o.Refuse(name, "must be a list of texts")
		}
		texts = append(texts, text)
	}
	return texts
}

// Sent returns the settings whose options were sent, given each option's setting. It must come before they are read.
func (o *Options) Sent(settings map[string]string) (sent []string) {
	for option, setting := range settings {
		if o.Has(option) {
			sent = append(sent, setting)
		}
	}
	return sent
}

// Done returns the first fault in what was read, or else names an unread option that asks for something.
func (o *Options) Done() error {
	for _, name := range slices.Sorted(maps.Keys(o.unread)) {
		if asksForSomething(o.unread[name]) {
			o.Refuse(name, "is not supported here")
			break
		}
	}
	return o.err
}

// asksForSomething is false for what clients send in place of leaving an option out.
func asksForSomething(value any) bool {
	switch value := value.(type) {
	case []any:
		return slices.ContainsFunc(value, asksForSomething)
	case map[string]any:
		return slices.ContainsFunc(slices.Collect(maps.Values(value)), asksForSomething)
	default:
		return value != nil && !slices.Contains([]string{"", "false", "0"}, fmt.Sprint(value))
	}
}
