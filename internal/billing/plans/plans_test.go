package plans_test

import (
	"context"
	"sync"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"waypost/internal/billing/wallet"
	"waypost/internal/core/access"
	"waypost/internal/core/fault"
	"waypost/internal/testkit/apptest"
	"waypost/internal/testkit/testenv"
)

func TestMain(m *testing.M) { testenv.Main(m) }

const day = 24 * time.Hour

// withPlans starts at the beginning of a month of 30 days.
func withPlans(t *testing.T, balance int64) (*apptest.Fixture, apptest.Person) {
	t.Helper()
	f := apptest.New(t)
	f.Advance(time.Date(f.Now().Year()+1, time.April, 1, 0, 0, 0, 0, time.UTC).Sub(f.Now()))
	require.NoError(t, f.Wallets.SetPriceList(f.Platform, wallet.PriceList{
		Tiers: []wallet.Tier{{PerThousand: 5000}}, Domains: new(int64(0)), Members: new(int64(1)),
		Plans: []wallet.Plan{{Name: "Team", Price: 300, Links: 4, Domains: 1, Members: 2}, {Name: "Pro", Price: 900}},
	}))
	owner := f.SignUp()
	f.Fund(owner.TenantID, balance)
	t.Cleanup(func() { require.NoError(t, f.Wallets.Prove(context.Background())) })
	return f, owner
}

func TestAPlanIncludesLinksDomainsAndMembers(t *testing.T) {
	t.Parallel()
	f, owner := withPlans(t, 400)
	_, err := f.Domains.Add(owner, "one.example", false)
	require.Equal(t, fault.QuotaExceeded, fault.CodeOf(err))
	require.ErrorContains(t, f.Plans.Choose(owner, "Team", 200), "now costs")
	require.Equal(t, fault.InsufficientFunds, fault.CodeOf(f.Plans.Choose(owner, "Pro", 900)))

	var racing sync.WaitGroup
	for range 5 {
		racing.Go(func() { assert.NoError(t, f.Plans.Choose(owner, "Team", 300)) })
	}
	racing.Wait()
	for range 5 {
		f.Link(owner, "")
	}
	require.EqualValues(t, 95, f.Balance(owner))
	_, err = f.Domains.Add(owner, "one.example", false)
	require.NoError(t, err)
	f.Invite(owner, access.Member)
	_, err = f.Members.Invite(owner, "third@example.com", access.Member)
	require.Equal(t, fault.QuotaExceeded, fault.CodeOf(err))
}

func TestNobodyIsRepaidForAPlanWhoseDomainsTheyKeep(t *testing.T) {
	t.Parallel()
	f, owner := withPlans(t, 2000)
	_, err := f.Wallets.SetTerms(f.Platform, owner.TenantID, wallet.Terms{PricePerThousand: new(int64(1500))})
	require.NoError(t, err)
	require.NoError(t, f.Plans.Choose(owner, "Team", 300))
	_, err = f.Domains.Add(owner, "one.example", false)
	require.NoError(t, err)
	require.ErrorContains(t, f.Plans.Choose(owner, "Pro", 900), "more domains")
	require.EqualValues(t, 1700, f.Balance(owner))
}

func TestAChangeGivesBackTheLesserOfUnusedTimeAndLinks(t *testing.T) {
	t.Parallel()
	for linksMade, back := range map[int]int64{0: 200, 3: 75} {
		f, owner := withPlans(t, 2000)
		require.NoError(t, f.Plans.Choose(owner, "Team", 300))
		for range linksMade {
			f.Link(owner, "")
		}
		f.Advance(10*day - time.Second)
		require.NoError(t, f.Plans.Choose(owner, "Pro", 900))
		require.Equal(t, 2000-300+back-900, f.Balance(owner))
	}
}

func TestAPlanRenewsOnceAndFallsBackAfterAWarning(t *testing.T) {
	t.Parallel()
	f, owner := withPlans(t, 610)
	require.NoError(t, f.Plans.Choose(owner, "Team", 300))
	link := f.Link(owner, "")
	after := func(wait time.Duration) (hasPlan bool, lastMail string) {
		f.Advance(wait)
		for range 2 {
			require.NoError(t, f.Plans.Renew(t.Context()))
		}
		current, _, err := f.Plans.Current(owner)
		require.NoError(t, err)
		return current != nil, f.Mails(owner.Email)[0].Subject
	}

	after(30 * day)
	require.EqualValues(t, 10, f.Balance(owner))
	hasPlan, mail := after(29 * day)
	require.True(t, hasPlan)
	require.Equal(t, "Your plan cannot be renewed", mail)
	hasPlan, _ = after(2 * day)
	require.True(t, hasPlan, "the warning is not three days old")
	hasPlan, mail = after(day)
	require.False(t, hasPlan)
	require.Equal(t, "Your plan has ended", mail)

	f.Link(owner, "")
	require.EqualValues(t, 5, f.Balance(owner))
	record, err := f.Projected(link.Code)
	require.NoError(t, err)
	require.NotZero(t, record.Version)
}

func TestACancelledPlanRunsOutUnpaid(t *testing.T) {
	t.Parallel()
	f, owner := withPlans(t, 1000)
	require.NoError(t, f.Plans.Choose(owner, "Team", 300))
	require.NoError(t, f.Plans.Cancel(owner))
	f.Link(owner, "")
	f.Advance(31 * day)
	require.NoError(t, f.Plans.Renew(t.Context()))
	f.Link(owner, "")
	require.EqualValues(t, 695, f.Balance(owner))
}
