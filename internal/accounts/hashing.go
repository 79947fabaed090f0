package accounts

import (
	"context"
	"runtime"
	"time"
	"unicode/utf8"

	"github.com/alexedwards/argon2id"
	"golang.org/x/text/unicode/norm"

	"waypost/internal/fault"
)

const (
	minPasswordChars = 10
	maxPasswordChars = 256
	longestHashWait  = 5 * time.Second
)

// hashCost is OWASP's recommendation for argon2id.
var hashCost = &argon2id.Params{Memory: 19 * 1024, Iterations: 2, Parallelism: 1, SaltLength: 16, KeyLength: 32}

// hashSlots keeps a flood of sign-ins from taking every core, or much memory.
var hashSlots = make(chan struct{}, max(1, min(8, runtime.GOMAXPROCS(0)/2)))

func withHashSlot(ctx context.Context, work func() error) error {
	select {
	case hashSlots <- struct{}{}:
		defer func() { <-hashSlots }()
		return work()
	case <-time.After(longestHashWait):
		return fault.New(fault.Unavailable, "Many people are signing in just now. Try again.")
	case <-ctx.Done():
		return ctx.Err()
	}
}

// hashPassword refuses a password that is too short or too long. Normalising lets it be typed on any keyboard.
func hashPassword(ctx context.Context, field, password string) (hash string, err error) {
	if length := utf8.RuneCountInString(password); length < minPasswordChars || length > maxPasswordChars {
		return "", fault.At(field, fault.InvalidInput, "A password must be %d to %d characters long.", minPasswordChars, maxPasswordChars)
	}
	err = withHashSlot(ctx, func() error {
		hash, err = argon2id.CreateHash(norm.NFKC.String(password), hashCost)
		return err
	})
	return hash, err
}

// passwordMatches takes as long with no hash as with one, so that time does not show who has an account.
func passwordMatches(ctx context.Context, hash *string, password string) (matches bool, err error) {
	if utf8.RuneCountInString(password) > maxPasswordChars {
		return false, nil
	}
	err = withHashSlot(ctx, func() error {
		if hash == nil {
			_, err = argon2id.CreateHash(password, hashCost)
		} else {
			matches, err = argon2id.ComparePasswordAndHash(norm.NFKC.String(password), *hash)
		}
		return err
	})
	return matches, err
}
