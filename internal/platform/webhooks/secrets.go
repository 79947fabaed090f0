package webhooks

import (
	"context"
	"crypto/hmac"
	"crypto/rand"
	"crypto/sha256"
	"encoding/base64"
	"errors"
	"slices"
	"strings"
	"time"

	"github.com/google/uuid"

	"waypost/ent"
	"waypost/internal/core/access"
	"waypost/internal/core/fault"
	"waypost/internal/platform/audit"
	"waypost/internal/platform/store"
)

const (
	secretPrefix  = "whsec_"
	secretBytes   = 32
	secretPurpose = "webhook secret"
	// oldSecretLifetime is how long a receiver has to take up a new secret.
	oldSecretLifetime = day
)

func (s *Service) newSecret() (shown string, sealed []byte, err error) {
	key := make([]byte, secretBytes)
	_, _ = rand.Read(key) // It never fails.
	sealed, err = s.Keys.Seal(secretPurpose, key)
	return secretPrefix + base64.StdEncoding.EncodeToString(key), sealed, err
}

// repeatWithin is how long a creation can be repeated for its secret.
const repeatWithin = time.Hour

func (s *Service) secretAgain(earlier *ent.WebhookEndpoint, asked Endpoint) (string, error) {
	if earlier.URL != asked.URL || earlier.Description != asked.Description ||
		!slices.Equal(earlier.Events, namesOf(asked.Events)) || earlier.OldSecretUntil != nil ||
		s.Now().Sub(earlier.CreatedAt) > repeatWithin {
		return "", fault.At("idempotencyKey", fault.IdempotencyConflict,
			"This key has already made a webhook. Look for it in the list.")
	}
	key, _, err := s.Keys.Open(secretPurpose, earlier.Secret)
	return secretPrefix + base64.StdEncoding.EncodeToString(key), err
}

// RotateSecret returns a new secret. For a day, requests are signed with the one before it as well.
func (s *Service) RotateSecret(ctx context.Context, id uuid.UUID) (_ Endpoint, secret string, err error) {
	secret, sealed, err := s.newSecret()
	if err == nil {
		err = s.change(ctx, id, audit.WebhookRotate, func(was *ent.WebhookEndpoint, update *ent.WebhookEndpointUpdate) {
			update.SetPreviousSecret(was.Secret).SetOldSecretUntil(s.Now().Add(oldSecretLifetime)).SetSecret(sealed)
		})
	}
	if err != nil {
		return Endpoint{}, "", err
	}
	endpoint, err := s.Get(ctx, id)
	return endpoint, secret, err
}

// sign gives the webhook-signature header of Standard Webhooks.
func sign(keys [][]byte, id, timestamp, payload string) string {
	signatures := make([]string, len(keys))
	for i, key := range keys {
		mac := hmac.New(sha256.New, key)
		mac.Write([]byte(id + "." + timestamp + "." + payload))
		signatures[i] = "v1," + base64.StdEncoding.EncodeToString(mac.Sum(nil))
	}
	return strings.Join(signatures, " ")
}

// Reseal moves the secrets to the newest key, so that an old one can be dropped.
func (s *Service) Reseal(ctx context.Context) error {
	ctx = access.AcrossTenants(ctx)
	return errors.Join(s.reseal(ctx, "secret"), s.reseal(ctx, "old_secret"))
}

func (s *Service) reseal(ctx context.Context, column string) error {
	rows, err := store.Rows[struct {
		ID     uuid.UUID
		Sealed []byte
	}](ctx, s.Store, `SELECT id, `+column+` FROM webhook_endpoints WHERE `+column+` <> ''`)
	for _, row := range rows {
		key, stale, unreadable := s.Keys.Open(secretPurpose, row.Sealed)
		if unreadable != nil {
			err = unreadable
		}
		if unreadable != nil || !stale {
			continue
		}
		sealed, err := s.Keys.Seal(secretPurpose, key)
		if err != nil {
			return err
		}
		if _, err := s.Store.Exec(ctx, `UPDATE webhook_endpoints SET `+column+` = $3 WHERE id = $1 AND `+column+
			` = $2`, row.ID, row.Sealed, sealed); err != nil {
			return err
		}
	}
	return err
}
