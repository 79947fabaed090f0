package main

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"net"
	"net/http"
	"net/http/httptest"
	"os"
	"path/filepath"
	"sync/atomic"
	"time"

	"waypost/e2e/harness"
	"waypost/internal/safety/feeds"
	"waypost/internal/testkit/feedstest"
)

const (
	// slowFeedRate is within Web Risk's own limit of 6,000 calls a minute.
	slowFeedRate = 80
	listSize     = 1_000_000
	// Every hitEvery-th entry of the list matches one link.
	hitEvery = 1000
)

// slowFeed has each creation wait for a feed that takes two seconds to answer.
func slowFeed(ctx context.Context, b *bench) error {
	feed := feedstest.New()
	defer feed.Close()
	feed.Delay(feeds.WebRisk, 2*time.Second)
	if err := b.restart(ctx, feed.Settings(feeds.WebRisk)...); err != nil {
		return err
	}
	b.searchable = true
	if err := b.seed(ctx, usualLinks); err != nil {
		return err
	}
	creating := func(n int) error {
		_, err := b.createLink(ctx, b.tenant, fields{"url": destination(n)})
		return err
	}
	if _, err := pace(ctx, slowFeedRate, 2*time.Second, creating); err != nil {
		return err
	}
	latencies, err := pace(ctx, slowFeedRate, time.Duration(b.rounds)*b.round, creating)
	if err != nil {
		return err
	}
	b.show(fmt.Sprintf("%d creations at %d/s", len(latencies), slowFeedRate), "%s", spread(latencies))
	b.show("calls that reached the feed", "%d", feed.Calls(feeds.WebRisk))
	b.atMost("p99", "%.0f ms", milliseconds(quantile(latencies, 0.99)), 250)
	return nil
}

// sweep gives a running installation a blocklist of a million lines, and then one entry more.
func sweep(ctx context.Context, b *bench) error {
	dir, err := os.MkdirTemp("", "waypost-bench-list-")
	if err != nil {
		return err
	}
	defer func() { _ = os.RemoveAll(dir) }()
	file := filepath.Join(dir, "blocklist.txt")
	if err := errors.Join(os.WriteFile(file, nil, 0o600), b.restart(ctx, "BLOCKLIST_FILE="+file)); err != nil {
		return err
	}
	if err := errors.Join(b.seed(ctx, listSize), b.indexDestinations(ctx)); err != nil {
		return err
	}
	var list bytes.Buffer
	for n := 1; n <= listSize; n++ {
		switch {
		case n%hitEvery == 0:
			fmt.Fprintf(&list, "https://shop.example.com/products/%d\n", n)
		case n%2 == 0: // on the links' own host, so that only the path tells them apart
			fmt.Fprintf(&list, "https://shop.example.com/products/%dx\n", n)
		default:
			fmt.Fprintf(&list, "login-%x.example\n", scramble(n))
		}
	}
	if err := errors.Join(os.WriteFile(file+".new", list.Bytes(), 0o600), os.Rename(file+".new", file)); err != nil {
		return err
	}
	const hits = listSize / hitEvery
	loaded, err := b.await(ctx, func(entries, _, _ int) bool { return entries == listSize })
	if err != nil {
		return err
	}
	matched, err := b.await(ctx, func(_, unswept, blocked int) bool { return unswept == 0 && blocked == hits })
	if err != nil {
		return err
	}
	b.show("reading and storing the list", "%.1f s", loaded.Seconds())
	b.show(fmt.Sprintf("matching it, and blocking %d links", hits), "%.1f s", matched.Seconds())
	if _, err := b.operate(ctx, "listEntryAdd", "ListEntryInput", "",
		fields{"list": "BLOCK", "entry": "shop.example.com/products/1"}); err != nil {
		return err
	}
	inApp, err := b.await(ctx, func(_, _, blocked int) bool { return blocked == hits+1 })
	if err != nil {
		return err
	}
	b.atMost("one more entry, in the app", "%.1f s", inApp.Seconds(), 10)
	list.WriteString("shop.example.com/products/2\n")
	if err := errors.Join(os.WriteFile(file+".new", list.Bytes(), 0o600), os.Rename(file+".new", file)); err != nil {
		return err
	}
	inFile, err := b.await(ctx, func(_, _, blocked int) bool { return blocked == hits+2 })
	b.atMost("one more line in that file", "%.1f s", inFile.Seconds(), 10)
	return err
}

// await returns how long it took for sweepState to satisfy done.
func (b *bench) await(ctx context.Context, done func(entries, unswept, blocked int) bool) (time.Duration, error) {
	ctx, cancel := context.WithTimeout(ctx, 5*time.Minute)
	defer cancel()
	for began := time.Now(); ; time.Sleep(100 * time.Millisecond) {
		if entries, unswept, blocked, err := b.sweepState(ctx); err != nil || done(entries, unswept, blocked) {
			return time.Since(began), err
		}
	}
}

// rescreen has every destination take half a second to answer.
func rescreen(ctx context.Context, b *bench) error {
	const span = 10 * time.Second
	var fetched atomic.Int64
	var sites []string
	for host := range 200 { // One host would get only a few fetches at a time.
		site := httptest.NewUnstartedServer(http.HandlerFunc(func(http.ResponseWriter, *http.Request) {
			time.Sleep(500 * time.Millisecond)
			fetched.Add(1)
		}))
		listener, err := new(net.ListenConfig).Listen(ctx, "tcp", fmt.Sprintf("127.0.1.%d:0", host+1))
		if err = errors.Join(err, site.Listener.Close()); err != nil {
			return err
		}
		site.Listener = listener
		site.Start()
		defer site.Close()
		sites = append(sites, site.URL)
	}
	err := b.restartAsCluster(ctx, harness.Env{"FETCH_DESTINATIONS": "on", "OUTBOUND_ALLOW": "127.0.1.0/24"}, asTheyAre)
	if err == nil {
		err = b.makeDue(ctx, sites)
	}
	for serves := 1; serves <= 3 && err == nil; serves++ {
		if serves > 1 {
			var serve *harness.Service
			if serve, err = b.cluster.AddServe(nil); err == nil {
				err = serve.Start(ctx)
			}
		}
		time.Sleep(3 * time.Second)
		before := fetched.Load()
		time.Sleep(span)
		b.atLeast(fmt.Sprintf("checks a second, with %d of serve", serves), "%.0f",
			float64(fetched.Load()-before)/span.Seconds(), 50*float64(serves))
	}
	return err
}
