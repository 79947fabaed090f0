package links

import (
	"net/url"
	"regexp"
	"slices"
	"strings"

	"entgo.io/ent/dialect/sql"
	"golang.org/x/net/idna"
	"golang.org/x/text/unicode/norm"

	"waypost/ent/link"
	"waypost/ent/predicate"
)

// searchedText must stay the expression of the links_search index.
const searchedText = `lower(code COLLATE "default" || E'\n' || coalesce(title, '') || E'\n' || url)`

// alsoSearched must stay the expression of the links_more_search index, and hasMore its condition.
const (
	alsoSearched = `lower(coalesce(notes, '') || E'\n' ||
		coalesce(jsonb_path_query_array(plan, 'lax $.*.url')::text, '') || coalesce(plan ->> 'expiredUrl', ''))`
	hasMore = `(notes IS NOT NULL OR plan IS NOT NULL)`
)

var (
	likeEscaper = strings.NewReplacer(`\`, `\\`, `%`, `\%`, `_`, `\_`)
	jsonEscaper = strings.NewReplacer(`\`, `\\`, `"`, `\"`)
	// leadingHost is the part of a text that could be a destination's host.
	leadingHost  = regexp.MustCompile(`^(\w+://)?([^/?#:\s]+)`)
	storedAsCode = regexp.MustCompile(`[^!-~]+|["<>` + "`" + `{}]`)
)

// spellingsOf returns the ways in which a text may be stored. A destination is in ASCII: its host as Punycode, and the
// rest percent-encoded, which hides letter case and how accents are composed.
func spellingsOf(text string) []string {
	spellings := []string{text, norm.NFC.String(text)}
	for _, form := range []string{text, norm.NFC.String(text), norm.NFC.String(strings.ToLower(text))} {
		spellings = append(spellings, storedAsCode.ReplaceAllStringFunc(form, url.PathEscape))
		if parts := leadingHost.FindStringSubmatch(form); parts != nil {
			if host, err := idna.Lookup.ToASCII(parts[2]); err == nil && host != "" {
				rest := storedAsCode.ReplaceAllStringFunc(form[len(parts[0]):], url.PathEscape)
				spellings = append(spellings, parts[1]+host+rest)
			}
		}
	}
	var distinct []string
	for _, spelling := range spellings {
		if !slices.ContainsFunc(distinct, func(seen string) bool { return strings.EqualFold(seen, spelling) }) {
			distinct = append(distinct, spelling)
		}
	}
	return distinct
}

// tagContains narrows by the links_tag_search index, which is on the tags' JSON, and then looks in each tag.
func tagContains(text string) predicate.Link {
	text = norm.NFC.String(strings.ToLower(text))
	return func(links *sql.Selector) {
		links.Where(sql.P(func(b *sql.Builder) {
			b.WriteString(`(tags IS NOT NULL AND tags::text LIKE `).
				Arg("%" + likeEscaper.Replace(jsonEscaper.Replace(text)) + "%").
				WriteString(` AND strpos(array_to_string(ARRAY(SELECT jsonb_array_elements_text(tags)), E'\n'), `).
				Arg(text).WriteString(`) > 0)`)
		}))
	}
}

// CodeContains finds text in codes, in any letter case, through the search index.
func CodeContains(text string) predicate.Link {
	return link.And(contains(searchedText, text), func(links *sql.Selector) {
		links.Where(sql.P(func(b *sql.Builder) {
			b.WriteString(`strpos(lower(code COLLATE "default"), lower(`).Arg(text).WriteString(")) > 0")
		}))
	})
}

func contains(column, text string) predicate.Link {
	return func(links *sql.Selector) {
		links.Where(sql.P(func(b *sql.Builder) {
			b.WriteString(column + " LIKE lower(").Arg("%" + likeEscaper.Replace(text) + "%").WriteString(")")
		}))
	}
}
