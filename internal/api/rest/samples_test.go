package rest

import (
	"bytes"
	"encoding/json"
	"flag"
	"fmt"
	"net/http"
	"net/http/httptest"
	"os"
	"regexp"
	"slices"
	"strings"
	"testing"

	"github.com/stretchr/testify/require"
	"github.com/tidwall/gjson"

	"waypost/internal/app"
	"waypost/internal/core/access"
	"waypost/internal/core/ids"
	"waypost/internal/links/imports"
	"waypost/internal/links/prints"
	"waypost/internal/testkit/apptest"
	"waypost/internal/testkit/linksourcetest"
)

var update = flag.Bool("update", false, "write the answers to samples.json")

var (
	anID  = regexp.MustCompile(`\b([a-z]+)_[0-9a-f]{32}\b`)
	ownID = regexp.MustCompile(`"id":"(([a-z]+)_[0-9a-f]{32})"`)
)

// shapeOf keeps names and kinds of value.
func shapeOf(value any) any {
	switch given := value.(type) {
	case map[string]any:
		shape := map[string]any{}
		for name, field := range given {
			shape[name] = shapeOf(field)
		}
		return shape
	case []any:
		return each(given, shapeOf)
	default:
		return fmt.Sprintf("%T", value)
	}
}

func answerOf(t *testing.T, answer *httptest.ResponseRecorder) json.RawMessage {
	t.Helper()
	text := anID.ReplaceAllString(answer.Body.String(), "${1}_0194b1e2c3d47a5b8c6d9e0f1a2b3c4d")
	text = regexp.MustCompile(`whsec_[^"]+`).ReplaceAllString(text, "whsec_…")
	if answer.Header().Get("Content-Type") == "application/json" || text == "" {
		return json.RawMessage(text)
	}
	if text = strings.TrimPrefix(text, "\ufeff"); strings.HasPrefix(text, "%PDF") {
		text = text[:8] + "…"
	} else if len(text) > 600 {
		text = strings.ToValidUTF8(text[:600], "") + "…"
	}
	quoted, err := json.Marshal(text)
	require.NoError(t, err)
	return quoted
}

func TestEachOperationHasASampleThatRuns(t *testing.T) {
	receiver := httptest.NewServer(http.HandlerFunc(func(http.ResponseWriter, *http.Request) {}))
	defer receiver.Close()
	f := apptest.New(t, "OUTBOUND_ALLOW=127.0.0.0/8")
	owner := f.Tenant(10_000)
	c, latest := caller{NewHandler(f.App), owner.Key}, map[string]string{}
	readImport := func(string) {
		_, err := f.Imports.Work(f.Platform, imports.Job{ID: ids.Import.Parse(latest["import"])})
		require.NoError(t, err)
	}
	// These stand for the workers, visitors and DNS.
	after := map[string]func(answer string){
		"uploadImport": readImport, "configureImport": readImport, "startImport": readImport,
		"activateLink": func(string) {
			found, err := f.Links.Find(owner, access.LinksRead, "", "spring")
			require.NoError(t, err)
			f.Click(found)
			require.NoError(t, f.Clicks.Flush(t.Context()))
		},
		"addDomain": func(answer string) {
			f.DNS.Set(gjson.Get(answer, "dnsRecords.0.name").Str, "TXT", gjson.Get(answer, "dnsRecords.0.value").Str)
		},
		"startPrint": func(string) {
			_, err := f.Prints.Work(f.Platform, prints.Job{TenantID: owner.ID, ID: ids.Print.Parse(latest["print"])})
			require.NoError(t, err)
		},
	}
	shlink := linksourcetest.Shlink(t, nil)
	standIns := strings.NewReplacer("https://example.com/hooks", receiver.URL, "https://s.example.com", shlink.URL,
		"your-key", shlink.Token)
	toLive := func(text string) string {
		text = standIns.Replace(text)
		return anID.ReplaceAllStringFunc(text, func(id string) string { return latest[id[:len(id)-33]] })
	}
	story := slices.Clone(samples())
	for i, one := range story {
		answer := c.send(t, toLive(one.Request), toLive(string(one.Body))+one.File)
		require.Less(t, answer.Code, 300, "%s: %s", one.Operation, answer.Body)
		if found := ownID.FindStringSubmatch(answer.Body.String()); found != nil {
			latest[found[2]] = found[1]
		}
		if then := after[one.Operation]; then != nil {
			then(answer.Body.String())
		}
		answer.Body = bytes.NewBufferString(strings.ReplaceAll(answer.Body.String(), receiver.URL+"/",
			"https://example.com/hooks"))
		if story[i].Status, story[i].Answer = answer.Code, answerOf(t, answer); !*update {
			require.Equal(t, one.Status, answer.Code, one.Operation)
			require.Equal(t, shapeOf(gjson.ParseBytes(one.Answer).Value()),
				shapeOf(gjson.ParseBytes(story[i].Answer).Value()),
				"%s: run this test with -update", one.Operation)
		}
	}
	for _, path := range Document(f.Settings).Paths {
		for _, op := range operationsOf(path) {
			if op != nil {
				require.Equal(t, op.OperationID, sampleOf(op.OperationID).Operation)
			}
		}
	}
	if *update {
		lines := each(story, func(one sample) string {
			line, err := json.Marshal(one)
			require.NoError(t, err)
			return strings.NewReplacer(`\u0026`, "&", `\u003c`, "<", `\u003e`, ">").Replace(string(line))
		})
		require.NoError(t, os.WriteFile("samples.json", []byte("[\n"+strings.Join(lines, ",\n")+"\n]\n"), 0o600))
	}
}

func TestTheReferenceHasTheServicesOwnName(t *testing.T) {
	var settings app.Settings
	settings.Brand.ServiceName = "Acme Links"
	page, err := renderReference(Document(settings))
	require.NoError(t, err)
	require.Contains(t, string(page), "<title>Acme Links REST API</title>")
	require.NotContains(t, string(page), "Waypost")
}
