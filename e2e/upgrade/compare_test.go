package upgrade

import (
	"fmt"
	"regexp"
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
)

var (
	timestamp = regexp.MustCompile(`\d{4}-\d\d-\d\d[T ]\d\d:\d\d:\d\d`)
	// generated is what differs each time that a write is made: times, IDs, tokens, secrets and random codes.
	generated = regexp.MustCompile(timestamp.String() +
		`(\.\d+)?|\b[a-z]+_[0-9a-f]{32}\b|eyJ[\w.-]+|whsec_\S+|short\.test/[0-9A-Za-z]{7}\b`)
)

// sameText says whether today's text may stand for the release's.
type sameText func(want, got string) bool

func exactly(want, got string) bool { return want == got }

// movedOn allows each time to be later by what the database was moved on.
func movedOn(by time.Duration) sameText {
	parse := func(text string) time.Time {
		at, _ := time.Parse(time.DateTime, strings.Replace(text, "T", " ", 1))
		return at
	}
	return func(want, got string) bool {
		wantTimes := timestamp.FindAllString(want, -1)
		return want == timestamp.ReplaceAllStringFunc(got, func(text string) string {
			if len(wantTimes) == 0 {
				return text
			}
			recorded := wantTimes[0]
			if wantTimes = wantTimes[1:]; parse(recorded).Add(by).Equal(parse(text)) && recorded[10] == text[10] {
				return recorded
			}
			return text
		})
	}
}

func apartFromGenerated(want, got string) bool {
	return generated.ReplaceAllString(want, "*") == generated.ReplaceAllString(got, "*")
}

// differences lists where an answer falls short of the release's. An object may have gained fields.
func differences(path string, want, got any, same sameText) (found []string) {
	switch want := want.(type) {
	case map[string]any:
		if got, ok := got.(map[string]any); ok {
			for name := range want {
				if _, has := got[name]; !has {
					found = append(found, path+"."+name+" is gone")
					continue
				}
				found = append(found, differences(path+"."+name, want[name], got[name], same)...)
			}
			return found
		}
	case []any:
		if got, ok := got.([]any); ok && len(got) == len(want) {
			for i := range want {
				found = append(found, differences(fmt.Sprintf("%s[%d]", path, i), want[i], got[i], same)...)
			}
			return found
		}
	case string:
		if got, ok := got.(string); ok && same(want, got) {
			return nil
		}
	default:
		if want == got {
			return nil
		}
	}
	return []string{fmt.Sprintf("%s was %v, and is %v", path, want, got)}
}

// replay makes the calls again, and requires the release's answers.
func (in *installation) replay(server string, calls []call, same sameText) {
	in.t.Helper()
	assert.NotEmpty(in.t, calls)
	for _, c := range calls {
		if change := deliberateChanges[c.Name]; change != nil {
			change(&c)
		}
		got := c.send(in.t, server, in.secrets)
		if added := appended[c.Name]; added != nil {
			got.Body = added.ReplaceAllString(fmt.Sprint(got.Body), "$2")
		}
		found := differences("status", c.Answer.Status, got.Status, same)
		for _, name := range comparedHeaders {
			found = append(found, differences(name, c.Answer.Header[name], got.Header[name], same)...)
		}
		if found = append(found, differences("body", c.Answer.Body, got.Body, same)...); len(found) > 0 {
			in.t.Errorf("%s:\n%s", c.Name, strings.Join(found, "\n"))
		}
	}
}

func TestTheComparisonAllowsOnlyNewFieldsAndMovedTimes(t *testing.T) {
	type object = map[string]any
	const then = "2026-03-02T09:30:00.5Z"
	for _, c := range []struct {
		want, got any
		same      bool
	}{
		{object{"a": 1.0}, object{"a": 1.0, "b": 2.0}, true},
		{then, then, true},
		{then, "2026-03-02T10:30:00.5Z", true},
		{then, "2026-03-02T10:30:01.5Z", false},
		{then, "2026-03-02T10:30:00Z", false},
		{object{"a": nil}, object{}, false},
		{object{"a": 1.0}, object{"a": "1"}, false},
		{[]any{"a"}, []any{"a", "b"}, false},
		{[]any{object{"a": true}}, []any{object{"a": false}}, false},
		{nil, object{}, false},
	} {
		assert.Equal(t, c.same, differences("", c.want, c.got, movedOn(time.Hour)) == nil, "%v and %v", c.want, c.got)
	}
}
