package links_test

import (
	"os"
	"path/filepath"
	"strings"
	"sync"
	"testing"
	"time"

	"github.com/stretchr/testify/require"

	"waypost/internal/core/fault"
	"waypost/internal/links"
	"waypost/internal/testkit/apptest"
)

const shop = "https://shop.example/"

func race(clients int, attempt func(i int) (links.Result, error)) (results []links.Result, codes map[fault.Code]int) {
	var mu sync.Mutex
	var group sync.WaitGroup
	codes = map[fault.Code]int{}
	for i := range clients {
		group.Go(func() {
			result, err := attempt(i)
			mu.Lock()
			defer mu.Unlock()
			if codes[fault.CodeOf(err)]++; err == nil {
				results = append(results, result)
			}
		})
	}
	group.Wait()
	return results, codes
}

func TestCreationChargesQueuesAndPublishes(t *testing.T) {
	t.Parallel()
	f := apptest.New(t)
	owner := f.Tenant(100)
	created, err := f.Links.Create(owner, links.CreateInput{
		Settings: links.Settings{URL: " Shop.Example/a b ", Title: new(" Sale "), RedirectStatus: new(308)},
	})
	require.NoError(t, err)

	require.Regexp(t, `^https://wp\.example/[0-9A-Za-z]{7}$`, created.ShortURL)
	require.Equal(t, "Sale", *created.Title)
	require.Equal(t, time.Second, created.ResolvableWithin)
	require.EqualValues(t, 95, f.Balance(owner))
	require.EqualValues(t, 95, f.Count(`
		SELECT sum(amount) - (SELECT sum(price) FROM ledger_transactions) FROM ledger_entries WHERE account = 'wallet'`))
	require.EqualValues(t, 1, f.Count(`
		SELECT count(*) FROM river_job WHERE queue = 'projection' AND args->>'id' = $1`, created.ID.String()))
	record, err := f.Projected(created.Code)
	require.NoError(t, err)
	require.Equal(t, "https://shop.example/a%20b", string(record.Location))
	require.Equal(t, 308, record.Status)
}

func TestARefusalCostsAndReservesNothing(t *testing.T) {
	t.Parallel()
	blocklist := filepath.Join(t.TempDir(), "blocklist")
	require.NoError(t, os.WriteFile(blocklist, []byte("bad.example\n"), 0o600))
	f := apptest.New(t, "BLOCKLIST_FILE="+blocklist)
	owner := f.Tenant(4)
	for _, c := range []struct {
		in    links.CreateInput
		code  fault.Code
		field string
	}{
		{links.CreateInput{Settings: links.Settings{URL: "javascript:alert(1)"}}, fault.InvalidURL, "url"},
		{links.CreateInput{Settings: links.Settings{URL: "https://WP.example.:8443/x"}}, fault.InvalidURL, "url"},
		{links.CreateInput{
			Settings: links.Settings{URL: "https://www.BAD.example./x"},
		}, fault.DestinationRefused, "url"},
		{links.CreateInput{Settings: links.Settings{URL: shop}, Alias: "a b"}, fault.InvalidAlias, "alias"},
		{links.CreateInput{Settings: links.Settings{URL: shop}, Alias: "Admin"}, fault.AliasReserved, "alias"},
		{links.CreateInput{
			Settings: links.Settings{URL: shop}, Domain: "other.example",
		}, fault.DomainNotVerified, "domain"},
		{links.CreateInput{Settings: links.Settings{URL: shop}, Domain: "a\x00b"}, fault.InvalidInput, "domain"},
		{links.CreateInput{Settings: links.Settings{URL: shop, Title: new("a\x00b")}}, fault.InvalidInput, "title"},
		{links.CreateInput{
			Settings: links.Settings{URL: shop, Title: new(strings.Repeat("é", 501))},
		}, fault.InvalidInput, "title"},
		{links.CreateInput{
			Settings: links.Settings{URL: shop, ExpiresAt: new(f.Now())},
		}, fault.InvalidInput, "expiresAt"},
		{links.CreateInput{
			Settings: links.Settings{URL: shop, RedirectStatus: new(303)},
		}, fault.InvalidInput, "redirectStatus"},
		{links.CreateInput{
			Settings: links.Settings{URL: shop}, IdempotencyKey: "\x00",
		}, fault.InvalidInput, "idempotencyKey"},
		{links.CreateInput{
			Settings: links.Settings{URL: shop}, Alias: "wanted", IdempotencyKey: "k",
		}, fault.InsufficientFunds, ""},
	} {
		_, err := f.Links.Create(owner, c.in)
		var refusal *fault.Error
		require.ErrorAs(t, err, &refusal, "%+v", c.in)
		require.Equal(t, []any{c.code, c.field}, []any{refusal.Code, refusal.Field}, "%+v", c.in)
	}
	require.EqualValues(t, 4, f.Balance(owner))
	for _, table := range []string{
		"links", "reservations", "idempotency_keys", "river_job", "ledger_transactions WHERE kind = 'link_charge'",
	} {
		require.Zero(t, f.Count("SELECT count(*) FROM "+table), table)
	}
}

func TestOneRacerWinsAnAliasAndPays(t *testing.T) {
	t.Parallel()
	f := apptest.New(t)
	owners := []apptest.Tenant{f.Tenant(500), f.Tenant(500), f.Tenant(500), f.Tenant(500)}
	spellings := []string{"launch", "Launch", "LAUNCH"}
	_, codes := race(64, func(i int) (links.Result, error) {
		return f.Links.Create(owners[i%len(owners)], links.CreateInput{
			Settings: links.Settings{URL: shop}, Alias: spellings[i%len(spellings)],
		})
	})
	require.Equal(t, map[fault.Code]int{"": 1, fault.AliasTaken: 63}, codes)
	require.EqualValues(t, 1995, f.Count(`SELECT sum(balance) FROM wallets`))
}

