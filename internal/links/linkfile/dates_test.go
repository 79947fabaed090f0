package linkfile

import (
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/require"

	"waypost/internal/core/fault"
)

func TestDateSpellings(t *testing.T) {
	eastern := time.FixedZone("", -4*3600)
	for want, values := range map[string][]string{
		"2024-03-14T21:30:00Z": {
			"2024-03-14T21:30:00Z", "2024-03-14T22:30:00+0100", "2024-03-14 21:30:00+00",
			"2024-03-14 21:30:00 +0000 UTC", "2024-03-14T21:30Z",
			"20240314T213000Z", "Thu, 14 Mar 2024 21:30:00 GMT", "Thu, 14 Mar 2024 13:30:00 PST",
			"Fri, 15 Mar 2024 03:00:00 +0530",
			"Thu Mar 14 2024 22:30:00 GMT+0100 (Central European Time)", "Thu Mar 14 21:30:00 UTC 2024", "1710451800",
			"1710451800000",
			// These name no zone.
			"2024-03-14 17:30", "2024-03-14T17:30:00", "2024/3/14 17:30", "March 14th, 2024 at 5:30 p.m.",
			"14-Mar-24 17:30", "14. März 2024 17:30",
			"14.03.2024 17:30", "3/14/24 5:30:00\u202fPM", "14-03-2024 17:30", "45365.7291666667", "45365,7291666667",
			"2024年3月14日 17:30",
		},
		"2024-03-14T04:00:00Z": {
			"2024-03-14", "20240314", "45365", "14 March 2024", "Mar 14, 2024 12:00 AM", "Mar 14, 2024 12am",
		},
		"2024-03-14T21:30:00.125Z": {"2024-03-14 21:30:00.125+00", "1710451800125", "1710451800.125"},
	} {
		for _, value := range values {
			d, ok := parseDate(value, eastern)
			require.True(t, ok, value)
			require.False(t, d.ambiguous(), value)
			require.Equal(t, want, d.dayFirst.Format(time.RFC3339Nano), value)
		}
	}
	for _, value := range []string{
		"soon", "2024", "March 2024", "2024-02-30", "13/13/2024", "2024-03-14 25:00", "2024-03-14 13:00 PM",
		"2024-03-14 10:00 IST", "1/2/345", "9999-12-31T23:00:00-05:00",
	} {
		_, ok := parseDate(value, time.UTC)
		require.False(t, ok, value)
	}
}

func TestDayAndMonth(t *testing.T) {
	file := func(rows ...string) string {
		return "url,created,expires\nhttps://a.example/," + strings.Join(rows, "\nhttps://a.example/,")
	}
	for name, c := range map[string]struct {
		content string
		order   DateOrder
		want    time.Month
	}{
		"a much later row": {
			content: file(strings.Split(strings.Repeat("01/02/2024,;", 2*headRecords)+"25/02/2024,", ";")...),
			want:    time.February,
		},
		"month first":       {content: file("01-02-24,", "02-25-24,"), want: time.January},
		"another column":    {content: file("01/02/2024,12/31/2030"), want: time.January},
		"its own column":    {content: file("01/02/2024,12/31/2030", "25/02/2024,"), want: time.February},
		"dots":              {content: file("01.02.2024,"), want: time.February},
		"dots, month first": {content: file("01.02.2024,", "02.25.2024,"), want: time.January},
		"the same":          {content: file("03/03/2024,"), want: time.March},
		"an answer":         {content: file("01/02/2024,"), order: MonthFirst, want: time.January},
	} {
		layout, err := Inspect(t.Context(), fileOf(t, c.content), Options{DateOrder: c.order})
		require.NoError(t, err, name)
		require.Empty(t, layout.AmbiguousDate, name)
		rows, err := tryRead(t, c.content, Options{DateOrder: c.order})
		require.NoError(t, err, name)
		require.Equal(t, c.want, rows[0].CreatedAt.Month(), name)
	}
	for _, content := range []string{
		file("2024-01-01,", "01/02/2024,"), file("25/01/2024,", "01/02/2024,", "01/25/2024,"),
	} {
		const question = `On line 3, "01/02/2024" could be 1 February 2024 or 2 January 2024.`
		require.Contains(t, inspect(t, content).AmbiguousDate, question)
		_, err := tryRead(t, content, Options{})
		require.Equal(t, fault.InvalidInput, fault.CodeOf(err))
		require.ErrorContains(t, err, question)
	}
}
