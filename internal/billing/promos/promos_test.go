package promos_test

import (
	"slices"
	"sync"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"waypost/internal/billing/promos"
	"waypost/internal/core/fault"
	"waypost/internal/testkit/apptest"
	"waypost/internal/testkit/testenv"
)

func TestMain(m *testing.M) { testenv.Main(m) }

func TestACodesLimitsHoldUnderARace(t *testing.T) {
	t.Parallel()
	f := apptest.New(t)
	require.NoError(t, f.Promos.Create(f.Platform, promos.Code{Code: "launch", Amount: 70, MaxUses: 3}))
	var people []apptest.Person
	for range 8 {
		people = append(people, f.SignUp())
	}
	var racing sync.WaitGroup
	for _, person := range slices.Repeat(people, 3) {
		racing.Go(func() {
			if err := f.Promos.Redeem(person, " Launch "); err != nil {
				assert.Equal(t, fault.InvalidInput, fault.CodeOf(err))
			}
		})
	}
	racing.Wait()
	require.EqualValues(t, 3, f.Count(`SELECT count(*) FROM wallets WHERE balance = 70`))
	require.EqualValues(t, 210, f.Count(`SELECT sum(balance) FROM wallets`))
	require.Zero(t, f.Count(`SELECT count(*) FROM standings WHERE funds > 0`), "a gift earns no trust")
	require.NoError(t, f.Wallets.Prove(t.Context()))
}

func TestAPersonUsesACodeOnceAndOnlyUntilItExpires(t *testing.T) {
	t.Parallel()
	f := apptest.New(t)
	require.NoError(t, f.Promos.Create(f.Platform, promos.Code{
		Code: "SPRING", Amount: 70, MaxUses: 9, ExpiresAt: new(f.Now().Add(time.Hour)),
	}))
	agency := f.Agency(0)
	require.NoError(t, f.Promos.Redeem(agency, "spring"))
	require.ErrorContains(t, f.Promos.Redeem(f.Again(agency, nil), "spring"), "already")
	f.Advance(time.Hour)
	require.ErrorContains(t, f.Promos.Redeem(f.SignUp(), "spring"), "expired")
}
