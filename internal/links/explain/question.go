package explain

import (
	"cmp"
	"regexp"
	"strings"
	"time"
	"unicode"

	"waypost/internal/core/fault"
	"waypost/internal/edge/answer"
	"waypost/internal/edge/codes"
	"waypost/internal/edge/routing"
)

const (
	maxLanguageChars = 500
	maxTargetChars   = 4000
)

var countryCode = regexp.MustCompile(`^([A-Za-z]{2})?$`)

// Question is a visit to imagine. Its zero value is one made now, from a desktop.
type Question struct {
	Country  string
	Platform routing.Platform
	// Language is an Accept-Language header. Query follows the "?", and Path the code.
	Language, Query, Path string
	At                    *time.Time
}

func (q *Question) check() error {
	switch {
	case !countryCode.MatchString(q.Country):
		return fault.At("country", fault.InvalidInput, "The country must be a two-letter code, such as GH.")
	case q.Platform != "" && platformNames[q.Platform] == "":
		return fault.At("platform", fault.InvalidInput,
			"The platform must be Android, iOS, Windows, macOS, Linux or desktop.")
	case q.Path != "" && (q.Path[0] != '/' || strings.ContainsAny(q.Path, "?#")):
		return fault.At("path", fault.InvalidInput, "The path must begin with a slash, and hold no ? or #.")
	case strings.Contains(q.Query, "#"):
		return fault.At("query", fault.InvalidInput,
			"The query cannot hold a #, as browsers do not send what follows it.")
	}
	return cmp.Or(checkLine("language", q.Language, maxLanguageChars), checkLine("query", q.Query, maxTargetChars),
		checkLine("path", q.Path, maxTargetChars))
}

func checkLine(field, text string, maxChars int) error {
	if strings.ContainsFunc(text, unicode.IsControl) {
		return fault.At(field, fault.InvalidInput, "The %s contains a control character.", field)
	}
	return fault.CheckText(field, text, maxChars)
}

func (q *Question) visit(now time.Time) (*answer.Visit, error) {
	if err := q.check(); err != nil {
		return nil, err
	}
	visit := &answer.Visit{
		At: *cmp.Or(q.At, &now), Platform: cmp.Or(q.Platform, routing.Desktop), Languages: q.Language,
		Query: []byte(strings.TrimPrefix(q.Query, "?")),
	}
	copy(visit.Country[:], strings.ToUpper(q.Country))
	// A node ignores punctuation after a code.
	if rest, ok := codes.FromPath(nil, []byte("/"+q.Path)); !ok || len(codes.TrimTrailing(rest)) > 0 {
		visit.Path = []byte(q.Path)
	}
	return visit, nil
}
