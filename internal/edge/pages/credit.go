package pages

import "cmp"

// A feed can be wrong, so a block on its word is told as a suspicion. Web Risk's terms require that,
// a link that explains the threat, and its line of credit, which no other feed's block may carry.
var suspicions = map[string]struct{ message, googleExplains string }{
	"phishing": {
		"It was blocked for suspected phishing: the page may pose as someone you trust to get your password, " +
			"money or personal details.",
		"https://developers.google.com/search/docs/monitor-debug/security/social-engineering",
	},
	"malware": {
		"It was blocked for suspected malware: " +
			"the page may spread software that can harm your device or steal from it.",
		"https://developers.google.com/search/docs/monitor-debug/security/malware",
	},
	"spam": {message: "It was blocked for suspected spam."},
}

const (
	googleAdvisory = "https://cloud.google.com/web-risk/docs/advisory"
	mayErr         = " Such checks can be wrong both ways: some risky pages are missed, and some safe ones are flagged."
)

var listers = map[string]string{
	"urlhaus":   anchor("https://urlhaus.abuse.ch/", "URLhaus"),
	"phishtank": anchor("https://phishtank.com/", "PhishTank"),
	"openphish": anchor("https://openphish.com/", "OpenPhish"),
	"dnsbl":     "a domain blocklist",
}

func credit(feed, reason string) string {
	if feed != "webrisk" {
		return `<p class="credit">Listed by ` + cmp.Or(listers[feed], "a security feed") + "." + mayErr + "</p>"
	}
	text := anchor(googleAdvisory, "Advisory provided by Google") + "." + mayErr
	if explanation := suspicions[reason].googleExplains; explanation != "" {
		text += " " + anchor(explanation, "Learn more about "+reason) + "."
	}
	return `<p class="credit">` + text + "</p>"
}
