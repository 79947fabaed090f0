package linkfile

import (
	"cmp"
	"context"
	"encoding/json"
	"regexp"
	"slices"
	"strconv"
	"strings"

	"waypost/internal/edge/routing"
)

// The sources that are a web server's list of redirects.
const (
	nginxMap      = "nginx"
	redirectsFile = "_redirects"
)

// redirectList is an nginx map, or the _redirects file of Netlify and Cloudflare Pages.
type redirectList struct {
	text   textFile
	source string
}

var (
	mapStart = regexp.MustCompile(`^map\s+"?\$\S+\s+\$\S+`)
	mapEntry = regexp.MustCompile(`^[^\s,;]+\s+["']?(?:https?://|/|\$)(?:[^\s;]*|\S*["'])\s*;`)
	// A destination never follows a comma or a semicolon here, as it does in CSV.
	redirectLine = regexp.MustCompile(
		`^(?:/|(?:/|https?://)\S*[^\s,;|])(?:\s+\S+=\S+)*\s+(?:/|https?://)\S*` +
			`(?:\s+[2-4]\d\d!?(?:\s+\w+=\S+)*)?(?:\s+#.*)?$`)
	hasRedirectStatus = regexp.MustCompile(`\s30\d!?$`)
)

// newRedirectList returns nil for any other text.
func newRedirectList(text textFile, lines []string) *redirectList {
	// Without a path, and a space or a status, it is two columns parted by tabs.
	telling := func(line string) bool {
		return line[0] == '/' && (!strings.Contains(line, "\t") || hasRedirectStatus.MatchString(line))
	}
	switch {
	case len(lines) == 0:
	case mapStart.MatchString(lines[0]) || mostly(lines, mapEntry.MatchString) ||
		slices.ContainsFunc(lines, mapEntry.MatchString) && strings.HasPrefix(lines[0], "default") &&
			strings.HasSuffix(lines[0], ";"):
		return &redirectList{text, nginxMap}
	case mostly(lines, redirectLine.MatchString) && slices.ContainsFunc(lines, telling):
		return &redirectList{text, redirectsFile}
	}
	return nil
}

func (*redirectList) allNames(context.Context) ([]string, error) {
	return []string{"code", "url", "redirectStatus", "routing"}, nil
}

// redirect is one entry of a list.
type redirect struct {
	line             int
	from, to, status string
	options          routing.Options
	problem          string
}

func (r *redirect) record() record {
	if strings.HasPrefix(r.to, "/") && r.problem == "" {
		r.problem = "The destination is a path on the old site. Write its whole address."
	}
	options, _ := json.Marshal(r.options) //nolint:errchkjson // It has no times.
	return record{line: r.line, cells: []string{r.from, r.to, r.status, string(options)}, problem: r.problem}
}

func (l *redirectList) scan(ctx context.Context, each func(record) error) error {
	var parser interface {
		take(number int, line string) []redirect
		rest() []redirect
	} = &mapParser{}
	if l.source == redirectsFile {
		parser = &redirectsParser{waiting: map[string]*redirect{}}
	}
	for in := newLines(l.text.reader()); ctx.Err() == nil; in.drop(1) {
		next, more := in.peek(0)
		var found []redirect
		switch {
		case !more:
			found = parser.rest()
		case next.overlong:
			found = []redirect{{line: in.number, problem: "The line is longer than 1 MB."}}
		default:
			found = parser.take(in.number, trim(next.text))
		}
		for _, r := range found {
			if err := each(r.record()); err != nil {
				return err
			}
		}
		if !more {
			return in.err()
		}
	}
	return ctx.Err()
}

// mapParser gathers words until a semicolon, since an entry can take several lines or share one.
type mapParser struct {
	line  int
	words []string
}

var mapWord = regexp.MustCompile(`"(?:[^"\\]|\\.)*"|'(?:[^'\\]|\\.)*'|#.*|[;{}]|[^\s;]+`)

