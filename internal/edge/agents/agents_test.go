package agents

import (
	"strconv"
	"testing"

	"github.com/stretchr/testify/require"
	"pgregory.net/rapid"

	"waypost/internal/edge/routing"
)

const (
	desktop = "Mozilla/5.0 (Windows NT 10.0; Win64; x64) AppleWebKit/537.36 (KHTML, " +
		"like Gecko) Chrome/131.0.0.0 Safari/537.36"
	iPhone = "Mozilla/5.0 (iPhone; CPU iPhone OS 17_5 like Mac OS X) AppleWebKit/605.1.15 (KHTML, " +
		"like Gecko) Mobile/15E148"
)

func android(model string) string {
	return "Mozilla/5.0 (Linux; Android 13; " + model +
		") AppleWebKit/537.36 (KHTML, like Gecko) Chrome/120.0.0.0 Mobile Safari/537.36"
}

func TestAgents(t *testing.T) {
	for want, list := range map[Class][]string{
		Human: {
			desktop, desktop + " Edg/131.0.0.0", desktop + " YaBrowser/24.1", iPhone, android("K"),
			android("CUBOT KingKong 9"), android("CUBOT"), android("Google Pixel 8"), android("moto g(60)"),
			android("TECNO KG5k; wv") + " [FB_IAB/FB4A;FBAV/450.0.0.42.110;]",
			android("Pixel 7") + " Instagram 320.0.0.42.101 Android (33/13; 420dpi; Google/google; Pixel 7; en_GB)",
			android("K") + " [Pinterest/Android]", android("KFTRWI") + " Silk/120.1", android("K") + " DuckDuckGo/5",
			android("K") + " (Ecosia android@101.0)", iPhone + " (Ecosia ios@9.2)",
			iPhone + " [FBAN/FBIOS;FBAV/450.0]", iPhone + " musical_ly_33.1.0 JsSdk/2.0",
			iPhone + " MicroMessenger/8.0.47", iPhone + " Snapchat/12.80.0.35 (like Safari/8617.2.4.10.8, panda)",
			iPhone + " [Pinterest/iOS]", iPhone + " [LinkedInApp]/9.29", iPhone + " GSA/300.0 Safari/604.1",
			"Mozilla/5.0 (X11; Linux x86_64; rv:133.0) Gecko/20100101 Firefox/133.0",
			"Opera/9.80 (J2ME/MIDP; Opera Mini/9.80; U; en) Presto/2.5.25 Version/10.54",
			"Mozilla/5.0 (compatible; MSIE 10.0; Windows NT 6.1; Trident/6.0)",
			"UCWEB/2.0 (Java; U; MIDP-2.0; en; Nokia206) U2/1.0.0 UCBrowser/9.5.0.449 Mobile",
			iPhone + " QR Scanner/4.2", iPhone + " Safari/604.1 CamScanner/6.5", iPhone + " Barcode Reader/2",
			android("SM-A546B; wv") + " Code Scanner/3.1", android("K") + " QRScanner/1.0",
		},
		Crawler: {
			android("Nexus 5X") + " (compatible; Googlebot/2.1; +http://www.google.com/bot.html)",
			android("Nexus 5X") + " (compatible; GoogleOther)", "Googlebot-Image/1.0", "SomeNewBot",
			"Mozilla/5.0 AppleWebKit/537.36 (KHTML, like Gecko; compatible; GPTBot/1.2)",
			"Mozilla/5.0 (compatible; Bytespider)", "Mediapartners-Google", desktop + " PageSpeedInsights",
			desktop + " Hardenize", desktop + " DareBoost", android("moto g power") + " Chrome-Lighthouse",
			desktop + " (ask admin@example.net)", desktop + " (compatible; Thing/1)",
		},
		Unfurler: {
			"Mozilla/5.0 (compatible; SummalyBot/5.2.0)", "Misskey/2025.4.1 (https://misskey.example)",
			"facebookexternalhit/1.1", "WhatsApp/2.23.20.0 A", "TelegramBot (like TwitterBot)",
			"Slackbot-LinkExpanding 1.0 (+https://api.slack.com/robots)", desktop + " SkypeUriPreview Preview/0.5",
			"LinkedInBot/1.0 (compatible; Mozilla/5.0; Apache-HttpClient +http://www.linkedin.com)",
		},
		Scanner: {
			"Mozilla/5.0 zgrab/0.x", "Barracuda Sentinel (EE)", "Mozilla/5.0+(compatible; UptimeRobot/2.0)",
			desktop + " SiteMonitor/2", desktop + " RuxitSynthetic/1.0", android("K") + " Pingdom.com_bot_version_1.4",
			desktop + " Uptrends", desktop + " Catchpoint", desktop + " ThousandEyes",
		},
		Script: {
			"", "-", "Mozilla/5.0", "curl/8.5.0", "Go-http-client/1.1", "python-requests/2.32", "okhttp/4.12.0",
			"axios/1.7.2", "node", "PostmanRuntime/7.39.0", desktop + " HeadlessChrome/131.0",
		},
	} {
		for _, agent := range list {
			t.Run(agent, func(t *testing.T) { require.Equal(t, want, Describe(agent, false, false).Class) })
		}
	}
}

