package domains

import (
	"context"
	"slices"
	"strings"

	"github.com/google/uuid"

	"waypost/internal/core/fault"
	"waypost/internal/edge/destination"
)

const maxAppSchemes = 20

// checkSchemes takes them as people write them, such as MyShop://. It keeps nil apart from empty.
func checkSchemes(given []string) ([]string, error) {
	if len(given) > maxAppSchemes {
		return nil, fault.At("appSchemes", fault.InvalidInput, "A domain lists at most %d schemes.", maxAppSchemes)
	}
	schemes := slices.Clone(given)
	for i, scheme := range schemes {
		schemes[i] = strings.ToLower(strings.TrimRight(strings.TrimSpace(scheme), ":/"))
		if err := destination.CheckScheme(schemes[i]); err != nil {
			return nil, fault.At("appSchemes", fault.InvalidInput, "%s", err)
		}
	}
	slices.Sort(schemes)
	return slices.Compact(schemes), nil
}

// AllowAppLink refuses a location with a scheme that links on the domain may not use.
func (s *Service) AllowAppLink(ctx context.Context, field, location string, id uuid.UUID, trusted bool) error {
	used := destination.SchemesIn(location)
	if len(used) == 0 {
		return nil
	}
	var own bool
	var listed []string
	err := s.Store.QueryRow(ctx, `
		SELECT verified_at IS NOT NULL AND NOT shared, coalesce(app_schemes, '[]') FROM domains WHERE id = $1`, id).
		Scan(&own, &listed)
	if err != nil {
		return err
	} else if !own || !trusted {
		return fault.At(field, fault.InvalidURL,
			"The destination must be an http or https address. Only a trusted workspace's own domain takes others.")
	}
	for _, scheme := range used {
		if !slices.Contains(listed, scheme) && !slices.Contains(destination.ContactSchemes, scheme) {
			return fault.At(field, fault.InvalidURL, "Add %s to the domain's app schemes first.", scheme)
		}
	}
	return nil
}
