package pages

import "cmp"

// A feed can be wrong, so a block on its word is told as a suspicion. Web Risk's terms require that,
// a link that explains the threat, and its line of credit, which no other feed's block may carry.
var googleExplains = map[string]string{
	"phishing": "https://developers.google.com/search/docs/monitor-debug/security/social-engineering",
	"malware":  "https://developers.google.com/search/docs/monitor-debug/security/malware",
}

const googleAdvisory = "https://cloud.google.com/web-risk/docs/advisory"

var listers = map[string]string{
	"urlhaus":   anchor("https://urlhaus.abuse.ch/", "URLhaus"),
	"phishtank": anchor("https://phishtank.com/", "PhishTank"),
	"openphish": anchor("https://openphish.com/", "OpenPhish"),
}

func (v Visitor) credit(feed, reason string) string {
	mayErr := " " + v.sayAround("credit.mayErr", "")
	text := v.sayAround("credit.listed",
		cmp.Or(listers[feed], v.sayAround("credit."+feed, ""), v.sayAround("credit.feed", ""))) + mayErr
	if feed == "webrisk" {
		text = anchor(googleAdvisory, v.say("credit.google")) + "." + mayErr
		if explanation := googleExplains[reason]; explanation != "" {
			text += " " + anchor(explanation, v.say(reason+".more")) + "."
		}
	}
	return `<p class="credit">` + text + "</p>\n"
}