func TestSoftware(t *testing.T) {
	const engine = " AppleWebKit/605.1.15 (KHTML, like Gecko) "
	for agent, want := range map[string]Agent{
		desktop:                     {Human, "Desktop", "Chrome", "Windows"},
		desktop + " Edg/131.0.0.0":  {Human, "Desktop", "Edge", "Windows"},
		iPhone:                      {Human, "Mobile", "WebView", "iOS"},
		iPhone + " Safari/604.1":    {Human, "Mobile", "Safari", "iOS"},
		iPhone + " Instagram 320.0": {Human, "Mobile", "Instagram", "iOS"},
		android("K"):                {Human, "Mobile", "Chrome", "Android"},
		android("K; wv") +
			" [FB_IAB/Orca-Android;FBAV/450.0;]": {Human, "Mobile", "Messenger", "Android"},
		"Mozilla/5.0 (Linux; Android 14; SM-X710)" + engine + "SamsungBrowser/26.0 Chrome/122.0 Safari/537.36": {
			Human, "Tablet", "Samsung Internet", "Android",
		},
		"Mozilla/5.0 (iPad; CPU OS 17_5 like Mac OS X)" + engine +
			"CriOS/131.0 Mobile/15E148 Safari/604.1": {Human, "Tablet", "Chrome", "iOS"},
		"Mozilla/5.0 (SMART-TV; Linux; Tizen 6.0)" + engine +
			"Version/6.0 TV Safari/537.36": {Human, "TV", "", "Tizen"},
		"Mozilla/5.0 (Macintosh; Intel Mac OS X 14.7; " +
			"rv:133.0) Gecko/20100101 Firefox/133.0": {Human, "Desktop", "Firefox", "macOS"},
		"Lynx/2.9.0": {},
		android("Nexus 5X") + " (compatible; Googlebot/2.1)": {Class: Crawler},
	} {
		require.Equal(t, want, Describe(agent, false, false), agent)
	}
}

func TestAnIPadThatAsksForDesktopPages(t *testing.T) {
	const mac = "Mozilla/5.0 (Macintosh; Intel Mac OS X 10_15_7) AppleWebKit/605.1.15 (KHTML, like Gecko) "
	for rest, browser := range map[string]string{
		"CriOS/85 Version/11.1.1 Safari/605.1.15": "Chrome", "EdgiOS/120 Version/16.0 Safari/605.1.15": "Edge",
		"FxiOS/120.0 Safari/605.1.15": "Firefox", "Mobile/15E148": "WebView",
	} {
		require.Equal(t, Agent{Human, "Tablet", browser, "iOS"}, Describe(mac+rest, false, false))
		platform, _ := Glance([]byte(mac + rest))
		require.Equal(t, routing.IOS, platform)
	}
	for agent, want := range map[string]routing.Platform{
		mac + "Version/17.4 Safari/605.1.15": routing.MacOS, desktop: routing.Windows, android("K"): routing.Android,
		"Mozilla/5.0 (X11; Linux x86_64; rv:133.0) Gecko/20100101 Firefox/133.0":   routing.Linux,
		"Mozilla/5.0 (X11; CrOS x86_64 14541.0.0) AppleWebKit/537.36 Chrome/131.0": routing.Desktop,
	} {
		platform, _ := Glance([]byte(agent))
		require.Equal(t, want, platform, agent)
	}
}

func TestAnyAgentGetsOneClass(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		agent := desktop[:rapid.IntRange(0, len(desktop)).
			Draw(t, "cut")] + string(rapid.SliceOf(rapid.Byte()).Draw(t, "junk"))
		first := Describe(agent, false, false)
		require.Equal(t, Agent{Class: Head}, Describe(agent, true, true))
		require.Equal(t, Agent{Class: Prefetch}, Describe(agent, false, true))
		require.Equal(t, first, Describe(agent, false, false))
	})
}

func BenchmarkDescribeUncached(b *testing.B) {
	for i := 0; b.Loop(); i++ {
		Describe(android("SM-"+strconv.Itoa(i)), false, false)
	}
}
