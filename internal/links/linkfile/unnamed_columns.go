package linkfile

// A header in a language that we do not know may still be over the codes, the state or the expiry. Leaving it out would
// change what printed links do, so it is known by its values, and asked about where they leave a doubt.

import (
	"regexp"
	"slices"
	"strconv"
	"strings"
	"unicode/utf8"
)

// These are parts of words, in the languages that files most often come in. They only settle a doubt.
var (
	hintsAtShort = regexp.MustCompile(`short|kurz|kort|court|` +
		`raccourci|abr[eé]|cort[oa]|curt[oa]|breve|lyhyt|kr[aoó]tk|` +
		`skr[aoó]|zkr|rövid|kısa|pendek|ngắn|коротк|сокращ|短|단축|قصير|مختصر`)
	hintsAtCodes    = regexp.MustCompile(`code|alias|slug|link|hash|^id$|c[oó]dig|kod|код|コード`)
	hintsAtCreation = regexp.MustCompile(`cr[eé][aeé]|cria[dç]|erstell|angelegt|gemaakt|skapad|utworz|созда|作成|创建`)
	hintsAtExpiry   = regexp.MustCompile(`expir|valid|ablauf|gültig|caduc|venc|scad|verval|wyga|ważn|исте[кч]|期限|过期`)
	hintsAtState    = regexp.MustCompile(`stat[ou]|état|estado|a[ck]ti[fv]|attiv|ativo|стат|актив|状[態态]|有効|상태`)
	hintsAtActivity = regexp.MustCompile(`updat|modifi|last|edited|geändert|actualiz|atualiz|miseàjour|измен|更新`)
)

func (s *sheet) findShortLinks() {
	destinations := slices.IndexFunc(s.Columns, func(c Column) bool { return c.Field == FieldURL })
	codes := slices.IndexFunc(s.Columns,
		func(c Column) bool { return c.Field == FieldCode || c.Field == FieldCustomLink })
	for i, column := range s.Columns {
		values := s.values(i)
		switch named := column.Field != FieldIgnored; {
		case named && column.Field != FieldTitle && column.Field != FieldNotes, !mostly(values, isShortLink):
		case destinations >= 0 && slices.Equal(values, s.values(destinations)):
		case codes >= 0: // It may say which domain they are on.
			if !named && s.Source == "" && s.repeatsCodes(i, codes) {
				s.Columns[i].Field = FieldCode
			}
		case s.NeedsColumns || namesDestination(s.key(i)): // The person is asked anyway.
		case named && !areShortLinks(values):
		default:
			s.Columns[i].Field, codes = FieldCode, i
			// Where the other column could be the short one too, only the headers can say.
			tossUp := destinations < 0 || s.looksShort(destinations) && !hintsAtShort.MatchString(s.key(i))
			s.NeedsColumns = s.NeedsColumns || named || tossUp || !areShortLinks(values)
		}
	}
}

func (s *sheet) looksShort(column int) bool {
	values := s.values(column)
	return len(values) > 0 && areShortLinks(values) && (isVague(s.key(column)) || !namesDestination(s.key(column)))
}

func (s *sheet) repeatsCodes(links, codes int) bool {
	return !slices.ContainsFunc(s.sample, func(r record) bool {
		_, linked := SplitShortLink(trim(r.cell(links)))
		_, code := SplitShortLink(trim(r.cell(codes)))
		return linked != "" && code != "" && linked != code
	})
}

// suspectCodes asks about the column that is likeliest to hold bare codes.
func (s *sheet) suspectCodes() {
	likeliest := -1
	for i, column := range s.Columns {
		values := s.values(i)
		hinted := hintsAtCodes.MatchString(s.key(i)) || hintsAtShort.MatchString(s.key(i))
		_, known := meanings[s.key(i)]
		switch distinct := len(slices.Compact(slices.Sorted(slices.Values(values)))); {
		case column.Field != FieldIgnored || !mostly(values, codeLike.MatchString):
		case mostly(values, isFlagWord), countsRows(values) && (!hinted || s.key(i) == "id"):
		case hinted:
			s.Columns[i].Field, s.NeedsColumns = FieldCode, true
			return
		case likeliest < 0 && !known && distinct == len(values) && !namesPassword(s.key(i)) &&
			!isCampaign(s.key(i)) && !mostly(values, isWrittenDate) && !mostly(values, isIP):
			likeliest = i
		}
	}
	if likeliest >= 0 {
		s.Columns[likeliest].Field, s.NeedsColumns = FieldCode, true
	}
}

func countsRows(values []string) bool {
	for i, value := range values {
		if value != strconv.Itoa(i+1) {
			return false
		}
	}
	return true
}

func isFlag(value string) bool {
	_, ok := parseFlag(value)
	return ok
}

func isFlagWord(value string) bool { return isFlag(value) && len(value) > 1 }

func isCampaign(key string) bool {
	return strings.HasPrefix(key, "utm") || slices.Contains([]string{"campaign", "source", "medium"}, key)
}

// suspectStates keeps a stopped link from coming back live under a header that is not known.
func (s *sheet) suspectStates() {
	for i, column := range s.Columns {
		key, values := s.key(i), s.values(i)
		_, known := meanings[key]
		isState := func(value string) bool { return new(Row).setState(value) }
		switch {
		case known || column.Field != FieldIgnored || len(values) == 0 || namesPassword(key):
		case mostly(values, isLink) || mostly(values, isWrittenDate) && !namesStop(key):
		case namesStop(key):
			s.Columns[i].Field = FieldState
		case mostly(values, isState) && (hintsAtState.MatchString(key) || !mostly(values, isFlag)):
			s.Columns[i].Field = FieldState
		case hintsAtState.MatchString(key) && !mostly(values, isCount), mostly(values, isFlagWord) && !isASCII(key):
			s.NeedsColumns = true
		}
	}
}

func isASCII(text string) bool { return utf8.RuneCountInString(text) == len(text) }

// suspectDates takes a date for the creation where its header says so, and otherwise asks whether it is the expiry.
func (s *sheet) suspectDates() {
	for i, column := range s.Columns {
		_, known := meanings[s.key(i)]
		switch key := s.key(i); {
		case known || column.Field != FieldIgnored || !mostly(s.values(i), isWrittenDate):
		case hintsAtActivity.MatchString(key):
		case hintsAtCreation.MatchString(key):
			s.offer(i, FieldCreatedAt)
		case !s.has(FieldExpiresAt):
			if s.NeedsColumns = true; hintsAtExpiry.MatchString(key) {
				s.offer(i, FieldExpiresAt)
			}
		}
	}
}
