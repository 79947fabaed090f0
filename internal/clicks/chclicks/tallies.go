package chclicks

import (
	"fmt"
	"slices"
	"strings"

	"waypost/internal/clicks/rollup"
)

// A tally counts the clicks that share a key. A key's first byte is a rollup.Dimension or one of these, and the rest is
// the value. The bytes are stored.
const (
	slotKey     = 100 // The value is a rollup.Slot's number. These rows also have bots, first and last.
	registerKey = 101 // The value is a register of the visitors' sketch. These rows also have its lowest visitor.
)

// key is one way to count rows of clicks. Its value comes from one column.
type key struct {
	kind          int
	column, value string
}

func (k key) sql() string { return fmt.Sprintf(`concat(char(%d), %s)`, k.kind, k.value) }

// filterSQL is a dimension's value in a row of clicks.
func filterSQL(d rollup.Dimension) string {
	return shareKeys[slices.IndexFunc(shareKeys, func(k key) bool { return k.kind == int(d) })].value
}

// field is one of a column's, counted from 1. See appendRow.
func field(d rollup.Dimension, column string, n int) key {
	return key{int(d), column, fmt.Sprintf(`substringIndex(substringIndex(%s, '\t', %d), '\t', -1)`, column, n)}
}

// inCountry is a field of the place and then its country, if both are known. It names the column once, so that
// ClickHouse works it out for each distinct place, and not for each click.
func inCountry(d rollup.Dimension, pattern string) key {
	return key{int(d), "place", `replaceRegexpOne(extract(place, '` + pattern +
		`'), '^(..)\t.*?([^\t]+)$', '\\2, \\1')`}
}

// The values agree with clicks.Row.Values.
var (
	linkKey   = key{int(rollup.Link), "link", "UUIDToNum(link)"}
	shareKeys = []key{
		field(rollup.Country, "place", 1),
		inCountry(rollup.Region, `^[A-Z]{2}\t[^\t]+`),
		inCountry(rollup.City, `^[A-Z]{2}\t[^\t]*\t.+`),
		field(rollup.Device, "client", 1), field(rollup.Browser, "client", 2), field(rollup.OS, "client", 3),
		field(rollup.Language, "client", 4), field(rollup.Variant, "client", 5), field(rollup.Entry, "client", 6),
		{int(rollup.Referrer), "referrer", "referrer"},
		field(rollup.UTMSource, "utm", 1), field(rollup.UTMMedium, "utm", 2), field(rollup.UTMCampaign, "utm", 3),
		field(rollup.UTMTerm, "utm", 4), field(rollup.UTMContent, "utm", 5),
	}
	slotKeys      = key{slotKey, "slot", "toString(slot)"}
	totalKeys     = []key{slotKeys, {registerKey, "register", "toString(register)"}}
	breakdownKeys = append([]key{linkKey}, shareKeys...)
	allKeys       = slices.Concat(totalKeys, breakdownKeys)
)

// These are over a row of clicks. A row is rolled once it has expired, and stands for all of a link's period.
const (
	rolledSQL = `people + robots > 0`
	peopleSQL = `if(` + rolledSQL + `, people, class = 0)`
	robotsSQL = `if(` + rolledSQL + `, robots, class != 0)`
	lastSQL   = `greatest(at, last_at)`
	slotSQL   = `intDiv(toUnixTimestamp(at), 900)`
	// Half of a visitor is enough for sketches of up to a billion.
	visitorSQL  = `toUInt32(bitShiftRight(visitor, 32))`
	visitorsSQL = `if(` + rolledSQL + `, visitors, if(class = 0, [` + visitorSQL + `], []))`
)

func registerSQL(visitor string) string {
	return fmt.Sprintf(`toUInt16(bitShiftRight(%s, %d))`, visitor, 32-rollup.RegisterBits)
}

