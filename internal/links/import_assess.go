package links

import (
	"cmp"
	"context"
	"slices"

	"github.com/google/uuid"
	"golang.org/x/sync/errgroup"

	"waypost/ent"
	"waypost/internal/core/access"
	"waypost/internal/core/fault"
	"waypost/internal/domains"
	"waypost/internal/edge/codes"
	"waypost/internal/edge/destination"
	"waypost/internal/edge/routing"
	"waypost/internal/links/linkfile"
	"waypost/internal/safety/aliases"
	"waypost/internal/safety/signals"
	"waypost/internal/safety/trust"
)

// Verdict is what importing a row would do. The values are stored.
type Verdict string

// A Present or Changed row stands for one of the tenant's own links, which does the same or differs.
const (
	Fresh    Verdict = "new"
	Present  Verdict = "present"
	Changed  Verdict = "changed"
	Conflict Verdict = "conflict"
	Invalid  Verdict = "invalid"
)

// Candidate is a row that may be imported.
type Candidate struct {
	Source linkfile.Row
	On     *ent.Domain
	// Verdict is set by Assess, unless it is Invalid already. Reason explains the last two.
	Verdict Verdict
	Reason  string
	// Link is the row as it would be stored, and Existing the link that it stands for.
	Link       *ent.Link
	Existing   uuid.UUID
	Difference Difference

	admission
	variant string
	draws   int
	// suspected is true if the lists were read closely for it.
	suspected bool
}

// Refuse notes a failure that is the row's own, and returns any other.
func (c *Candidate) Refuse(err error) error {
	if err == nil || !fault.CodeOf(err).Fixable() {
		return err
	}
	c.Verdict, c.Reason = Invalid, err.Error()
	return nil
}

// Claim is the same for two rows that stand for one link. It is empty for a row that cannot go in.
func (c *Candidate) Claim() (claim string, urlDigest int64) {
	switch {
	case c.Verdict == Invalid || c.Verdict == Conflict:
		return "", 0
	case c.Source.Code == "" && c.Source.ExternalID != "":
		return "#" + c.Source.ExternalID, digest(c.Link.URL)
	case c.Source.Code == "":
		return c.Link.Hostname + " " + c.Link.URL, digest(c.Link.URL)
	case c.Link.AnyCase:
		return c.Link.Hostname + "/" + codes.Fold(c.Link.Code), digest(c.Link.URL)
	default:
		return c.Link.Hostname + "/" + c.Link.Code, digest(c.Link.URL)
	}
}

// Assess gives each candidate its verdict, in a few statements however many there are. It changes nothing.
// A run gives it only sources that a preview has passed. It then asks the outside feeds too, where the tenant is not
// trusted.
func (s *Service) Assess(ctx context.Context, candidates []*Candidate, forRun bool) error {
	caller, err := access.Require(ctx, access.LinksWrite)
	if err != nil {
		return err
	}
	standing, err := s.Trust.Current(ctx)
	if err != nil {
		return err
	}
	for _, c := range without(candidates, Invalid) {
		if err := c.Refuse(s.draftImported(ctx, caller.TenantID, standing, c, forRun)); err != nil {
			return err
		}
	}
	if err := s.findOwners(ctx, without(candidates, Invalid)); err != nil {
		return err
	}
	if err := s.findByExternalID(ctx, without(candidates, Invalid, Conflict)); err != nil {
		return err
	}
	if err := s.compareWithExisting(ctx, without(candidates, Invalid)); err != nil {
		return err
	}
	if err := s.findByDestination(ctx, caller.TenantID, without(candidates, Invalid)); err != nil {
		return err
	}
	if err := s.refuseHeldImports(ctx, candidates); err != nil {
		return err
	}
	return s.screenImported(ctx, without(candidates, Invalid, Conflict, Present), forRun)
}

func without(candidates []*Candidate, verdicts ...Verdict) []*Candidate {
	return slices.DeleteFunc(slices.Clone(candidates), func(c *Candidate) bool {
		return slices.Contains(verdicts, c.Verdict)
	})
}

