package links

import (
	"context"
	"net/url"
	"strings"

	"github.com/google/uuid"

	"waypost/ent"
	"waypost/internal/access"
	"waypost/internal/audit"
	"waypost/internal/codes"
	"waypost/internal/destination"
	"waypost/internal/fault"
	"waypost/internal/projection"
)

// Block stops any tenant's link, deleted or not. Only Reinstate lifts it.
func (s *Service) Block(ctx context.Context, shortURL string, reason projection.Reason, note string) (Result, error) {
	return s.moderate(ctx, audit.LinkBlock, shortURL, new(projection.ReasonNames[reason]), note)
}

// Reinstate lifts a block. The link returns to the state that its owner left it in.
func (s *Service) Reinstate(ctx context.Context, shortURL, note string) (Result, error) {
	return s.moderate(ctx, audit.LinkReinstate, shortURL, nil, note)
}

func (s *Service) moderate(ctx context.Context, action audit.Action, shortURL string, reason *string, note string) (Result, error) {
	if _, err := access.Require(ctx, access.Moderate); err != nil {
		return Result{}, err
	}
	if err := fault.CheckText("note", note, maxNoteChars); err != nil {
		return Result{}, err
	}
	id, err := s.reachedBy(ctx, shortURL)
	if err != nil {
		return Result{}, err
	}
	return s.change(access.AcrossTenants(ctx), id, action, func(row *ent.Link) error {
		row.BlockReason, row.ModerationNote = reason, note
		return nil
	})
}

// reachedBy finds the link that a visitor to the short URL would get.
func (s *Service) reachedBy(ctx context.Context, shortURL string) (uuid.UUID, error) {
	parsed, err := destination.Parse(shortURL)
	if err != nil {
		return uuid.Nil, fault.At("shortUrl", fault.InvalidInput, "%s", err)
	}
	unknown := fault.At("shortUrl", fault.NotFound, "No link has this short URL.")
	withoutQuery, _, _ := strings.Cut(strings.ReplaceAll(parsed.Location, "#", "?"), "?")
	address, err := url.Parse(withoutQuery)
	if err != nil {
		return uuid.Nil, unknown
	}
	typed, ok := codes.FromPath(nil, []byte(address.EscapedPath()))
	if !ok {
		return uuid.Nil, unknown
	}
	for _, code := range []string{string(typed), string(codes.TrimTrailing(typed))} {
		holders, err := holdersOf(ctx, s.Store.Ent, parsed.Host, codes.Fold(code))
		if id := matching(holders, code); err != nil || id != uuid.Nil {
			return id, err
		}
	}
	return uuid.Nil, unknown
}
