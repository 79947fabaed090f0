package answer

import (
	"net/http"
	"net/url"
	"strings"

	"waypost/internal/edge/destination"
	"waypost/internal/edge/routing"
)

// handOff gives a redirect to an app a way on for a visitor who lacks it. Android has one of its own, in an intent.
func (a *Answer) handOff(visit *Visit) {
	location, fallback := string(a.Location), a.Routing.AppFallbackURL
	scheme, rest, _ := strings.Cut(location, ":")
	orElse := "S.browser_fallback_url=" + url.QueryEscape(fallback) + ";"
	switch onAndroid := visit.Platform == routing.Android; {
	case !destination.OpensApp(location):
	case scheme == "intent" && !onAndroid:
		a.Location = []byte(fallback)
	case scheme == "intent":
		// Android takes the last of two fields with one name, so the intent's own fallback wins.
		a.Location = []byte(strings.Replace(location, "#Intent;", "#Intent;"+orElse, 1))
	case onAndroid && strings.HasPrefix(rest, "//") && !strings.Contains(rest, "#"):
		a.Location = []byte("intent:" + rest + "#Intent;scheme=" + scheme + ";" + orElse + "end")
	default:
		a.State, a.Status = Handoff, http.StatusOK
	}
}
