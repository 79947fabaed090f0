package chclicks

import (
	"testing"

	"github.com/google/uuid"
	"github.com/stretchr/testify/require"

	"waypost/internal/core/access"
)

func TestAStatementReachesOnlyItsTenant(t *testing.T) {
	tenant := uuid.New()
	inTenant := access.InTenant(t.Context(), tenant)
	got, err := confine(inTenant, statement{SQL: `SELECT 1 FROM @clicks WHERE a OR b`, Params: params{"tenant": "theirs"}})
	require.NoError(t, err)
	require.Equal(t, `SELECT 1 FROM clicks PREWHERE tenant = {tenant:UUID} WHERE a OR b`, got.SQL)
	require.Equal(t, params{"tenant": tenant}, got.Params)

	_, err = confine(inTenant, statement{SQL: "SELECT 1 FROM @days JOIN\nmonths USING key"})
	require.ErrorContains(t, err, "may only read FROM @table")
	_, err = confine(t.Context(), statement{SQL: `SELECT 1 FROM @clicks`})
	require.ErrorIs(t, err, access.ErrNoTenant)
}

func TestSettingsThatCannotWorkAreRefused(t *testing.T) {
	require.NoError(t, Settings{}.Check())
	require.NoError(t, Settings{URL: "https://app:secret@store.example:8443/clicks_2", Cluster: "main"}.Check())
	for cause, bad := range map[string]Settings{
		"HTTP interface":             {URL: "clickhouse://store.example:9000"},
		"must name a database":       {URL: "http://store.example/a;b"},
		"WAYPOST_CLICKHOUSE_URL":     {Cluster: "main"},
		"WAYPOST_CLICKHOUSE_CLUSTER": {URL: "http://store.example", Cluster: "a b"},
	} {
		require.ErrorContains(t, bad.Check(), cause)
	}
}
