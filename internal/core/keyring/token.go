package keyring

import (
	"crypto/sha256"
	"time"

	"github.com/golang-jwt/jwt/v5"
)

// Sign returns a JWT that Verify accepts for this purpose and no other.
func (k *Keyring) Sign(purpose string, claims jwt.Claims) (string, error) {
	if k.Empty() {
		return "", ErrNoKey
	}
	return jwt.NewWithClaims(jwt.SigningMethodHS256, claims).SignedString(k.Derive(purpose)[0])
}

// Verify fills in the claims of a token that a key of the ring signed and that has not expired.
func (k *Keyring) Verify(purpose, token string, now time.Time, claims jwt.Claims) error {
	var keys jwt.VerificationKeySet
	for _, key := range k.Derive(purpose) {
		keys.Keys = append(keys.Keys, key)
	}
	_, err := jwt.ParseWithClaims(token, claims, func(*jwt.Token) (any, error) { return keys, nil },
		jwt.WithValidMethods([]string{jwt.SigningMethodHS256.Alg()}), jwt.WithExpirationRequired(),
		jwt.WithStrictDecoding(),
		jwt.WithTimeFunc(func() time.Time { return now }))
	return err
}

// Fingerprint is what is stored of a random secret. A fast hash is enough, since it is not a password.
func Fingerprint(secret string) []byte {
	sum := sha256.Sum256([]byte(secret))
	return sum[:]
}
