package rest

import (
	"errors"
	"net/http"
	"slices"
	"strings"

	"github.com/danielgtaylor/huma/v2"
	"github.com/danielgtaylor/huma/v2/validation"

	"waypost/internal/core/fault"
	"waypost/internal/platform/problem"
)

// Huma takes these choices only as globals.
func init() {
	huma.NewError = refuseInput
	huma.ValidateStrictCasing = true
	huma.DefaultArrayNullable = false
}

// refusal is a problem in the form that huma sends.
type refusal struct{ *problem.Details }

func (r refusal) GetStatus() int { return r.Status }

func (refusal) ContentType(string) string { return problem.MediaType }

func (r refusal) GetHeaders() http.Header {
	header := http.Header{}
	r.SetHeaders(header)
	return header
}

var dotted = strings.NewReplacer("[", ".", "]", "")

// refuseInput words what huma finds wrong with a request. It never repeats a value, which may be a password.
func refuseInput(status int, message string, causes ...error) huma.StatusError {
	shown := fault.New(fault.InvalidInput, "The request cannot be read: %s.", message)
	var details []*huma.ErrorDetail
	for _, cause := range causes {
		if detail, ok := errors.AsType[*huma.ErrorDetail](cause); ok {
			details = append(details, detail)
		}
	}
	switch {
	case status == http.StatusUnsupportedMediaType:
		shown.Message = "Send the body with Content-Type: application/json."
	case len(details) > 0:
		// A misspelt field explains a missing one.
		unknown := slices.IndexFunc(details, func(d *huma.ErrorDetail) bool {
			return d.Message == validation.MsgUnexpectedProperty
		})
		shown = inWords(details[max(unknown, 0)])
	}
	// The second is a body that broke off.
	if status == http.StatusUnprocessableEntity || status == http.StatusInternalServerError {
		status = http.StatusBadRequest
	}
	return refusal{problem.WithStatus(status, shown)}
}

func inWords(detail *huma.ErrorDetail) *fault.Error {
	_, field, _ := strings.Cut(dotted.Replace(detail.Location), ".")
	before, after, _ := strings.Cut(validation.MsgExpectedRequiredProperty, "%s")
	missing, isMissing := strings.CutPrefix(strings.TrimSuffix(detail.Message, after), before)
	switch {
	case isMissing:
		field = strings.TrimPrefix(field+"."+missing, ".")
		return fault.At(field, fault.InvalidInput, "The field %s is required.", field)
	case detail.Message == validation.MsgUnexpectedProperty:
		return fault.At(field, fault.InvalidInput, "There is no field %.100q here.", field)
	case strings.HasPrefix(detail.Message, "invalid date/time"):
		return fault.At(field, fault.InvalidInput, "%.100s: write a time such as 2026-01-31T09:30:00Z.", field)
	case field == "":
		return fault.New(fault.InvalidInput, "The body is not the JSON object that this operation takes: %.200s.",
			detail.Message)
	default:
		return fault.At(field, fault.InvalidInput, "%.100s: %.200s.", field, detail.Message)
	}
}

// renamed is for a service's input that has another name in REST.
func renamed(err error, from, to string) error {
	if known, ok := errors.AsType[*fault.Error](err); ok && known.Field == from {
		return fault.At(to, known.Code, "%s", known.Message)
	}
	return err
}
