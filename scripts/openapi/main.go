// Command openapi prints the REST API's document, from which the clients are generated.
package main

import (
	"encoding/json"
	"log"
	"os"

	"waypost/internal/api/rest"
	"waypost/internal/app"
	"waypost/internal/core/settings"
)

func main() {
	defaults, err := settings.Load[app.Settings](map[string]string{
		settings.Prefix + "DATABASE_URL": "unused", settings.Prefix + "REDIS_URL": "unused",
	})
	if err == nil {
		err = json.NewEncoder(os.Stdout).Encode(rest.Document(defaults))
	}
	if err != nil {
		log.Fatal(err)
	}
}
