package links

import (
	"cmp"
	"errors"
	"slices"
	"strings"
	"time"

	"github.com/cespare/xxhash/v2"
	"golang.org/x/text/unicode/norm"

	"waypost/ent"
	"waypost/internal/core/fault"
	"waypost/internal/core/metadata"
	"waypost/internal/edge/destination"
	"waypost/internal/edge/projection"
	"waypost/internal/edge/routing"
	"waypost/internal/safety/aliases"
)

const (
	maxTitleChars = 500
	maxNotesChars = 5000
	maxKeyChars   = 255
	maxTags       = 20
	maxTagChars   = 50
	maxClickCap   = 1_000_000_000_000
	defaultStatus = 302
)

// tidy checks each setting by itself, and returns an edit of the named ones. It asks no store and no feed.
func tidy(given Settings, changed []string) (*edit, error) {
	e := &edit{Settings: given, changed: changed}
	var failures [16]error
	e.Title, failures[0] = checkOptionalText("title", e.Title, maxTitleChars)
	e.Notes, failures[1] = checkOptionalText("notes", e.Notes, maxNotesChars)
	e.RedirectStatus, failures[2] = checkStatus(e.RedirectStatus)
	e.ExpiresAt, failures[3] = checkTime("expiresAt", e.ExpiresAt)
	e.StartsAt, failures[4] = checkTime("startsAt", e.StartsAt)
	e.Rules, failures[5] = checkRules(e.Rules)
	e.Variants, failures[6] = checkVariants(e.Variants)
	e.Card, failures[7] = checkCard(e.Card)
	e.UTM, failures[12] = checkUTM(e.UTM)
	e.Page, failures[13] = checkPage(e.Page)
	e.ExternalID, failures[14] = checkExternalID(e.ExternalID)
	e.Metadata, failures[15] = metadata.Check(e.Metadata)
	e.Tags, failures[8] = CheckTags("tags", e.Tags)
	if e.Language = strings.ToLower(strings.TrimSpace(e.Language)); e.Language != "" {
		failures[11] = checkLanguage("language", e.Language)
	}
	if limit := e.ClickCap; limit != nil && (*limit < 1 || *limit > maxClickCap) {
		failures[9] = fault.At("clickCap", fault.InvalidInput, "A click cap is between 1 and %d.", maxClickCap)
	}
	if e.Password != "" {
		failures[10] = fault.RequireText("password", e.Password, routing.MaxPasswordChars)
	}
	if err := cmp.Or(failures[:]...); err != nil {
		return nil, err
	}
	for _, optional := range []*string{&e.ExpiredURL, &e.BackupURL, &e.AppFallbackURL} {
		*optional = strings.TrimSpace(*optional)
	}
	e.settlePage()
	for _, t := range e.targets() {
		parse := destination.ParseAny
		if t.webOnly() {
			parse = destination.Parse
		}
		parsed, err := parse(*t.location)
		if *t.location = parsed.Location; err != nil {
			return nil, fault.At(t.field, fault.InvalidURL, "%s", err)
		}
	}
	return e, nil
}

func digest(location string) int64 { return int64(xxhash.Sum64String(location)) }

func checkAlias(alias string, on *ent.Domain) (string, error) {
	checked, err := aliases.Check(alias, on.Shared)
	switch {
	case errors.Is(err, aliases.ErrReserved):
		return "", fault.At("alias", fault.AliasReserved, "%s", err)
	case err != nil:
		return "", fault.At("alias", fault.InvalidAlias, "%s", err)
	}
	return checked, nil
}

// checkOptionalText returns nil for a blank text.
func checkOptionalText(field string, text *string, maxChars int) (checked *string, err error) {
	if text == nil {
		return checked, nil
	}
	return orNil(strings.TrimSpace(*text)), fault.CheckText(field, *text, maxChars)
}

// CheckTags returns tags as they are stored and compared.
func CheckTags(field string, given []string) ([]string, error) {
	tooMany := fault.At(field, fault.InvalidInput, "A link has at most %d tags.", maxTags)
	if len(given) > 2*maxTags {
		return nil, tooMany
	}
	for _, tag := range given {
		if fault.CheckText(field, tag, maxTagChars) != nil {
			return nil, fault.At(field, fault.InvalidInput, "A tag is plain text of at most %d characters.",
				maxTagChars)
		}
	}
	tags := tidySet(given, func(tag string) string { return norm.NFC.String(strings.ToLower(tag)) })
	if len(tags) > maxTags {
		return nil, tooMany
	}
	return tags, nil
}

func checkStatus(status *int) (*int, error) {
	if status = cmp.Or(status, new(defaultStatus)); !slices.Contains(projection.Statuses[:], *status) {
		return nil, fault.At("redirectStatus", fault.InvalidInput, "The redirect status must be 301, 302, 307 or 308.")
	}
	return status, nil
}

// checkTime keeps to what both the projection and RFC 3339 can hold.
func checkTime(field string, at *time.Time) (checked *time.Time, err error) {
	if at == nil {
		return checked, nil
	}
	if year := at.UTC().Year(); year < 2000 || year > 9999 {
		return nil, fault.At(field, fault.InvalidInput, "The time must be between the years 2000 and 9999.")
	}
	return new(at.UTC().Truncate(time.Microsecond)), nil
}
