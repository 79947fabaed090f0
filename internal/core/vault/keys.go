package vault

import (
	"errors"
	"io"
	"strings"

	"filippo.io/age"
)

// The keys are long and random, so stretching them further would only slow each entry of the journal.
const scryptWork = 10

// ErrWrongKey means that a file was encrypted under none of the keys.
var ErrWrongKey = errors.New("no key fits: set WAYPOST_BACKUP_KEY to the recovery key of the installation that made it")

// Keys are age passphrases. The first encrypts, and any decrypts.
type Keys []string

// ParseKeys reads keys with commas between them.
func ParseKeys(list string) (keys Keys) {
	for key := range strings.SplitSeq(list, ",") {
		if key = strings.TrimSpace(key); key != "" {
			keys = append(keys, key)
		}
	}
	return keys
}

// Encrypt returns a writer whose Close ends the file.
func (k Keys) Encrypt(to io.Writer) (io.WriteCloser, error) {
	if len(k) == 0 {
		return nil, errors.New("WAYPOST_BACKUP_KEY is not set, and a backup is always encrypted")
	}
	recipient, err := age.NewScryptRecipient(k[0])
	if err != nil {
		return nil, err
	}
	recipient.SetWorkFactor(scryptWork)
	return age.Encrypt(to, recipient)
}

// Decrypt returns a reader that fails where the file is damaged or cut short.
func (k Keys) Decrypt(from io.Reader) (io.Reader, error) {
	if len(k) == 0 {
		return nil, ErrWrongKey
	}
	identities := make([]age.Identity, len(k))
	for i, key := range k {
		identity, err := age.NewScryptIdentity(key)
		if err != nil {
			return nil, err
		}
		identities[i] = identity
	}
	plain, err := age.Decrypt(from, identities...)
	if _, wrong := errors.AsType[*age.NoIdentityMatchError](err); wrong {
		return nil, ErrWrongKey
	}
	return plain, err
}
