package rescreening

import (
	"cmp"
	"context"
	"errors"
	"slices"
	"time"

	"github.com/google/uuid"

	"waypost/internal/core/access"
	"waypost/internal/edge/destination"
	"waypost/internal/moderation/abuse"
	"waypost/internal/platform/outbound"
	"waypost/internal/platform/store"
	"waypost/internal/safety/screening"
)

// inspection is what a check of one destination found.
type inspection struct {
	outbound.Chain
	verdicts []screening.Verdict // one for each hop
}

func (s *Service) check(ctx context.Context, d due) error {
	if !d.Live {
		return s.postpone(ctx, d)
	}
	leave, admitted := s.takeTurn(ctx, d)
	if !admitted {
		return s.comeBackLater(ctx, d)
	}
	found, err := s.inspect(ctx, d)
	leave()
	if err != nil {
		return err
	}
	// The hops are indexed first, so that an entry that is listed from now on finds them.
	if err := s.Store.InTx(ctx, func(tx *store.Tx) error { return s.record(ctx, tx, d, found) }); err != nil {
		return err
	}
	if err = s.act(ctx, d, found); err == nil && d.Link.Valid && (d.GoneSince != nil || d.Detoured) {
		err = s.Links.Reroute(access.AcrossTenants(access.AsPlatform(ctx)), d.Subject)
	}
	return err
}

func (s *Service) postpone(ctx context.Context, d due) error {
	_, err := s.Store.Exec(ctx, `
		UPDATE destinations SET due_at = $3, urgent = false, broken_since = NULL, gone_since = NULL, gone = false,
			place = $4
		WHERE subject_id = $1 AND hop_of = 0 AND location = $2`,
		d.Subject, d.Location, s.Now().Add(screening.LongestRest), screening.PlaceKey(d.Location))
	return err
}

func (s *Service) inspect(ctx context.Context, d due) (found inspection, err error) {
	start, err := destination.Parse(d.Location)
	if err != nil {
		return found, err
	}
	if d.Private { // Privacy ends with trust, or it would be a place to hide.
		standing, err := s.Trust.Current(access.InTenant(ctx, d.TenantID))
		if err != nil {
			return found, err
		}
		d.Private = standing.TrustedOn(d.OnShared)
	}
	// A fetch of one of our own links would count as a click, and that link has checks of its own.
	found.Chain = s.Outbound.Follow(ctx, start, func(hop destination.URL) bool {
		ours, err := s.Domains.IsShort(ctx, hop.Host)
		return !d.Private && !ours && err == nil
	})
	for _, hop := range found.Hops {
		verdict, err := s.Screener.Rescreen(ctx, hop.URL, d.Link.UUID)
		if err != nil {
			return found, err
		}
		found.verdicts = append(found.verdicts, verdict)
	}
	return found, ctx.Err()
}

func (s *Service) record(ctx context.Context, tx *store.Tx, d due, found inspection) error {
	var steps []screening.Step
	var hops []string
	var places [][]byte
	for i, hop := range found.Hops {
		steps = append(steps, screening.Step{
			Location: hop.URL.Location, Status: hop.Status, Opinions: found.verdicts[i].Opinions,
		})
		if i > 0 && !slices.Contains(hops, hop.URL.Location) {
			hops, places = append(hops, hop.URL.Location), append(places, screening.PlaceKey(hop.URL.Location))
		}
	}
	unsettled := slices.ContainsFunc(found.verdicts, func(v screening.Verdict) bool {
		return v.Incomplete() || slices.ContainsFunc(v.Hits, func(h screening.Hit) bool { return h.Unswept })
	})
	now := s.Now()
	age := now.Sub(d.AddedAt)
	next := rest(age, unsettled, found.Broken)
	if found.Gone {
		next = min(next, restWhileGone(now.Sub(*cmp.Or(d.GoneSince, &now))))
	}
	// A check that got no answer leaves a gone destination gone.
	unanswered := found.Broken || found.Problem != "" && found.Hops[len(found.Hops)-1].Status == 0
	// A surge that came during the check has made it due again, and that is kept.
	tracked, err := store.Column[int64](ctx, tx, `
		UPDATE destinations SET checked_at = $3, chain = $4, problem = nullif($5, ''), place = $6,
			broken_since = CASE WHEN $7 OR gone AND $11 THEN coalesce(broken_since, $3) END,
			owner_told = owner_told AND ($7 OR gone AND $11),
			gone_since = CASE WHEN $10 THEN coalesce(gone_since, $3) END,
			gone = gone AND $11 OR $10 AND coalesce(gone_since <= $12, false),
			due_at = CASE WHEN due_at <= $3 THEN due_at ELSE $8 END, urgent = due_at <= $3 OR $9
		WHERE subject_id = $1 AND hop_of = 0 AND location = $2 RETURNING digest`,
		d.Subject, d.Location, now, steps, found.Problem, screening.PlaceKey(d.Location), found.Broken,
		now.Add(next), d.Urgent && unsettled && age < time.Hour, found.Gone, unanswered, now.Add(-goneAfter))
	if err != nil || len(tracked) == 0 {
		return err
	}
	if err := tx.Write(ctx, `
		DELETE FROM destinations WHERE subject_id = $1 AND hop_of = $2`, d.Subject, tracked[0]); err != nil {
		return err
	}
	if err := tx.Write(ctx, `
		INSERT INTO destinations (subject_id, hop_of, digest, location, place, added_at)
		SELECT $1, $2, hashtextextended(location, 0), location, place, $3
		FROM unnest($4::text[], $5::bytea[]) hop (location, place)`,
		d.Subject, tracked[0], now, hops, places); err != nil {
		return err
	}
	return s.sweepForHops(ctx, tx, d, hops, found)
}

// sweepForHops catches an entry that arrived after a hop was screened, and was swept before the hop was indexed.
func (s *Service) sweepForHops(ctx context.Context, tx *store.Tx, d due, hops []string, found inspection) error {
	var indexed []screening.Tracked
	for _, hop := range hops {
		indexed = append(indexed, screening.Tracked{Link: d.Subject, Location: hop})
	}
	var actedOn []uuid.UUID
	for _, verdict := range found.verdicts {
		for _, hit := range verdict.Hits {
			if !hit.Unswept {
				actedOn = append(actedOn, hit.Key())
			}
		}
	}
	s.Screener.SweepAgain(ctx, tx, indexed, actedOn...)
	return nil
}

func (s *Service) act(ctx context.Context, d due, found inspection) (err error) {
	var listed []abuse.Listed
	for _, verdict := range found.verdicts {
		for _, hit := range verdict.Hits {
			if !hit.Held && !hit.Unswept {
				listed = append(listed, abuse.Listed{Link: d.Subject, Destination: d.Location, Hit: hit})
			}
		}
	}
	switch {
	case len(listed) > 0 && d.Link.Valid:
		return s.Abuse.BlockListed(ctx, listed)
	case len(listed) > 0:
		return s.Domains.DropListed(ctx, d.Subject, d.Location)
	case d.Link.Valid:
		for i, verdict := range found.verdicts {
			err = errors.Join(err, s.Abuse.Flag(ctx, d.Subject, found.Hops[i].URL.Host, verdict.Signals))
		}
	}
	return err
}