func (p *mapParser) take(number int, line string) (found []redirect) {
	for _, word := range mapWord.FindAllString(line, -1) {
		switch {
		case word[0] == '#':
		case word == ";" || word == "}":
			found = append(found, p.rest()...)
		case strings.HasSuffix(word, "{") && len(p.words) > 0 && p.words[0] == "map":
			p.words = nil
		case len(p.words) < maxColumns:
			if len(p.words) == 0 {
				p.line = number
			}
			if quote := word[:1]; len(word) > 1 && (quote == `"` || quote == "'") && strings.HasSuffix(word, quote) {
				word = strings.NewReplacer(`\`+quote, quote, `\\`, `\`).Replace(word[1 : len(word)-1])
			}
			p.words = append(p.words, word)
		}
	}
	return found
}

func (p *mapParser) rest() []redirect {
	words := p.words
	if p.words = nil; len(words) == 0 || words[0] == "hostnames" || words[0] == "volatile" ||
		words[0] == "default" && !slices.ContainsFunc(words, isLink) {
		return nil
	}
	r := redirect{line: p.line, from: words[0], to: strings.Join(words[1:], " ")}
	for _, query := range []string{"$is_args$args", "?$args", "?$query_string", "&$args"} {
		if to, forwards := strings.CutSuffix(r.to, query); forwards {
			r.to, r.options.ForwardQuery = to, true
		}
	}
	switch {
	case r.from == "default":
		r.problem = "This is the map's default. Set it as the domain's fallback."
	case r.from == "include":
		r.problem = "The map includes another file. Import that one too."
	case len(words) != 2:
		r.problem = "The entry is not a path and an address, followed by a semicolon."
	case strings.HasPrefix(r.from, "~"):
		r.problem = "The path is a regular expression. Write each code that it stands for."
	case strings.Contains(r.to, "$"):
		r.problem = "The destination has an nginx variable in it. Write the address in full."
	}
	return []redirect{r}
}

// redirectsParser makes rules of a path's lines that have conditions, which come before its line for everyone else.
type redirectsParser struct {
	waiting map[string]*redirect
	// last is held back, since the next line may be for what is beneath its path.
	last []redirect
}

var placeholder = regexp.MustCompile(`\*|[/=]:[a-zA-Z]`)

func (p *redirectsParser) take(number int, line string) []redirect {
	words := strings.Fields(line)
	if end := slices.IndexFunc(words, func(word string) bool { return word[0] == '#' }); end >= 0 {
		words = words[:end]
	}
	if len(words) == 0 {
		return nil
	}
	r, rule := parseRedirect(number, words)
	earlier := p.waiting[r.from]
	if earlier != nil {
		r.options.Rules, r.problem = earlier.options.Rules, cmp.Or(earlier.problem, r.problem)
	}
	if rule == nil {
		delete(p.waiting, r.from)
		return p.hold(r)
	}
	if strings.HasPrefix(rule.URL, "/") {
		r.problem = cmp.Or(r.problem,
			"A condition leads to a path on the old site. Write its whole address in the routing.")
	}
	if len(rule.Countries)+len(rule.Languages) > 0 && len(r.options.Rules) < maxColumns { // Far too many already.
		r.options.Rules = append(r.options.Rules, *rule)
	}
	if earlier == nil && len(p.waiting) == 100_000 {
		r.problem = "Too many paths have conditions. Put each one's line for everyone else right after them."
		return []redirect{r}
	}
	p.waiting[r.from] = &r
	return nil
}

// hold makes one link of a path and, on a neighbouring line, all that is beneath it.
func (p *redirectsParser) hold(r redirect) (released []redirect) {
	if len(p.last) == 1 {
		exact, beneath := p.last[0], r
		if exact.options.ForwardPath {
			exact, beneath = beneath, exact
		}
		if exact.from == beneath.from && beneath.options.ForwardPath && !exact.options.ForwardPath &&
			strings.TrimSuffix(exact.to, "/")+"/" == beneath.to && exact.status == beneath.status &&
			exact.problem+beneath.problem == "" && len(exact.options.Rules)+len(beneath.options.Rules) == 0 {
			exact.options.ForwardPath, p.last = true, nil
			return []redirect{exact}
		}
	}
	released, p.last = p.last, []redirect{r}
	return released
}

func (p *redirectsParser) rest() (found []redirect) {
	found = p.last
	for _, r := range p.waiting {
		r.problem = cmp.Or(r.problem, "The path has conditions, but no later line says where other visitors go.")
		found = append(found, *r)
	}
	slices.SortFunc(found, func(a, b redirect) int { return a.line - b.line })
	return found
}

// parseRedirect reads `from [parameters] to [status] [conditions]`. With parameters or conditions, it is a rule.
func parseRedirect(number int, words []string) (r redirect, rule *routing.Rule) {
	r = redirect{line: number, from: words[0], options: routing.Options{ForwardQuery: true}}
	var conditions []string
	for _, word := range words[1:] {
		status, err := strconv.Atoi(strings.TrimSuffix(word, "!"))
		switch {
		case r.to == "" && (word[0] == '/' || strings.Contains(word, "://")):
			r.to = word
		case err != nil:
			conditions = append(conditions, word)
		case status/100 == 3:
			r.status = strconv.Itoa(status)
		default:
			r.problem = "The status " + word + " is not a redirect."
		}
	}
	from, splats := strings.CutSuffix(r.from, "/*")
	_, code := SplitShortLink(from)
	if to, ok := strings.CutSuffix(r.to, "/:splat"); splats && ok && code != "" && !strings.Contains(code, "/") {
		r.from, r.to, r.options.ForwardPath = from, to+"/", true
	}
	if placeholder.MatchString(r.from) || strings.Contains(r.to, ":splat") {
		r.problem = cmp.Or(r.problem, "The path is a pattern. Write each code that it stands for.")
	}
	if len(conditions) == 0 {
		return r, nil
	}
	rule, expressible := &routing.Rule{URL: r.to}, true
	for _, condition := range conditions {
		switch name, values, _ := strings.Cut(strings.ToLower(condition), "="); name {
		case "country":
			rule.Countries = strings.Split(strings.ToUpper(values), ",")
		case "language":
			rule.Languages = strings.Split(values, ",")
		default:
			expressible = false
			r.problem = cmp.Or(r.problem, "A rule here cannot express the condition "+clip(condition, 40)+
				", so the row leaves that line out.")
		}
	}
	if !expressible {
		*rule = routing.Rule{}
	}
	return r, rule
}
