package linkfile

import (
	"math"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"time"
)

// date is what a cell can mean. The two readings are the same unless it is like 01/02/2024.
type date struct {
	dayFirst, monthFirst time.Time
	// shows is the order of a date like 25/01/2024, which can be read only one way.
	shows DateOrder
	// dotted dates have the day first wherever they are the custom.
	dotted bool
	// wholeDay means that it has neither a time nor a zone.
	wholeDay bool
}

func (d date) ambiguous() bool { return !d.dayFirst.Equal(d.monthFirst) }

func certain(t time.Time) (date, bool) {
	t = t.UTC()
	return date{dayFirst: t, monthFirst: t}, t.Year() >= 1 && t.Year() <= 9999
}

func certainDay(t time.Time, wholeDay bool) (date, bool) {
	d, ok := certain(t)
	d.wholeDay = wholeDay
	return d, ok
}

var (
	plainNumber = regexp.MustCompile(`^\d+(?:[.,]\d+)?$`)
	timeOfDay   = regexp.MustCompile(
		`(?:t|\b)(\d{1,2})(?::(\d\d)(?::(\d\d)(?:[.,](\d+))?)?\s*(?:([ap])\.?\s?m\b\.?)?|\s*([ap])\.?m\b\.?)` +
			`\s*(?:(?:gmt|utc)?\s*([+-])(\d{1,2}):?(\d\d)?\b)?`)
	dateWord = regexp.MustCompile(`\d+|\pL+`)
)

func parseDate(value string, zone *time.Location) (date, bool) {
	if len(value) > 100 {
		return date{}, false
	}
	if len(value) >= len(time.DateOnly) && (value[4] == '-' || value[8] == 'T') {
		for _, layout := range []string{
			time.RFC3339, time.DateTime, time.DateOnly, "20060102T150405Z0700", "20060102T150405",
		} {
			if t, err := time.ParseInLocation(layout, value, zone); err == nil {
				return certainDay(t, layout == time.DateOnly)
			}
		}
	}
	if value = plain(value); plainNumber.MatchString(value) {
		return parseNumericDate(value, zone)
	}
	value, _, _ = strings.Cut(strings.Join(strings.Fields(strings.ToLower(value)), " "), "(")
	c := clock{zone: zone, unset: true}
	if at := timeOfDay.FindStringSubmatchIndex(value); at != nil {
		if c.unset = false; !c.set(value, at) {
			return date{}, false
		}
		value = value[:at[0]] + " " + value[at[1]:]
	}
	return c.onDay(value)
}

// parseNumericDate tells the kinds apart by size: each gives a likely year in only one range.
func parseNumericDate(value string, zone *time.Location) (date, bool) {
	for _, layout := range []string{"20060102", "20060102150405"} {
		if t, err := time.ParseInLocation(layout, value, zone); err == nil {
			return certainDay(t, layout == "20060102")
		}
	}
	switch n, _ := strconv.ParseFloat(strings.Replace(value, ",", ".", 1), 64); {
	case n >= 20_000 && n < 100_000:
		t := fromSerial(n).Round(time.Second)
		t = time.Date(t.Year(), t.Month(), t.Day(), t.Hour(), t.Minute(), t.Second(), 0, zone)
		return certainDay(t, n == math.Trunc(n))
	case n >= 1e8 && n < 1e10:
		return certain(time.UnixMilli(int64(math.Round(n * 1000))))
	case n >= 1e11 && n < 1e13:
		return certain(time.UnixMilli(int64(n)))
	}
	return date{}, false
}

// fromSerial reads a spreadsheet's count of days.
func fromSerial(days float64) time.Time {
	const unixEpoch, millisPerDay = 25569, 24 * 60 * 60 * 1000
	return time.UnixMilli(int64(math.Round((days - unixEpoch) * millisPerDay))).UTC()
}

type clock struct {
	hour, minute, second, nano int
	zone                       *time.Location
	hasOffset, unset           bool
}

func number(digits string) int {
	n, _ := strconv.Atoi(digits) // None is 0, and too many are out of any range.
	return n
}