// rawTallies selects by, key, clicks, bots, first, last, lowest and newest from clicks that are not rolled.
// by is empty, or columns and a comma.
func rawTallies(keys []key, by, from string) string {
	var columns, sets, choices []string
	byColumn := map[string][]string{}
	for _, k := range keys {
		if byColumn[k.column] = append(byColumn[k.column], k.sql()); !slices.Contains(columns, k.column) {
			columns = append(columns, k.column)
		}
	}
	for _, column := range columns {
		sets = append(sets, "("+by+column+")")
		choices = append(choices, fmt.Sprintf(`grouping(%s) = 0, CAST([%s], 'Array(String)')`, column,
			strings.Join(byColumn[column], ", ")))
	}
	// It counts by whole columns, and only then takes their values apart.
	return fmt.Sprintf(`
		SELECT %[1]s key, sum(human) AS clicks, toUInt64(sum(total) - sum(human)) AS bots, min(earliest) AS first,
			max(latest) AS last,
			min(least) AS lowest, max(loaded) AS newest
		FROM (
			SELECT %[1]s multiIf(%[2]s, []) AS its_keys, sum(class = 0) AS human, count() AS total, min(at) AS earliest,
				max(at) AS latest, min(person) AS least, max(load) AS loaded
			FROM (SELECT *, %[3]s AS slot, %[4]s AS register, if(class = 0, %[5]s, 0xFFFFFFFF) AS person FROM %[6]s)
			GROUP BY GROUPING SETS (%[7]s)
		) ARRAY JOIN its_keys AS key GROUP BY %[1]s key`,
		by, strings.Join(choices, ", "), slotSQL, registerSQL(visitorSQL), visitorSQL, from, strings.Join(sets, ", "))
}

// rolledTallies is rawTallies for rolled clicks.
func rolledTallies(keys []key, by, from string) string {
	var kinds []string
	for _, k := range keys {
		kinds = append(kinds, fmt.Sprint(k.kind))
	}
	return fmt.Sprintf(`
		SELECT %[1]s entry.1 AS key, sum(entry.2) AS clicks, sum(entry.3) AS bots, min(at) AS first,
			max(last_at) AS last, min(entry.4) AS lowest, max(load) AS newest
		FROM (SELECT *, %[2]s AS slot FROM %[3]s) ARRAY JOIN arrayConcat(
			[(%[4]s, people, robots, toUInt32(0)), (%[5]s, 0, robots, 0)],
			arrayMap((k, n) -> (k, n, 0, 0), keys, counts),
			arrayMap(v -> (concat(char(%[6]d), toString(%[7]s)), 1, 0, v), visitors)) AS entry
		WHERE ascii(key) IN (%[8]s) GROUP BY %[1]s key`,
		by, slotSQL, from, linkKey.sql(), slotKeys.sql(), registerKey, registerSQL("v"),
		strings.Join(kinds, ", "))
}

// anyTallies is rawTallies for the clicks, rolled or not, that meet a condition.
func anyTallies(keys []key, by, condition string) string {
	from := `@clicks WHERE (` + condition + `) AND `
	return rawTallies(keys, by, from+`NOT (`+rolledSQL+`)`) + ` UNION ALL ` + rolledTallies(keys, by, from+rolledSQL)
}

// rolledClicks selects one row of `clicks` for each link's period among some, which may be rolled already.
func rolledClicks(from string) string {
	keys := []string{slotKeys.sql()}
	for _, k := range shareKeys {
		keys = append(keys, k.sql())
	}
	return fmt.Sprintf(`
		SELECT newest AS load, tenant, link, earliest AS at, 0 AS visitor, domain, period, month, 0 AS class,
			0 AS tiebreak,
			'' AS %[1]s, clicks AS people, bots AS robots, latest AS last_at, summed.1 AS keys,
			summed.2 AS counts, if(clicks < %[2]d, few, lowest.2) AS visitors
		FROM (
			SELECT tenant, link, period, domain, month, max(load) AS newest, min(at) AS earliest, max(%[3]s) AS latest,
				sum(%[4]s) AS clicks, sum(%[5]s) AS bots,
				sumMap(if(%[6]s, keys, CAST([%[7]s], 'Array(String)')),
					if(%[6]s, counts, arrayWithConstant(%[8]d, toUInt64(class = 0)))) AS summed,
				groupUniqArrayArray(%[2]d)(%[9]s) AS few, minMap(arrayMap(v -> %[10]s, %[9]s), %[9]s) AS lowest
			FROM (SELECT *, %[11]s AS slot FROM %[12]s) GROUP BY tenant, link, period, domain, month
		)`, strings.Join(textColumns, ", '' AS "), rollup.DenseFrom, lastSQL, peopleSQL, robotsSQL, rolledSQL,
		strings.Join(keys, ", "), len(keys), visitorsSQL, registerSQL("v"), slotSQL, from)
}
