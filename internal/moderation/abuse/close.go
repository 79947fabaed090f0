package abuse

import (
	"context"

	"github.com/google/uuid"

	"waypost/internal/core/access"
	"waypost/internal/platform/store"
)

var everySource = []Source{Feed, Signal, Report, Appeal, Request}

// closing is what was done about some subjects, and the kinds of finding that this answers.
type closing struct {
	outcome Action
	note    string
	answers []Source
}

// close ends the answered findings of the subjects' open cases, and tells whoever was waiting to hear. A case that has
// others too stays open with those, and the answered ones move to a closed case of their own.
func (s *Service) close(ctx context.Context, tx *store.Tx, subjects []uuid.UUID, c closing) error {
	closed, err := store.Column[uuid.UUID](ctx, tx, `
		WITH touched AS (
			SELECT *, sources <@ $6::text[] AS whole, gen_random_uuid() AS part FROM cases
			WHERE subject_id = ANY($1) AND closed_at IS NULL AND sources && $6::text[] ORDER BY subject_id FOR UPDATE
		), ended AS (
			UPDATE cases SET closed_at = $2, outcome = $3, decided_by = $4, note = $5
			WHERE id IN (SELECT id FROM touched WHERE whole) RETURNING id
		), parted AS (
			INSERT INTO cases (id, subject_id, link_id, tenant_id, held_entry, severity, sources, opened_at,
				closed_at, outcome, decided_by, note)
			SELECT part, subject_id, link_id, tenant_id, held_entry, severity,
				ARRAY(SELECT unnest(sources) INTERSECT SELECT unnest($6::text[]) ORDER BY 1), opened_at, $2, $3, $4, $5
			FROM touched WHERE NOT whole RETURNING id
		), kept AS (
			UPDATE cases SET sources = ARRAY(SELECT unnest(sources) EXCEPT SELECT unnest($6::text[]) ORDER BY 1)
			WHERE id IN (SELECT id FROM touched WHERE NOT whole)
		), moved AS (
			UPDATE findings f SET case_id = t.part FROM touched t
			WHERE f.case_id = t.id AND NOT t.whole AND f.source = ANY($6::text[])
		)
		TABLE ended UNION ALL TABLE parted`, subjects, s.Now(), c.outcome, access.Actor(ctx), c.note, c.answers)
	if err != nil || len(closed) == 0 {
		return err
	}
	if err := s.tellWhoAsked(ctx, tx, closed, c.outcome); err != nil {
		return err
	}
	return tx.Write(ctx, `
		UPDATE findings SET contact = NULL, expires_at = NULL, ask_at = NULL
		WHERE case_id = ANY($1) AND num_nonnulls(contact, expires_at, ask_at) > 0`, closed)
}

// closeUnblocked is for links whose block has gone with its cause, on which nobody has judged the links themselves.
func (s *Service) closeUnblocked(ctx context.Context, tx *store.Tx, links []uuid.UUID, why string) error {
	return s.close(ctx, tx, links, closing{Reinstate, why, []Source{Feed, Appeal}})
}

// tellWhoAsked goes by how things stand now. An owner hears of a lifted block or of trust from the action itself.
func (s *Service) tellWhoAsked(ctx context.Context, tx *store.Tx, cases []uuid.UUID, outcome Action) error {
	waiting, err := store.Rows[struct {
		Tenant, Key   uuid.UUID
		Link, Contact *string
		Stopped       bool
	}](ctx, tx, `
		SELECT DISTINCT c.tenant_id, CASE WHEN f.key = ANY($2) THEN f.key ELSE c.id END, l.hostname || '/' || l.code,
			f.contact, CASE WHEN l.id IS NULL THEN t.suspended_at IS NOT NULL ELSE l.block_reason IS NOT NULL END
		FROM cases c JOIN findings f ON f.case_id = c.id JOIN tenants t ON t.id = c.tenant_id
			LEFT JOIN links l ON l.id = c.link_id
		WHERE c.id = ANY($1) AND f.source IN ('appeal', 'request')`, cases, []uuid.UUID{ownersAppeal, trustRequest})
	for i := 0; i < len(waiting) && err == nil; i++ {
		one, what := waiting[i], "your workspace"
		if one.Link != nil {
			what = *one.Link
		}
		switch {
		case one.Key == trustRequest && outcome == Dismiss:
			err = s.Mail.EnqueueToAdmins(ctx, tx, one.Tenant, trustMail(one.Tenant, false))
		case one.Key == ownersAppeal && one.Stopped:
			err = s.Mail.EnqueueToAdmins(ctx, tx, one.Tenant, appealRefusedMail(one.Tenant, what))
		case one.Key != ownersAppeal && one.Contact != nil:
			err = s.Mail.Enqueue(ctx, tx, appellantMail(*one.Contact, one.Link, one.Stopped))
		}
	}
	return err
}

// overrule keeps the signals that an analyst has seen from being raised again. After a reinstatement, nothing that any
// feed has said of the link blocks it again either.
func overrule(ctx context.Context, tx *store.Tx, link uuid.UUID, outcome Action) error {
	return tx.Write(ctx, `
		INSERT INTO clearances (link_id, key)
		SELECT c.link_id, f.key FROM cases c JOIN findings f ON f.case_id = c.id
		WHERE c.link_id = $1 AND (f.source = 'signal' OR (f.source = 'feed' AND $2 = 'reinstate'))
		ON CONFLICT DO NOTHING`, link, outcome)
}
