package settings

import (
	"cmp"
	"fmt"
	"io"
	"maps"
	"net/url"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"sync"
)

const (
	mask = "xxxxx"
	// A shorter secret could be an ordinary word, which masking would give away.
	minMasked = 12
)

var (
	secretName = regexp.MustCompile(`(SECRET|PASSWORD|PASSPHRASE|TOKEN|_KEY|_HEADERS)$`)
	storeName  = regexp.MustCompile(`(DATABASE|REDIS|REPLICA)\w*_URL$`)

	passwordInURL    = regexp.MustCompile(`(://[^\s:/@"]*:)[^\s"]*@`)
	passwordArgument = regexp.MustCompile(`(?i)password=('[^']*'|[^\s&]+)`)
	hostAndPort      = regexp.MustCompile(`^(\[[^\]]*\]|[^:]*)(:\d*)?$`)
)

// known holds every secret that this process has loaded, with what is written in its place.
var known = struct {
	sync.RWMutex
	masks    map[string]string
	replacer *strings.Replacer
}{masks: map[string]string{}, replacer: strings.NewReplacer()}

// Redact masks the secrets among the settings loaded so far, and the password of any URL.
func Redact(text string) string {
	known.RLock()
	replacer := known.replacer
	known.RUnlock()
	return passwordInURL.ReplaceAllString(replacer.Replace(text), "${1}"+mask+"@")
}

// redacting relies on each log record being one write.
type redacting struct{ out io.Writer }

func (r redacting) Write(record []byte) (int, error) {
	_, err := io.WriteString(r.out, Redact(string(record)))
	return len(record), err
}

func remember(variables map[string]string, names []string) {
	known.Lock()
	defer known.Unlock()
	hide := func(secret, shown string) {
		quoted := strconv.Quote(secret)
		known.masks[secret], known.masks[quoted[1:len(quoted)-1]] = shown, shown
	}
	for _, name := range names {
		var secrets []string
		if secretName.MatchString(name) {
			secrets = strings.Split(variables[name], ",")
		}
		for _, password := range passwordsOf(variables[name]) {
			hide(":"+password+"@", ":"+mask+"@")
			decoded, _ := url.PathUnescape(password)
			secrets = append(secrets, password, decoded)
		}
		for _, secret := range secrets {
			if secret = strings.TrimSpace(secret); len(secret) >= minMasked {
				hide(secret, mask)
				hide(url.QueryEscape(secret), mask)
			}
		}
	}
	var pairs []string
	longestFirst := func(a, b string) int { return cmp.Compare(len(b), len(a)) }
	for _, secret := range slices.SortedFunc(maps.Keys(known.masks), longestFirst) {
		pairs = append(pairs, secret, known.masks[secret])
	}
	known.replacer = strings.NewReplacer(pairs...)
}

// passwordsOf does not parse, so that it finds those of a malformed address too. Sentinels have one of their own.
func passwordsOf(address string) (passwords []string) {
	for _, argument := range passwordArgument.FindAllStringSubmatch(address, -1) {
		passwords = append(passwords, strings.Trim(argument[1], "'"))
	}
	address = passwordArgument.ReplaceAllString(address, "")
	if _, rest, ok := strings.Cut(address, "://"); ok {
		address = rest
	}
	if _, password, _ := strings.Cut(address[:max(0, strings.LastIndex(address, "@"))], ":"); password != "" {
		passwords = append(passwords, password)
	}
	return passwords
}

// checkStoreURL refuses a URL in which a driver would take part of the password for a host, a port or
// a database, and so repeat it in an error.
func checkStoreURL(name, address string) error {
	scheme, rest, ok := strings.Cut(address, "://")
	if !ok || !storeName.MatchString(name) {
		return nil
	}
	authority, path, _ := strings.Cut(rest, "/")
	path, _, _ = strings.Cut(path, "?")
	at := strings.LastIndex(authority, "@")
	user, hosts := authority[:max(0, at)], authority[at+1:]
	hosts, _, _ = strings.Cut(hosts, "?")
	reserved := "?# "
	if strings.HasPrefix(scheme, "postgres") {
		reserved = "@"
	}
	_, err := url.PathUnescape(user)
	sound := err == nil && !strings.ContainsAny(user, reserved) && !strings.Contains(path, "@")
	for host := range strings.SplitSeq(hosts, ",") {
		sound = sound && hostAndPort.MatchString(host)
	}
	if !sound {
		return fmt.Errorf(
			"%s is not a URL like scheme://user:password@host:port; percent-encode any of / ? # @ %% in the password",
			name)
	}
	return nil
}
