package agents

import (
	"slices"
	"strings"
)

// markers are lower-case parts of a user agent. A leading ^ ties one to the start.
type markers []string

func (m markers) in(lowerAgent string) bool {
	return slices.ContainsFunc(m, func(marker string) bool {
		if prefix, anchored := strings.CutPrefix(marker, "^"); anchored {
			return strings.HasPrefix(lowerAgent, prefix)
		}
		return strings.Contains(lowerAgent, marker)
	})
}

var (
	// unfurlers get a link's card. A list of robots does not say which those are.
	unfurlers = markers{
		"facebookexternalhit", "facebookcatalog", "facebot", "twitterbot", "linkedinbot",
		"slackbot", "slack-imgproxy", "discordbot", "telegrambot", "^whatsapp", "skypeuripreview",
		"microsoftpreview", "pinterestbot", "^pinterest/0.", "redditbot", "snap url preview",
		"mastodon/", "pleroma", "akkoma", "misskey", "cardyb", "embedly", "iframely", "vkshare",
		"^viber", "kakaotalk-scrap", "line-poker", "mattermost-bot", "^synapse", "googlemessages",
		"google-pagerenderer", "/+/web/snippet", "linkpreview", "link preview", "unfurl",
		"summaly", "sharkey", "iceshrimp", "firefish", "gotosocial", "friendica", "^lemmy", "^pixelfed", "^bluesky",
		"zulipurlpreview", "rocket.chat", "onebox", "xing-contenttabreceiver", "^tumblr/",
		"steamchaturllookup", "opengraph", "url preview", "urlpreview", "notionembedder", "flipboardproxy",
		"meta-externalhit", "groupmebot", "keybasebot", "richlinkbot", "peekbot", "xing bot", "quora-bot", "codabot",
		"vkrobot", "^notion/", "fastmailua",
	}

	// These three say what kind of program one is.
	scanners = markers{
		"proofpoint", "mimecast", "barracuda", "safelinks", "ironport", "symantec", "bitdefender", "trendmicro",
		"forcepoint", "zscaler", "fortiguard", "sophos", "virustotal", "google-safety", "safebrowsing", "netcraft",
		"phishtank", "palo alto", "expanse", "censys", "shodan", "zgrab", "nmap", "nuclei", "nikto", "sqlmap", "nessus",
		"scan", "uptime", "monitor", "pingdom", "statuscake", "site24x7", "synthetic", "pinger", "probe", "check",
		"uptrends", "catchpoint", "thousandeyes", "ms-office", "msoffice", "microsoft office",
	}
	scripts = markers{
		"headless", "phantomjs", "slimerjs", "puppeteer", "playwright", "selenium", "cypress/", "htmlunit", "jsdom",
		"powershell", "winhttp", "google-apps-script", "curl/", "wget/", "python", "httpclient", "http-client",
	}
	crawlers = markers{"bot", "crawl", "spider", "scrap", "slurp", "archiver", "http://", "https://", "google"}

	// Words by which a robot on a server says what it does, or whose it is. A phone's apps use them too.
	jobWords = markers{
		"bot", "agent", "-user/", "test", "audit", "verif", "valid", "inspect", "insights", "analy", "preview", "fetch",
		"render", "screenshot", "capture", "index", "feed", "rss", "seo", "observ", "watch", "health",
		".com", ".net/", ".org", ".io", ".ai",
	}

	// Only these browsers call themselves "compatible".
	compatibleBrowsers = markers{"compatible; msie", "compatible;msie", "konqueror", "opera"}

	// Every browser has one of these; a bare "Mozilla/5.0" is a script's disguise.
	browserShapes = markers{
		"webkit", "gecko", "trident/", "msie ", "opera", "ucweb", "ucbrowser", "midp",
		"netfront", "kaios", "konqueror", "^lynx", "^w3m", "^links ", "^elinks", "^dillo", "netsurf",
		"uc browser", "wap", "cldc", "obigo", "up.browser", "dolfin", "symbian", "blackberry", "teleca", "polaris",
	}
)
