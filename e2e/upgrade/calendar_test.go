package upgrade

import (
	"encoding/binary"
	"hash/crc32"
	"os"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"github.com/google/uuid"
	"github.com/jackc/pgx/v5"
	"github.com/stretchr/testify/require"
)

// The programs run on the real clock, under which the recorded sessions, invitations and imports would lapse, and
// undelivered clicks would come too late. So those times are moved on by the recording's age, as if it were made today.

// keepTheirDates are the tables that are filed by day or month. Calls ask for those days by name.
var keepTheirDates = []string{
	"clicks", "uncounted_batches", "click_rollups", "click_reconciliations", "served_tallies", "installation",
	"ledger_transactions",
}

// moveDatabaseOn leaves alone the dates that the recording chose, which are long past or far ahead.
func moveDatabaseOn(t *testing.T, db *pgx.Conn, r *recording, by time.Duration) {
	t.Helper()
	// Without triggers, which would refuse the change or take it for an edit.
	_, err := db.Exec(t.Context(), `SET session_replication_role = replica`)
	require.NoError(t, err)
	for _, statement := range column[string](t, db, `
		SELECT format('UPDATE %I SET %s', relname, string_agg(format(
			'%1$I = CASE WHEN %1$I BETWEEN $1 AND $2 THEN %1$I + make_interval(secs => $3) ELSE %1$I END', attname),
			', '))
		FROM pg_class c JOIN pg_attribute ON attrelid = c.oid
		WHERE relnamespace = 'public'::regnamespace AND relkind = 'r' AND NOT relispartition AND relname <> ALL($1)
			AND atttypid = 'timestamptz'::regtype AND attgenerated = ''
		GROUP BY relname`, keepTheirDates) {
		_, err := db.Exec(t.Context(), statement, r.Began.AddDate(0, 0, -2), r.BackedUp.AddDate(1, 0, 0), by.Seconds())
		require.NoError(t, err, statement)
	}
	_, err = db.Exec(t.Context(), `RESET session_replication_role`)
	require.NoError(t, err)
}

// copyClickLog moves each click on in a copy of the log. It follows the released format, and uses none of today's code.
func copyClickLog(t *testing.T, by time.Duration) string {
	t.Helper()
	dir := t.TempDir()
	require.NoError(t, os.CopyFS(dir, os.DirFS(clickLogDir)))
	segments, err := filepath.Glob(filepath.Join(dir, "*.v1.clicks"))
	require.NoError(t, err)
	require.NotEmpty(t, segments)
	order, table := binary.LittleEndian, crc32.MakeTable(crc32.Castagnoli)
	for _, path := range segments {
		id := uuid.MustParse(strings.TrimSuffix(filepath.Base(path), ".v1.clicks"))
		data, err := os.ReadFile(path)
		require.NoError(t, err)
		for record := data; len(record) > 0; {
			payload := record[8:][:order.Uint16(record[2:])]
			order.PutUint64(payload, order.Uint64(payload)+uint64(by.Microseconds()))
			order.PutUint32(record[4:], crc32.Update(crc32.Checksum(id[:], table), table, payload))
			record = record[8+len(payload):]
		}
		require.NoError(t, os.WriteFile(path, data, 0o600))
	}
	return dir
}
