package apptest

import (
	"context"
	"slices"

	"github.com/google/uuid"
	"github.com/stretchr/testify/require"

	"waypost/internal/edge/clicklog"
	"waypost/internal/edge/projection"
	"waypost/internal/links"
	"waypost/internal/moderation/abuse"
	"waypost/internal/safety/screening"
)

// Browser is a person's user agent.
const Browser = "Mozilla/5.0 (X11; Linux x86_64) AppleWebKit/537.36 (KHTML, like Gecko) Chrome/140.0.0.0 Safari/537.36"

// LinkTo creates a link to a destination.
func (f *Fixture) LinkTo(owner context.Context, url string) links.Link {
	f.t.Helper()
	created, err := f.Links.Create(owner, links.CreateInput{Settings: links.Settings{URL: url}})
	require.NoError(f.t, err)
	return created.Link
}

// Blocked reports whether visitors to a link on the shared domain are told that it is blocked.
func (f *Fixture) Blocked(l links.Link) bool {
	f.t.Helper()
	record, err := f.Projected(l.Code)
	require.NoError(f.t, err)
	return record.State == projection.Blocked
}

// Visit stores clicks by people, as a shipper would deliver them.
func (f *Fixture) Visit(l links.Link, times int) {
	f.t.Helper()
	f.Deliver(slices.Repeat([]clicklog.Event{{
		At: f.Now(), TenantID: l.TenantID, LinkID: l.ID, UserAgent: []byte(Browser),
	}}, times)...)
}

// Deliver stores the events as one batch.
func (f *Fixture) Deliver(events ...clicklog.Event) {
	f.t.Helper()
	batch := clicklog.Batch{Segment: uuid.New(), Version: clicklog.Version, Final: true}
	for i := range events {
		batch.Data = clicklog.AppendRecord(batch.Data, batch.Segment, &events[i])
	}
	_, err := f.Clicks.Ingest(f.t.Context(), batch)
	if err == nil && f.ClickHouse != nil {
		err = f.ClickHouse.Load(f.t.Context())
	}
	require.NoError(f.t, err)
}

// OpenCases returns the review queue.
func (f *Fixture) OpenCases() []abuse.Case {
	f.t.Helper()
	cases, _, err := f.Abuse.Cases(f.Platform, new(250), false, "")
	require.NoError(f.t, err)
	return cases
}

// CaseOf returns the open case of a link, tenant or list entry.
func (f *Fixture) CaseOf(subject uuid.UUID) abuse.Case {
	f.t.Helper()
	cases := f.OpenCases()
	i := slices.IndexFunc(cases, func(c abuse.Case) bool { return c.SubjectID == subject })
	require.GreaterOrEqual(f.t, i, 0, "there is no open case")
	return cases[i]
}

// BlockHost puts a host on the block list.
func (f *Fixture) BlockHost(host string) {
	f.t.Helper()
	require.NoError(f.t, f.Screener.AddEntry(f.Platform, screening.BlockList, host, "phishing", ""))
}
