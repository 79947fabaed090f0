package accounts

import (
	"cmp"
	"context"
	"runtime"
	"time"
	"unicode/utf8"

	"github.com/alexedwards/argon2id"
	"golang.org/x/text/unicode/norm"

	"waypost/internal/core/fault"
	"waypost/internal/platform/fair"
)

const (
	minPasswordChars = 10
	maxPasswordChars = 256
	longestHashWait  = 5 * time.Second
)

var errManySigningIn = fault.New(fault.Unavailable, "Many people are signing in just now. Try again.")

// HashCost is OWASP's recommendation for argon2id. Only tests change it.
var HashCost = &argon2id.Params{Memory: 19 * 1024, Iterations: 2, Parallelism: 1, SaltLength: 16, KeyLength: 32}

var hashesAtOnce = max(1, min(8, runtime.GOMAXPROCS(0)/2))

// hashers keeps a flood of sign-ins from taking every core, much memory, or anyone else's turn.
var hashers = &fair.Pool{Name: "password checks", Size: hashesAtOnce, Share: max(1, hashesAtOnce/2), Queue: 64}

func withHashSlot(ctx context.Context, work func() error) error {
	waiting, cancel := context.WithTimeoutCause(ctx, longestHashWait, errManySigningIn)
	defer cancel()
	release, err := hashers.Take(waiting, fair.Caller(ctx))
	if err != nil {
		return cmp.Or(context.Cause(waiting), err)
	}
	defer release()
	return work()
}

// hashPassword refuses a password that is too short or too long. Normalising lets it be typed on any keyboard.
func hashPassword(ctx context.Context, field, password string) (hash string, err error) {
	if length := utf8.RuneCountInString(password); length < minPasswordChars || length > maxPasswordChars {
		return "", fault.At(field, fault.InvalidInput, "A password must be %d to %d characters long.", minPasswordChars,
			maxPasswordChars)
	}
	err = withHashSlot(ctx, func() error {
		hash, err = argon2id.CreateHash(norm.NFKC.String(password), HashCost)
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
			_, err = argon2id.CreateHash(password, HashCost)
		} else {
			matches, err = argon2id.ComparePasswordAndHash(norm.NFKC.String(password), *hash)
		}
		return err
	})
	return matches, err
}
