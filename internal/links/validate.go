package links

import (
	"errors"
	"slices"
	"strings"
	"time"

	"github.com/cespare/xxhash/v2"

	"waypost/ent"
	"waypost/internal/aliases"
	"waypost/internal/fault"
	"waypost/internal/projection"
)

const (
	maxTitleChars = 500
	maxKeyChars   = 255
	defaultStatus = 302
)

func digest(location string) int64 { return int64(xxhash.Sum64String(location)) } //nolint:gosec // Only the bits matter.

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

// checkTitle returns nil for a blank title.
func checkTitle(title *string) (checked *string, err error) {
	if title == nil {
		return checked, nil
	}
	if trimmed := strings.TrimSpace(*title); trimmed != "" {
		checked = &trimmed
	}
	return checked, fault.CheckText("title", *title, maxTitleChars)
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

// checkExpiry keeps to what both the projection and RFC 3339 can hold.
func checkExpiry(at *time.Time) (checked *time.Time, err error) {
	if at == nil {
		return checked, nil
	}
	if year := at.UTC().Year(); year < 2000 || year > 9999 {
		return nil, fault.At("expiresAt", fault.InvalidInput, "The expiry must be between the years 2000 and 9999.")
	}
	return new(at.UTC().Truncate(time.Microsecond)), nil
}
