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

// tidy checks each field of an edit by itself, and returns it as it will be stored. It asks no store and no feed.
func tidy(in UpdateInput) (_ UpdateInput, err error) {
	var failures [11]error
	var status int
	var rules []routing.Rule
	var variants []routing.Variant
	var tags []string
	in.Title.Value, failures[0] = checkOptionalText("title", in.Title.Value, maxTitleChars)
	in.Notes.Value, failures[1] = checkOptionalText("notes", in.Notes.Value, maxNotesChars)
	status, failures[2] = checkStatus(in.RedirectStatus.Value)
	in.ExpiresAt.Value, failures[3] = checkTime("expiresAt", in.ExpiresAt.Value)
	in.StartsAt.Value, failures[4] = checkTime("startsAt", in.StartsAt.Value)
	rules, failures[5] = checkRules(in.Rules.orZero())
	variants, failures[6] = checkVariants(in.Variants.orZero())
	in.Card.Value, failures[7] = checkCard(in.Card.Value)
	tags, failures[8] = CheckTags("tags", in.Tags.orZero())
	in.RedirectStatus.Value, in.Rules.Value, in.Variants.Value, in.Tags.Value = &status, &rules, &variants, &tags
	if limit := in.ClickCap.Value; limit != nil && (*limit < 1 || *limit > maxClickCap) {
		failures[9] = fault.At("clickCap", fault.InvalidInput, "A click cap is between 1 and %d.", maxClickCap)
	}
	if in.Password.orZero() == "" {
		in.Password.Value = nil
	} else {
		failures[10] = fault.RequireText("password", *in.Password.Value, routing.MaxPasswordChars)
	}
	if err := cmp.Or(failures[:]...); err != nil {
		return in, err
	}
	// Copies, since the targets are rewritten.
	if in.URL.Value = new(in.URL.orZero()); strings.TrimSpace(in.ExpiredURL.orZero()) == "" {
		in.ExpiredURL.Value = nil
	} else {
		in.ExpiredURL.Value = new(in.ExpiredURL.orZero())
	}
	for _, t := range in.targets() {
		parsed, err := destination.Parse(*t.location)
		if *t.location = parsed.Location; err != nil {
			return in, fault.At(t.field, fault.InvalidURL, "%s", err)
		}
	}
	return in, nil
}

func digest(location string) int64 {
	return int64(xxhash.Sum64String(location))
} //nolint:gosec // Only the bits matter.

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

func checkStatus(status *int) (int, error) {
	if status == nil {
		return defaultStatus, nil
	}
	if !slices.Contains(projection.Statuses[:], *status) {
		return 0, fault.At("redirectStatus", fault.InvalidInput, "The redirect status must be 301, 302, 307 or 308.")
	}
	return *status, nil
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
