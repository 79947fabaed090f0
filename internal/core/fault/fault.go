// Package fault owns the errors that a caller is meant to see. Any other error is internal:
// the edge logs it and shows none of it.
package fault

import (
	"errors"
	"fmt"
	"strings"
	"time"
	"unicode"
	"unicode/utf8"
)

// Code is the stable name of a kind of failure.
type Code string

// What a caller can fix by changing the request.
const (
	InvalidURL          Code = "INVALID_URL"
	InvalidAlias        Code = "INVALID_ALIAS"
	InvalidInput        Code = "INVALID_INPUT"
	AliasTaken          Code = "ALIAS_TAKEN"
	AliasReserved       Code = "ALIAS_RESERVED"
	Exhausted           Code = "EXHAUSTED"
	NotFound            Code = "NOT_FOUND"
	InsufficientFunds   Code = "INSUFFICIENT_FUNDS"
	IdempotencyConflict Code = "IDEMPOTENCY_CONFLICT"
	DestinationRefused  Code = "DESTINATION_REFUSED"
	LinkBlocked         Code = "LINK_BLOCKED"
	DomainNotVerified   Code = "DOMAIN_NOT_VERIFIED"
	InvalidCredentials  Code = "INVALID_CREDENTIALS"
	InvalidToken        Code = "INVALID_TOKEN"
	SignUpClosed        Code = "SIGN_UP_CLOSED"
	LastOwner           Code = "LAST_OWNER"
	QuotaExceeded       Code = "QUOTA_EXCEEDED"
	ChallengeRequired   Code = "CHALLENGE_REQUIRED"
	CreationPaused      Code = "CREATION_PAUSED"
	CaseTaken           Code = "CASE_TAKEN"
	EditConflict        Code = "EDIT_CONFLICT"
	ExternalIDTaken     Code = "EXTERNAL_ID_TAKEN"
	CursorExpired       Code = "CURSOR_EXPIRED"
)

// What no change to the input mends.
const (
	Unauthenticated Code = "UNAUTHENTICATED"
	Forbidden       Code = "FORBIDDEN"
	RateLimited     Code = "RATE_LIMITED"
	Unavailable     Code = "UNAVAILABLE"
	Internal        Code = "INTERNAL"
)

// Fixable reports whether other input could succeed.
func (c Code) Fixable() bool {
	switch c {
	case Unauthenticated, Forbidden, RateLimited, Unavailable, Internal:
		return false
	default:
		return true
	}
}

// Error is a failure whose message is safe to show.
type Error struct {
	Code       Code
	Field      string // the input at fault, if one is
	Message    string
	RetryAfter time.Duration
}

func (e *Error) Error() string { return e.Message }

// New returns a failure of the request as a whole.
func New(code Code, format string, args ...any) *Error { return At("", code, format, args...) }

// At returns a failure of one input field.
func At(field string, code Code, format string, args ...any) *Error {
	return &Error{Code: code, Field: field, Message: fmt.Sprintf(format, args...)}
}

// CodeOf returns err's code: Internal for an unexpected error, and none for nil.
func CodeOf(err error) Code {
	if err == nil {
		return ""
	}
	if known, ok := errors.AsType[*Error](err); ok {
		return known.Code
	}
	return Internal
}

// CheckText refuses text that is too long, or that cannot be stored and shown as it is.
func CheckText(field, text string, maxChars int) error {
	switch {
	case len(text) > maxChars*utf8.UTFMax || utf8.RuneCountInString(text) > maxChars:
		return At(field, InvalidInput, "The %s is longer than %d characters.", field, maxChars)
	case !utf8.ValidString(text):
		return At(field, InvalidInput, "The %s is not valid UTF-8.", field)
	case strings.ContainsFunc(text, func(r rune) bool {
		return unicode.IsControl(r) && !strings.ContainsRune("\t\r\n", r)
	}):
		return At(field, InvalidInput, "The %s contains a control character.", field)
	}
	return nil
}

// RequireText is CheckText for a field that may not be blank.
func RequireText(field, text string, maxChars int) error {
	if strings.TrimSpace(text) == "" {
		return At(field, InvalidInput, "The %s may not be empty.", field)
	}
	return CheckText(field, text, maxChars)
}

const maxNameChars = 100

// Name returns the name of a person or thing on one line, or refuses it.
func Name(field, text string) (string, error) {
	if err := RequireText(field, text, maxNameChars); err != nil {
		return "", err
	}
	return strings.Join(strings.Fields(text), " "), nil
}
