package certificates_test

import (
	"testing"

	"github.com/stretchr/testify/require"

	"waypost/internal/core/settings"
	"waypost/internal/domains/certificates"
	"waypost/internal/testkit/pebbletest"
)

func TestAfterResealingTheOldKeyCanGo(t *testing.T) {
	t.Parallel()
	const newKey = "the key that takes over from the first"
	f := newManaged(t)
	issued := f.issue()
	first := f.trusted()
	version := func() int64 { return f.Count(`SELECT version FROM hosts WHERE hostname = $1`, host) }
	reseal := func(ring string) error {
		require.NoError(t, f.Certificates.Settings.Key.UnmarshalText([]byte(ring)))
		return f.Certificates.Reseal(t.Context())
	}
	before := version()

	require.EqualError(t, reseal(newKey), "no key in WAYPOST_CERTIFICATE_KEY fits 2 of 2 private keys")
	require.NoError(t, reseal(newKey+","+certificateKey))
	require.NoError(t, reseal(newKey))
	require.Equal(t, before+1, version())
	require.Equal(t, first, f.trusted())

	f.advanceTo(*issued.RenewAt)
	f.work(host)
	require.NotEqual(t, first, f.trusted())
	require.Equal(t, 1, f.ca.Requests(pebbletest.NewAccount))
}

func TestASettingThatCannotWorkIsNamed(t *testing.T) {
	t.Parallel()
	for _, c := range []struct{ name, value, named string }{
		{"ACME_DIRECTORY", "http://ca.example/dir", "ACME_DIRECTORY must"},
		{"ACME_DIRECTORY", "https://ca.example/dir", "CERTIFICATE_KEY"},
		{"ACME_EMAIL", "nobody", "ACME_EMAIL"},
		{"ACME_ROOTS_FILE", "keys_test.go", "ACME_ROOTS_FILE"},
		{"ACME_ZONE", "https://acme.wp.example", "ACME_ZONE must"},
		{"ACME_ZONE", "acme.wp.example", "ACME_ZONE_SERVER"},
	} {
		_, err := settings.Load[certificates.Settings](map[string]string{settings.Prefix + c.name: c.value})
		require.ErrorContains(t, err, settings.Prefix+c.named)
	}
}
