package calendar

import (
	"testing"
	"time"

	"github.com/stretchr/testify/require"
	"pgregory.net/rapid"
)

func TestDaysAreAsLongAsTheClocksMakeThem(t *testing.T) {
	for _, c := range []struct {
		zone  string
		date  Date
		start string
		hours float64
	}{
		{"Asia/Kathmandu", Date{2026, 1, 1}, "2025-12-31T18:15:00Z", 24},
		{"Europe/Berlin", Date{2026, 3, 29}, "2026-03-28T23:00:00Z", 23},
		{"America/St_Johns", Date{2025, 11, 2}, "2025-11-02T02:30:00Z", 25},
		{"Australia/Lord_Howe", Date{2025, 10, 5}, "2025-10-04T13:30:00Z", 23.5},
		{"America/Santiago", Date{2025, 9, 7}, "2025-09-07T04:00:00Z", 23}, // It has no midnight.
		{"America/Havana", Date{2025, 11, 2}, "2025-11-02T04:00:00Z", 25},  // It has two.
	} {
		zone, known := Zone(c.zone)
		require.True(t, known)
		start := c.date.Start(zone)
		require.Equal(t, c.start, start.UTC().Format(time.RFC3339), c.zone)
		require.Equal(t, c.hours, Day.Next(start, zone).Sub(start).Hours(), c.zone)
	}
	for _, name := range []string{"", "Local", "Factory", "posix/Asia/Tokyo", "Mars/Olympus", "../etc/passwd"} {
		_, known := Zone(name)
		require.False(t, known, name)
	}
}

func TestEveryInstantIsInOneStep(t *testing.T) {
	changes := map[string]Date{
		"Australia/Lord_Howe": {2025, 4, 5}, "America/Santiago": {2025, 9, 6}, "America/Havana": {2025, 11, 1},
		"Asia/Kolkata": {2025, 1, 31},
	}
	rapid.Check(t, func(t *rapid.T) {
		for name, date := range changes {
			zone, _ := Zone(name)
			at := date.Start(zone).
				Add(time.Duration(rapid.IntRange(0, 48*6).Draw(t, "tensOfMinutes")) * 10 * time.Minute)
			for _, interval := range []Interval{Hour, Day, Month} {
				start := interval.Floor(at, zone)
				require.False(t, start.After(at), name)
				require.True(t, interval.Next(start, zone).After(start), name)
				require.True(t, interval == Hour || interval.Next(start, zone).After(at), name)
			}
		}
	})
}
