package domains

import (
	"cmp"
	"context"
	"errors"
	"strings"

	"github.com/google/uuid"

	"waypost/internal/core/access"
	"waypost/internal/core/brand"
	"waypost/internal/core/fault"
	"waypost/internal/edge/pages"
	"waypost/internal/edge/projection"
)

// Preview returns a page as a redirect node would send it.
func (s *Service) Preview(ctx context.Context, state string, page projection.Page) (string, error) {
	if caller, _ := access.Caller(ctx); !caller.Holds(access.Operate) {
		if _, err := access.Require(ctx, access.DomainsWrite); err != nil {
			return "", err
		}
	} else if caller.TenantID == uuid.Nil {
		ctx = access.InTenant(ctx, access.PlatformTenant)
	}
	page, err := s.checkPage(ctx, "page.", page)
	if err != nil {
		return "", err
	}
	return string(pages.Visitor{AppURL: s.App.String()}.Terminal(state, page)), nil
}

// checkPage names a field at fault by its path, which begins with `within`.
func (s *Service) checkPage(ctx context.Context, within string, page projection.Page) (_ projection.Page, err error) {
	page.Title, page.Message, page.ButtonLabel = strings.TrimSpace(page.Title), strings.TrimSpace(page.Message),
		strings.TrimSpace(page.ButtonLabel)
	page.Colour = strings.ToLower(strings.TrimSpace(page.Colour))
	if page.ButtonURL, err = s.admitOptional(ctx, "buttonUrl", page.ButtonURL); err == nil {
		err = cmp.Or(fault.CheckText("title", page.Title, 100), fault.CheckText("message", page.Message, 1000),
			fault.CheckText("buttonLabel", page.ButtonLabel, 40), checkLooks(page))
	}
	if refusal, ok := errors.AsType[*fault.Error](err); ok && refusal.Field != "" {
		refusal.Field = within + refusal.Field
	}
	return page, err
}

func checkLooks(page projection.Page) error {
	switch {
	case page.ButtonLabel == "" && page.ButtonURL != "":
		return fault.At("buttonLabel", fault.InvalidInput, "Give the button its words.")
	case page.ButtonLabel != "" && page.ButtonURL == "":
		return fault.At("buttonUrl", fault.InvalidURL, "Say where the button leads.")
	}
	return brand.Look{Logo: page.Logo, Colour: page.Colour}.Check()
}
