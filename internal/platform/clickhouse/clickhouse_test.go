package clickhouse_test

import (
	"bytes"
	"io"
	"strconv"
	"testing"

	"github.com/google/uuid"
	"github.com/stretchr/testify/require"

	"waypost/internal/platform/clickhouse"
	"waypost/internal/testkit/testenv"
)

func TestMain(m *testing.M) { testenv.Main(m) }

func TestValuesArriveAsTheyWereSent(t *testing.T) {
	address := testenv.ClickHouse(t)
	client, err := clickhouse.New(address)
	require.NoError(t, err)
	run := func(s clickhouse.Statement, read func(*clickhouse.Row)) {
		t.Helper()
		var result bytes.Buffer
		require.NoError(t, client.Run(t.Context(), s, &result))
		require.NoError(t, clickhouse.EachRow(result.Bytes(), read))
	}
	require.True(t, clickhouse.Absent(client.Run(t.Context(), clickhouse.Statement{SQL: "SELECT 1"}, io.Discard)))
	run(clickhouse.Statement{SQL: "CREATE DATABASE " + client.Database, NoDatabase: true}, nil)

	id := uuid.New()
	for _, text := range []string{"", `\N`, "a\tb\n\nc\\", `'], x --`, "\x00é"} {
		var got []any
		run(clickhouse.Statement{
			SQL:    `SELECT {one:String}, {many:Array(String)}[2], id FROM ids WHERE id = {id:UUID}`,
			Params: clickhouse.Params{"one": text, "many": []string{"", text}, "id": id},
			Sets:   map[string][]uuid.UUID{"ids": {uuid.New(), id}},
		}, func(r *clickhouse.Row) { got = append(got, r.Text(), r.Text(), r.UUID()) })
		require.Equal(t, []any{text, text, id}, got)
	}

	run(clickhouse.Statement{SQL: "CREATE TABLE t (n UInt64, word LowCardinality(String)) ENGINE = Memory"}, nil)
	for _, words := range []int{3, 70_000} { // Two bytes cannot tell the second lot apart.
		var rows []byte
		for n := range words {
			rows = clickhouse.AppendString(clickhouse.AppendInt(rows, int64(n)), strconv.Itoa(n))
		}
		block := clickhouse.NewBlock([]string{"n UInt64", "word LowCardinality(String)"}, words)
		require.NoError(t, clickhouse.EachRow(rows, block.Add))
		run(clickhouse.Statement{SQL: "INSERT INTO t FORMAT Native", Data: block.Native()}, nil)
	}
	require.Equal(t, "70003", testenv.InClickHouse(t, address, `SELECT count() FROM t WHERE word = toString(n)`))
	require.Error(t, clickhouse.EachRow([]byte{5, 'a'}, func(r *clickhouse.Row) { r.Text() }))
}
