package linkfile

import (
	"testing"
	"time"

	"github.com/stretchr/testify/require"

	"waypost/internal/edge/routing"
)

func TestRepliesOfOtherServices(t *testing.T) {
	want := Row{
		Line: 1, Host: "old.example", Code: "007", URL: "https://a.example/", Title: "Sale",
		Tags:      []string{"a, b", "c"},
		CreatedAt: new(time.Date(2024, time.March, 14, 9, 30, 0, 0, time.UTC)), Clicks: new(int64(120)),
	}
	forwards := &routing.Options{ForwardQuery: true}
	for source, c := range map[string]struct {
		content string
		differs func(*Row)
	}{
		"Shlink": {`{"shortUrls":{"data":[{"shortCode":"007","shortUrl":"https://old.example/007","longUrl":"https://a.example/","domain":null,"title":"Sale",
			"dateCreated":"2024-03-14T10:30:00+01:00","tags":["a, b","c"],
			"meta":{"validSince":null,"maxVisits":5},"visitsSummary":{"total":120,"bots":3}}],
			"pagination":{"currentPage":1}}}`, func(r *Row) { r.ClickCap, r.Routing = new(int64(5)), forwards }},
		"Bitly": {`{"links":[{"id":"old.example/007","link":"https://old.example/007","long_url":"https://a.example/","title":"Sale","tags":["a, b","c"],"archived":true,` +
			`"created_at":"2024-03-14T09:30:00+0000","custom_bitlinks":[],"references":{"group":"https://api.example/g"}}],"pagination":{"next":""}}`,
			func(r *Row) { r.Clicks, r.Archived = nil, true }},
		"Dub": {`[{"id":"link_1","domain":"old.example","key":"007","url":"https://a.example/","shortLink":"https://old.example/007","title":"Sale","password":null,
			"tags":[{"id":"t","name":"a, b"},{"name":"c"}],"clicks":120,"createdAt":"2024-03-14T09:30:00.000Z","disabledAt":"2025-01-01T00:00:00.000Z"}]`,
			func(r *Row) { r.Deactivated, r.AnyCase, r.Routing = true, true, forwards }},
		"YOURLS": {`{"links":{"link_1":{"shorturl":"https:\/\/old.example\/007","url":"https:\/\/a.example\/","title":"Sale","timestamp":"2024-03-14 09:30:00",` +
			`"ip":"192.0.2.1","clicks":"120"}},"stats":{"total_links":"1"},"statusCode":200}`, func(r *Row) {
			r.Tags = nil
		}},
	} {
		row := want
		c.differs(&row)
		require.Equal(t, source, inspect(t, c.content).Source)
		require.Equal(t, []Row{row}, read(t, c.content), source)
	}
}

func TestShapesOfJSON(t *testing.T) {
	const a, b = `{"url":"https://a.example/"}`, `{"code":7,"url":"https://b.example/"}`
	for name, content := range map[string]string{
		"lines":   "\ufeff" + a + "\r\n\r\n" + b,
		"array":   "[\n" + a + ",\n" + b + "\n]",
		"wrapper": "{\"links\":[\n" + a + ",\n" + b + "\n]}",
		"other lists": `{"url":"https://api.example/","tags":[{"name":"x"}],"data":[` + a + "," + b +
			`],"domains":[{"url":"https://c.example/"}]}`,
		"phpMyAdmin": `[{"type":"header","version":"5.2.1"},{"type":"database","name":"yourls"},` +
			`{"type":"table","name":"yourls_log","data":[{"shorturl":"7","referrer":"https://c.example/"}]},` +
			`{"type":"table","name":"yourls_url","data":[` + a + "," + b + `]},{"type":"table","data":[{"option_id":"1"}]}]`,
		"pages":         `{"data":[` + a + "]}\n" + `{"data":[` + b + "]}\n",
		"loose objects": "{\n \"url\": \"https://a.example/\"\n}\n" + b,
		"a bare string": `["https://a.example/",` + b + "]",
	} {
		require.Equal(t, []Row{{URL: "https://a.example/"}, {Code: "7", URL: "https://b.example/"}},
			withoutLines(read(t, content)), name)
	}
}

func TestBrokenLineOfJSONSpoilsNoOther(t *testing.T) {
	rows := read(t, "{\"url\":\"https://a.exa\n{\"url\":\"https://b.example/\"}\n7\n{\"url\":\"https://c.example/\"}\n")
	require.Equal(t, []Row{
		{Line: 1, Problem: "The line is not valid JSON."}, {Line: 2, URL: "https://b.example/"},
		{Line: 3, Problem: "The item is not a JSON object."}, {Line: 4, URL: "https://c.example/"},
	}, rows)
}
