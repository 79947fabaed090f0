// Command bench measures the real binaries against their targets, each scenario on an installation
// of its own. docs/performance.md gives the method and the figures.
package main

import (
	"cmp"
	"context"
	"errors"
	"flag"
	"fmt"
	"os"
	"os/exec"
	"os/signal"
	"path/filepath"
	"runtime"
	"slices"
	"syscall"
	"time"
)

type scenario struct {
	name, about string
	run         func(context.Context, *bench) error
}

var scenarios = []scenario{
	{"zipf", "a Zipf load over 100,000 links with keep-alive, beside nginx", zipf},
	{"hot", "one link, beside nginx", hot},
	{"connect", "a new connection per request, beside nginx", connect},
	{"cold", "each link once, so that all come from Redis, beside nginx", cold},
	{"unknown", "codes that do not exist, beside nginx", unknown},
	{"tracked", "links that add a click ID, beside links that do not", tracked},
	{"peak", "latency at 12,000 requests/s", peak},
	{"million", "memory, start and speed at 1,000,000 links", million},
	{"domains", "memory and speed with 12,000 domains, each with a certificate", domains},
	{"tls", "requests and full handshakes over TLS, beside nginx", overTLS},
	{"rebuild", "refilling an emptied Redis while edits go on", rebuild},
	{"failover", "catching up after a Redis failover, at 1,000,000 and 10,000,000 links", failover},
	{"hotset", "Zipf visits and a scan, with Redis at a twentieth of 1,000,000 links", hotSet},
	{"regions", "stops in two regions that are 150 ms away, with Redis and without", regions},
	{"stops", "stops on three nodes under load, with 100,000 routine jobs waiting", stops},
	{"create", "500 creations/s by one tenant", create},
	{"bulk", "billed links through the bulk call, by one tenant", bulk},
	{"import", "an import of 1,000,000 rows, while another tenant makes and stops links", importing},
	{"feed", "creation while an outside feed is slow", slowFeed},
	{"sweep", "a list of 1,000,000 entries, matched against 1,000,000 links", sweep},
	{"rescreen", "checks of slow destinations, with one to three of serve", rescreen},
	{"ingest", "a minute of the peak in each store of clicks, on one link and over 100,000", ingest},
	{"dashboard", "90 days of figures, from 10,000,000 clicks in Postgres and 110,000,000 in ClickHouse", dashboard},
	{"conversions", "the dashboard with 1,000,000 conversions, and the rate of new ones", withConversions},
	{"print", "1,000 QR codes as SVG, PNG and PDF", printing},
	{"list", "the first page of the list, and searches, for a tenant with 1,000,000 links", list},
}

// bench is one scenario's options, installation and verdict.
type bench struct {
	*installation
	rounds int
	round  time.Duration
	stores string
	missed bool
}

func main() {
	if err := run(); err != nil {
		fmt.Fprintln(os.Stderr, "bench:", err)
		os.Exit(1)
	}
}

func run() error {
	rounds := flag.Int("rounds", 5, "alternating rounds in a comparison")
	seconds := flag.Int("seconds", 3, "length of a round")
	stores := flag.String("stores", "both", "where ingest and dashboard keep clicks: postgres, clickhouse or both")
	flag.Usage = usage
	flag.Parse()
	if *rounds < 1 || *seconds < 1 {
		return errors.New("-rounds and -seconds must be at least 1")
	}
	chosen, err := choose(flag.Args())
	if err != nil {
		return err
	}
	bin, err := filepath.Abs(cmp.Or(os.Getenv("WAYPOST_BIN_DIR"), "bin"))
	if err != nil {
		return err
	}
	if err := checkMachine(bin); err != nil {
		return err
	}
	ctx, stop := signal.NotifyContext(context.Background(), os.Interrupt, syscall.SIGTERM)
	defer stop()

	var missed []string
	for _, s := range chosen {
		fmt.Printf("\n%s: %s\n", s.name, s.about)
		b := &bench{
			installation: &installation{bin: bin}, rounds: *rounds, round: time.Duration(*seconds) * time.Second,
			stores: *stores,
		}
		if err = b.start(ctx); err == nil {
			err = s.run(ctx, b)
		}
		if err = errors.Join(err, b.close()); err != nil {
			return fmt.Errorf("%s: %w", s.name, err)
		}
		if b.missed {
			missed = append(missed, s.name)
		}
	}
	if len(missed) > 0 {
		return fmt.Errorf("targets were missed in %v", missed)
	}
	return nil
}

func usage() {
	fmt.Fprintln(os.Stderr, "Usage: go run ./bench [options] [scenario...]\n\nScenarios (all by default):")
	for _, s := range scenarios {
		fmt.Fprintf(os.Stderr, "  %-8s %s\n", s.name, s.about)
	}
	fmt.Fprintln(os.Stderr, "\nOptions:")
	flag.PrintDefaults()
}

func choose(names []string) (chosen []scenario, err error) {
	if len(names) == 0 {
		return scenarios, nil
	}
	for _, name := range names {
		i := slices.IndexFunc(scenarios, func(s scenario) bool { return s.name == name })
		if i < 0 {
			return nil, fmt.Errorf("there is no scenario %q; -h lists them", name)
		}
		chosen = append(chosen, scenarios[i])
	}
	return chosen, nil
}

func checkMachine(bin string) error {
	if runtime.GOOS != "linux" || runtime.NumCPU() < 2 {
		return errors.New("pinning the server and the load apart needs Linux and two cores")
	}
	for _, program := range []string{
		filepath.Join(bin, "waypost"), filepath.Join(bin, "waypost-redirect"), "nginx", "wrk", "taskset",
	} {
		if _, err := exec.LookPath(program); err != nil {
			return fmt.Errorf("%w (make bench builds and installs what is needed)", err)
		}
	}
	return nil
}
