package exports_test

import (
	"encoding/csv"
	"io"
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/require"
	"github.com/tidwall/gjson"

	"waypost/internal/core/access"
	"waypost/internal/core/fault"
	"waypost/internal/edge/clicklog"
	"waypost/internal/edge/routing"
	"waypost/internal/links"
	"waypost/internal/links/linkfile"
	"waypost/internal/testkit/apptest"
	"waypost/internal/testkit/testenv"
)

func TestMain(m *testing.M) { testenv.Main(m) }

func TestExportsHoldEverythingOfOneTenantOnce(t *testing.T) {
	f := apptest.New(t)
	owner, other := f.Tenant(10), f.Tenant(10)
	busy, deleted := f.Link(owner, "busy"), f.Link(owner, "deleted")
	f.Visit(f.Link(other, "theirs"), 2)
	for range 3 {
		f.Visit(busy, 4000) // A page ends within the third batch.
	}
	later := f.Now().Add(time.Minute)
	f.Advance(time.Hour)
	f.Deliver(clicklog.Event{At: f.Now(), TenantID: owner.ID, LinkID: deleted.ID, UserAgent: []byte("=cmd()")})
	_, err := f.Links.Delete(owner, deleted.ID)
	require.NoError(t, err)

	var file strings.Builder
	require.NoError(t, f.Exports.WriteClicks(owner, &file, linkfile.CSV, time.Time{}, time.Time{}, false))
	records, err := csv.NewReader(strings.NewReader(file.String())).ReadAll()
	require.NoError(t, err)
	require.Len(t, records, 1+12_001)
	require.Equal(t, "'=cmd()", records[12_001][14])
	require.NotContains(t, file.String(), "theirs")

	file.Reset()
	require.NoError(t, f.Exports.WriteClicks(owner, &file, linkfile.JSONLines, later, time.Time{}, false))
	require.Equal(t, 1, strings.Count(file.String(), "\n"))
	require.Equal(t, "=cmd()", gjson.Get(file.String(), "userAgent").String())
	require.Equal(t, fault.InvalidInput, fault.CodeOf(f.Exports.WriteClicks(owner, &file, linkfile.CSV, later, later,
		false)))

	file.Reset()
	require.NoError(t, f.Exports.WriteLinks(owner, &file, linkfile.JSONLines))
	require.Equal(t, 1, strings.Count(file.String(), "\n"))
	require.EqualValues(t, 12_000, gjson.Get(file.String(), "clicks").Int())
}

func TestPasswordHashesAreLeftOutUnlessAnOwnerAsks(t *testing.T) {
	f := apptest.New(t, "PRICE_PER_LINK=0")
	owner := f.SignUp()
	_, err := f.Links.Create(owner, links.CreateInput{
		Settings: links.Settings{URL: "https://shop.example/", Password: "open sesame"},
	})
	require.NoError(t, err)
	for _, format := range []linkfile.Format{linkfile.CSV, linkfile.JSONLines} {
		var plain, asked strings.Builder
		require.NoError(t, f.Exports.WriteLinks(owner, &plain, format))
		require.NotContains(t, plain.String(), "argon2id")
		require.Contains(t, plain.String(), "withheld")
		require.NoError(t, f.Exports.WriteLinksWithPasswordHashes(owner, &asked, format))
		require.Contains(t, asked.String(), "argon2id")
	}
	err = f.Exports.WriteLinksWithPasswordHashes(f.Invite(owner, access.Admin), io.Discard, linkfile.CSV)
	require.Equal(t, fault.Forbidden, fault.CodeOf(err))

	on, err := f.Domains.ForNewLink(owner, "")
	require.NoError(t, err)
	row := linkfile.Row{URL: "https://shop.example/other", Routing: &routing.Options{PasswordHash: "withheld"}}
	candidate := &links.Candidate{Source: row, On: on}
	require.NoError(t, f.Links.Assess(owner, []*links.Candidate{candidate}, false))
	require.Equal(t, links.Invalid, candidate.Verdict, "it must not come back as an open link")
}

func TestSlowReadersUseOnlyTheirOwnTenantsTurns(t *testing.T) {
	f := apptest.New(t)
	greedy := f.Tenant(0)
	for range 3 {
		reader, writer := io.Pipe()
		t.Cleanup(func() { _ = reader.Close() })
		go func() { _ = writer.CloseWithError(f.Exports.WriteLinks(greedy, writer, linkfile.CSV)) }()
		_, err := reader.Read(make([]byte, 1))
		require.NoError(t, err)
	}
	err := f.Exports.WriteClicks(greedy, io.Discard, linkfile.CSV, time.Time{}, time.Time{}, false)
	require.Equal(t, fault.RateLimited, fault.CodeOf(err))
	require.NoError(t, f.Exports.WriteLinks(f.Tenant(0), io.Discard, linkfile.CSV))
}
