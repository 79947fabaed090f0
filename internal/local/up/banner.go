package up

import (
	"fmt"
	"strings"
)

const firstMutation = `{"query":"mutation { linkCreate(input: {url: \"https://example.com/\"}) ` +
	`{ link { id shortUrl } userErrors { code message } } }"}`

// banner is what a person needs to make a first link.
func banner(dir string, file Local, notes []string) string {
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
	row("All the rest", LocalPath(dir))

	fmt.Fprintf(&b,
		"\nCreate a link:\n\n  curl -s '%s' -H 'Authorization: Bearer %s' -H 'Content-Type: "+
			"application/json' -d '%s'\n\n",
		endpoint, file.APIKey, firstMutation)
	for _, note := range notes {
		b.WriteString(note + "\n\n")
	}
	return b.String()
}

func (s *stack) notes(settings settings) (notes []string) {
	if !exists(settings.serve[envGeoIP]) {
		notes = append(notes, "There is no GeoIP database, so clicks have no country. `waypost geoip update` gets one.")
	}
	if !s.state.BackupKeyShown {
		notes = append(notes, fmt.Sprintf(
			"Backups go to %s. They open only with this recovery key, so keep a copy away from this machine:\n\n  %s",
			settings.serve[envBackupURL], s.state.BackupKey))
	}
	return append(notes, s.state.Credentials.Warnings...)
}
