package gate

import (
	"net/http"
	"time"

	"waypost/internal/core/settings"
)

// Cookie is one of the app's cookies. No script can read it.
type Cookie struct {
	Name     string
	Lifetime time.Duration
	SameSite http.SameSite
	// App is the web app's origin. Over HTTPS the cookie is bound to its host, so that no short
	// domain beside it can plant one.
	App settings.Origin
}

func (c Cookie) name() string {
	if c.App.Scheme == "https" {
		return "__Host-" + c.Name
	}
	// Browsers share cookies between ports, and two installations on a laptop differ only in that.
	return c.Name + c.App.Port
}

// Get returns the cookie's value, or "".
func (c Cookie) Get(r *http.Request) string {
	cookie, err := r.Cookie(c.name())
	if err != nil {
		return ""
	}
	return cookie.Value
}

// Set stores a value. An empty one removes the cookie.
func (c Cookie) Set(w http.ResponseWriter, value string) {
	maxAge := int(c.Lifetime / time.Second)
	if value == "" {
		maxAge = -1
	}
	http.SetCookie(w, &http.Cookie{
		Name: c.name(), Value: value, Path: "/", MaxAge: maxAge, HttpOnly: true, Secure: c.App.Scheme == "https",
		SameSite: c.SameSite,
	})
}
