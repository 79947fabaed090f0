package wallet_test

import (
	"math/rand/v2"
	"slices"
	"sync"
	"sync/atomic"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"waypost/internal/billing/wallet"
	"waypost/internal/core/fault"
	"waypost/internal/links"
	"waypost/internal/testkit/apptest"
)

func makeLinks(t *testing.T, f *apptest.Fixture, owner apptest.Tenant, count int) (charged int64) {
	t.Helper()
	input := links.CreateInput{Settings: links.Settings{URL: "https://shop.example/"}}
	outcomes, money, err := f.Links.CreateEach(owner, links.Bulk{Inputs: slices.Repeat([]links.CreateInput{input},
		count)})
	require.NoError(t, err)
	require.NoError(t, outcomes[count-1].Err)
	return money.Amount
}

func TestAFractionOfAMinorUnitIsCarriedExactly(t *testing.T) {
	t.Parallel()
	f := apptest.New(t, "PRICE_PER_THOUSAND_LINKS=125")
	owner := f.Tenant(5)
	var racing sync.WaitGroup
	var made atomic.Int64
	for range 50 {
		racing.Go(func() {
			_, err := f.Links.Create(owner, links.CreateInput{Settings: links.Settings{URL: "https://shop.example/"}})
			if err == nil {
				made.Add(1)
			} else {
				assert.Equal(t, fault.InsufficientFunds, fault.CodeOf(err))
			}
		})
	}
	racing.Wait()
	require.EqualValues(t, 40, made.Load())
	require.Zero(t, f.Balance(owner))
	require.NoError(t, f.Wallets.Prove(t.Context()))
}

func TestTheChargeIsTheTariffsSumRoundedUpOnce(t *testing.T) {
	t.Parallel()
	f, random := apptest.New(t), rand.New(rand.NewPCG(1, 26))
	for range 8 {
		price := func() int64 { return 1 + random.Int64N(3000) }
		tiers := []wallet.Tier{
			{PerThousand: price()}, {After: 1 + random.Int64N(9), PerThousand: price()}, {After: 25,
				PerThousand: price()},
		}
		require.NoError(t, f.Wallets.SetPriceList(f.Platform, wallet.PriceList{Tiers: tiers}))
		owner, included := f.Tenant(1000), random.Int64N(12)
		f.Count(`UPDATE wallets SET plan_links = $2 WHERE tenant_id = $1 RETURNING 1`, owner.ID, included)
		var thousandths, made int64
		for range 6 {
			room, err := f.Wallets.Room(owner)
			require.NoError(t, err)
			require.LessOrEqual(t, room.Cost(int(room.Links)), f.Balance(owner))
			require.Greater(t, room.Cost(int(room.Links)+1), f.Balance(owner))
			count := 1 + random.IntN(12)
			require.Equal(t, room.Cost(count), makeLinks(t, f, owner, count))
			for range count {
				if made++; made > included {
					thousandths += wallet.Tariff{Tiers: tiers, Made: made - 1}.PerThousand()
				}
			}
			require.Equal(t, 1000-(thousandths+999)/1000, f.Balance(owner))
		}
	}
	require.NoError(t, f.Wallets.Prove(t.Context()))
}

func TestTiersBeginAgainEachMonth(t *testing.T) {
	t.Parallel()
	f := apptest.New(t)
	tiers := []wallet.Tier{{PerThousand: 5000}, {After: 2, PerThousand: 1000}}
	require.Error(t, f.Wallets.SetPriceList(f.Platform, wallet.PriceList{Tiers: tiers[1:]}))
	require.NoError(t, f.Wallets.SetPriceList(f.Platform, wallet.PriceList{Tiers: tiers}))
	owner := f.Tenant(100)
	for range 2 {
		require.EqualValues(t, 12, makeLinks(t, f, owner, 4))
		f.Advance(31 * 24 * time.Hour)
	}
}
