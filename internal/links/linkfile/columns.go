package linkfile

import (
	"regexp"
	"slices"
	"strings"
	"time"
)

// assignFields goes by the header, and by content where that says too little.
func (s *sheet) assignFields() {
	s.assignByName()
	named := slices.ContainsFunc(s.Columns, func(c Column) bool { return c.Field != FieldIgnored })
	s.assignNamedLinks()
	if !s.has(FieldURL) {
		s.guessLinks()
		if !named {
			s.guessOthers()
		}
	}
	s.findShortLinks()
	if s.Source == "" && s.keys != nil {
		s.suspectStates()
	}
	if !s.has(FieldCode) && !s.has(FieldCustomLink) {
		s.suspectCodes()
	}
	if s.Source == "" && s.keys != nil {
		s.suspectDates()
	}
	s.NeedsColumns = s.NeedsColumns || !s.has(FieldURL)
}

var redirectStatus = regexp.MustCompile(`^30[1-8]$`)

func (s *sheet) assignByName() {
	taken := map[Field]int{}
	for i := range s.Columns {
		key := s.key(i)
		m, known := meanings[key]
		if key == "status" && mostly(s.values(i), redirectStatus.MatchString) {
			m.field = FieldRedirectStatus
		}
		if key == "address" && s.Source == Kutt || key == "source" && mostly(s.values(i), isPath) {
			m, known = meanings["code"], true
		}
		if !known || m.field == FieldURL || s.misnamed(i, m.field) {
			continue
		}
		if other, ok := taken[m.field]; ok && !m.field.repeats() {
			if meanings[s.key(other)].rank <= m.rank {
				continue
			}
			s.Columns[other].Field = FieldIgnored
		}
		s.Columns[i].Field, taken[m.field] = m.field, i
	}
}

// misnamed is true of a column whose header we know, but which holds something else.
func (s *sheet) misnamed(column int, field Field) bool {
	switch key := s.key(column); {
	case s.Source == Own:
		return key == "shorturl" // It repeats the domain and the code.
	case field == FieldState && (key == "state" || key == "status"):
		values := s.values(column)
		return len(values) > 0 && !slices.ContainsFunc(values, func(value string) bool {
			return new(Row).setState(value)
		})
	case field.isAddress(): // A report may count clicks by device.
		return mostly(s.values(column), func(value string) bool { return isFlag(value) || isCount(value) })
	case field.isJSON() && field != FieldRouting:
		return mostly(s.values(column), func(value string) bool { return value[0] != '{' && value[0] != '[' })
	default:
		return false
	}
}

// assignNamedLinks picks the destination. Beside a "Long URL", a mere "Link" is the short one.
func (s *sheet) assignNamedLinks() {
	var candidates []int
	for i := range s.Columns {
		if namesDestination(s.key(i)) {
			candidates = append(candidates, i)
		}
	}
	if len(candidates) == 0 {
		return
	}
	slices.SortStableFunc(candidates, func(a, b int) int { return meanings[s.key(a)].rank - meanings[s.key(b)].rank })
	best := candidates[0]
	s.Columns[best].Field = FieldURL
	for _, i := range candidates[1:] {
		switch values := s.values(i); {
		case len(values) == 0:
		case s.key(i) == "link" && s.key(best) != "link" && mostly(values, isShortLink):
			s.Columns[i].Field = FieldCode
		case isVague(s.key(i)) && s.key(i) != s.key(best) && !s.has(FieldCode):
			s.Columns[i].Field = FieldCode
			s.NeedsColumns = s.NeedsColumns || !areShortLinks(values)
		case mostly(values, isLink):
			s.NeedsColumns = true
		}
	}
}

