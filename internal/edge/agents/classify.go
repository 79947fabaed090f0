package agents

import (
	"regexp"
	"strings"

	"github.com/x-way/crawlerdetect"
)

// Robots are known by name from CrawlerDetect's list. The rules here are about an agent's form, which no list of names
// can keep up with.

func classify(lowerAgent string) Class {
	switch {
	case unfurlers.in(lowerAgent):
		return Unfurler
	case !isProgram(lowerAgent):
		return Human
	case scanners.in(lowerAgent):
		return Scanner
	case scripts.in(lowerAgent), !browserShapes.in(lowerAgent) && !crawlers.in(lowerAgent):
		return Script
	}
	return Crawler
}

var (
	// Phone models say nothing about the software, and some look like robots.
	androidModel = regexp.MustCompile(`(android[ \d.]*);(?:[^)]*? build/[^;)]*|[^)]*)`)
	// commonParts are in every browser's agent. The list takes longer for each byte that it is given.
	commonParts = regexp.MustCompile(`\b(?:mozilla|applewebkit|chrome|safari|version|mobile|firefox|gecko|crios|edg)` +
		`/[\de.]+\b|\(khtml, like gecko\)|\(linux; android[ \d.]*\)|\bmobile\b|` +
		`\((?:windows nt [\d.]+; win64; x64|macintosh; intel mac os x [\d_.]+|x11; linux x86_64)(?:; rv:[\d.]+)?\)|` +
		`\((?:iphone|ipad); cpu (?:iphone )?os [\d_]+ like mac os x\)`)
	// A robot gives its owner's address, or calls itself a bot.
	introduction = regexp.MustCompile(
		`https?://|\bwww\.|[\w.]@[a-z][\w-]*\.[a-z]|(?:bot|spider|crawler)(?:[/;)-]|$)|headless`)
)

// maxListedBytes bounds the work that one agent can cause.
const maxListedBytes = 160

func isProgram(lowerAgent string) bool {
	if !browserShapes.in(lowerAgent) {
		return true
	}
	added := strings.TrimSpace(commonParts.ReplaceAllString(androidModel.ReplaceAllString(lowerAgent, "$1"), ""))
	switch {
	case added == "":
		return false
	case introduction.MatchString(strings.ReplaceAll(added, "cubot", "")), // a make of phone
		strings.Contains(lowerAgent, "compatible") && !compatibleBrowsers.in(lowerAgent):
		return true
	case apps.of(lowerAgent) != "" || isWebView(lowerAgent): // An app may have any name, such as QR Scanner.
		return false
	case devices.of(lowerAgent) == "Desktop" && (jobWords.in(added) || scanners.in(added) || scripts.in(added)):
		return true
	}
	return crawlerdetect.IsCrawler(added[max(0, len(added)-maxListedBytes):])
}

func isWebView(lowerAgent string) bool {
	return strings.Contains(lowerAgent, "; wv)") ||
		strings.Contains(lowerAgent, " mobile/") && !strings.Contains(lowerAgent, " safari/")
}
