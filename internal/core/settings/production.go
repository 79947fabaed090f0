package settings

import (
	"fmt"
	"regexp"
	"slices"
	"strings"
)

// Production is the switch that makes a program refuse settings which are only good for trying it out.
const Production = Prefix + "PRODUCTION"

const (
	minOwnSecret     = 32
	minStorePassword = 16
	minVariety       = 5
	howToMakeOne     = "make one with `openssl rand -hex 32`"
)

var (
	// The operator makes these. The length of any other secret is its issuer's choice.
	ownSecrets  = []string{"SECRET_KEY", "BACKUP_KEY", "CERTIFICATE_KEY", "INGEST_TOKEN", "VISITOR_KEY"}
	placeholder = regexp.MustCompile(
		`(?i)change.?(me|this)|replace.?(me|this)|placeholder|example|password|secret|insecure` +
			`|x{8}|123456789|^<.*>$|\.\.\.`)
)

// InProduction reports whether the variables turn Production on.
func InProduction(variables map[string]string) (bool, error) {
	var on Switch
	if variables[Production] == "" {
		return false, nil
	}
	if err := on.UnmarshalText([]byte(variables[Production])); err != nil {
		return false, fmt.Errorf("%s: %w", Production, err)
	}
	return bool(on), nil
}

// productionFaults judges the variables rather than the struct, so that one which does not parse hides no other.
func productionFaults(loaded any, variables map[string]string, names []string) []error {
	var faults []error
	if program, ok := loaded.(interface{ NeededInProduction() []string }); ok {
		for _, name := range program.NeededInProduction() {
			if variables[Prefix+name] == "" {
				faults = append(faults, fmt.Errorf("%s%s is not set, and production needs it", Prefix, name))
			}
		}
	}
	for _, name := range names {
		if value := variables[name]; value != "" {
			if fault := unfit(strings.TrimPrefix(name, Prefix), value); fault != "" {
				faults = append(faults, fmt.Errorf("%s %s", name, fault))
			}
		}
	}
	return faults
}

// unfit says why production cannot run with a value, if it cannot.
func unfit(name, value string) string {
	switch {
	case name == "API_URL" || name == "SHORT_URL":
		if !strings.HasPrefix(strings.ToLower(strings.TrimSpace(value)), "https://") {
			return "must be an https URL in production"
		}
	case name == "RATE_LIMITS":
		if on := Switch(true); on.UnmarshalText([]byte(value)) == nil && !on {
			return "must be on in production"
		}
	case slices.Contains(ownSecrets, name):
		for secret := range strings.SplitSeq(value, ",") {
			if fault := weakness(strings.TrimSpace(secret), minOwnSecret); fault != "" {
				return "is " + fault + ": " + howToMakeOne
			}
		}
	case secretName.MatchString(name):
		if placeholder.MatchString(value) {
			return "is a placeholder: set the real one, or none"
		}
	case storeName.MatchString(name):
		// Postgres has other ways in: a socket's peer, a certificate or a password file.
		passwords := passwordsOf(value)
		if len(passwords) == 0 && strings.HasPrefix(value, "redis") {
			return "has no password: " + howToMakeOne
		}
		for _, password := range passwords {
			if fault := weakness(password, minStorePassword); fault != "" {
				return "has a password that is " + fault + ": " + howToMakeOne
			}
		}
	}
	return ""
}

func weakness(secret string, minLength int) string {
	letters := []byte(secret)
	slices.Sort(letters)
	switch {
	case len(secret) < minLength:
		return fmt.Sprintf("shorter than %d characters", minLength)
	case placeholder.MatchString(secret) || len(slices.Compact(letters)) < minVariety:
		return "a placeholder"
	}
	return ""
}
