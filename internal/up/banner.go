package up

import (
	"fmt"
	"strings"

	"waypost/internal/localfile"
)

const firstMutation = `{"query":"mutation { linkCreate(input: {url: \"https://example.com/\"}) { link { id shortUrl } userErrors { code message } } }"}`

// banner is what a person needs to make a first link.
func banner(dir string, file localfile.File, hasGeoIP bool) string {
	var b strings.Builder
	endpoint := strings.TrimSuffix(file.APIURL, "/") + "/graphql"
	row := func(label, value string) {
		if value != "" {
			fmt.Fprintf(&b, "  %-13s %s\n", label, value)
		}
	}

	b.WriteString("\nWaypost is ready. Ctrl-C stops it.\n\n")
	row("A short link", file.WelcomeLink)
	row("GraphQL", endpoint)
	row("API key", file.APIKey)
	if file.Email != "" {
		row("Sign in at", file.APIURL)
		row("Email", file.Email)
		row("Password", file.Password)
	}
	row("All the rest", localfile.Path(dir))

	fmt.Fprintf(&b, "\nCreate a link:\n\n  curl -s '%s' -H 'Authorization: Bearer %s' -H 'Content-Type: application/json' -d '%s'\n\n",
		endpoint, file.APIKey, firstMutation)
	if !hasGeoIP {
		b.WriteString("There is no GeoIP database, so clicks have no country. `waypost geoip update` gets one.\n\n")
	}
	return b.String()
}
