package agents

// named gives the family of the agents that carry one of its markers.
type named struct {
	name    string
	markers markers
}

// families are tried in order, because most agents also name their ancestors.
type families []named

func (f families) of(lowerAgent string) string {
	for _, family := range f {
		if family.markers.in(lowerAgent) {
			return family.name
		}
	}
	return ""
}

var (
	// Messenger and Threads also carry the markers of Facebook and Instagram.
	apps = families{
		{"Messenger", markers{"fban/messenger", "fb_iab/messenger", "orca-android"}},
		{"Threads", markers{"barcelona "}},
		{"Instagram", markers{"instagram"}},
		{"Facebook", markers{"fban/", "fbav/", "fb_iab", "metaiab"}},
		{"TikTok", markers{"musical_ly", "bytedancewebview", "tiktok", "trill_"}},
		{"WeChat", markers{"micromessenger"}},
		{"Snapchat", markers{"snapchat"}},
		{"Pinterest", markers{"[pinterest/", "pinterest for "}},
		{"LinkedIn", markers{"linkedinapp"}},
		{"X", markers{"twitter for ", "twitterandroid"}},
		{"LINE", markers{" line/"}},
		{"KakaoTalk", markers{"kakaotalk"}},
		{"Telegram", markers{"telegram-android"}},
		{"WhatsApp", markers{" whatsapp/", " wa4a/", " waios/"}},
		{"Google App", markers{" gsa/", "googleapp/"}},
		{"Baidu", markers{"baiduboxapp", "baidubrowser"}},
	}

	browsers = families{
		{"Edge", markers{" edg/", " edge/", " edga/", " edgios/"}},
		{"Opera", markers{"opera", " opr/", " opt/", " opx/", " opios/"}},
		{"Samsung Internet", markers{"samsungbrowser"}},
		{"Yandex Browser", markers{"yabrowser"}},
		{"UC Browser", markers{"ucbrowser", "ucweb"}},
		{"Huawei Browser", markers{"huaweibrowser"}},
		{"Mi Browser", markers{"miuibrowser"}},
		{"DuckDuckGo", markers{"duckduckgo/", " ddg/"}},
		{"Vivaldi", markers{"vivaldi"}},
		{"Brave", markers{" brave"}},
		{"Silk", markers{" silk/"}},
		{"Firefox", markers{"firefox/", " fxios/"}},
		{"Internet Explorer", markers{"msie ", "trident/"}},
		{"WebView", markers{"; wv)"}},
		{"Chrome", markers{"chrome/", " crios/", "chromium/"}},
		{"Safari", markers{"safari/"}},
		{"WebView", markers{" mobile/"}},
	}

	systems = families{
		{"Windows", markers{"windows"}},
		{"iOS", markers{"iphone", "ipad", "ipod"}},
		{"HarmonyOS", markers{"harmony"}},
		{"KaiOS", markers{"kaios"}},
		{"Android", markers{"android"}},
		{"ChromeOS", markers{" cros "}},
		{"macOS", markers{"macintosh"}},
		{"Tizen", markers{"tizen"}},
		{"webOS", markers{"web0s", "webos"}},
		{"Linux", markers{"linux"}},
	}

	devices = families{
		{"TV", markers{
			"smart-tv", "smarttv", "hbbtv", "googletv", "android tv", "appletv", "bravia", "crkey",
			"; aft", "roku", "web0s", "playstation", "xbox",
		}},
		{"Tablet", markers{"ipad", "; tablet", "kindle"}},
		{"Mobile", markers{"mobi", "iphone", "ipod", "opera mini", "midp", "kaios"}},
		// Android browsers say "Mobile" on a phone, and nothing on a tablet.
		{"Tablet", markers{"android"}},
		{"Desktop", markers{"windows", "macintosh", "x11", "linux"}},
	}
)

// onlyOnIOS give away an iPad that asks for desktop pages. Safari there has none, and is the same as on a Mac.
var onlyOnIOS = markers{"crios/", "edgios/", "fxios/", "opios/", " opt/", " gsa/", " mobile/", "fban/fbios"}

func hardwareOf(lowerAgent string) (system, device string) {
	system, device = systems.of(lowerAgent), devices.of(lowerAgent)
	if system == "macOS" && onlyOnIOS.in(lowerAgent) {
		return "iOS", "Tablet"
	}
	return system, device
}

// person describes the software of an agent that is known to be a browser.
func person(lowerAgent string) Agent {
	agent := Agent{Browser: apps.of(lowerAgent)}
	if agent.OS, agent.Device = hardwareOf(lowerAgent); agent.Browser == "" {
		agent.Browser = browsers.of(lowerAgent)
	}
	// Other systems' stock browsers say "Safari" for their engine's sake.
	if agent.Browser == "Safari" && agent.OS != "iOS" && agent.OS != "macOS" {
		agent.Browser = ""
	}
	return agent
}
