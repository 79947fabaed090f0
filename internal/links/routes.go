package links

import (
	"cmp"
	"context"
	"fmt"
	"slices"
	"time"

	"github.com/google/uuid"

	"waypost/ent"
	"waypost/internal/core/fault"
	"waypost/internal/edge/routing"
	"waypost/internal/platform/audit"
	"waypost/internal/platform/store"
)

// Route is a rule, a variant or a button, under the name that it last had.
type Route struct {
	Number    int
	Name, URL string
	Ended     bool
}

// Routes returns those that a link has, and those that its history still knows. The caller must have checked the right
// to read its figures.
func (s *Service) Routes(ctx context.Context, id uuid.UUID) (routes []Route, err error) {
	versions, err := store.Column[Settings](ctx, s.Store, `
		SELECT jsonb_build_object('rules', fields -> 'rules', 'variants', fields -> 'variants',
			'page', (fields -> 'page') - 'picture') FROM (
			SELECT revision, plan FROM links WHERE id = $1
			UNION ALL SELECT number, fields FROM link_versions WHERE link_id = $1
		) versions (number, fields) ORDER BY number DESC`, id)
	for age, version := range versions {
		add := func(number uint8, name, url string) {
			if !slices.ContainsFunc(routes, func(r Route) bool { return r.Number == int(number) }) {
				routes = append(routes, Route{Number: int(number), Name: name, URL: url, Ended: age > 0})
			}
		}
		for place, rule := range version.Rules {
			add(rule.Number, fmt.Sprintf("Rule %d", place+1), rule.URL)
		}
		for place, variant := range version.Variants {
			add(variant.Number, fmt.Sprintf("Variant %c", 'A'+place), variant.URL)
		}
		page := cmp.Or(version.Page, &routing.Page{})
		for _, button := range page.Buttons {
			add(button.Number, "Button: "+button.Label, button.URL)
		}
		if page.Contact != nil {
			add(routing.ContactNumber, "Contact card", "contact.vcf")
		}
	}
	return routes, err
}

// SplitSince returns when the link last began to split and track its visitors as it does now.
func (s *Service) SplitSince(ctx context.Context, row *ent.Link) (since time.Time, err error) {
	return since, s.Store.QueryRow(ctx, `
		SELECT coalesce(max(replaced_at), l.created_at) FROM links l LEFT JOIN link_versions ON link_id = l.id AND (
			fields -> 'variants' IS DISTINCT FROM l.plan -> 'variants'
			OR coalesce(fields -> 'trackConversions', 'false') <> coalesce(l.plan -> 'trackConversions', 'false'))
		WHERE l.id = $1 GROUP BY l.created_at`, row.ID).Scan(&since)
}

// EndSplit makes one variant the link's destination.
func (s *Service) EndSplit(ctx context.Context, id uuid.UUID, winner int) (Result, error) {
	current, err := s.toChange(ctx, id)
	if err != nil {
		return Result{}, err
	}
	for _, variant := range routingOf(current).Variants {
		if int(variant.Number) == winner {
			return s.edit(ctx, current, audit.LinkUpdate, UpdateInput{
				Settings: Settings{URL: variant.URL}, Sent: []string{"variants"}, ExpectedRevision: &current.Revision,
			})
		}
	}
	return Result{}, fault.At("winner", fault.NotFound, "The link has no such variant now.")
}