// set takes the groups of timeOfDay.
func (c *clock) set(value string, at []int) bool {
	group := func(n int) string {
		if at[2*n] < 0 {
			return ""
		}
		return value[at[2*n]:at[2*n+1]]
	}
	c.hour, c.minute, c.second, c.nano = number(group(1)), number(group(2)), number(group(3)),
		number((group(4) + "000000000")[:9])
	if half := group(5) + group(6); half != "" {
		if c.hour > 12 {
			return false
		}
		if c.hour %= 12; half == "p" {
			c.hour += 12
		}
	}
	if sign := group(7); sign != "" {
		offset := number(group(8))*3600 + number(group(9))*60
		if sign == "-" {
			offset = -offset
		}
		c.zone, c.hasOffset = time.FixedZone("", offset), true
	}
	return c.hour < 24 && c.minute < 60 && c.second < 60 && number(group(8)) < 24
}

// onDay reads what is left of a date once its time is taken out.
func (c *clock) onDay(value string) (date, bool) {
	var numbers []string
	month := 0
	for _, word := range dateWord.FindAllString(value, -1) {
		hours, isZone := zoneHours[word]
		switch {
		case startsWithDigit(word):
			numbers = append(numbers, word)
		case months[word] != 0 && month == 0:
			month = months[word]
		case isZone && !c.hasOffset:
			c.zone, c.unset = time.FixedZone("", hours*3600), false
		case !isZone && !slices.Contains(fillers, word):
			return date{}, false
		}
	}
	switch {
	case month != 0 && len(numbers) == 2 && len(numbers[0]) == 4:
		return c.on(numbers[0], month, number(numbers[1]))
	case month != 0 && len(numbers) == 2:
		return c.on(numbers[1], month, number(numbers[0]))
	case month != 0 || len(numbers) != 3:
		return date{}, false
	case len(numbers[0]) == 4:
		return c.on(numbers[0], number(numbers[1]), number(numbers[2]))
	}
	d, canBeDayFirst := c.on(numbers[2], number(numbers[1]), number(numbers[0]))
	other, canBeMonthFirst := c.on(numbers[2], number(numbers[0]), number(numbers[1]))
	switch {
	case canBeDayFirst && canBeMonthFirst:
		d.monthFirst = other.monthFirst
	case canBeDayFirst:
		d.shows = DayFirst
	default:
		d, d.shows = other, MonthFirst
	}
	d.dotted = strings.Count(value, ".") >= 2
	return d, canBeDayFirst || canBeMonthFirst
}

func (c *clock) on(yearDigits string, month, day int) (date, bool) {
	year := number(yearDigits)
	switch {
	case len(yearDigits) == 2 && year < 69:
		year += 2000
	case len(yearDigits) == 2:
		year += 1900
	case len(yearDigits) != 4:
		return date{}, false
	}
	if month < 1 || month > 12 || day > 31 ||
		time.Date(year, time.Month(month), day, 0, 0, 0, 0, time.UTC).Day() != day {
		return date{}, false
	}
	return certainDay(time.Date(year, time.Month(month), day, c.hour, c.minute, c.second, c.nano, c.zone), c.unset)
}

// zoneHours has the names of RFC 2822, and Europe's that mean only one thing.
var zoneHours = map[string]int{
	"z": 0, "ut": 0, "utc": 0, "gmt": 0, "est": -5, "edt": -4, "cst": -6, "cdt": -5, "mst": -7, "mdt": -6,
	"pst": -8, "pdt": -7,
	"cet": 1, "cest": 2, "eet": 2, "eest": 3,
}

var fillers = strings.Fields("st nd rd th of at de um à uhr 年 月 日 mon tue tues wed thu thur thurs fri sat sun " +
	"monday tuesday wednesday thursday friday saturday sunday")

// months are named in English, German, French and Spanish.
var months = func() map[string]int {
	all := map[string]int{}
	for i, names := range []string{
		"jan january januar janv janvier ene enero", "feb february februar févr février febrero",
		"mar march mär mrz märz mars marzo", "apr april avr avril abr abril", "may mai mayo",
		"jun june juni juin junio",
		"jul july juli juil juillet julio", "aug august août ago agosto", "sep sept september septembre septiembre",
		"oct october okt oktober octobre octubre", "nov november novembre noviembre",
		"dec december dez dezember déc décembre dic diciembre",
	} {
		for name := range strings.FieldsSeq(names) {
			all[name] = i + 1
		}
	}
	return all
}()
