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
	unfurlers = markers{
		"facebookexternalhit", "facebookcatalog", "facebot", "twitterbot", "linkedinbot",
		"slackbot", "slack-imgproxy", "discordbot", "telegrambot", "^whatsapp", "skypeuripreview",
		"microsoftpreview", "pinterestbot", "^pinterest/0.", "redditbot", "snap url preview",
		"mastodon/", "pleroma", "akkoma", "misskey", "cardyb", "embedly", "iframely", "vkshare",
		"^viber", "kakaotalk-scrap", "line-poker", "mattermost-bot", "^synapse", "googlemessages",
		"google-pagerenderer", "/+/web/snippet", "linkpreview", "link preview", "unfurl",
	}

	scanners = markers{
		"proofpoint", "mimecast", "barracuda", "safelinks", "ironport", "symantec", "bitdefender",
		"trendmicro", "trend micro", "forcepoint", "zscaler", "fortiguard", "sophos", "virustotal",
		"urlscan", "google-safety", "safebrowsing", "netcraft", "phishtank", "palo alto", "expanse",
		"censys", "shodan", "zgrab", "masscan", "nmap", "nuclei", "nikto", "sqlmap", "nessus",
		"scanner", "uptime", "pingdom", "statuscake", "site24x7", "synthetic", "newrelicpinger",
		"healthcheck", "kube-probe", "blackbox", "linkcheck", "link check", "ms-office", "msoffice",
		"microsoft office",
	}

	// Only those that also carry a browser's shape need naming here.
	scripts = markers{
		"headless", "phantomjs", "slimerjs", "puppeteer", "playwright", "selenium", "cypress/",
		"htmlunit", "jsdom", "powershell", "winhttp", "google-apps-script", "curl/", "wget/",
		"python", "httpclient", "http-client", "^java", "^php", "^ruby", "^node", "^dart",
	}

	crawlers = markers{
		"bot/", "bot;", "bot)", "bot-", "crawl", "spider", "scrap", "slurp", "archiver",
		"http://", "https://", "(compatible; google", "googleother", "google-", "-google",
		"meta-external", "bingpreview", "lighthouse", "pagespeed", "gtmetrix", " ptst/", "feedfetcher",
	}

	// Words by which a robot in a browser's clothes says what it does, or how to reach its owner.
	// Apps and phone models use them too, so those are set aside first.
	robotWords = markers{
		"bot", "agent", "-user/", "monitor", "scan", "check", "test", "audit", "verif", "valid", "inspect",
		"insights", "analy", "preview", "fetch", "render", "screenshot", "capture", "index", "feed", "rss",
		"seo", "security", "@", ".com", ".net/", ".org", ".io", ".ai", "www.",
		"datanyze", "collapsify", "hardenize", "silktide", "foregenix", "hotjar", "marketgoo",
		"newsnow", "readable/", " splash ", " ylt ", "turingos", " dlc/",
	}

	// Only these browsers call themselves "compatible".
	compatibleBrowsers = markers{"compatible; msie", "compatible;msie", "konqueror", "opera"}

	// Every browser has one of these; a bare "Mozilla/5.0" is a script's disguise.
	browserShapes = markers{
		"applewebkit", "gecko", "trident/", "msie ", "opera", "ucweb", "ucbrowser", "midp",
		"netfront", "kaios", "konqueror", "^lynx", "^w3m", "^links ", "^elinks", "^dillo", "netsurf",
	}
)
