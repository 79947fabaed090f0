package clickid_test

import (
	"bytes"
	"math/rand/v2"
	"regexp"
	"testing"
	"time"

	"github.com/google/uuid"
	"github.com/stretchr/testify/require"

	"waypost/internal/edge/clickid"
)

var (
	key   = bytes.Repeat([]byte{1}, clickid.KeySize)
	click = clickid.Click{
		At: time.UnixMicro(1_900_000_000_123_456).UTC(), Link: uuid.UUID{1, 15: 2}, Variant: 3, Scanned: true,
		Country: [2]byte{'G', 'H'},
	}
)

func TestAnIDOpensOnlyWholeAndWithItsKey(t *testing.T) {
	var sealer clickid.Sealer
	id := sealer.Seal(key, &click)
	require.Regexp(t, `^[\w-]{64}$`, id)
	require.NotEqual(t, id[16:], sealer.Seal(key, &click)[16:], "two IDs show nothing in common")
	opened, ok := clickid.Open(key, id)
	require.True(t, ok)
	require.Equal(t, click, opened)

	_, ok = clickid.Open(bytes.Repeat([]byte{2}, clickid.KeySize), id)
	require.False(t, ok)
	chance := rand.New(rand.NewPCG(1, 1))
	for place := range len(id) {
		forged := []byte(id)
		for forged[place] == id[place] {
			forged[place] = byte('a' + chance.IntN(26))
		}
		for _, wrong := range []string{string(forged), id[:place]} {
			_, ok := clickid.Open(key, wrong)
			require.False(t, ok, wrong)
		}
	}
}

func TestTheIDEndsTheQuery(t *testing.T) {
	var sealer clickid.Sealer
	for location, want := range map[string]string{
		"https://a.example/":                            "https://a.example/?wp_click=ID",
		"https://a.example/?":                           "https://a.example/?wp_click=ID",
		"https://a.example/?a=1&#top?x":                 "https://a.example/?a=1&wp_click=ID#top?x",
		"https://a.example/#/app?b=2":                   "https://a.example/?wp_click=ID#/app?b=2",
		"https://a.example/?wp_click=old&my_wp_click=1": "https://a.example/?my_wp_click=1&wp_click=ID",
	} {
		got := regexp.MustCompile(`[\w-]{64}`).ReplaceAll(sealer.AddTo([]byte(location), key, &click), []byte("ID"))
		require.Equal(t, want, string(got))
	}
}
