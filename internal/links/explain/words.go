package explain

import (
	"fmt"
	"strings"
	"time"

	"waypost/internal/edge/answer"
	"waypost/internal/edge/projection"
	"waypost/internal/edge/routing"
)

var platformNames = map[routing.Platform]string{
	routing.Android: "Android", routing.IOS: "iOS", routing.Desktop: "a desktop",
	routing.Windows: "Windows", routing.MacOS: "macOS", routing.Linux: "Linux",
}

func (r *records) summary(given *answer.Answer, visit *answer.Visit) string {
	switch {
	case given.State == answer.Live && visit.Unlocked && r.options.PasswordHash == "":
		return "The visitor is asked to confirm, and then redirected with a 303. " + r.whyThere(given)
	case given.State == answer.Live && visit.Unlocked:
		return "The visitor is asked for the password, and then redirected with a 303. " + r.whyThere(given)
	case given.State == answer.Live:
		return r.whyThere(given)
	case given.State == answer.OwnPage:
		return "The visitor gets the link's page."
	case given.State == answer.ContactCard:
		return "The visitor gets the page's contact card."
	case given.State == answer.Handoff:
		return "The visitor gets a page that tries the app, and then the fallback. " + r.whyThere(given)
	case given.Unassigned:
		return "The link has no destination yet."
	case len(given.Location) == 0:
		return r.whyNot(given, visit) + "."
	case given.State == answer.Expired:
		return r.whyNot(given, visit) + ", so the visitor goes to its destination for after expiry."
	}
	return r.whyNot(given, visit) + ", so the visitor goes to the domain's fallback."
}

func (r *records) whyThere(given *answer.Answer) string {
	ruled, split := len(r.options.Rules) > 0, len(r.options.Variants) > 0
	switch {
	case r.options.Page != nil:
		return "The visitor has pressed one of the page's buttons."
	case given.Rule > 0:
		return fmt.Sprintf("Rule %d is the first that holds.", given.Rule)
	case ruled && split:
		return "No rule holds, so the split decides."
	case split:
		return "The split decides, and a visitor keeps getting the same variant."
	case ruled:
		return "No rule holds, so the visitor goes to the link's own destination."
	}
	return "The visitor goes to the link's own destination."
}

func (r *records) whyNot(given *answer.Answer, visit *answer.Visit) string {
	switch given.State {
	case answer.Blocked:
		if r.link.State != projection.Blocked {
			return "The workspace is suspended"
		}
		return "The link is blocked"
	case answer.Deactivated:
		return "The link is deactivated"
	case answer.Expired:
		if r.link.CapReached {
			return "The link has reached its click cap"
		}
		return "The link expired at " + moment(time.UnixMicro(r.link.ExpiresAt))
	case answer.Oversized:
		return "The path and query are too long to forward"
	default:
		return r.whyUnknown(visit)
	}
}

func (r *records) whyUnknown(visit *answer.Visit) string {
	switch {
	case !r.host.Serves(r.link.TenantID):
		return "The domain does not serve this workspace's links"
	case r.link.State == projection.Deleted || r.tenant.State == projection.Deleted:
		return "The link is deleted"
	case !r.link.Started(visit.At):
		return "The link does not start until " + moment(time.UnixMicro(r.link.StartsAt))
	case !r.link.ForwardsPath():
		return "The link does not forward paths"
	}
	return "The path could lead out of the destination's own"
}

func verdicts(options *routing.Options, given *answer.Answer, visit *answer.Visit) []string {
	rules := options.Rules
	said := make([]string, len(rules))
	for i, unmet := range answer.Judge(options, visit) {
		switch {
		case given.State != answer.Live && given.State != answer.Handoff:
			said[i] = "Not reached: the link does not serve this visit."
		case given.Rule > 0 && i >= given.Rule:
			said[i] = fmt.Sprintf("Not reached: rule %d wins first.", given.Rule)
		case unmet == answer.NoCondition:
			said[i] = "Holds: the visit meets each of its conditions."
		default:
			said[i] = "Fails: " + whyUnmet(&rules[i], unmet, answer.PreferredLanguage(options, visit)) + "."
		}
	}
	return said
}

func whyUnmet(rule *routing.Rule, unmet answer.Condition, language string) string {
	switch unmet {
	case answer.FromCondition:
		return "it does not start until " + moment(*rule.From)
	case answer.UntilCondition:
		return "it ended at " + moment(*rule.Until)
	case answer.CountryCondition:
		return "the country is not " + strings.Join(rule.Countries, " or ")
	case answer.PlatformCondition:
		var names []string
		for _, platform := range rule.Platforms {
			names = append(names, platformNames[platform])
		}
		return "the device is not " + strings.Join(names, " or ")
	case answer.LanguageCondition:
		if language != "" {
			return "the visitor prefers " + language
		}
		return "the visitor does not accept " + strings.Join(rule.Languages, " or ")
	default:
		if rule.QueryValue != nil {
			return fmt.Sprintf("the query has no %q with the value %q", rule.QueryName, *rule.QueryValue)
		}
		return fmt.Sprintf("the query has no %q", rule.QueryName)
	}
}

func moment(at time.Time) string { return at.UTC().Format("2 Jan 2006 15:04:05 UTC") }
