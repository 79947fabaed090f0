package links

import (
	"crypto/sha256"
	"encoding/json"
	"testing"

	"github.com/stretchr/testify/require"

	"waypost/ent"
	"waypost/internal/core/metadata"
	"waypost/internal/edge/routing"
)

// everyField is in the form whose hash is stored beside idempotency keys.
const everyField = `{"url":"https://a.example/?a\u0026b","alias":"a","domain":"d","title":"t",` +
	`"expiresAt":"2031-01-01T00:00:00Z","redirectStatus":307,"private":true,"reuseExisting":true,` +
	`"startsAt":"2030-01-01T00:00:00Z","clickCap":3,"rules":[{"number":1,"countries":["GH"],"url":"u"}],` +
	`"variants":[{"number":2,"url":"v","weight":1}],"expiredUrl":"e","password":"set","forwardQuery":true,` +
	`"forwardPath":true,"card":{"title":"c"},"tags":["x"],"notes":"n"}`

func TestARequestHashesAsItWasStored(t *testing.T) {
	var in CreateInput
	require.NoError(t, json.Unmarshal([]byte(everyField), &in))
	want := sha256.Sum256([]byte(everyField))
	require.Equal(t, want[:], in.hash())
}

func TestALinkKeepsEverySettingAndItsHistoryNamesIt(t *testing.T) {
	given := Settings{
		Archived: true, Language: "it", ConfirmVisit: new(true), UTM: &routing.UTM{Term: "t"},
		TrackConversions: new(true), BackupURL: "b", AppFallbackURL: "a",
		ExternalID: new("x"), Metadata: metadata.Object{"a": "b"},
	}
	require.NoError(t, json.Unmarshal([]byte(everyField), &given))
	row := &ent.Link{}
	require.NoError(t, (&edit{Settings: given, changed: everySetting}).apply(row))
	require.Equal(t, given, settingsOf(row))
	require.Len(t, changesBetween(snapshotOf(&ent.Link{}), snapshotOf(row)), len(allSettings)-1, "all but a page")

	stored, err := json.Marshal(snapshotOf(row))
	require.NoError(t, err)
	require.NotContains(t, string(stored), `"set"`, "a version holds no password hash")
}
