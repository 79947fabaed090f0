// Package doctor owns `waypost doctor`: checks of an installation, each with its remedy.
package doctor

import (
	"context"
	"fmt"
	"io"
	"slices"
	"strings"
	"sync"
	"time"

	"waypost/internal/app"
	"waypost/internal/core/settings"
)

const checkTimeout = 15 * time.Second

// Level says how much a finding matters.
type Level string

// Only Failed makes the command fail.
const (
	OK      Level = "ok"
	Warning Level = "warn"
	Failed  Level = "FAIL"
)

// Finding is one thing that was seen. Unless it is OK, Remedy says how to mend it.
type Finding struct {
	Level               Level
	Check, Seen, Remedy string
}

// Installation is what is examined.
type Installation struct {
	Settings app.Settings
	Node     NodeStores
	// Faults is what loading the settings reported, a line for each. What depends on one is not checked.
	Faults error
	// Unread names the variables that look like settings, but are none.
	Unread []string
}

// NodeStores are the redirect plane's ways to the stores.
type NodeStores struct {
	RedisURL   string `env:"REDIRECT_REDIS_URL"`
	ReplicaURL string `env:"REDIRECT_REPLICA_URL"`
}

// Examine checks each part and then, if none has failed, the whole.
func Examine(ctx context.Context, in Installation) []Finding {
	findings, last := examineParts(ctx, &in), notes{check: "visit"}
	if slices.ContainsFunc(findings, func(f Finding) bool { return f.Level == Failed }) {
		last.warn("Not checked.", "Mend what has failed first.")
	} else {
		ctx, cancel := context.WithTimeout(ctx, 2*checkTimeout)
		defer cancel()
		in.checkVisit(ctx, &last)
	}
	return append(findings, last.findings...)
}

// examineParts runs the checks side by side, so that several dead servers cost one timeout.
func examineParts(ctx context.Context, in *Installation) []Finding {
	ctx, cancel := context.WithTimeout(ctx, checkTimeout)
	defer cancel()
	checks := []struct {
		name, needs string
		run         func(context.Context, *notes)
	}{
		{"settings", "", in.checkSettings},
		{"postgres", "DATABASE_URL", in.checkPostgres},
		{"clickhouse", "CLICKHOUSE_URL", in.checkClickHouse},
		{"redis", "REDIS_URL", in.checkRedis},
		{"node's redis", "REDIRECT_REDIS_URL", in.checkNodeRedis},
		{"node's replica", "REDIRECT_REPLICA_URL", in.checkNodeReplica},
		{"proxies", "TRUSTED_PROXIES", in.checkProxies},
		{"backups", "DATABASE_URL", in.checkBackups},
		{"dns", "DNS_RESOLVER", in.checkDNS},
		{"mail", "SMTP_URL", in.checkMail},
		{"payments", "", in.checkPayments},
		{"sign-on", "OIDC_", in.checkSignOn},
		{"geoip", "GEOIP_DB", in.checkGeoIP},
	}
	all := make([]notes, len(checks))
	var running sync.WaitGroup
	for i, check := range checks {
		if all[i].check = check.name; check.needs != "" && in.faulty(check.needs) {
			all[i].warn("Not checked.", "Mend "+settings.Prefix+check.needs+" first.")
			continue
		}
		running.Go(func() { check.run(ctx, &all[i]) })
	}
	running.Wait()
	var findings []Finding
	for _, n := range all {
		findings = append(findings, n.findings...)
	}
	return findings
}

// Print writes the findings, and returns an error if any check failed.
func Print(out io.Writer, findings []Finding) error {
	failed := 0
	for _, f := range findings {
		fmt.Fprintf(out, "%-4s  %-14s  %s\n", f.Level, f.Check, f.Seen)
		if f.Remedy != "" {
			fmt.Fprintf(out, "%22s%s\n", "", f.Remedy)
		}
		if f.Level == Failed {
			failed++
		}
	}
	if failed > 0 {
		return fmt.Errorf("%d to mend, marked %s", failed, Failed)
	}
	return nil
}

func (in *Installation) faulty(name string) bool {
	return in.Faults != nil && strings.Contains(in.Faults.Error(), settings.Prefix+name)
}

func (in *Installation) checkSettings(_ context.Context, n *notes) {
	for _, name := range in.Unread {
		n.warn("Nothing reads "+name+".", "Check its spelling against docs/settings.md.")
	}
	if in.Faults == nil {
		n.ok("All are valid.")
		return
	}
	// Both planes may name the same fault.
	for _, fault := range slices.Compact(slices.Sorted(strings.SplitSeq(in.Faults.Error(), "\n"))) {
		n.fail(fault, "Correct it as docs/settings.md describes, and restart.")
	}
}

// notes collects one check's findings.
type notes struct {
	check    string
	findings []Finding
}

func (n *notes) ok(seen string)           { n.add(OK, seen, "") }
func (n *notes) warn(seen, remedy string) { n.add(Warning, seen, remedy) }
func (n *notes) fail(seen, remedy string) { n.add(Failed, seen, remedy) }

func (n *notes) add(level Level, seen, remedy string) {
	n.findings = append(n.findings,
		Finding{level, n.check, strings.Join(strings.Fields(settings.Redact(seen)), " "), remedy})
}
