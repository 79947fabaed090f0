package upgrade

import (
	"encoding/json"
	"io"
	"net/http"
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/require"

	"waypost/e2e/harness"
)

// What the release left behind. The web app's tests read the last two.
const (
	recordingFile = "testdata/recording.json"
	backupFile    = "testdata/waypost.backup"
	redisFile     = "testdata/dump.rdb"
	clickLogDir   = "testdata/clicks"
	schemaFile    = "testdata/graphql-schema.json"
	openAPIFile   = "testdata/openapi.json"
)

// recording is what the release said of its data. Its secrets were made for it, and open nothing else.
type recording struct {
	// The data was made between these times. At the second, the backup was taken.
	Began, BackedUp time.Time
	Rows            map[string]int
	// Secrets are API keys, passwords and the like, by name. A call names one as ${name}.
	Secrets map[string]string
	DNS     []dnsRecord
	// The calls, in the order in which they were made.
	Visits, Reads, ReadsAfterShipping, Writes []call
}

type dnsRecord struct{ Type, Name, Value string }

// call is a request, and the release's answer.
type call struct {
	Name, Method, URL string
	Header            map[string]string `json:",omitempty"`
	Body              string            `json:",omitempty"`
	Answer            answer
}

type answer struct {
	Status int
	Header map[string]string `json:",omitempty"`
	// Body is decoded if it is JSON. It is left out if it is a page, whose wording may change.
	Body any `json:",omitempty"`
}

var comparedHeaders = []string{"Content-Type", "Location", "Cache-Control", "Waypost-State"}

// send makes the call at the server, whatever host its URL names.
func (c call) send(t *testing.T, server string, secrets map[string]string) answer {
	t.Helper()
	var pairs []string
	for name, secret := range secrets {
		pairs = append(pairs, "${"+name+"}", secret)
	}
	fill := strings.NewReplacer(pairs...).Replace
	req, err := http.NewRequestWithContext(t.Context(), c.Method, fill(c.URL), strings.NewReader(fill(c.Body)))
	require.NoError(t, err)
	req.URL.Scheme, req.URL.Host = "http", strings.TrimPrefix(server, "http://")
	for name, value := range c.Header {
		req.Header.Set(name, fill(value))
	}
	resp, err := harness.HTTP.Do(req)
	require.NoError(t, err)
	defer resp.Body.Close()
	body, err := io.ReadAll(resp.Body)
	require.NoError(t, err)

	got := answer{Status: resp.StatusCode, Header: map[string]string{}}
	for _, name := range comparedHeaders {
		if value := resp.Header.Get(name); value != "" {
			got.Header[name] = value
		}
	}
	if json.Unmarshal(body, &got.Body) != nil && !strings.HasPrefix(got.Header["Content-Type"], "text/html") {
		got.Body = string(body)
	}
	return got
}

// graphQL is a call with the named secret as its credential, or with none.
func graphQL(name, as, query string) call {
	body, _ := json.Marshal(map[string]string{"query": strings.Join(strings.Fields(query), " ")})
	return rest(name, as, http.MethodPost, "/graphql", string(body))
}

func rest(name, as, method, path, body string) call {
	c := call{Name: name, Method: method, URL: apiURL + path, Header: map[string]string{}, Body: body}
	if as != "" {
		c.Header["Authorization"] = "Bearer ${" + as + "}"
	}
	if body != "" {
		c.Header["Content-Type"] = "application/json"
	}
	return c
}
