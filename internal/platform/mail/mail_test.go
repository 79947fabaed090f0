package mail

import (
	"encoding/json"
	"log/slog"
	"os"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/require"

	"waypost/internal/core/keyring"
	"waypost/internal/core/settings"
)

// sendWithoutServer returns what a mail with a link left in the log.
func sendWithoutServer(t *testing.T, dir, apiAddr, apiURL string) (string, error) {
	t.Helper()
	var keys keyring.Keyring
	require.NoError(t, keys.UnmarshalText([]byte(strings.Repeat("k", 32))))
	var app settings.Origin
	require.NoError(t, app.UnmarshalText([]byte(apiURL)))
	var log strings.Builder
	mailer := New(Settings{From: "waypost@example.com", DataDir: dir, APIAddr: apiAddr}, "Acme Links", app,
		&keys, time.Now, slog.New(slog.NewTextHandler(&log, nil)))
	encoded, err := json.Marshal(Message{
		To: "to@example.com", Subject: "Hello\r\nBcc: x@example.com", Paragraphs: []string{"<b>"}, Path: "/go#TOKEN",
	})
	require.NoError(t, err)
	sealed, err := keys.Seal(purpose, encoded)
	require.NoError(t, err)
	err = mailer.Send(t.Context(), Job{Sealed: sealed})
	require.Equal(t, err == nil, mailer.CanDeliver() == nil)
	return log.String(), err
}

func TestLinksAreLoggedOnlyOnLoopback(t *testing.T) {
	for api, logged := range map[[2]string]bool{
		{"127.0.0.1:80", "http://localhost"}: true, {"[::1]:80", "http://[::1]"}: true,
		{"localhost:80", "http://app.localhost"}: true,
		{"0.0.0.0:80", "http://localhost"}:       false, {":80", "http://localhost"}: false,
		{"[::]:80", "http://127.0.0.1"}:      false,
		{"192.0.2.1:80", "http://localhost"}: false, {"127.0.0.1:80", "https://app.example"}: false,
		{"127.0.0.1:80", "http://localhost.example"}: false,
	} {
		log, err := sendWithoutServer(t, t.TempDir(), api[0], api[1])
		require.Equal(t, []bool{logged, logged}, []bool{strings.Contains(log, "TOKEN"), err == nil}, api)
	}
}

func TestCustomersTextStaysText(t *testing.T) {
	dir := t.TempDir()
	log, err := sendWithoutServer(t, dir, "127.0.0.1:8080", "http://localhost:8080")
	require.NoError(t, err)

	files, err := filepath.Glob(filepath.Join(dir, "outbox", "*.eml"))
	require.NoError(t, err)
	kept, err := os.ReadFile(files[0])
	require.NoError(t, err)
	headers, body, _ := strings.Cut(strings.ReplaceAll(string(kept), "=\r\n", ""), "\r\n\r\n")
	require.Contains(t, headers, "Subject: Hello Bcc: x@example.com\r\n")
	require.Contains(t, headers, `From: "Acme Links" <waypost@example.com>`)
	require.Contains(t, body, "&lt;b&gt;")
	require.Contains(t, log, "http://localhost:8080/go#TOKEN")
}

func TestAddress(t *testing.T) {
	for typed, want := range map[string]string{
		" Name+Tag@Example.COM ": "name+tag@example.com", "o'neil@example.com": "o'neil@example.com",
		"": "", "name": "", "name@": "", "name@host": "", "A <a@example.com>": "", "a@example.com,b@example.com": "",
		"a@example.com\r\nBcc: b@example.com": "", "a\x00@example.com": "", "a@[192.0.2.1]": "",
		strings.Repeat("a", 250) + "@example.com": "",
	} {
		got, err := Address(typed)
		require.Equal(t, want, got, typed)
		require.Equal(t, want == "", err != nil, typed)
	}
}

func TestTLSIsRequiredOffThisMachine(t *testing.T) {
	for url, policy := range map[string]string{
		"smtp://u:p@mail.example": "TLSMandatory", "smtp://127.0.0.1:1025": "NoTLS", "smtp://relay:25?tls=off": "NoTLS",
	} {
		client, err := Settings{SMTPURL: url}.client("")
		require.NoError(t, err)
		require.Equal(t, policy, client.TLSPolicy(), url)
	}
	require.ErrorIs(t, Settings{From: "a@example.com", SMTPURL: "mail.example:587"}.Check(), errSMTPURL)
}

func TestAReportHasItsChartAndOneClickUnsubscribe(t *testing.T) {
	var app settings.Origin
	require.NoError(t, app.UnmarshalText([]byte("https://app.example")))
	mailer := New(Settings{From: "waypost@example.com"}, "Acme Links", app, nil, time.Now, slog.Default())
	rendered, err := mailer.render(Message{
		To: "to@example.com", Chart: Chart{{"Mon 4", 10}, {"Tue 5", 5}, {"Wed 6", 0}}, Unsubscribe: "/digests/TOKEN",
		Lists: []List{{"By source", []Item{{"<b>", "7"}}}},
	})
	require.NoError(t, err)
	var raw strings.Builder
	_, err = rendered.WriteTo(&raw)
	require.NoError(t, err)
	require.Contains(t, raw.String(), "List-Unsubscribe: <https://app.example/digests/TOKEN>\r\n")
	require.Contains(t, raw.String(), "List-Unsubscribe-Post: List-Unsubscribe=One-Click\r\n")
	text, _ := rendered.GetParts()[0].GetContent()
	require.Contains(t, string(text), "Tue 5  "+strings.Repeat("█", 15)+" 5\n")
	html, _ := rendered.GetParts()[1].GetContent()
	require.Regexp(t, `(?s)width:100%;height.*width:50%;height.*width:0%;height.*&lt;b&gt;.*/digests/TOKEN`,
		string(html))
}
