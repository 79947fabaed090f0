// Package keyring owns the installation's secret keys, and what is signed or sealed with them.
// The first key is used for everything new; the others only open what they made, which is how a key is rotated.
package keyring

import (
	"bytes"
	"crypto/aes"
	"crypto/cipher"
	"crypto/hkdf"
	"crypto/sha256"
	"errors"
	"fmt"
	"strings"
)

const (
	minSecretLength = 32
	keyIDSize       = 4
)

// Keyring is a setting: secrets with commas between them, newest first.
type Keyring struct{ secrets [][]byte }

// ErrNoKey means that nothing in the ring opens the data.
var ErrNoKey = errors.New("no key in WAYPOST_SECRET_KEY fits")

// UnmarshalText never repeats a secret in its error.
func (k *Keyring) UnmarshalText(text []byte) error {
	k.secrets = nil
	for secret := range strings.SplitSeq(string(text), ",") {
		if secret = strings.TrimSpace(secret); len(secret) < minSecretLength {
			return fmt.Errorf("each key must be at least %d random characters", minSecretLength)
		}
		k.secrets = append(k.secrets, []byte(secret))
	}
	return nil
}

// Empty reports whether the setting was absent.
func (k *Keyring) Empty() bool { return len(k.secrets) == 0 }

// Derive returns one key per secret, newest first. Keys for different purposes are unrelated.
func (k *Keyring) Derive(purpose string) [][]byte {
	keys := make([][]byte, len(k.secrets))
	for i, secret := range k.secrets {
		keys[i], _ = hkdf.Key(sha256.New, secret, nil, "waypost "+purpose, 32) // Only a huge length fails.
	}
	return keys
}

// Seal encrypts and authenticates data for one purpose.
func (k *Keyring) Seal(purpose string, data []byte) ([]byte, error) {
	if k.Empty() {
		return nil, ErrNoKey
	}
	key := k.Derive(purpose)[0]
	return aead(key).Seal(keyID(key), nil, data, nil), nil
}

// Open undoes Seal. Stale says that an older key was needed, so the data should be sealed again.
func (k *Keyring) Open(purpose string, sealed []byte) (data []byte, stale bool, err error) {
	for i, key := range k.Derive(purpose) {
		if body, ok := bytes.CutPrefix(sealed, keyID(key)); ok {
			data, err = aead(key).Open(nil, nil, body, nil)
			return data, i > 0, err
		}
	}
	return nil, false, ErrNoKey
}

func keyID(key []byte) []byte {
	sum := sha256.Sum256(key)
	return sum[:keyIDSize:keyIDSize]
}

// Neither call can fail for a 32-byte key.
func aead(key []byte) cipher.AEAD {
	block, _ := aes.NewCipher(key)
	sealer, _ := cipher.NewGCMWithRandomNonce(block)
	return sealer
}
