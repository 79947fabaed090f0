// Package codes owns the spelling of short codes and hostnames: how a code is
// generated, read from a request and compared. Both planes share it, so that
// they always agree on what matches.
package codes

import "crypto/rand"

const (
	alphabet = "0123456789ABCDEFGHIJKLMNOPQRSTUVWXYZabcdefghijklmnopqrstuvwxyz"
	// easyAlphabet leaves out 0, 1, i, l and o, which people take for each other.
	easyAlphabet = "23456789abcdefghjkmnpqrstuvwxyz"
)

// Generate returns a uniformly random base62 code of the given length.
func Generate(length int) string { return draw(alphabet, length) }

// GenerateEasy is Generate for a code that will be typed from print.
func GenerateEasy(length int) string { return draw(easyAlphabet, length) }

func draw(from string, length int) string {
	// Bytes from here up would favour the start of the alphabet.
	unbiasedBelow := 256 - 256%len(from)
	code := make([]byte, 0, length)
	var random [32]byte
	for len(code) < length {
		_, _ = rand.Read(random[:]) // Documented never to fail.
		for _, b := range random {
			if int(b) < unbiasedBelow && len(code) < length {
				code = append(code, from[int(b)%len(from)])
			}
		}
	}
	return string(code)
}
