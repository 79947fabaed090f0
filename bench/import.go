package main

import (
	"bufio"
	"context"
	"errors"
	"fmt"
	"maps"
	"net/http"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"sync"
	"time"

	"waypost/internal/local/up"
)

const (
	importedRows = 1_000_000
	// besideImport is how many links a second another tenant makes meanwhile.
	besideImport = 50
)

// importing times `waypost import` from its start to its exit, so the upload and the preview count.
func importing(ctx context.Context, b *bench) error {
	node, err := b.startNode(ctx, onAnyCore)
	if err != nil {
		return err
	}
	neighbour, err := b.provision(ctx, "Neighbour")
	if err != nil {
		return err
	}
	serve := b.local.PIDs[up.Serve]
	if _, err := b.timeImport(ctx, importedRows, importedRows/10); err != nil {
		return err
	}
	tables, err := b.databaseBytes(ctx)
	if err != nil {
		return err
	}
	var perLink float64
	for _, name := range slices.Sorted(maps.Keys(tables)) {
		perLink += tables[name] / (importedRows / 10)
		b.show("bytes a link in "+name, "%.0f", tables[name]/(importedRows/10))
	}
	b.atMost("bytes a link in Postgres", "%.0f", perLink, 1200)
	memoryAtATenth, err := peakMemoryOf(serve)
	if err != nil {
		return err
	}

	stopCreating := inBackground(ctx, besideImport, func(n int) error {
		_, err := b.createLink(ctx, neighbour, fields{"url": destination(n)})
		return err
	})
	var stops []time.Duration
	var oneAtATime sync.Mutex
	kinds := b.stopKinds(ctx, neighbour)[:3] // A suspension would fail the creations.
	stopStopping := inBackground(ctx, 1, func(n int) error {
		oneAtATime.Lock()
		defer oneAtATime.Unlock()
		took, err := b.timeStop(ctx, neighbour, kinds[n%len(kinds)], []visitor{visitorOf(node)})
		stops = append(stops, took)
		return err
	})
	took, err := b.timeImport(ctx, 0, importedRows)
	creations, createErr := stopCreating()
	_, stopErr := stopStopping()
	memory, memoryErr := peakMemoryOf(serve)
	if err := errors.Join(err, createErr, stopErr, memoryErr); err != nil {
		return err
	}
	b.atLeast("rows a second", "%.0f", importedRows/took.Seconds(), 8000)
	b.show("peak memory of waypost serve", "%.0f MB after 100,000 rows, %.0f MB after 1,000,000 more",
		memoryAtATenth/megabyte, memory/megabyte)
	b.atMost("growth of that peak", "%.2f", memory/memoryAtATenth, 1.25)
	b.show("another tenant's creations", "%s", spread(creations))
	b.atMost("p99 of those", "%.0f ms", milliseconds(quantile(creations, 0.99)), 100)
	b.atMost(fmt.Sprintf("p99 of %d stops", len(stops)), "%.0f ms", milliseconds(quantile(stops, 0.99)), 1000)
	return visitorOf(node).await(importedCode(importedRows-1), http.StatusFound)
}

// importedCode has digits that spell nothing, since the shared domain refuses rude codes.
func importedCode(n int) string {
	return "k" + strings.NewReplacer("0", "q", "1", "w", "3", "z", "4", "j", "5", "v", "7", "h").
		Replace(fmt.Sprintf("%08o", scramble(n)))
}

func (b *bench) timeImport(ctx context.Context, first, rows int) (time.Duration, error) {
	file, err := os.Create(filepath.Join(b.dir, "links.csv"))
	if err != nil {
		return 0, err
	}
	lines := bufio.NewWriter(file)
	_, _ = lines.WriteString("code,url,title,tags,created,clicks\n") // Flush reports any error.
	for n := first; n < first+rows; n++ {
		created := time.Unix(1_600_000_000+int64(n)*100, 0).UTC().Format(time.RFC3339)
		_, _ = fmt.Fprintf(lines, "%s,%s,Poster number %d,print|batch-%d,%s,%d\n", importedCode(n), destination(n),
			n, n%20, created, n%500)
	}
	if err := errors.Join(lines.Flush(), file.Close()); err != nil {
		return 0, err
	}
	command := exec.CommandContext(ctx, filepath.Join(b.bin, "waypost"), "import", file.Name(), "--yes")
	command.Env = []string{"WAYPOST_API_URL=" + b.local.APIURL, "WAYPOST_API_KEY=" + b.tenant.key}
	began := time.Now()
	if said, err := command.CombinedOutput(); err != nil {
		return 0, fmt.Errorf("waypost import: %w: %s", err, said)
	}
	return time.Since(began), nil
}
