package destination

import (
	"fmt"
	"net/url"
	"regexp"
	"slices"
	"strings"
	"unicode"
	"unicode/utf8"
)

// These stand where a link has no destination. They are stored, and never sent to a visitor.
const (
	// Unassigned is a code that was printed first.
	Unassigned = "about:blank"
	// OwnPage is a link that shows a page of its own.
	OwnPage = "about:page"
)

// ContactSchemes need no listing on a domain.
var ContactSchemes = []string{"mailto", "tel", "sms"}

var (
	schemeSyntax = regexp.MustCompile(`^[a-z][a-z0-9+.-]{1,63}$`)
	// unsafeScheme matches those that run or read something, install it, or open a browser on an unscreened address.
	unsafeScheme = regexp.MustCompile(`script$|http|^(?:about|afp|android-app|blob|brave|cmd|content|data|edge|` +
		`fi(?:le|refox).*|ftps?|gopher|hcp|itms-services|its|jar|ldaps?|mhtml|mk|mocha|nfs|opera.*|res(?:ource)?|` +
		`search.*|sftp|shell|smb|ssh|telnet|view-source|vnc|rdp|webdavs?|wss?|x-safari.*|x-web-search|` +
		`(?:google)?chrome.*|(?:ms|moz|safari)-.*|microsoft-edge.*)$`)
	webAddress = regexp.MustCompile(`(?i)https?:[/\\]*[^\s%/\\]`)
	intent     = regexp.MustCompile(`^intent:(//[^#]*)?#Intent;((?:[^;#]+;)*)end;?$`)
)

const (
	errUnsafeScheme problem = "An address of this kind can run or read something on a visitor's device, " +
		"so no link may lead to it."
	errIntent problem = "Write an intent as intent://path#Intent;scheme=app;end, with a web address for any fallback."
	errInner  problem = "The app link holds a web address that cannot be read."
)

// IsWeb reports whether a stored location is an http or https address.
func IsWeb(location string) bool {
	return strings.HasPrefix(location, "https://") || strings.HasPrefix(location, "http://")
}

// OpensApp reports whether a stored location needs an app that a phone may lack.
func OpensApp(location string) bool {
	scheme, _, _ := strings.Cut(location, ":")
	return !IsWeb(location) && !slices.Contains(ContactSchemes, scheme)
}

// CheckScheme refuses a scheme, in lower case, that no domain may list.
func CheckScheme(scheme string) error {
	switch {
	case scheme == "http" || scheme == "https" || !schemeSyntax.MatchString(scheme):
		return problem(fmt.Sprintf("%.70q is not an app's scheme, such as myshop.", scheme))
	case unsafeScheme.MatchString(scheme):
		return errUnsafeScheme
	}
	return nil
}

// ParseAny is Parse for a place that may also hold an app link, which has no Host.
func ParseAny(raw string) (URL, error) {
	parsed, err := Parse(raw)
	if err != errScheme { //nolint:errorlint // Parse returns it bare.
		return parsed, err
	}
	scheme, rest, _ := strings.Cut(strings.TrimFunc(raw, isPadding), ":")
	scheme = strings.ToLower(scheme)
	if CheckScheme(scheme) != nil {
		return URL{}, errScheme
	}
	if scheme == "tel" {
		rest = strings.ReplaceAll(rest, " ", "")
	}
	location := []byte(scheme + ":")
	for _, c := range []byte(rest) {
		if c == ' ' || c >= utf8.RuneSelf {
			location = fmt.Appendf(location, "%%%02X", c)
		} else {
			location = append(location, c)
		}
	}
	switch _, _, err := inside(string(location)); {
	case len(location) > MaxBytes:
		return URL{}, errTooLong
	case rest == "":
		return URL{}, problem("The destination has nothing after " + scheme + ":.")
	case err != nil:
		return URL{}, err
	}
	return URL{Location: string(location)}, nil
}

// SchemesIn returns the app schemes that a stored location uses. An intent has its own, and the one that it opens.
func SchemesIn(location string) []string {
	schemes, _, _ := inside(location)
	return schemes
}

// WebIn returns the web addresses that a stored location can lead to: itself, or those within an app link.
func WebIn(location string) []string {
	if IsWeb(location) {
		return []string{location}
	}
	_, addresses, _ := inside(location)
	return addresses
}

func inside(location string) (schemes, addresses []string, err error) {
	scheme, rest, _ := strings.Cut(location, ":")
	if IsWeb(location) || location == Unassigned || location == OwnPage || location == "" {
		return nil, nil, nil
	}
	schemes = []string{scheme}
	texts := []string{rest}
	if scheme == "intent" {
		var opened []string
		if opened, texts, err = readIntent(location); err != nil {
			return nil, nil, err
		}
		schemes = append(schemes, opened...)
	}
	for _, text := range texts {
		for _, found := range addressesIn(text) {
			parsed, err := Parse(found)
			if err != nil {
				return nil, nil, errInner
			}
			addresses = append(addresses, parsed.Location)
		}
	}
	slices.Sort(addresses)
	return schemes, slices.Compact(addresses), nil
}

// readIntent returns the schemes that an intent opens, and its parts that may hold web addresses.
func readIntent(location string) (schemes, texts []string, err error) {
	parts := intent.FindStringSubmatch(location)
	if parts == nil {
		return nil, nil, errIntent
	}
	texts = []string{parts[1]}
	for field := range strings.SplitSeq(parts[2], ";") {
		name, value, _ := strings.Cut(field, "=")
		decoded, err := url.PathUnescape(value)
		scheme := strings.ToLower(decoded)
		switch {
		case err != nil || name == "SEL" || strings.Contains(name, "%"):
			return nil, nil, errIntent
		case name == "S.browser_fallback_url" && !IsWeb(scheme):
			return nil, nil, errIntent
		case name != "scheme":
			texts = append(texts, value)
		case scheme == "http" || scheme == "https":
			texts = append(texts, url.QueryEscape(scheme+":"+parts[1]))
		case CheckScheme(scheme) != nil:
			return nil, nil, errUnsafeScheme
		default:
			schemes = append(schemes, scheme)
		}
	}
	return schemes, texts, nil
}

var percentEscape = regexp.MustCompile(`%[0-9A-Fa-f]{2}`)

// addressesIn finds web addresses among an app link's parameters, however often they were escaped.
func addressesIn(text string) (found []string) {
	for value := range strings.FieldsFuncSeq(text, func(r rune) bool { return r == '&' || r == ';' }) {
		for {
			if at := webAddress.FindStringIndex(value); at != nil {
				// Within one parameter, the address runs to the next space.
				end := strings.IndexFunc(value[at[0]:]+" ", unicode.IsSpace)
				address, _, _ := strings.Cut(value[at[0]:][:end], "%20")
				found, value = append(found, address), value[at[0]+len(address):]
				continue
			}
			decoded := percentEscape.ReplaceAllStringFunc(value, func(escape string) string {
				plain, _ := url.PathUnescape(escape) // The pattern admits only sound ones.
				return plain
			})
			if decoded == value {
				break
			}
			value = decoded
		}
	}
	return found
}
