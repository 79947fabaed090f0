package screening

import (
	"bytes"
	"crypto/sha256"
	"errors"
	"log/slog"
	"net/netip"
	"regexp"
	"slices"
	"strings"
	"unicode"
	"unicode/utf8"

	"golang.org/x/text/encoding"
	"golang.org/x/text/encoding/charmap"
	utf "golang.org/x/text/encoding/unicode"

	"waypost/internal/edge/destination"
)

// A file in the wrong format must not flood the log.
const maxLoggedLines = 100

const quotes = "\"'“”‘’"

var (
	lineBreaks = strings.NewReplacer("\r\n", "\n", "\r", "\n", "\ufeff", "", "\x1a", "")
	// Threat reports write addresses so that they cannot be clicked.
	defanged = strings.NewReplacer("[.]", ".", "[:]", ":", "hxxp://", "http://", "hxxps://", "https://")
	// A "#" straight after a URL is its fragment.
	comment = regexp.MustCompile(`(?:^|[\s\p{Zs}"])#.*`)

	errSeveral = errors.New("a line must hold one host or URL, with any remark after a #")
	errRange   = errors.New("address ranges are not supported; list each address")
)

// reading is one state of the file.
type reading struct {
	patterns
	digest [sha256.Size]byte
	// lines holds what each line gave.
	lines map[string][]pattern
}

// readBlocklist parses a file, logging and skipping the lines it cannot use. It does not parse
// again the lines that an earlier reading had, so a small change to a large file is quick.
func readBlocklist(data []byte, earlier *reading, log *slog.Logger) *reading {
	lines := strings.Split(lineBreaks.Replace(decode(data)), "\n")
	list := &reading{
		patterns: make(patterns, len(lines)), digest: sha256.Sum256(data),
		lines: make(map[string][]pattern, len(lines)),
	}
	entries, skipped := 0, 0
	for i, line := range lines {
		found, known := earlier.lines[line]
		var err error
		if !known {
			found, err = patternsIn(strings.Clone(line)) // a copy, so that no pattern keeps an old file in memory
		}
		if err != nil {
			if skipped++; skipped <= maxLoggedLines {
				log.Warn("skipping a blocklist line", "line", i+1, "text", line[:min(len(line), 200)], "error", err)
			}
		}
		if len(found) > 0 {
			list.lines[line] = found
		}
		for _, p := range found {
			list.add(p)
			entries++
		}
	}
	if entries == 0 {
		log.Warn("the blocklist is empty, so it refuses nothing", "skipped", skipped)
	} else {
		log.Info("read the blocklist", "entries", entries, "skipped", skipped)
	}
	return list
}

func patternsIn(line string) (found []pattern, err error) {
	urls, err := parseLine(line)
	for _, url := range urls {
		found = append(found, operatorPattern(url))
	}
	return found, err
}

// beyond yields the patterns that this reading has and the other lacks.
func (r *reading) beyond(other *reading, yield func(pattern) error) error {
	for line, found := range r.lines {
		if _, shared := other.lines[line]; shared {
			continue
		}
		for _, p := range found {
			if slices.ContainsFunc(other.patterns[p.key()], func(o pattern) bool { return o.text == p.text }) {
				continue
			}
			if err := yield(p); err != nil {
				return err
			}
		}
	}
	return nil
}

// decode reads UTF-8, and the encodings that Windows programs save text in.
func decode(data []byte) string {
	var from encoding.Encoding
	switch zero := bytes.IndexByte(data, 0); {
	case bytes.HasPrefix(data, []byte{0xff, 0xfe}), zero == 1:
		from = utf.UTF16(utf.LittleEndian, utf.UseBOM)
	case bytes.HasPrefix(data, []byte{0xfe, 0xff}), zero == 0:
		from = utf.UTF16(utf.BigEndian, utf.UseBOM)
	default:
		return decodeLines(data)
	}
	text, err := from.NewDecoder().Bytes(data)
	if err != nil {
		return string(data)
	}
	return string(text)
}

// decodeLines decides line by line, so that one pasted Windows-1252 comment
// does not garble the UTF-8 entries around it.
func decodeLines(data []byte) string {
	var text strings.Builder
	for line := range bytes.Lines(data) {
		if utf8.Valid(line) {
			text.Write(line)
			continue
		}
		for _, b := range line {
			text.WriteRune(charmap.Windows1252.DecodeByte(b))
		}
	}
	return text.String()
}

// parseLine returns a line's usable entries, and an error if any was not.
func parseLine(line string) ([]destination.URL, error) {
	if strings.Contains(line, "#") {
		line = comment.ReplaceAllString(line, "")
	}
	line = strings.TrimFunc(defanged.Replace(line), func(r rune) bool {
		return unicode.IsSpace(r) || unicode.Is(unicode.Cf, r) || strings.ContainsRune(quotes+",;", r)
	})
	fields := strings.Fields(line)
	switch {
	case len(fields) == 0:
		return nil, nil
	case len(fields) > 1 && isAddress(fields[0]):
		fields = slices.DeleteFunc(fields[1:], isHostsBoilerplate)
	case len(fields) > 1:
		// Only a URL's path or query may hold a space.
		_, afterScheme, _ := strings.Cut(fields[0], "://")
		if !strings.Contains(afterScheme, "/") || strings.Contains(line, "\t") {
			return nil, errSeveral
		}
		fields = []string{line}
	}

	var urls []destination.URL
	var failure error
	for _, field := range fields {
		if url, err := parseEntry(field); err != nil {
			failure = err
		} else {
			urls = append(urls, url)
		}
	}
	return urls, failure
}

func parseEntry(entry string) (destination.URL, error) {
	if _, err := netip.ParsePrefix(entry); err == nil {
		return destination.URL{}, errRange
	}
	if isAddress(entry) && strings.Contains(entry, ":") {
		entry = "[" + entry + "]"
	}
	if scheme, rest, ok := strings.Cut(entry, "://"); ok && !strings.ContainsAny(scheme, "/?#") {
		return destination.Parse(scheme + "://" + trimWildcards(rest))
	}
	entry, _, _ = strings.Cut(entry, "#")
	entry = trimWildcards(entry)
	// Without a scheme, a lone number is not taken for an address.
	if len(entry) > 7 && (strings.HasPrefix(entry, "0x") || strings.Trim(entry, "0123456789") == "") {
		entry = "http://" + entry
	}
	return destination.Parse(entry)
}

// trimWildcards drops what an entry implies anyway: subdomains and subpaths.
func trimWildcards(entry string) string {
	entry = strings.TrimPrefix(strings.TrimPrefix(entry, "*."), ".")
	return strings.TrimSuffix(entry, "/*")
}

func isAddress(text string) bool {
	_, err := netip.ParseAddr(text)
	return err == nil
}

// isHostsBoilerplate spots the names that every hosts file starts with.
func isHostsBoilerplate(name string) bool {
	return strings.HasPrefix(name, "ip6-") ||
		slices.Contains([]string{"localhost", "localhost.localdomain", "local", "broadcasthost", "0.0.0.0"}, name)
}
