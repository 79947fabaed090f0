package codes

import (
	"testing"

	"github.com/stretchr/testify/require"
)

func TestReadable(t *testing.T) {
	for stored, want := range map[string]string{
		"https://xn--zrich-kva.example/caf%C3%A9":  "https://zürich.example/café",
		"http://xn--zrich-kva.example:81/a%20b%3F": "http://zürich.example:81/a%20b%3F",
		"https://go.example/%F0%9F%8D%95":          "https://go.example/🍕",
		"https://go.example/a%E2%80%AEb":           "https://go.example/a%E2%80%AEb",
		"http://[::1]:81/xn--zrich-kva":            "http://[::1]:81/xn--zrich-kva",
	} {
		require.Equal(t, want, Readable(stored))
	}
}
