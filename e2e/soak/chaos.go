package main

import (
	"context"
	"errors"
	"fmt"
	"math/rand/v2"
	"slices"
	"time"

	"waypost/e2e/checker"
	"waypost/e2e/harness"
)

const clock = "15:04:05.000"

type fault struct {
	victim *harness.Service
	kill   bool
}

// chaos deals faults like cards, so that each comes up once before any comes again.
type chaos struct {
	*installation
	checker *checker.Checker
	random  *rand.Rand
	end     time.Time

	deck          []fault
	kills, pauses int
}

func (c *chaos) killSurvivors(ctx context.Context) error {
	for _, victim := range c.survivors() {
		if err := c.episode(ctx, time.Second, fault{victim, true}); err != nil {
			return err
		}
	}
	return nil
}

func (c *chaos) run(ctx context.Context) error {
	for time.Now().Before(c.end) {
		faults := []fault{c.deal()}
		// Up to three processes fail together.
		for len(faults) < 3 && len(c.deck) > 0 && c.random.IntN(3) == 0 &&
			!slices.ContainsFunc(faults, func(f fault) bool { return f.victim == c.deck[0].victim }) {
			faults = append(faults, c.deal())
		}
		length := c.between(200*time.Millisecond, 5*time.Second)
		if c.random.IntN(12) == 0 {
			length = c.between(15*time.Second, 25*time.Second) // longer than a leader's lease
		}
		if err := c.episode(ctx, length, faults...); err != nil {
			return err
		}
	}
	return nil
}

func (c *chaos) deal() fault {
	if len(c.deck) == 0 {
		for _, victim := range c.Services() {
			if c.deck = append(c.deck, fault{victim, false}); !slices.Contains(c.survivors(), victim) {
				c.deck = append(c.deck, fault{victim, true})
			}
		}
		c.random.Shuffle(len(c.deck), func(i, j int) { c.deck[i], c.deck[j] = c.deck[j], c.deck[i] })
	}
	next := c.deck[0]
	c.deck = c.deck[1:]
	return next
}

func (c *chaos) between(least, most time.Duration) time.Duration {
	return least + time.Duration(c.random.Int64N(int64(most-least)))
}

// episode is a calm spell, the faults, and their end. Only a fault of Redis excuses an old answer: a node
// that was paused must know better than to trust its cache.
func (c *chaos) episode(ctx context.Context, length time.Duration, faults ...fault) error {
	if err := errors.Join(sleep(ctx, c.between(time.Second, 4*time.Second)), c.exits()); err != nil {
		return err
	}
	began := time.Now()
	var err error
	for _, f := range faults {
		err = errors.Join(err, c.inflict(ctx, f, length))
	}
	err = errors.Join(err, sleep(ctx, length))
	// Each process needs those that were added before it.
	for _, service := range c.Services() {
		switch {
		case slices.Contains(faults, fault{service, false}):
			err = errors.Join(err, harness.Resume(ctx, service.Process))
		case slices.Contains(faults, fault{service, true}) && err == nil:
			err = service.Start(ctx)
		default:
			continue
		}
		if slices.Contains(c.nodes, service) {
			c.checker.NodeAway(service, began, time.Now())
		}
	}
	hot := c.Serve.Env["PROJECTION_BYTES"] != "0" // Postgres then has the links that Redis lacks.
	if err == nil && slices.ContainsFunc(faults, func(f fault) bool {
		return f.victim == c.Redis || hot && f.victim == c.Postgres
	}) {
		err = c.AwaitProjection(ctx)
		c.checker.Outage(began, time.Now())
		fmt.Printf("%s redis is whole again\n", time.Now().Format(clock))
	}
	return err
}

func (c *chaos) inflict(ctx context.Context, f fault, length time.Duration) error {
	verb := map[bool]string{true: "kill", false: "pause"}[f.kill]
	fmt.Printf("%s %s %s for %.1f s\n", time.Now().Format(clock), verb, f.victim.Name, length.Seconds())
	if !f.kill {
		c.pauses++
		return harness.Pause(ctx, f.victim.Process)
	}
	if c.kills++; slices.Contains(c.nodes, f.victim) {
		c.checker.KillNode(f.victim)
		return nil
	}
	return harness.Crash(ctx, f.victim.Process)
}

func sleep(ctx context.Context, length time.Duration) error {
	select {
	case <-ctx.Done():
		return ctx.Err()
	case <-time.After(length):
		return nil
	}
}
