package main

import (
	"context"
	"errors"
	"fmt"
	"net/http"
	"time"

	"golang.org/x/sync/errgroup"
)

const (
	stopsOfEachKind = 50
	// The workers drain the queue meanwhile, and 100,000 must still be there at the end.
	routineJobs = 200_000
)

// stopKind is one way to stop a link. Only a suspension needs undoing, for the next round's sake.
type stopKind struct {
	name       string
	status     int
	stop, undo func(link) error
}

func (b *bench) stopKinds(ctx context.Context, owner tenant) []stopKind {
	byOwner := func(mutation string) func(link) error {
		return func(l link) error {
			_, err := b.mutate(ctx, owner.key, "$id: ID!", mutation+"(id: $id)", "", fields{"id": l.ID})
			return err
		}
	}
	onTenant := func(mutation string) func(link) error {
		return func(link) error {
			_, err := b.operate(ctx, mutation, "TenantModerationInput", "", fields{"tenantId": owner.id})
			return err
		}
	}
	block := func(l link) error {
		_, err := b.operate(ctx, "linkBlock", "LinkBlockInput", "",
			fields{"shortUrl": l.ShortURL, "reason": "PHISHING"})
		return err
	}
	return []stopKind{
		{"block", http.StatusForbidden, block, nil},
		{"deactivation", http.StatusGone, byOwner("linkDeactivate"), nil},
		{"deletion", http.StatusNotFound, byOwner("linkDelete"), nil},
		{"suspension", http.StatusForbidden, onTenant("tenantSuspend"), onTenant("tenantReinstate")},
	}
}

func stops(ctx context.Context, b *bench) error {
	if err := b.seed(ctx, usualLinks); err != nil {
		return err
	}
	var nodes [3]visitor
	for i := range nodes {
		node, err := b.startNode(ctx, onAnyCore)
		if err != nil {
			return err
		}
		if err := warm(ctx, node, usualLinks); err != nil {
			return err
		}
		nodes[i] = visitorOf(node)
	}
	if err := b.queueRoutineJobs(ctx, routineJobs); err != nil {
		return err
	}
	began := time.Now()
	stopLoad := inBackground(ctx, peakRate, func(n int) error {
		return nodes[n%len(nodes)].follow(zipfRank(usualLinks))
	})
	latencies, err := b.timeStops(ctx, nodes[:], stopsOfEachKind)
	served, loadErr := stopLoad()
	lasted := time.Since(began)
	waiting, countErr := b.waitingRoutineJobs(ctx)
	if err := errors.Join(err, loadErr, countErr); err != nil {
		return err
	}
	b.show("load on the nodes", "%.0f/s in all", float64(len(served))/lasted.Seconds())
	b.atLeast("routine jobs still waiting", "%.0f", float64(waiting), 100_000)
	b.atMost(fmt.Sprintf("p99 of %d stops", len(latencies)), "%.0f ms", milliseconds(quantile(latencies, 0.99)), 1000)
	return nil
}

func (b *bench) timeStops(ctx context.Context, nodes []visitor, ofEachKind int) (all []time.Duration, err error) {
	owner, err := b.provision(ctx, "Stopped")
	if err != nil {
		return nil, err
	}
	for _, kind := range b.stopKinds(ctx, owner) {
		latencies := make([]time.Duration, ofEachKind)
		for i := range latencies {
			if latencies[i], err = b.timeStop(ctx, owner, kind, nodes); err != nil {
				return nil, fmt.Errorf("%s: %w", kind.name, err)
			}
		}
		b.show(kind.name, "%s", spread(latencies))
		all = append(all, latencies...)
	}
	return all, nil
}

// timeStop runs from the sending of the mutation until the last node refuses a link that it had cached.
func (b *bench) timeStop(ctx context.Context, owner tenant, kind stopKind, nodes []visitor) (time.Duration, error) {
	l, err := b.createLink(ctx, owner, fields{"url": destination(0)})
	if err != nil {
		return 0, err
	}
	everywhere := func(status int) error {
		var group errgroup.Group
		for _, node := range nodes {
			group.Go(func() error { return node.await(l.Code, status) })
		}
		return group.Wait()
	}
	// The pause lets the creation's own announcement arrive, which would put the first copy in doubt.
	for range 2 {
		if err := everywhere(http.StatusFound); err != nil {
			return 0, err
		}
		time.Sleep(20 * time.Millisecond)
	}
	began := time.Now()
	if err := kind.stop(l); err != nil {
		return 0, err
	}
	err = everywhere(kind.status)
	took := time.Since(began)
	if err == nil && kind.undo != nil {
		err = kind.undo(l)
	}
	return took, err
}
