// Package codes owns the spelling of short codes and hostnames: how a code is
// generated, read from a request and compared. Both planes share it, so that
// they always agree on what matches.
package codes

import "crypto/rand"

const (
	alphabet = "0123456789ABCDEFGHIJKLMNOPQRSTUVWXYZabcdefghijklmnopqrstuvwxyz"
	// Bytes from here up would favour the start of the alphabet.
	unbiasedBelow = 256 - 256%len(alphabet)
)

// Generate returns a uniformly random base62 code of the given length.
func Generate(length int) string {
	code := make([]byte, 0, length)
	var random [32]byte
	for len(code) < length {
		_, _ = rand.Read(random[:]) // Documented never to fail.
		for _, b := range random {
			if int(b) < unbiasedBelow && len(code) < length {
				code = append(code, alphabet[int(b)%len(alphabet)])
			}
		}
	}
	return string(code)
}
