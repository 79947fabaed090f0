package main

import (
	"context"
	"errors"
	"fmt"
	"math/rand/v2"
	"net/http"
	"strings"

	"waypost/internal/clicks"
	"waypost/internal/edge/projection"
	"waypost/internal/local/up"
)

// hotSet uses the installation's own node, whose shipper is what tells `serve` of the visits.
func hotSet(ctx context.Context, b *bench) error {
	const (
		budget         = manyLinks / 20 * 248 // of what Redis takes for them all
		visitsASecond  = 4000
		guessesASecond = 4000
	)
	if err := b.restart(ctx, fmt.Sprint("PROJECTION_BYTES=", budget)); err != nil {
		return err
	}
	empty, err := b.redisMemory(ctx)
	if err := errors.Join(err, b.seed(ctx, manyLinks)); err != nil {
		return err
	}
	node := &server{
		addr:      strings.TrimPrefix(b.local.ShortURL, "http://"),
		adminAddr: strings.TrimPrefix(b.local.AdminURLs[up.Redirect], "http://"),
	}
	v := visitorOf(node)
	if err := v.await("unknown", http.StatusNotFound); err != nil {
		return err
	}
	stopScan := inBackground(ctx, guessesASecond, func(int) error {
		status, err := v.status(code(manyLinks + 1 + rand.IntN(15*manyLinks)))
		if err == nil && status != http.StatusNotFound {
			err = fmt.Errorf("an unknown code answered %d", status)
		}
		return err
	})
	visits, err := pace(ctx, visitsASecond, 4*projection.Settled, func(int) error {
		return v.follow(zipfRank(manyLinks))
	})
	guesses, scanErr := stopScan()
	if err := errors.Join(err, scanErr, b.counting(ctx, (*clicks.Service).Flush)); err != nil {
		return err
	}
	m, err := node.metrics(ctx)
	full, memoryErr := b.redisMemory(ctx)
	const requests = "waypost_redirect_requests_total"
	b.show(fmt.Sprintf("%d visits, all redirected", len(visits)), "%s", spread(visits))
	b.show("of those, read from Postgres", "%.1f%%",
		100*m.sum(requests, `state="live",tier="replica"`)/float64(len(visits)))
	b.show(fmt.Sprintf("%d guesses, all 404", len(guesses)), "%.0f reached Postgres",
		m.sum(requests, `state="unknown",tier="replica"`))
	b.atMost("Redis's growth against the budget", "%.2f", (full-empty)/budget, 1.1)
	return errors.Join(err, memoryErr)
}
