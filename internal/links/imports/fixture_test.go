package imports_test

import (
	"context"
	"flag"
	"fmt"
	"strings"
	"testing"
	"time"

	"github.com/google/uuid"
	"github.com/stretchr/testify/require"

	"waypost/internal/billing/wallet"
	"waypost/internal/clicks"
	"waypost/internal/core/access"
	"waypost/internal/links"
	"waypost/internal/links/imports"
	"waypost/internal/testkit/apptest"
	"waypost/internal/testkit/testenv"
)

func TestMain(m *testing.M) {
	_ = flag.Set("rapid.seed", "1")
	testenv.Main(m)
}

type fixture struct {
	*apptest.Fixture
	t *testing.T
}

func start(t *testing.T, settings ...string) fixture {
	t.Helper()
	return fixture{apptest.New(t, settings...), t}
}

// work does what the workers would, and returns the import as it then is.
func (f fixture) work(owner context.Context, id uuid.UUID) imports.Import {
	f.t.Helper()
	for again := time.Second; again > 0; {
		var err error
		again, err = f.Imports.Work(f.t.Context(), imports.Job{ID: id})
		require.NoError(f.t, err)
	}
	found, err := f.Imports.Get(owner, id)
	require.NoError(f.t, err)
	return found
}

func (f fixture) preview(owner context.Context, file string) imports.Import {
	f.t.Helper()
	begun, err := f.Imports.Upload(owner, "links.csv", strings.NewReader(file), -1, imports.Options{})
	require.NoError(f.t, err)
	return f.work(owner, begun.ID)
}

func (f fixture) run(owner context.Context, ready imports.Import, update bool) imports.Import {
	f.t.Helper()
	_, err := f.Imports.Start(owner, ready.ID, &update, nil)
	require.NoError(f.t, err, ready.Message)
	return f.work(owner, ready.ID)
}

func (f fixture) reasons(of imports.Import) map[int]string {
	f.t.Helper()
	failures, err := f.Imports.Failures(access.InTenant(f.t.Context(), of.TenantID), of)
	require.NoError(f.t, err)
	byLine := map[int]string{}
	for _, failure := range failures {
		byLine[failure.Line] = failure.Reason
	}
	return byLine
}

func (f fixture) link(owner context.Context, shortURL string) links.Link {
	f.t.Helper()
	id, err := f.Links.ReachedBy(owner, shortURL)
	require.NoError(f.t, err, shortURL)
	found, err := f.Links.Get(owner, id)
	require.NoError(f.t, err)
	return found
}

func (f fixture) total(l links.Link) clicks.Counts {
	f.t.Helper()
	totals, err := f.Clicks.Totals(access.InTenant(f.t.Context(), l.TenantID), []uuid.UUID{l.ID})
	require.NoError(f.t, err)
	return totals[l.ID]
}

func (f fixture) addDomain(owner context.Context, hostname string, verify bool) {
	f.t.Helper()
	added, err := f.Domains.Add(owner, hostname, false)
	require.NoError(f.t, err)
	if verify {
		f.DNS.Set(added.Records[0].Name, "TXT", added.Records[0].Value)
		_, err = f.Domains.Verify(owner, added.ID)
		require.NoError(f.t, err)
	}
}

func (f fixture) credit(owner apptest.Tenant, amount int64) {
	f.t.Helper()
	_, err := f.Wallets.Credit(f.Platform, wallet.Credit{
		TenantID: owner.ID, Amount: amount, Note: "More", IdempotencyKey: uuid.NewString(),
	})
	require.NoError(f.t, err)
}

func numbered(prefix string, count int) string {
	var file strings.Builder
	file.WriteString("alias,url\n")
	for i := range count {
		fmt.Fprintf(&file, "%s-%d,https://shop.example/%d\n", prefix, 20000+i, i)
	}
	return file.String()
}