func (s *sheet) guessLinks() {
	var short, long []int
	for i, column := range s.Columns {
		switch values := s.values(i); {
		case column.Field != FieldIgnored || !mostly(values, isLink):
		case areShortLinks(values):
			short = append(short, i)
		default:
			long = append(long, i)
		}
	}
	all := slices.Concat(long, short)
	if len(all) == 0 {
		return
	}
	s.Columns[all[0]].Field = FieldURL
	if len(all) > 1 && len(short) > 0 {
		s.Columns[all[len(all)-1]].Field = FieldCode
	}
	s.NeedsColumns = len(all) > 2 || len(all) == 2 && len(short) != 1
	// Where both look short, a header may say which is.
	hinted := slices.DeleteFunc(slices.Clone(all), func(i int) bool { return !hintsAtShort.MatchString(s.key(i)) })
	if len(all) == 2 && len(short) == 2 {
		code := all[0] // Lists of redirects go from the short link to the long.
		if len(hinted) == 1 {
			code, s.NeedsColumns = hinted[0], false
		}
		s.Columns[all[0]].Field, s.Columns[all[1]].Field = FieldURL, FieldURL
		s.Columns[code].Field = FieldCode
	}
}

var (
	codeLike  = regexp.MustCompile(`^/?[\pL\pN_~+-][\pL\pN_.~+/-]{0,63}$`)
	zeroFirst = regexp.MustCompile(`^0\d`)
)

func (s *sheet) guessOthers() {
	var codes, counts []int
	for i, column := range s.Columns {
		values := s.values(i)
		if column.Field != FieldIgnored || len(values) == 0 || mostly(values, isIP) || mostly(values, isLink) {
			continue
		}
		distinct := len(slices.Compact(slices.Sorted(slices.Values(values))))
		switch {
		case mostly(values, isWrittenDate) && s.keys != nil: // suspectDates reads its header.
		case mostly(values, isWrittenDate):
			s.NeedsColumns = s.NeedsColumns || s.has(FieldCreatedAt)
			s.offer(i, FieldCreatedAt)
		case mostly(values, isFlagWord):
		case mostly(values, redirectStatus.MatchString) && s.has(FieldCode):
			s.offer(i, FieldRedirectStatus)
		case !slices.ContainsFunc(values, zeroFirst.MatchString) && mostly(values, isCount):
			counts = append(counts, i)
		case mostly(values, codeLike.MatchString):
			if distinct*2 > len(values) {
				codes = append(codes, i)
			}
		case mostly(values, func(value string) bool {
			return strings.Contains(value, "|") && !strings.Contains(value, " | ")
		}):
			s.offer(i, FieldTags)
		default:
			s.offer(i, FieldTitle)
		}
	}
	if len(codes) > 0 && !s.has(FieldCode) {
		s.offer(codes[0], FieldCode)
		s.NeedsColumns = s.NeedsColumns || len(codes) > 1
	}
	if len(counts) > 0 {
		s.offer(counts[len(counts)-1], FieldClicks)
		// Numbers can be codes too, or count the rows.
		s.NeedsColumns = s.NeedsColumns || len(counts) > 1 || !s.has(FieldCode) || counts[0] == 0
	}
}

func (s *sheet) offer(column int, field Field) {
	if !s.has(field) {
		s.Columns[column].Field = field
	}
}

func mostly(values []string, holds func(string) bool) bool {
	count := 0
	for _, value := range values {
		if holds(value) {
			count++
		}
	}
	return count*2 > len(values)
}

func isPath(value string) bool { return value[0] == '/' }

func isCount(value string) bool {
	_, ok := parseCount(value)
	return ok
}

func isWrittenDate(value string) bool {
	_, ok := parseDate(value, time.UTC)
	return ok && !isCount(value)
}

func isShortLink(value string) bool {
	host, code := SplitShortLink(value)
	return host != "" && code != "" && !strings.ContainsAny(value, "?#")
}

// areShortLinks is true of links on one host, with one short segment each.
func areShortLinks(values []string) bool {
	first, _ := SplitShortLink(values[0])
	return mostly(values, func(value string) bool {
		host, code := SplitShortLink(value)
		return isShortLink(value) && host == first && len(code) <= 32 && !strings.ContainsAny(code, "/.")
	})
}
