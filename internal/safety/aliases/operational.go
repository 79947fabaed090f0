package aliases

import (
	"slices"
	"strings"
)

// operational are the paths that a visitor would take for the service's own.
var operational = strings.Fields(`
	abuse account accounts admin administrator api appeal assets auth billing
	callback cdncgi console dashboard debug favicon graphiql graphql health
	healthcheck healthz livez login logoff logon logout metrics oauth oauth2
	password passwordreset playground privacy readyz register reportabuse
	resetpassword robots root security settings signin signout signup sitemap
	sso static status support terms verify waypost webhook webhooks wellknown
	wpadmin wplogin www`)

func isOperational(words []string) bool {
	return slices.Contains(operational, strings.Join(words, ""))
}
