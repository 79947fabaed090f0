package publisher

import (
	"maps"
	"slices"
	"testing"
	"time"

	"github.com/stretchr/testify/require"

	"waypost/ent"
	"waypost/ent/link"
	"waypost/ent/tenant"
	"waypost/internal/edge/routing"
)

func TestEveryColumnIsClassified(t *testing.T) {
	require.ElementsMatch(t, link.Columns, slices.Collect(maps.Keys(linkRules)))
	require.ElementsMatch(t, tenant.Columns, slices.Collect(maps.Keys(tenantRules)))
}

func TestClassify(t *testing.T) {
	noon := time.Date(2030, 1, 1, 12, 0, 0, 0, time.UTC)
	later := noon.Add(time.Hour)
	for name, c := range map[string]struct {
		before, after ent.Link
		want          Impact
	}{
		"nothing": {want: Unseen},
		"title":   {after: ent.Link{Title: new("x")}, want: Unseen},
		"note":    {after: ent.Link{ModerationNote: "x"}, want: Unseen},
		"same instant": {
			ent.Link{ExpiresAt: &noon}, ent.Link{ExpiresAt: new(noon.In(time.FixedZone("", 3600)))}, Unseen,
		},
		"destination":    {after: ent.Link{URL: "x"}, want: Routine},
		"status":         {after: ent.Link{RedirectStatus: 301}, want: Routine},
		"later expiry":   {ent.Link{ExpiresAt: &noon}, ent.Link{ExpiresAt: &later}, Routine},
		"expiry removed": {before: ent.Link{ExpiresAt: &noon}, want: Routine},
		"first expiry":   {after: ent.Link{ExpiresAt: &noon}, want: Stop},
		"earlier expiry": {ent.Link{ExpiresAt: &later}, ent.Link{ExpiresAt: &noon}, Stop},
		"deactivation":   {after: ent.Link{Deactivated: true}, want: Stop},
		"activation":     {before: ent.Link{Deactivated: true}, want: Stop},
		"block":          {after: ent.Link{BlockReason: new("spam")}, want: Stop},
		"another reason": {ent.Link{BlockReason: new("spam")}, ent.Link{BlockReason: new("legal")}, Stop},
		"credit dropped": {before: ent.Link{BlockCredit: new("webrisk")}, want: Stop},
		"privacy":        {after: ent.Link{Private: true}, want: Stop},
		"tags, notes and archiving": {
			after: ent.Link{Tags: []string{"x"}, Notes: new("x"), Archived: true}, want: Unseen,
		},
		"a cap":         {after: ent.Link{ClickCap: new(int64(5))}, want: Routine},
		"cap reached":   {after: ent.Link{CapReached: true}, want: Stop},
		"later start":   {ent.Link{StartsAt: &noon}, ent.Link{StartsAt: &later}, Stop},
		"start removed": {before: ent.Link{StartsAt: &noon}, want: Routine},
		"a rule": {
			after: ent.Link{Routing: &routing.Options{Rules: []routing.Rule{{URL: "x"}}}}, want: Routine,
		},
		"no rules":               {after: ent.Link{Routing: &routing.Options{Rules: []routing.Rule{}}}, want: Unseen},
		"a password":             {after: ent.Link{Routing: &routing.Options{PasswordHash: "x"}}, want: Stop},
		"no way on after expiry": {before: ent.Link{Routing: &routing.Options{ExpiredURL: "x"}}, want: Stop},
		"reinstatement":          {before: ent.Link{BlockReason: new("spam")}, want: Stop},
		"deletion":               {after: ent.Link{DeletedAt: &noon}, want: Stop},
		"an edit and stop":       {after: ent.Link{URL: "x", Deactivated: true}, want: Stop},
	} {
		require.Equal(t, c.want, Classify(&c.before, &c.after), name)
	}
	require.Equal(t, Stop, Classify(&ent.Tenant{}, &ent.Tenant{DeletedAt: &noon}))
	require.Equal(t, Unseen, Classify(&ent.Tenant{}, &ent.Tenant{Name: "x"}))
	require.Equal(t, Stop, Classify(&ent.Tenant{}, &ent.Tenant{SuspendedAt: &noon}))
	require.Equal(t, Stop, Classify(&ent.Tenant{SuspendedAt: &noon}, &ent.Tenant{}))
}
