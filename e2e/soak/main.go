// Command soak owns the long test of failure. It runs mixed load while it kills and pauses each process
// at seeded random times, and then checks promises P2 to P6 and that memory stayed flat.
package main

import (
	"context"
	"errors"
	"flag"
	"fmt"
	"math/rand/v2"
	"os"
	"os/signal"
	"syscall"
	"time"

	"github.com/redis/go-redis/v9/logging"

	"waypost/e2e/checker"
)

// shortest leaves time to warm up and then to see a trend in memory.
const shortest = 1.0

func main() {
	minutes := flag.Float64("minutes", 10, "how long the load runs")
	seed := flag.Uint64("seed", uint64(rand.Uint32()), "chooses the load and the faults; random if absent")
	budget := flag.Int("budget", 0, "WAYPOST_PROJECTION_BYTES; 100000 leaves most links to Postgres")
	flag.Parse()
	if *minutes < shortest {
		fmt.Fprintln(os.Stderr, "soak: -minutes must be at least", shortest)
		os.Exit(2)
	}
	logging.Disable() // It would tell of each connection that a killed Redis refuses.
	fmt.Printf("Soaking for %g minutes with -seed %d\n", *minutes, *seed)
	ctx, stop := signal.NotifyContext(context.Background(), os.Interrupt, syscall.SIGTERM)
	err := run(ctx, time.Duration(*minutes*float64(time.Minute)), *seed, *budget)
	stop()
	if err != nil {
		fmt.Printf("\nFAILED with -seed %d:\n%v\n", *seed, err)
		os.Exit(1)
	}
	fmt.Println("\nPASSED")
}

func run(ctx context.Context, length time.Duration, seed uint64, budget int) (err error) {
	dir, err := os.MkdirTemp("", "waypost-soak-")
	if err != nil {
		return err
	}
	defer func() { _ = os.RemoveAll(dir) }()
	in, err := install(ctx, dir, budget)
	if err != nil {
		return err
	}
	defer func() {
		in.Close()
		if err = errors.Join(err, in.crashes()); err != nil {
			err = errors.Join(err, in.saveLogs())
		}
	}()
	load, err := checker.Start(ctx, checker.Options{
		Seed: seed, Operator: in.Operator, Settings: in.Serve.Env, APIs: urlsOf(in.serves), Nodes: urlsOf(in.nodes),
		VisitsPerSecond: 400,
	})
	if err != nil {
		return err
	}
	defer load.Stop()

	// The survivors are killed first and only paused afterwards, so that they live long enough to show a leak.
	chaos := &chaos{
		installation: in, checker: load, random: rand.New(rand.NewPCG(seed, 1<<32)), end: time.Now().Add(length),
	}
	if err := chaos.killSurvivors(ctx); err != nil {
		return err
	}
	stopWatching := watchMemory(ctx, in.survivors())
	err = chaos.run(ctx)
	memory := stopWatching()
	if err != nil {
		return err
	}

	fmt.Println(time.Now().Format(clock), "waiting for everything to settle")
	report, err := load.Check(ctx)
	fmt.Printf("%s done\n\n%d kills and %d pauses\n%s\n", time.Now().Format(clock), chaos.kills, chaos.pauses, report)
	failures := []error{err, in.exits(), verdict(report)}
	for _, history := range memory {
		fmt.Println(history)
		failures = append(failures, history.check())
	}
	return errors.Join(failures...)
}

func verdict(report checker.Report) error {
	if len(report.Violations) > 0 {
		return fmt.Errorf("the clients' record shows %d violations", len(report.Violations))
	}
	return nil
}
