package links

import (
	"cmp"
	"context"
	"fmt"
	"slices"
	"strings"
	"sync"

	"waypost/ent"
	"waypost/internal/core/fault"
	"waypost/internal/domains"
	"waypost/internal/edge/destination"
	"waypost/internal/edge/routing"
	"waypost/internal/platform/fair"
)

// admissionsAtOnce bounds the connections that one link's destinations take.
const admissionsAtOnce = 8

var errPrivateNeedsTrust = fault.At("private", fault.InvalidInput,
	"Only a trusted workspace can make a link private. You can ask for that in its settings.")

// target is a destination within an edit, and the field that it was given in.
type target struct {
	field    string
	location *string
}

// webOnly targets are where visitors go when something else has failed.
func (t target) webOnly() bool { return strings.HasSuffix(t.field, "Url") }

// targets are in an order that bulk_replacements stores.
func (e *edit) targets() (all []target) {
	if e.changes("url") && kindOf(e.URL) == Redirect {
		all = append(all, target{"url", &e.URL})
	}
	for i := range e.Rules {
		all = append(all, target{fmt.Sprintf("rules.%d.url", i), &e.Rules[i].URL})
	}
	for i := range e.Variants {
		all = append(all, target{fmt.Sprintf("variants.%d.url", i), &e.Variants[i].URL})
	}
	for i := 0; e.Page != nil && i < len(e.Page.Buttons); i++ {
		all = append(all, target{fmt.Sprintf("page.buttons.%d.url", i), &e.Page.Buttons[i].URL})
	}
	for _, t := range []target{
		{"expiredUrl", &e.ExpiredURL}, {"backupUrl", &e.BackupURL}, {"appFallbackUrl", &e.AppFallbackURL},
	} {
		if *t.location != "" {
			all = append(all, t)
		}
	}
	return all
}

// unfold checks that the link's domain takes any app links, and puts the web addresses within them in their place.
func (s *Service) unfold(ctx context.Context, row *ent.Link, targets []target, trusted bool) (web []target, _ error) {
	for _, t := range targets {
		if err := s.Domains.AllowAppLink(ctx, t.field, *t.location, row.DomainID, trusted); err != nil {
			return nil, err
		}
		for _, address := range destination.WebIn(*t.location) {
			web = append(web, target{t.field, &address})
		}
	}
	return web, nil
}

// admit does the slow part of an edit, outside any transaction: it screens each destination that the link does not
// have already, and hashes the password.
func (s *Service) admit(ctx context.Context, current *ent.Link, e *edit, by domains.Applicant) (err error) {
	if e.Private && !current.Private && !by.Trusted {
		return errPrivateNeedsTrust
	}
	targets, err := s.unfold(ctx, current, slices.DeleteFunc(e.targets(), func(t target) bool {
		return slices.Contains(locationsOf(current), *t.location)
	}), by.Trusted)
	if err != nil {
		return err
	}
	if e.doubtful, err = s.screen(ctx, targets, by); err != nil {
		return err
	}
	if e.Password != "" {
		if e.Password, err = hashPassword(ctx, e.Password); err != nil {
			return err
		}
	}
	after := *current
	if err := e.apply(&after); err != nil {
		return err
	}
	if routingOf(&after).ForwardPath && (len(targets) > 0 || !routingOf(current).ForwardPath) {
		return s.refuseListedBeneath(ctx, &after)
	}
	return nil
}

// screen returns the failure of the first target that has one.
func (s *Service) screen(ctx context.Context, targets []target, by domains.Applicant) (doubtful bool, err error) {
	admitted, failures := make([]domains.Admitted, len(targets)), make([]error, len(targets))
	one := func(i int) {
		admitted[i], failures[i] = s.Domains.Admit(ctx, targets[i].field, *targets[i].location, by)
	}
	for first := 0; first < len(targets) && cmp.Or(failures...) == nil; first += admissionsAtOnce {
		var others sync.WaitGroup
		for i := first + 1; i < min(first+admissionsAtOnce, len(targets)); i++ {
			others.Go(func() { one(i) })
		}
		one(first)
		others.Wait()
	}
	return slices.ContainsFunc(admitted, func(a domains.Admitted) bool { return a.Doubtful }), cmp.Or(failures...)
}

// refuseListedBeneath is for a link whose visitors write the end of its path.
func (s *Service) refuseListedBeneath(ctx context.Context, row *ent.Link) error {
	for _, location := range destinationsOf(row) {
		start, _ := destination.Parse(location) // It has been parsed before.
		if listed, err := s.Screener.ListsBeneath(ctx, start); err != nil {
			return err
		} else if listed {
			return fault.At("forwardPath", fault.DestinationRefused,
				"A forwarded path could lead to a page on %s that is listed as harmful.", start.Host)
		}
	}
	return nil
}

// hashing lets one password be hashed at a time, so that bulk work cannot take every core.
var hashing = &fair.Pool{Name: "link passwords", Size: 1, Share: 1, Queue: 256}

func hashPassword(ctx context.Context, password string) (hash string, err error) {
	err = hashing.Do(ctx, fair.Caller(ctx), func() error {
		hash, err = routing.HashPassword(password)
		return err
	})
	return hash, err
}

func passwordMatches(ctx context.Context, hash, password string) (matches bool, err error) {
	err = hashing.Do(ctx, fair.Caller(ctx), func() error {
		matches = routing.PasswordMatches(hash, password)
		return nil
	})
	return matches, err
}

// editor returns who an edit of the link is by, unless the link or its tenant may not be edited now.
func (s *Service) editor(ctx context.Context, row *ent.Link) (by domains.Applicant, err error) {
	if row.BlockReason != nil {
		return by, errBlocked
	}
	standing, err := s.Trust.Current(ctx)
	if err != nil {
		return domains.Applicant{}, err
	}
	home, err := s.Domains.Home(ctx, row.DomainID)
	if err != nil {
		return domains.Applicant{}, err
	}
	by = domains.Applicant{Trusted: standing.TrustedOn(home.Shared), Link: row.ID, ListsOnly: isTest(row)}
	return by, standing.MayEdit(home.Shared)
}

// readmit screens a link that is about to serve again.
func (s *Service) readmit(ctx context.Context, row *ent.Link) error {
	by, err := s.editor(ctx, row)
	if err != nil {
		return err
	}
	var targets []target
	for _, location := range destinationsOf(row) {
		targets = append(targets, target{"url", &location})
	}
	_, err = s.screen(ctx, targets, by)
	return err
}
