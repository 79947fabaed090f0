package conversions

import (
	"context"
	"strconv"

	"waypost/internal/core/access"
	"waypost/internal/edge/codes"
	"waypost/internal/identity/apikeys"
	"waypost/internal/platform/audit"
	"waypost/internal/platform/store"
)

const publishableLength = 24

// Settings are a tenant's choices.
type Settings struct {
	FirstClick, TrackByDefault bool
	PublishableKey             *string
}

// Settings returns the caller's.
func (s *Service) Settings(ctx context.Context) (Settings, error) {
	if _, err := access.Require(ctx, access.LinksRead); err != nil {
		return Settings{}, err
	}
	return settingsIn(ctx, s.Store)
}

func settingsIn(ctx context.Context, db store.DB) (settings Settings, err error) {
	found, err := store.Rows[Settings](ctx, db, `
		SELECT first_click, track_by_default, publishable_key FROM conversion_settings`)
	if len(found) > 0 {
		settings = found[0]
	}
	return settings, err
}

// Configure changes those of the caller's choices that are given.
func (s *Service) Configure(ctx context.Context, firstClick, trackByDefault *bool) error {
	return s.change(ctx, audit.ConversionsUpdate, func(settings *Settings) {
		if firstClick != nil {
			settings.FirstClick = *firstClick
		}
		if trackByDefault != nil {
			settings.TrackByDefault = *trackByDefault
		}
	})
}

// RenewPublishableKey makes the key that the script sends, and ends any earlier one.
func (s *Service) RenewPublishableKey(ctx context.Context) error {
	return s.change(ctx, audit.PublishableKeyRenew, func(settings *Settings) {
		settings.PublishableKey = new(apikeys.PublishablePrefix + codes.Generate(publishableLength))
	})
}

func (s *Service) change(ctx context.Context, action audit.Action, edit func(*Settings)) error {
	caller, err := access.Require(ctx, access.SettingsWrite)
	if err != nil {
		return err
	}
	return s.inTurn(ctx, caller.TenantID, func(tx *store.Tx) error {
		before, err := settingsIn(ctx, tx)
		if err != nil {
			return err
		}
		after, event := before, audit.Event{Action: action}
		edit(&after)
		tx.Queue(ctx, `
			INSERT INTO conversion_settings VALUES ($1, $2, $3, $4)
			ON CONFLICT (tenant_id) DO UPDATE SET first_click = $2, track_by_default = $3, publishable_key = $4`,
			caller.TenantID, after.FirstClick, after.TrackByDefault, after.PublishableKey)
		credited := map[bool]string{true: "first", false: "last"}
		event.Changes.Note("credited click", credited[before.FirstClick], credited[after.FirstClick])
		event.Changes.Note("tracking by default", strconv.FormatBool(before.TrackByDefault),
			strconv.FormatBool(after.TrackByDefault))
		if before.FirstClick != after.FirstClick {
			if err := tx.Enqueue(ctx, RecreditJob{TenantID: caller.TenantID}); err != nil {
				return err
			}
		}
		return s.Audit.Record(ctx, tx, event)
	})
}
