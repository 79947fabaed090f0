package abuse

import (
	"cmp"
	"context"
	"strings"
	"time"

	"github.com/google/uuid"

	"waypost/internal/platform/publisher"
	"waypost/internal/platform/store"
)

// Ruled is what an analyst's action came to.
type Ruled struct {
	// Within is how soon visitors see it, if they do.
	Within time.Duration
	// Summary says what changed, and what was left as it was.
	Summary string
}

// condition is what analysts have done to a link and its tenant, or to a tenant alone.
type condition struct {
	// Reason is empty unless the link is blocked.
	Reason                                          string
	IsLink, Suspended, OffByOwner, Deleted, HasCase bool
}

func conditionOf(ctx context.Context, tx *store.Tx, subject uuid.UUID) (c condition, err error) {
	err = tx.QueryRow(ctx, `
		SELECT coalesce(l.block_reason, ''), l.id IS NOT NULL, t.suspended_at IS NOT NULL,
			coalesce(l.deactivated, false) OR l.deleted_at IS NOT NULL, t.deleted_at IS NOT NULL,
			EXISTS (SELECT FROM cases WHERE subject_id = s.id AND closed_at IS NULL)
		FROM (SELECT $1::uuid AS id) s LEFT JOIN links l ON l.id = s.id
			LEFT JOIN tenants t ON t.id = coalesce(l.tenant_id, s.id)`, subject).
		Scan(&c.Reason, &c.IsLink, &c.Suspended, &c.OffByOwner, &c.Deleted, &c.HasCase)
	return c, err
}

// ruled is stop, with a summary that comes from the subject's condition before and after, not from what was meant.
func (s *Service) ruled(
	ctx context.Context, subject uuid.UUID, work func(*store.Tx) (publisher.Change, error),
) (result Ruled, err error) {
	result.Within, err = s.stop(ctx, func(tx *store.Tx) (change publisher.Change, err error) {
		before, err := conditionOf(ctx, tx, subject)
		if err != nil {
			return change, err
		}
		if change, err = work(tx); err != nil {
			return change, err
		}
		after, err := conditionOf(ctx, tx, subject)
		result.Summary = summary(before, after)
		return change, err
	})
	return result, err
}

func summary(before, after condition) string {
	var sentences []string
	say := func(holds bool, sentence string) {
		if holds {
			sentences = append(sentences, sentence)
		}
	}
	lifted := before.Reason != "" && after.Reason == ""
	say(after.Reason != "" && after.Reason != before.Reason,
		"The link is now blocked for "+blockedFor[after.Reason]+".")
	say(after.Reason != "" && after.Reason == before.Reason, "The link was blocked already, and stays so.")
	say(lifted, "The link’s block is lifted.")
	say(lifted && after.Deleted, "It stays off, since its workspace is deleted.")
	say(lifted && after.OffByOwner && !after.Deleted, "It stays off, as its owner left it.")
	say(after.Suspended && !before.Suspended, "The workspace is now suspended.")
	say(after.Suspended && before.Suspended, "The workspace was suspended already, and its links stay stopped.")
	say(before.Suspended && !after.Suspended, "The workspace’s suspension is lifted.")
	say(before.HasCase && !after.HasCase, "The case is closed.")
	say(after.HasCase, "Its case stays open, for what this does not answer.")
	return cmp.Or(strings.Join(sentences, " "), "Nothing has changed.")
}