func TestAWalletIsNeverOverdrawn(t *testing.T) {
	t.Parallel()
	f := apptest.New(t)
	owner := f.Tenant(52)
	_, codes := race(40, func(int) (links.Result, error) {
		return f.Links.Create(owner, links.CreateInput{
			Settings: links.Settings{URL: shop},
		})
	})
	require.Equal(t, map[fault.Code]int{"": 10, fault.InsufficientFunds: 30}, codes)
	require.EqualValues(t, 2, f.Balance(owner))
	_, err := f.Links.Create(owner, links.CreateInput{Settings: links.Settings{URL: shop}})
	require.ErrorContains(t, err, "Add at least GHS 0.03")
}

func TestPriceZeroWritesNoLedger(t *testing.T) {
	t.Parallel()
	f := apptest.New(t, "PRICE_PER_LINK=0")
	f.Link(f.Tenant(0), "")
	require.Zero(t, f.Count(`SELECT count(*) FROM ledger_transactions`))
}

func TestConcurrentRepeatsChargeOnce(t *testing.T) {
	t.Parallel()
	f := apptest.New(t)
	for name, in := range map[string]links.CreateInput{
		"key":           {Settings: links.Settings{URL: shop}, IdempotencyKey: "k"},
		"key and alias": {Settings: links.Settings{URL: shop}, IdempotencyKey: "k", Alias: "keyed"},
		"reuse":         {Settings: links.Settings{URL: shop}, ReuseExisting: true},
		"all three": {
			Settings: links.Settings{URL: shop}, ReuseExisting: true, IdempotencyKey: "k", Alias: "reused",
		},
	} {
		owner := f.Tenant(5) // Enough for one, so a repeat that tried to pay would fail.
		results, codes := race(16, func(int) (links.Result, error) { return f.Links.Create(owner, in) })
		require.Equal(t, map[fault.Code]int{"": 16}, codes, name)
		for _, result := range results {
			require.Equal(t, results[0].ID, result.ID, name)
		}
		require.Zero(t, f.Balance(owner), name)
	}
}

func TestAnIdempotencyKeyHoldsForSevenDays(t *testing.T) {
	t.Parallel()
	f := apptest.New(t)
	owner := f.Tenant(100)
	expiry := f.Now().Add(time.Hour)
	in := links.CreateInput{Settings: links.Settings{URL: shop, ExpiresAt: &expiry}, IdempotencyKey: "k"}
	first, err := f.Links.Create(owner, in)
	require.NoError(t, err)

	f.Advance(6 * 24 * time.Hour)
	require.NoError(t, f.Links.ForgetOldKeys(t.Context()))
	in.ExpiresAt = new(expiry.In(time.FixedZone("", 5*3600)))
	again, err := f.Links.Create(owner, in)
	require.NoError(t, err)
	require.Equal(t, first.ID, again.ID)

	other := links.CreateInput{Settings: links.Settings{URL: shop + "other"}, IdempotencyKey: "k"}
	_, err = f.Links.Create(owner, other)
	require.Equal(t, fault.IdempotencyConflict, fault.CodeOf(err))

	f.Advance(2 * 24 * time.Hour)
	require.NoError(t, f.Links.ForgetOldKeys(t.Context()))
	_, err = f.Links.Create(owner, other)
	require.NoError(t, err)
}

func TestReuseFindsOnlyTheTenantsOwnLiveLink(t *testing.T) {
	t.Parallel()
	f := apptest.New(t)
	owner := f.Tenant(100)
	reuse := func(as apptest.Tenant, alias string) string {
		result, err := f.Links.Create(as,
			links.CreateInput{Settings: links.Settings{URL: "SHOP.example/sale"}, Alias: alias, ReuseExisting: true})
		require.NoError(t, err)
		return result.Code
	}
	first := f.Link(owner, "sale")
	require.Equal(t, "sale", reuse(owner, ""))
	require.Equal(t, "sale", reuse(owner, "SALE"))
	require.NotEqual(t, "sale", reuse(f.Tenant(5), ""))
	_, err := f.Links.Deactivate(owner, first.ID)
	require.NoError(t, err)
	require.NotEqual(t, "sale", reuse(owner, ""))
	require.Equal(t, "autumn", reuse(owner, "autumn"))
}

func TestGeneratedCodesEndInExhausted(t *testing.T) {
	t.Parallel()
	f := apptest.New(t, "CODE_LENGTH=1", "PRICE_PER_LINK=0")
	owner := f.Tenant(0)
	results, codes := race(200, func(int) (links.Result, error) {
		return f.Links.Create(owner, links.CreateInput{Settings: links.Settings{URL: shop}})
	})
	require.Equal(t, map[fault.Code]int{"": len(results), fault.Exhausted: 200 - len(results)}, codes)
	require.Greater(t, len(results), 36, "codes may differ only in case")
	require.EqualValues(t, len(results), f.Count(`SELECT count(DISTINCT code) FROM links`))
}

func TestAnAliasConflictsWithAGeneratedCodeInAnyCase(t *testing.T) {
	t.Parallel()
	f := apptest.New(t)
	owner := f.Tenant(100)
	generated := f.Link(owner, "")
	_, err := f.Links.Delete(owner, generated.ID)
	require.NoError(t, err)
	for _, alias := range []string{generated.Code, strings.ToUpper(generated.Code), strings.ToLower(generated.Code)} {
		_, err := f.Links.Create(owner, links.CreateInput{Settings: links.Settings{URL: shop}, Alias: alias})
		require.Equal(t, fault.AliasTaken, fault.CodeOf(err))
	}
}
