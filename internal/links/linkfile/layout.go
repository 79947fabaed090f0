package linkfile

import (
	"time"

	"waypost/internal/core/fault"
)

// Field is what a column holds.
type Field string

// The values are stored, and shown in the API.
const (
	FieldIgnored Field = "IGNORED"
	FieldURL     Field = "URL"
	// FieldCode is a bare code or a whole short link.
	FieldCode Field = "CODE"
	// FieldCustomLink holds further short links to the same destination. Each makes a row.
	FieldCustomLink     Field = "CUSTOM_LINK"
	FieldDomain         Field = "DOMAIN"
	FieldTitle          Field = "TITLE"
	FieldNotes          Field = "NOTES"
	FieldTags           Field = "TAGS"
	FieldCreatedAt      Field = "CREATED_AT"
	FieldStartsAt       Field = "STARTS_AT"
	FieldExpiresAt      Field = "EXPIRES_AT"
	FieldClicks         Field = "CLICKS"
	FieldClickCap       Field = "CLICK_CAP"
	FieldRedirectStatus Field = "REDIRECT_STATUS"
	FieldState          Field = "STATE"
	FieldArchived       Field = "ARCHIVED"
	FieldPrivate        Field = "PRIVATE"
	FieldAnyCase        Field = "ANY_CASE"
	// FieldRouting is a routing.Options as JSON.
	FieldRouting Field = "ROUTING"
)

// Fields lists every Field.
var Fields = []Field{
	FieldIgnored, FieldURL, FieldCode, FieldCustomLink, FieldDomain, FieldTitle, FieldNotes, FieldTags,
	FieldCreatedAt, FieldStartsAt, FieldExpiresAt, FieldClicks, FieldClickCap, FieldRedirectStatus,
	FieldState, FieldArchived, FieldPrivate, FieldAnyCase, FieldRouting,
}

func (f Field) isDate() bool {
	return f == FieldCreatedAt || f == FieldStartsAt || f == FieldExpiresAt
}

// repeats reports whether several columns may hold the field.
func (f Field) repeats() bool {
	return f == FieldIgnored || f == FieldCode || f == FieldCustomLink || f == FieldTags
}

// DateOrder says how to read a date such as 01/02/2024.
type DateOrder string

// The values are stored, and shown in the API.
const (
	DayFirst   DateOrder = "DAY_FIRST"
	MonthFirst DateOrder = "MONTH_FIRST"
)

// Options are a person's answers to what a file leaves open.
type Options struct {
	// Columns has one field for each column, or is nil to have them recognised.
	Columns   []Field
	DateOrder DateOrder
	// Zone is for times that name none. Nil is UTC.
	Zone *time.Location
}

// Column is one of a file's columns, with its first few values.
type Column struct {
	Name    string   `json:"name"`
	Field   Field    `json:"field"`
	Samples []string `json:"samples"`
}

// Own is the source of our own export, and of our file of failed rows.
const Own = "Waypost"

// Layout is how a file will be read.
type Layout struct {
	// Source is "Bitly", "Dub", "Shlink", "YOURLS", Own or empty.
	Source  string   `json:"source"`
	Columns []Column `json:"columns"`
	// NeedsColumns means that no destination column could be told, or that the choice is a toss-up.
	NeedsColumns bool `json:"needsColumns"`
	// AmbiguousDate names a line and a value, if neither the file nor the options settle day and month.
	AmbiguousDate string `json:"ambiguousDate"`
}

func invalid(format string, args ...any) error {
	return fault.New(fault.InvalidInput, format, args...)
}
