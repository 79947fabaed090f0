package main

import (
	"bytes"
	"context"
	"encoding/json"
	"fmt"
	"time"
)

const listQuery = `query($filter: LinkFilter, $sort: LinkSort) {
	links(first: 50, filter: $filter, sort: $sort) { edges { node { id shortUrl url title state createdAt clicks } }
		pageInfo { hasNextPage endCursor } }
}`

func list(ctx context.Context, b *bench) error {
	const links = 1_000_000
	b.searchable = true
	if err := b.copyLinks(ctx, links); err != nil {
		return err
	}
	if err := b.giveTotals(ctx); err != nil {
		return err
	}
	search := func(text string) fields { return fields{"filter": fields{"search": text}} }
	spreadOut := func(n int) int { return 1 + scramble(n)%links }
	for _, c := range []struct {
		name      string
		targeted  bool
		variables func(n int) fields
	}{
		{"the first page", true, func(int) fields { return nil }},
		{"a search for a code", true, func(n int) fields { return search(code(spreadOut(n))) }},
		{"a search for one destination", true, func(n int) fields {
			return search(fmt.Sprintf("products/%d?", spreadOut(n)))
		}},
		{"a search for a word in every link", true, func(int) fields { return search("poster") }},
		{"a search for a word in none", true, func(n int) fields { return search(fmt.Sprintf("autumn %d", n)) }},
		{"a state that no link is in", false, func(int) fields { return fields{"filter": fields{"state": "BLOCKED"}} }},
		{"most clicked first", true, func(int) fields { return fields{"sort": "MOST_CLICKED"} }},
	} {
		var latencies []time.Duration
		for n, began := 1, time.Now(); n <= 100 && time.Since(began) < 2*b.round; n++ {
			asked := time.Now()
			if err := b.listLinks(ctx, c.variables(n)); err != nil {
				return err
			}
			latencies = append(latencies, time.Since(asked))
		}
		if p95 := milliseconds(quantile(latencies, 0.95)); c.targeted {
			b.atMost("p95 of "+c.name, "%.0f ms", p95, 100)
		} else {
			b.show("p95 of "+c.name, "%.0f ms", p95)
		}
	}
	return nil
}

func (in *installation) listLinks(ctx context.Context, variables fields) error {
	body, err := json.Marshal(fields{"query": listQuery, "variables": variables})
	if err != nil {
		return err
	}
	body, err = in.post(ctx, in.tenant.key, body)
	if err == nil && !bytes.HasPrefix(body, []byte(`{"data":{"links":{`)) {
		err = fmt.Errorf("links answered %s", body)
	}
	return err
}
