package certificates

import (
	"context"
	"crypto"
	"crypto/ecdsa"
	"crypto/elliptic"
	"crypto/rand"
	"crypto/x509"
	"errors"
	"fmt"

	"github.com/jackc/pgx/v5"

	"waypost/internal/core/access"
	"waypost/internal/platform/publisher"
	"waypost/internal/platform/store"
)

var errNoKey = errors.New("no key in WAYPOST_CERTIFICATE_KEY fits")

func hostPurpose(hostname string) string { return "certificate " + hostname }

func accountPurpose(directory string) string { return "acme account " + directory }

func (s *Service) newSealedKey(purpose string) ([]byte, error) {
	key, err := ecdsa.GenerateKey(elliptic.P256(), rand.Reader)
	if err != nil {
		return nil, err
	}
	return s.seal(purpose, key)
}

func (s *Service) seal(purpose string, key crypto.PrivateKey) ([]byte, error) {
	der, err := x509.MarshalPKCS8PrivateKey(key)
	if err != nil {
		return nil, err
	}
	return s.Settings.Key.Seal(purpose, der)
}

func (s *Service) open(purpose string, sealed []byte) (crypto.Signer, error) {
	der, _, err := s.Settings.Key.Open(purpose, sealed)
	if err != nil {
		return nil, fmt.Errorf("%s: %w", purpose, errNoKey)
	}
	key, err := x509.ParsePKCS8PrivateKey(der)
	signer, ok := key.(crypto.Signer)
	if !ok {
		return nil, fmt.Errorf("%s: not a private key: %w", purpose, err)
	}
	return signer, nil
}

// Reseal puts every private key under the first of WAYPOST_CERTIFICATE_KEY, so that the others can be dropped.
func (s *Service) Reseal(ctx context.Context) error {
	ctx = access.AcrossTenants(ctx)
	type sealedKey struct {
		Name      string
		Sealed    []byte
		OfAccount bool
	}
	rows, _ := s.store.Query(ctx, `
		SELECT hostname, sealed_key, false FROM hosts WHERE sealed_key IS NOT NULL
		UNION ALL SELECT directory, sealed_key, true FROM acme_accounts`)
	keys, err := pgx.CollectRows(rows, pgx.RowToStructByPos[sealedKey])
	if err != nil {
		return err
	}
	var resealed, unreadable int
	for _, key := range keys {
		purpose, replace := hostPurpose(key.Name), s.replaceHostKey
		if key.OfAccount {
			purpose, replace = accountPurpose(key.Name), s.replaceAccountKey
		}
		der, stale, err := s.Settings.Key.Open(purpose, key.Sealed)
		if err != nil {
			unreadable++
		}
		if err != nil || !stale {
			continue
		}
		fresh, err := s.Settings.Key.Seal(purpose, der)
		if err != nil {
			return err
		}
		if err := replace(ctx, key.Name, key.Sealed, fresh); err != nil {
			return err
		}
		resealed++
	}
	if unreadable > 0 {
		return fmt.Errorf("%w %d of %d private keys", errNoKey, unreadable, len(keys))
	}
	if resealed > 0 {
		s.log.InfoContext(ctx, "every private key is now under the first certificate key", "resealed", resealed)
	}
	return nil
}

func (s *Service) replaceAccountKey(ctx context.Context, directory string, old, fresh []byte) error {
	_, err := s.store.Exec(ctx, `
		UPDATE acme_accounts SET sealed_key = $3 WHERE directory = $1 AND sealed_key = $2`, directory, old, fresh)
	return err
}

// replaceHostKey leaves alone a key that a renewal has changed meanwhile.
func (s *Service) replaceHostKey(ctx context.Context, hostname string, old, fresh []byte) error {
	var change publisher.Change
	err := s.store.InTx(ctx, func(tx *store.Tx) (err error) {
		change, err = changeHost(ctx, tx, hostname,
			`sealed_key = CASE WHEN sealed_key = $2 THEN $3 ELSE sealed_key END`, old, fresh)
		return err
	})
	if err == nil {
		s.publisher.Deliver(ctx, change)
	}
	return err
}
