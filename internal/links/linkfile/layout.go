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
	FieldExternalID     Field = "EXTERNAL_ID"
	FieldMetadata       Field = "METADATA"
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

	FieldForwardQuery Field = "FORWARD_QUERY"
	FieldExpiredURL   Field = "EXPIRED_URL"
	FieldIOSURL       Field = "IOS_URL"
	FieldAndroidURL   Field = "ANDROID_URL"
	FieldDesktopURL   Field = "DESKTOP_URL"
	// These are JSON: the first two as Dub has them, and the last as Shlink does.
	FieldCountryURLs   Field = "COUNTRY_URLS"
	FieldVariants      Field = "VARIANTS"
	FieldRedirectRules Field = "REDIRECT_RULES"
)

// Fields lists every Field.
var Fields = []Field{
	FieldIgnored, FieldURL, FieldCode, FieldCustomLink, FieldDomain, FieldTitle, FieldNotes, FieldTags,
	FieldCreatedAt, FieldStartsAt, FieldExpiresAt, FieldClicks, FieldClickCap, FieldRedirectStatus,
	FieldState, FieldArchived, FieldPrivate, FieldAnyCase, FieldRouting, FieldForwardQuery, FieldExpiredURL,
	FieldIOSURL, FieldAndroidURL, FieldDesktopURL, FieldCountryURLs, FieldVariants, FieldRedirectRules,
	FieldExternalID, FieldMetadata,
}

func (f Field) isDate() bool {
	return f == FieldCreatedAt || f == FieldStartsAt || f == FieldExpiresAt
}

func (f Field) isJSON() bool {
	return f == FieldRouting || f == FieldCountryURLs || f == FieldVariants || f == FieldRedirectRules ||
		f == FieldMetadata
}

func (f Field) isAddress() bool {
	return f == FieldURL || f == FieldExpiredURL || f == FieldIOSURL || f == FieldAndroidURL || f == FieldDesktopURL
}

// repeats reports whether several columns may hold the field.
func (f Field) repeats() bool {
	return f == FieldIgnored || f == FieldCode || f == FieldCustomLink || f == FieldTags || f == FieldState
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
	// Zone is for dates and times that name none. Without it a time is in UTC, and a start or expiry that is
	// only a date is in HomeZone.
	Zone, HomeZone *time.Location
	// Encoding is a WHATWG label. A byte order mark wins over it.
	Encoding string
	Now      time.Time
}

// Column is one of a file's columns, with its first few values.
type Column struct {
	Name    string   `json:"name"`
	Field   Field    `json:"field"`
	Samples []string `json:"samples"`
	// Sheet is set where a workbook's sheets differ in their columns.
	Sheet string `json:"sheet,omitempty"`
}

// The sources that have ways of their own. Own is that of our export, and of our file of failed rows.
const (
	Own    = "Waypost"
	Dub    = "Dub"
	Kutt   = "Kutt"
	Shlink = "Shlink"
)

// Layout is how a file will be read.
type Layout struct {
	// Source names the program that wrote the file, if that can be told.
	Source  string   `json:"source"`
	Columns []Column `json:"columns"`
	// NeedsColumns means that no destination column could be told, or that the choice is a toss-up.
	NeedsColumns bool `json:"needsColumns"`
	// AmbiguousDate names a line and a value, if neither the file nor the options settle day and month.
	AmbiguousDate string `json:"ambiguousDate"`
	// WrongEncoding names a line that is not text in the encoding. Nothing else has been looked at then.
	WrongEncoding string `json:"wrongEncoding,omitempty"`
	// Undecoded are a few cells that depend on the encoding, as they are in the file.
	Undecoded [][]byte `json:"undecoded,omitempty"`
	// Sheets are a workbook's that are read, and OtherSheets those that have something else in them.
	Sheets      []string `json:"sheets,omitempty"`
	OtherSheets []string `json:"otherSheets,omitempty"`
}

func invalid(format string, args ...any) error {
	return fault.New(fault.InvalidInput, format, args...)
}
