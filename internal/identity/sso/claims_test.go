package sso

import (
	"testing"

	"github.com/stretchr/testify/require"
)

func TestGoogleVouchesOnlyForItsOwnAddresses(t *testing.T) {
	require.Empty(t, claims{Email: "ama@gmail.com", Verified: true}.doubt(googleIssuer))
	require.Empty(t, claims{Email: "ama@acme.example", Verified: true, Workspace: "acme.example"}.doubt(googleIssuer))
	require.NotEmpty(t, claims{Email: "ama@acme.example", Verified: true}.doubt(googleIssuer))
}

func TestEntraNeedsADirectory(t *testing.T) {
	require.ErrorContains(t,
		Settings{Issuer: "https://login.microsoftonline.com/common/v2.0", ClientID: "a"}.Check(), "TENANT-ID")
}
