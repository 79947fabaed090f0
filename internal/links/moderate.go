package links

import (
	"context"
	"net/url"
	"strings"

	"github.com/google/uuid"

	"waypost/ent"
	"waypost/ent/link"
	"waypost/ent/predicate"
	"waypost/internal/core/access"
	"waypost/internal/core/fault"
	"waypost/internal/edge/codes"
	"waypost/internal/edge/destination"
	"waypost/internal/platform/publisher"
	"waypost/internal/platform/store"
)

// Block is why a link is blocked. Its zero value is no block.
type Block struct {
	// Reason is one of projection.ReasonNames.
	Reason string
	// Credit names the feed whose word the block rests on, if one does.
	Credit string
}

// Moderated is what SetBlock did.
type Moderated struct {
	// Changed are the links whose block is now another, as they were before.
	Changed []*ent.Link
	// Change is for the caller to deliver once it has committed.
	Change publisher.Change
}

// SetBlock blocks any tenants' links, deleted or not, or lifts their blocks. It is the one path of
// both, and its caller checks the right to take it. Links that fail a condition are left alone.
func (s *Service) SetBlock(
	ctx context.Context, tx *store.Tx, ids []uuid.UUID, block Block, note string, only ...predicate.Link,
) (m Moderated, err error) {
	ctx = access.AcrossTenants(ctx)
	rows, err := tx.Ent.Link.Query().Where(append(only, link.IDIn(ids...))...).Order(link.ByID()).
		Modify(store.ForNoKeyUpdate).All(ctx)
	if err != nil {
		return m, err
	}
	var changed []uuid.UUID
	for _, before := range rows {
		after := *before
		after.BlockReason, after.BlockCredit = orNil(block.Reason), orNil(block.Credit)
		if publisher.Classify(before, &after) == publisher.Stop {
			m.Changed, changed = append(m.Changed, before), append(changed, before.ID)
		}
	}
	if len(rows) == 0 {
		return m, nil
	}
	// A repeat is delivered too, in case the first was not.
	m.Change = publisher.Change{Subject: publisher.Link, ID: rows[0].ID, Stop: true}
	for _, row := range rows[1:] {
		m.Change.More = append(m.Change.More, row.ID)
	}
	now := s.now()
	err = tx.Write(ctx, `
		UPDATE links SET block_reason = $2, block_credit = $3, moderation_note = $4, ever_stopped = true,
			version = version + 1, updated_at = $5
		WHERE id = ANY($1)`, changed, orNil(block.Reason), orNil(block.Credit), note, now)
	if err != nil {
		return m, err
	}
	if err := tx.Enqueue(ctx, m.Change); err != nil {
		return m, err
	}
	return m, s.announceBlock(ctx, tx, m.Changed, block, now)
}

func orNil(text string) *string {
	if text == "" {
		return nil
	}
	return &text
}

// ErrUnknownShortURL answers for an address that reaches no link.
var ErrUnknownShortURL = fault.At("shortUrl", fault.NotFound, "No link has this short URL.")

// ReachedBy finds the link that a visitor to the short URL would get.
func (s *Service) ReachedBy(ctx context.Context, shortURL string) (uuid.UUID, error) {
	parsed, err := destination.Parse(shortURL)
	if err != nil {
		return uuid.Nil, fault.At("shortUrl", fault.InvalidInput, "Enter the whole short link, such as %s/abc1234.",
			s.Domains.Shared().Origin)
	}
	withoutQuery, _, _ := strings.Cut(strings.ReplaceAll(parsed.Location, "#", "?"), "?")
	address, err := url.Parse(withoutQuery)
	if err != nil {
		return uuid.Nil, ErrUnknownShortURL
	}
	typed, ok := codes.FromPath(nil, []byte(address.EscapedPath()))
	if !ok {
		return uuid.Nil, ErrUnknownShortURL
	}
	for _, code := range []string{string(typed), string(codes.TrimTrailing(typed))} {
		holders, err := holdersOf(ctx, s.Store.Ent, parsed.Host, codes.Fold(code))
		if id := matching(holders, code); err != nil || id != uuid.Nil {
			return id, err
		}
	}
	return uuid.Nil, ErrUnknownShortURL
}
