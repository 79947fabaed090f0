package links

import (
	"bytes"
	"cmp"
	"context"
	"crypto/sha256"
	"encoding/json"
	"errors"
	"fmt"
	"maps"
	"slices"
	"strconv"
	"strings"
	"time"

	"github.com/google/uuid"

	"waypost/ent"
	"waypost/ent/idempotencykey"
	"waypost/ent/link"
	"waypost/internal/core/access"
	"waypost/internal/core/fault"
	"waypost/internal/platform/store"
)

const keyLifetime = 7 * 24 * time.Hour

var (
	errFirstUse = errors.New("the idempotency key has not been used")
	errKeyUsed  = fault.At("idempotencyKey", fault.IdempotencyConflict,
		"This key was already used for a different request.")
)

// replay returns the link that an earlier request with this key gave.
func (s *Service) replay(ctx context.Context, in CreateInput) (*ent.Link, error) {
	earlier, err := s.Store.Ent.IdempotencyKey.Query().Where(idempotencykey.Key(in.IdempotencyKey)).Only(ctx)
	switch {
	case ent.IsNotFound(err):
		return nil, errFirstUse
	case err != nil:
		return nil, err
	case !bytes.Equal(earlier.InputHash, in.hash()):
		return nil, errKeyUsed
	}
	if err := s.refuseOtherPassword(ctx, earlier, in.Password); err != nil {
		return nil, err
	}
	row, err := s.Store.Ent.Link.Query().Where(link.ID(earlier.LinkID), link.DeletedAtIsNil()).Only(ctx)
	if ent.IsNotFound(err) {
		return nil, fault.At("idempotencyKey", fault.NotFound, "The link that this key made has been deleted.")
	}
	return row, err
}

// refuseOtherPassword compares with the first request's password, since the link's may have been edited since.
// A key that has none stored goes by the link's.
func (s *Service) refuseOtherPassword(ctx context.Context, earlier *ent.IdempotencyKey, password string) error {
	if password == "" {
		return nil
	}
	var hash string
	err := s.Store.QueryRow(ctx, `
		SELECT coalesce(k.password_hash, l.plan->>'passwordHash', '')
		FROM idempotency_keys k JOIN links l ON l.id = k.link_id WHERE k.id = $1`, earlier.ID).Scan(&hash)
	if err != nil {
		return err
	}
	matches, err := passwordMatches(ctx, hash, password)
	if err == nil && !matches {
		return errKeyUsed
	}
	return err
}

// shareKey gives each input a key that names the whole call, so that any other call under the same key is refused.
func (s *Service) shareKey(ctx context.Context, bulk Bulk) error {
	if err := fault.CheckText("idempotencyKey", bulk.IdempotencyKey, maxKeyChars); err != nil ||
		bulk.IdempotencyKey == "" {
		return err
	}
	whole := sha256.New()
	for _, in := range bulk.Inputs {
		whole.Write(in.hash())
	}
	prefix := fmt.Sprintf("%s #%.8x ", bulk.IdempotencyKey, whole.Sum(nil))
	for i := range bulk.Inputs {
		bulk.Inputs[i].IdempotencyKey = cmp.Or(bulk.Inputs[i].IdempotencyKey, prefix+strconv.Itoa(i))
	}
	earlier, err := store.Column[string](ctx, s.Store, `
		SELECT key FROM idempotency_keys WHERE key > $1 || ' #' AND key < $1 || ' $' LIMIT 1`, bulk.IdempotencyKey)
	if len(earlier) > 0 && !strings.HasPrefix(earlier[0], prefix) {
		return errKeyUsed
	}
	return err
}

// keyed is a request and the link that answers it.
type keyed struct {
	in  CreateInput
	row *ent.Link
}

// claimKeys waits for any transaction that holds one of the same keys, and fails if that one commits.
func claimKeys(ctx context.Context, tx *store.Tx, all ...keyed) {
	var (
		ids, links      []uuid.UUID
		keys, passwords []string
		hashes          [][]byte
	)
	for _, one := range all {
		if one.in.IdempotencyKey != "" {
			ids, links = append(ids, uuid.Must(uuid.NewV7())), append(links, one.row.ID)
			keys, hashes = append(keys, one.in.IdempotencyKey), append(hashes, one.in.hash())
			passwords = append(passwords, routingOf(one.row).PasswordHash)
		}
	}
	if len(ids) > 0 { // The sub-selects hide the arrays' length, so that Postgres keeps one plan.
		tx.Queue(ctx, `
			INSERT INTO idempotency_keys (id, tenant_id, key, input_hash, link_id, created_at, password_hash)
			SELECT id, $1, key, hash, link, $2, nullif(password, '') FROM unnest((SELECT $3::uuid[]),
				(SELECT $4::text[]),
				(SELECT $5::bytea[]), (SELECT $6::uuid[]), (SELECT $7::text[])) claimed (id, key, hash, link,
					password)`,
			all[0].row.TenantID, all[0].row.CreatedAt, ids, keys, hashes, links, passwords)
	}
}

// hashedFirst is the order in which the stored hashes have these fields. Any other follows, by name.
var hashedFirst = strings.Fields(`url alias domain title expiresAt redirectStatus private reuseExisting startsAt
	clickCap rules variants expiredUrl password forwardQuery forwardPath card tags notes`)

func (in CreateInput) hash() []byte {
	in.ExpiresAt, in.StartsAt = inUTC(in.ExpiresAt), inUTC(in.StartsAt)
	in.Password = when(in.Password != "", "set") // A fast hash of it must not be stored.
	var fields map[string]json.RawMessage
	encoded, _ := json.Marshal(in) // Only a year past 9999 fails, and that is refused anyway.
	_ = json.Unmarshal(encoded, &fields)
	var members []string
	for _, name := range slices.Concat(hashedFirst, slices.Sorted(maps.Keys(fields))) {
		if value := fields[name]; value != nil {
			members = append(members, `"`+name+`":`+string(value))
			delete(fields, name)
		}
	}
	sum := sha256.Sum256([]byte("{" + strings.Join(members, ",") + "}"))
	return sum[:]
}

// ForgetOldKeys deletes the idempotency keys that are more than seven days old.
func (s *Service) ForgetOldKeys(ctx context.Context) error {
	_, err := s.Store.Ent.IdempotencyKey.Delete().Where(idempotencykey.CreatedAtLT(s.Now().Add(-keyLifetime))).
		Exec(access.AcrossTenants(ctx))
	return err
}
