package links

// This file compares imported rows with the links that they stand for, and brings those up to date.

import (
	"context"
	"encoding/json"
	"reflect"
	"slices"
	"time"

	"github.com/google/uuid"

	"waypost/ent"
	"waypost/ent/link"
	"waypost/internal/edge/routing"
)

// compared are the settings that decide what a visitor or a program gets. Titles, notes and tags are left alone.
var compared = []string{
	"url", "startsAt", "expiresAt", "clickCap", "redirectStatus", "rules", "variants", "expiredUrl", "forwardQuery",
	"forwardPath", "card", "language", "utm", "page", "backupUrl", "appFallbackUrl", "externalId", "metadata",
}

// Difference is how a row differs from its link. What a row leaves empty is no difference, as most files cannot say it.
type Difference struct {
	// Labels name what an update would change.
	Labels []string
	// ExactCase is true if the row matches in any case and the link does not, which no update can change.
	ExactCase bool

	edit  Settings
	stops bool
}

func (s *Service) compareWithExisting(ctx context.Context, candidates []*Candidate) error {
	var ids []uuid.UUID
	for _, c := range candidates {
		if c.Difference = (Difference{}); c.Existing != uuid.Nil {
			ids = append(ids, c.Existing)
		}
	}
	if len(ids) == 0 {
		return nil
	}
	rows, err := s.Store.Ent.Link.Query().Where(link.IDIn(ids...)).All(ctx)
	existing := map[uuid.UUID]*ent.Link{}
	for _, row := range rows {
		existing[row.ID] = row
	}
	for _, c := range candidates {
		if row := existing[c.Existing]; row != nil {
			if c.Difference = c.differenceFrom(row); len(c.Difference.Labels) > 0 {
				c.Verdict = Changed
			}
		}
	}
	return err
}

func (c *Candidate) differenceFrom(existing *ent.Link) Difference {
	d := Difference{ExactCase: c.Link.AnyCase && !existing.AnyCase, stops: c.Link.Deactivated && !existing.Deactivated}
	theirs, ours := comparableSettings(c.Link), comparableSettings(existing)
	theirs.RedirectStatus = c.Source.RedirectStatus
	if kindOf(theirs.URL) == Unassigned {
		theirs.URL = ""
	}
	for _, one := range allSettings {
		given := one.in(&theirs)
		if slices.Contains(compared, one.name) && !given.IsZero() && !sameJSON(given, one.in(&ours)) {
			one.in(&d.edit).Set(given)
			d.Labels = append(d.Labels, one.label)
		}
	}
	if d.stops {
		d.Labels = append(d.Labels, "state")
	}
	return d
}

// comparableSettings leave out the numbers of rules and variants, and the zones of times.
func comparableSettings(row *ent.Link) Settings {
	settings := settingsOf(row)
	settings.Rules = append([]routing.Rule(nil), settings.Rules...)
	for i := range settings.Rules {
		settings.Rules[i].Number = 0
	}
	settings.Variants = append([]routing.Variant(nil), settings.Variants...)
	for i := range settings.Variants {
		settings.Variants[i].Number = 0
	}
	settings.Page = clonePage(settings.Page)
	for i := 0; settings.Page != nil && i < len(settings.Page.Buttons); i++ {
		settings.Page.Buttons[i].Number = 0
	}
	for _, at := range []**time.Time{&settings.StartsAt, &settings.ExpiresAt} {
		if *at != nil {
			*at = new((*at).UTC())
		}
	}
	return settings
}

func sameJSON(a, b reflect.Value) bool {
	first, err := json.Marshal(a.Interface())
	second, otherErr := json.Marshal(b.Interface())
	return err == nil && otherErr == nil && string(first) == string(second)
}

// UpdateImported makes a Changed row's link do what the row says. It stops a link, but never starts one again.
func (s *Service) UpdateImported(ctx context.Context, c *Candidate) (err error) {
	if c.Difference.stops {
		_, err = s.Deactivate(ctx, c.Existing)
	}
	if edit := (UpdateInput{Settings: c.Difference.edit}); err == nil && len(edit.changed()) > 0 {
		_, err = s.Update(ctx, c.Existing, edit)
	}
	return err
}
