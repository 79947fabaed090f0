package pgclicks

import (
	"context"
	"encoding/binary"
	"fmt"
	"strings"
	"time"

	"waypost/internal/clicks/rollup"
	"waypost/internal/platform/store"
)

// dimensionSQL is each dimension's value in a row of clicks. It agrees with clicks.Row.Values.
var dimensionSQL = [rollup.Dimensions]string{
	rollup.Link: "link_id", rollup.Country: "country", rollup.Referrer: "referrer", rollup.Device: "device",
	rollup.Browser: "browser",
	rollup.OS:      "os", rollup.Region: "region || ', ' || country", rollup.City: "city || ', ' || country",
	rollup.Language: "language",
	rollup.Variant:  "nullif(variant, 0)::text", rollup.Entry: "CASE WHEN scanned THEN '" + rollup.Scan + "' END",
	rollup.UTMSource: utmSQL(1), rollup.UTMMedium: utmSQL(2), rollup.UTMCampaign: utmSQL(3), rollup.UTMTerm: utmSQL(4),
	rollup.UTMContent: utmSQL(5),
}

func utmSQL(place int) string { return fmt.Sprintf(`split_part(utm, E'\t', %d)`, place) }

var clickSQL = `SELECT at, class, visitor, ` + strings.Join(dimensionSQL[:], ", ") + ` FROM clicks WHERE `

// postgresEpoch is the year 2000, in Unix microseconds.
const postgresEpoch = 946_684_800_000_000

// eachClick streams the clicks that meet a condition. It reads the wire's own bytes, which is
// several times quicker than scanning them, so a click is valid only during the call.
func eachClick(ctx context.Context, tx *store.Tx, condition string, args []any, use func(*rollup.Click)) error {
	rows, err := tx.Query(ctx, clickSQL+condition, args...)
	if err != nil {
		return err
	}
	defer rows.Close()
	var click rollup.Click
	for rows.Next() {
		raw := rows.RawValues()
		click.At = time.UnixMicro(int64(binary.BigEndian.Uint64(raw[0])) + postgresEpoch)
		click.Human, click.Visitor = binary.BigEndian.Uint16(raw[1]) == 0, binary.BigEndian.Uint64(raw[2])
		copy(click.Values[:], raw[3:])
		use(&click)
	}
	return rows.Err()
}
