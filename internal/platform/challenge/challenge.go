// Package challenge owns the proof of work (ALTCHA) that a browser does before an action that is
// cheap to abuse. Issuing one stores nothing, and a solution is good once.
package challenge

import (
	"context"
	"encoding/base64"
	"encoding/json"
	"errors"
	"fmt"
	"slices"
	"strconv"
	"strings"
	"time"

	altcha "github.com/altcha-org/altcha-lib-go"

	"waypost/internal/core/fault"
	"waypost/internal/core/keyring"
	"waypost/internal/platform/store"
)

// Header carries a solution: ALTCHA's payload, which is JSON in base64.
const Header = "Waypost-Challenge"

const (
	lifetime = 10 * time.Minute
	// A spent challenge is kept this much longer, for a server whose clock is behind.
	clockSkew       = 10 * time.Minute
	keyPurpose      = "challenge"
	maxDifficulty   = 10_000_000
	maxPayloadBytes = 1 << 10
)

// Settings say how much work is asked for.
type Settings struct {
	// Difficulty is the most hashes that a solution takes. 0 turns challenges off.
	Difficulty int `env:"CHALLENGE_DIFFICULTY" envDefault:"50000"`
}

// Check refuses more work than a phone could do in time.
func (s Settings) Check() error {
	if s.Difficulty < 0 || s.Difficulty > maxDifficulty {
		return fmt.Errorf("WAYPOST_CHALLENGE_DIFFICULTY must be between 0 and %d", maxDifficulty)
	}
	return nil
}

// Service issues challenges and spends their solutions.
type Service struct {
	Settings
	Store *store.Store
	Keys  *keyring.Keyring
	Now   func() time.Time
}

// Challenge asks for the number, up to MaxNumber, that follows Salt in the text whose hash is Challenge.
type Challenge struct {
	Algorithm, Challenge string
	MaxNumber            int
	Salt, Signature      string
}

// Issue returns a new challenge. With challenges off, its MaxNumber and its answer are 0.
func (s *Service) Issue() (Challenge, error) {
	if s.Keys.Empty() {
		return Challenge{}, errors.New("no key to sign a challenge with")
	}
	options := altcha.ChallengeOptions{
		Algorithm: altcha.SHA256, MaxNumber: int64(s.Difficulty),
		HMACKey: string(s.Keys.Derive(keyPurpose)[0]), Expires: new(s.Now().Add(lifetime)),
	}
	if s.Difficulty == 0 { // The library would take that for its own default.
		options.Number = new(int64)
	}
	made, err := altcha.CreateChallenge(options)
	return Challenge{made.Algorithm, made.Challenge, s.Difficulty, made.Salt, made.Signature}, err
}

type solutionKey struct{}

// WithSolution notes the value of a request's Header.
func WithSolution(ctx context.Context, payload string) context.Context {
	return context.WithValue(ctx, solutionKey{}, payload)
}

var errRequired = fault.New(fault.ChallengeRequired,
	"This needs a newly solved challenge, in the %s header. Try again.", Header)

// Require spends the request's solution, or fails with fault.ChallengeRequired.
func (s *Service) Require(ctx context.Context) error {
	if s.Difficulty == 0 {
		return nil
	}
	payload, _ := ctx.Value(solutionKey{}).(string)
	challenge, expiry, ok := s.verify(payload)
	if !ok || !s.Now().Before(expiry) {
		return errRequired
	}
	spent, err := s.Store.Exec(ctx, `INSERT INTO spent_challenges (challenge, expires_at) VALUES ($1, $2)
		ON CONFLICT DO NOTHING`, challenge, expiry)
	if err != nil {
		return fmt.Errorf("spend a challenge: %w", err)
	}
	if spent.RowsAffected() == 0 {
		return errRequired
	}
	return nil
}

func (s *Service) verify(payload string) (challenge string, expiry time.Time, ok bool) {
	if len(payload) > maxPayloadBytes {
		return "", time.Time{}, false
	}
	var solution altcha.Payload
	text, err := base64.StdEncoding.DecodeString(payload)
	// The hash covers salt and number run together. The salt's last character fixes where they meet,
	// so that no digit can be moved from the number to the expiry.
	if err != nil || json.Unmarshal(text, &solution) != nil || !strings.HasSuffix(solution.Salt, "&") {
		return "", time.Time{}, false
	}
	signed := slices.ContainsFunc(s.Keys.Derive(keyPurpose), func(key []byte) bool {
		valid, err := altcha.VerifySolutionSafe(solution, string(key), false) // Its expiry check reads the real clock.
		return valid && err == nil
	})
	seconds, err := strconv.ParseInt(altcha.ExtractParams(solution).Get("expires"), 10, 64)
	return solution.Challenge, time.Unix(seconds, 0), signed && err == nil
}

// Purge forgets the spent challenges that have expired.
func (s *Service) Purge(ctx context.Context) error {
	_, err := s.Store.Exec(ctx, `DELETE FROM spent_challenges WHERE expires_at < $1`, s.Now().Add(-clockSkew))
	return err
}
