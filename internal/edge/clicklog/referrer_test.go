package clicklog

import (
	"testing"

	"github.com/stretchr/testify/require"
)

func TestAReferrerKeepsOnlyItsOrigin(t *testing.T) {
	for referrer, want := range map[string]string{
		"https://mail.example/reset/abc?token=x": "https://mail.example",
		"https://mail.example:8443?token=x":      "https://mail.example:8443",
		"https://mail.example#token":             "https://mail.example",
		"https://user:pw@mail.example/a@b":       "mail.example",
		`https://mail.example\@other.example`:    "https://mail.example",
		"android-app://org.mail/":                "android-app://org.mail",
		"mail.example?to=https://other.example":  "mail.example",
		"mail.example/out/https://other.example": "mail.example",
		"/inbox":                                 "",
		"":                                       "",
	} {
		require.Equal(t, want, string(ReferrerOrigin([]byte(referrer))), referrer)
	}
}
