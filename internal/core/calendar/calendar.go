// Package calendar owns where hours, days and months begin in a time zone.
package calendar

import (
	"regexp"
	"sync"
	"time"
	_ "time/tzdata" // A small image has no zone files.
)

var (
	zones sync.Map
	// A system also has zones such as "posix/Asia/Tokyo" and "Factory", which no browser knows.
	zoneName = regexp.MustCompile(`^(UTC|GMT|[A-Z][A-Za-z]+/[\w/+-]+)$`)
)

// Zone returns the IANA zone with this name. One that is not known is UTC.
func Zone(name string) (zone *time.Location, known bool) {
	if cached, ok := zones.Load(name); ok {
		return cached.(*time.Location), true
	}
	zone, err := time.LoadLocation(name)
	if err != nil || !zoneName.MatchString(name) {
		return time.UTC, false
	}
	zones.Store(name, zone)
	return zone, true
}

// Date is a day of the calendar, in no zone. A day past the month's end counts on into the next.
type Date struct {
	Year  int
	Month time.Month
	Day   int
}

// DateOf returns the day that it is in the zone.
func DateOf(t time.Time, zone *time.Location) Date {
	year, month, day := t.In(zone).Date()
	return Date{year, month, day}
}

// Plus returns a later day, or an earlier.
func (d Date) Plus(days int) Date { return DateOf(d.in(time.UTC).AddDate(0, 0, days), time.UTC) }

// DaysSince returns how many days later this is than the other.
func (d Date) DaysSince(other Date) int {
	return int((d.in(time.UTC).Unix() - other.in(time.UTC).Unix()) / (24 * 60 * 60))
}

func (d Date) in(zone *time.Location) time.Time {
	return time.Date(d.Year, d.Month, d.Day, 0, 0, 0, 0, zone)
}

// Start returns the day's first instant, also where a change of clocks skips or repeats midnight.
func (d Date) Start(zone *time.Location) time.Time {
	const step = 15 * time.Minute
	t := d.in(zone)
	for DateOf(t, zone).DaysSince(d) < 0 {
		t = t.Add(step)
	}
	for DateOf(t.Add(-step), zone).DaysSince(d) >= 0 {
		t = t.Add(-step)
	}
	return t
}

// Interval is the step of a series.
type Interval string

// Every interval.
const (
	Hour  Interval = "hour"
	Day   Interval = "day"
	Month Interval = "month"
)

// Floor returns the start of the step that holds t.
func (i Interval) Floor(t time.Time, zone *time.Location) time.Time {
	date := DateOf(t, zone)
	switch i {
	case Hour:
		_, offset := t.In(zone).Zone()
		shift := time.Duration(offset) * time.Second
		return t.Add(shift).Truncate(time.Hour).Add(-shift)
	case Month:
		date.Day = 1
	case Day:
	}
	return date.Start(zone)
}

// Next returns the start of the step after the one that starts at t.
func (i Interval) Next(t time.Time, zone *time.Location) time.Time {
	date := DateOf(t, zone)
	switch i {
	case Hour:
		return i.Floor(t.Add(time.Hour), zone) // sooner where the clocks change by half an hour
	case Month:
		date.Month++
	case Day:
		date.Day++
	}
	return date.Start(zone)
}
