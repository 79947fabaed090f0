package imports_test

import (
	"testing"

	"github.com/stretchr/testify/require"

	"waypost/internal/links/imports"
)

func (f fixture) setTerms(assignments string) {
	f.t.Helper()
	_, err := f.Store.Unscoped.Exec(f.t.Context(), `UPDATE wallets SET `+assignments)
	require.NoError(f.t, err)
}

func TestAnImportNeverChargesMoreThanWasAgreed(t *testing.T) {
	t.Parallel()
	f := start(t)
	owner := f.Tenant(2000)
	ready := f.preview(owner, numbered("priced", 10))
	require.EqualValues(t, 50, ready.Preview.Cost)

	f.setTerms(`price_per_link = 100`)
	paused := f.run(owner, ready, false)
	require.Equal(t, imports.Paused, paused.State)
	require.Equal(t, "The remaining links now cost GHS 10.00, where GHS 0.50 was agreed. Resume to agree to that.",
		paused.Message)
	require.EqualValues(t, 2000, f.Balance(owner))

	_, err := f.Imports.Start(owner, ready.ID, nil, new(int64(50)))
	require.ErrorContains(t, err, "GHS 10.00", "a screen that still shows the old cost agrees to nothing")

	f.setTerms(`price_per_link = 80`)
	done := f.run(owner, paused, false)
	require.Equal(t, imports.Done, done.State)
	require.EqualValues(t, 800, *done.Charged)
	require.EqualValues(t, 1200, f.Balance(owner))
}

func TestAPriceThatRisesDuringAPauseIsAskedAbout(t *testing.T) {
	t.Parallel()
	f := start(t)
	owner := f.Tenant(20)
	paused := f.run(owner, f.preview(owner, numbered("priced", 10)), false)
	require.EqualValues(t, 20, paused.Spent())

	f.credit(owner, 100)
	f.setTerms(`price_per_link = 6`)
	paused = f.run(owner, paused, false)
	require.Contains(t, paused.Message, "now cost GHS 0.36, where GHS 0.30 was agreed")
	done := f.run(owner, paused, false)
	require.Equal(t, []int64{56, 56, 64}, []int64{done.Preview.Cost, done.Spent(), f.Balance(owner)})
}

func TestThePreviewSaysWhatWillNotGoIn(t *testing.T) {
	t.Parallel()
	f := start(t)
	owner := f.Tenant(100)
	f.setTerms(`link_quota = 1`)
	ready := f.preview(owner, "code,url,team\nfirst,shop.example/1,A\nfirst,shop.example/2,A\nfirst,shop.example/1,A\n"+
		"second,shop.example/3,B\n")
	require.Equal(t, []imports.Sample{
		{Hostname: "wp.example", Code: "first", URL: "https://shop.example/1"},
		{Hostname: "wp.example", Code: "second", URL: "https://shop.example/3"},
	}, ready.Preview.Samples)
	require.Len(t, ready.Preview.Warnings, 3)
	for i, want := range []string{"room for 1 of the 2 new links", "repeat an earlier row: 1", "left out: “team”"} {
		require.Contains(t, ready.Preview.Warnings[i], want)
	}
}
