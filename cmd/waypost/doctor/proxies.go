package doctor

import (
	"context"
	"fmt"
	"time"

	"waypost/internal/core/access"
	"waypost/internal/platform/nodes"
	"waypost/internal/platform/store"
)

func (in *Installation) checkProxies(ctx context.Context, n *notes) {
	const postgresFirst = "Mend Postgres first, where the API and the nodes record what they see."
	db, err := store.Open(ctx, in.Settings.DatabaseURL)
	if err != nil {
		n.warn("Not checked.", postgresFirst)
		return
	}
	defer db.Close()
	fleet := nodes.Service{Store: db, Now: time.Now}
	proxies, err := fleet.UnbelievedProxies(access.AsPlatform(ctx), in.Settings.Gate.TrustedProxies)
	if err != nil {
		n.warn("Not checked: "+err.Error(), postgresFirst)
		return
	}
	if len(proxies) == 0 {
		n.ok("No private peer's X-Forwarded-For has been ignored in the last day.")
	}
	for _, proxy := range proxies {
		who := "The API"
		if proxy.Node != nodes.TheAPI {
			who = "The node " + proxy.Node
		}
		n.warn(fmt.Sprintf("%s ignored X-Forwarded-For from %s at %s, so all who come through it count as one.",
			who, proxy.Address, proxy.SeenAt.UTC().Format(time.RFC3339)),
			"If that is your proxy, add it to WAYPOST_TRUSTED_PROXIES there, and restart.")
	}
}