// draftImported differs from a creation in that the past is allowed: the link may be old, expired or used up.
func (s *Service) draftImported(
	ctx context.Context, tenant uuid.UUID, standing trust.Standing, c *Candidate, codeChecked bool,
) error {
	from, row := c.Source, s.draft(tenant, c.On)
	row.Origin = string(FromImport)
	options := *cmp.Or(from.Routing, &routing.Options{})
	c.Verdict, c.Link, c.trusted = Fresh, row, standing.TrustedOn(c.On.Shared)
	given := settingsOf(&ent.Link{
		ExternalID: &from.ExternalID, Metadata: from.Metadata,
		URL: from.URL, Title: &from.Title, Notes: &from.Notes, Tags: from.Tags, StartsAt: from.StartsAt,
		ExpiresAt: from.ExpiresAt, ClickCap: from.ClickCap, Private: from.Private, Archived: from.Archived,
		RedirectStatus: *cmp.Or(from.RedirectStatus, new(defaultStatus)), Routing: from.Routing,
	})
	edit, err := tidy(given, everySetting)
	created, createdErr := checkTime("createdAt", from.CreatedAt)
	clicks := *cmp.Or(from.Clicks, new(int64))
	switch {
	case err != nil || createdErr != nil:
		return cmp.Or(err, createdErr)
	case clicks < 0 || clicks > maxClickCap:
		return fault.New(fault.InvalidInput, "A click total is between 0 and %d.", maxClickCap)
	case from.Private && !c.trusted:
		return errPrivateNeedsTrust
	case options.PasswordHash != "" && !routing.IsPasswordHash(options.PasswordHash):
		return fault.New(fault.InvalidInput,
			"The link has a password, whose hash is withheld or damaged. Have an owner export again, "+
				"with password hashes.")
	}
	if row.Code = from.Code; from.Code != "" && !codeChecked {
		if row.Code, err = aliases.CheckImported(from.Code, c.On.Shared); err != nil {
			return fault.New(fault.InvalidAlias, "%s", err)
		}
		c.Source.Code = row.Code
	}
	if _, err := s.unfold(ctx, row, edit.targets(), c.trusted); err != nil {
		return err
	}
	if err := edit.apply(row); err != nil {
		return err
	}
	if row.Routing != nil {
		row.Routing.Numbered = max(row.Routing.Numbered, options.Numbered)
	}
	if created != nil && created.Before(row.CreatedAt) {
		row.CreatedAt = *created
	}
	if actor := access.Actor(ctx); actor.Valid {
		row.CreatedBy = &actor.UUID
	}
	row.AnyCase, row.Deactivated, row.CapReached = from.AnyCase, from.Deactivated, reaches(clicks, row.ClickCap)
	row.EverStopped = row.Deactivated || row.CapReached
	return nil
}

func (s *Service) screenImported(ctx context.Context, candidates []*Candidate, forRun bool) error {
	suspect, err := s.Screener.Suspects(ctx, destinationsOfAll(candidates))
	if err != nil {
		return err
	}
	var checks errgroup.Group
	checks.SetLimit(admissionsAtOnce)
	for _, c := range candidates {
		by := domains.Applicant{Trusted: true, ListsOnly: true, Link: c.Existing}
		if forRun && !c.trusted {
			by = domains.Applicant{Link: c.Existing}
		}
		var targets []target
		for _, location := range destinationsOf(c.Link) {
			if suspect[location] || !by.ListsOnly {
				targets, c.suspected = append(targets, target{"url", &location}), c.suspected || suspect[location]
			} else if forRun {
				c.doubtful = c.doubtful || raisesSignals(location)
			}
		}
		if forwards := routingOf(c.Link).ForwardPath; len(targets) > 0 || forwards {
			checks.Go(func() error {
				doubtful, err := s.screen(ctx, targets, by)
				if c.doubtful = c.doubtful || doubtful; err == nil && forwards {
					err = s.refuseListedBeneath(ctx, c.Link)
				}
				return c.Refuse(err)
			})
		}
	}
	return checks.Wait()
}

func raisesSignals(location string) bool {
	parsed, _ := destination.Parse(location) // It has been parsed before.
	return len(signals.Of(parsed)) > 0
}

func destinationsOfAll(candidates []*Candidate) (locations []string) {
	for _, c := range candidates {
		locations = append(locations, destinationsOf(c.Link)...)
	}
	return locations
}
