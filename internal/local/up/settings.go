package up

import (
	"cmp"
	"maps"
	"net"
	"path/filepath"
	"regexp"
	"strings"

	"waypost/internal/core/vault"
	"waypost/internal/local/localstack"
)

const (
	envPrefix     = "WAYPOST_"
	envAdminAddr  = "WAYPOST_ADMIN_ADDR"
	envClickHouse = "WAYPOST_CLICKHOUSE_URL"
	envAPIURL     = "WAYPOST_API_URL"
	envShortURL   = "WAYPOST_SHORT_URL"
	envGeoIP      = "WAYPOST_GEOIP_DB"
	envCertKey    = "WAYPOST_CERTIFICATE_KEY"
	envBackupKey  = "WAYPOST_BACKUP_KEY"
	envReplicaURL = "WAYPOST_REDIRECT_REPLICA_URL"
	envBackupURL  = "WAYPOST_BACKUP_URL"
)

// env is one program's environment.
type env map[string]string

// settings holds the environment of each program.
type settings struct{ serve, ship, redirect env }

func (s *stack) settings(environ []string) settings {
	user := env{}
	for _, entry := range environ {
		// PG* would steer the database driver away from the private server.
		if name, value, ok := strings.Cut(entry, "="); ok && !strings.HasPrefix(name, "PG") {
			user[name] = value
		}
	}
	p := s.state.Ports
	dialHost, publicHost := reachableAs(s.Host)
	geoIP := user.or(envGeoIP, filepath.Join(s.DataDir, "geoip", "geoip.mmdb"))
	apiURL := user.or(envAPIURL, origin(publicHost, p.API))
	clickDir := user.or("WAYPOST_CLICK_DIR", ClickDir(s.DataDir))
	ship := user.withoutCredentials()
	if user["WAYPOST_CACHING_MODE"] == "cdn" { // The shipper then does the node's work on each click.
		ship = ship.with(env{
			envGeoIP:              geoIP,
			"WAYPOST_CDN_LOG_DIR": user.or("WAYPOST_CDN_LOG_DIR", filepath.Join(s.DataDir, "cdn-logs")),
			"WAYPOST_VISITOR_KEY": s.state.VisitorKey,
		})
	}
	return settings{
		serve: user.with(env{
			envAdminAddr:           localstack.Addr(loopback, p.ServeAdmin),
			envAPIURL:              apiURL,
			envShortURL:            user.or(envShortURL, origin(publicHost, p.Redirect)),
			envGeoIP:               geoIP,
			envCertKey:             s.state.CertificateKey,
			envBackupKey:           s.state.BackupKey,
			envBackupURL:           cmp.Or(s.state.BackupURL, vault.FolderURL(BackupDir(s.DataDir))),
			"WAYPOST_API_ADDR":     localstack.Addr(s.Host, p.API),
			"WAYPOST_DATA_DIR":     s.DataDir,
			"WAYPOST_DATABASE_URL": s.postgres().URL(databaseName),
			"WAYPOST_REDIS_URL":    s.redis().URL(),
			"WAYPOST_INGEST_TOKEN": s.state.IngestToken,
			"WAYPOST_SECRET_KEY":   s.state.SecretKey,
			"WAYPOST_PROBE_URLS":   user.or("WAYPOST_PROBE_URLS", origin(dialHost, p.Redirect)),
		}),
		ship: ship.with(env{
			envAdminAddr:           localstack.Addr(loopback, p.ShipAdmin),
			"WAYPOST_INGEST_URL":   origin(dialHost, p.API),
			"WAYPOST_INGEST_TOKEN": s.state.IngestToken,
			"WAYPOST_CLICK_DIR":    clickDir,
			// What is left stays in the data folder for the next start.
			"WAYPOST_DRAIN_TIMEOUT": user.or("WAYPOST_DRAIN_TIMEOUT", "5s"),
		}),
		redirect: user.withoutCredentials().with(env{
			envAdminAddr:                 localstack.Addr(loopback, p.RedirectAdmin),
			envAPIURL:                    apiURL,
			envGeoIP:                     geoIP,
			envCertKey:                   s.state.CertificateKey,
			envReplicaURL:                user.or(envReplicaURL, s.replicaURL()),
			"WAYPOST_REDIRECT_ADDR":      localstack.Addr(s.Host, p.Redirect),
			"WAYPOST_REDIRECT_REDIS_URL": s.redis().ReadOnlyURL(),
			"WAYPOST_CLICK_DIR":          clickDir,
			"WAYPOST_VISITOR_KEY":        s.state.VisitorKey,
		}),
	}
}

// replicaURL is the node's read-only way into Postgres.
func (s *stack) replicaURL() string {
	return s.postgres().URLAs("waypost_node", s.state.NodesPassword, databaseName)
}

// reachableAs returns the hosts by which our programs and people reach a listener on host.
func reachableAs(host string) (dial, public string) {
	if host == loopback || net.ParseIP(host).IsUnspecified() {
		return loopback, "localhost"
	}
	return host, host
}

func origin(host string, port int) string { return "http://" + localstack.Addr(host, port) }

var (
	// harmless are the variables from outside Waypost that the redirect plane may see.
	harmless = regexp.MustCompile(
		`^(PATH|HOME|TMPDIR|TZ|LANG|LC_\w+|SSL_CERT_(FILE|DIR)` +
			`|GO(MAXPROCS|GC|MEMLIMIT|DEBUG|TRACEBACK|RACE|COVERDIR))$`)
	// Credentials are known by their shape, so a setting added later is withheld too.
	credentialName = regexp.MustCompile(
		`SECRET|PASSWORD|TOKEN|CREDENTIAL|_KEYS?$|_DSN$|DATABASE|REDIS_URL|SMTP|PAYSTACK|STRIPE|CLICKHOUSE|WEBHOOK`)
	credentialValue = regexp.MustCompile(`://[^/]*@|(?i:password=)`)
)

// withoutCredentials keeps what the redirect plane may see. WAYPOST_REDIRECT_* is addressed to it,
// so a read-only replica's URL passes.
func (e env) withoutCredentials() env {
	kept := env{}
	for name, value := range e {
		plain := strings.HasPrefix(name, envPrefix) && !credentialName.MatchString(name) &&
			!credentialValue.MatchString(value)
		if plain || harmless.MatchString(name) || strings.HasPrefix(name, "WAYPOST_REDIRECT_") {
			kept[name] = value
		}
	}
	return kept
}

func (e env) waypostOnly() map[string]string {
	kept := maps.Clone(e)
	maps.DeleteFunc(kept, func(name, _ string) bool { return !strings.HasPrefix(name, envPrefix) })
	return kept
}

func (e env) with(overrides env) env {
	merged := maps.Clone(e)
	maps.Copy(merged, overrides)
	return merged
}

func (e env) or(name, fallback string) string {
	if e[name] != "" {
		return e[name]
	}
	return fallback
}

func (e env) list() []string {
	list := make([]string, 0, len(e))
	for name, value := range e {
		list = append(list, name+"="+value)
	}
	return list
}

func (e env) adminURL() string { return "http://" + e[envAdminAddr] }
