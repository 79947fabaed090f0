package routing

import (
	"github.com/alexedwards/argon2id"
	"golang.org/x/text/unicode/norm"
)

// MaxPasswordChars bounds a link's password.
const MaxPasswordChars = 256

// passwordCost is the one of OWASP's argon2id settings that takes the least memory, since nodes pay it.
var passwordCost = &argon2id.Params{Memory: 7 * 1024, Iterations: 5, Parallelism: 1, SaltLength: 16, KeyLength: 32}

// HashPassword is slow, so its callers cap how many run at once. Normalising lets a password be typed on any keyboard.
func HashPassword(password string) (string, error) {
	return argon2id.CreateHash(norm.NFKC.String(password), passwordCost)
}

// PasswordMatches is as slow as HashPassword.
func PasswordMatches(hash, password string) bool {
	matches, err := argon2id.ComparePasswordAndHash(norm.NFKC.String(password), hash)
	return matches && err == nil
}

// IsPasswordHash reports whether HashPassword could have made it. One of another cost could exhaust a node.
func IsPasswordHash(hash string) bool {
	cost, _, _, err := argon2id.DecodeHash(hash)
	return err == nil && *cost == *passwordCost
}

// WithholdPassword leaves a word that no import accepts, so that no link comes back without its password. The routing
// may be nil.
func (p *Options) WithholdPassword() {
	if p != nil && p.PasswordHash != "" {
		p.PasswordHash = "withheld"
	}
}
