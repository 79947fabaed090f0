package main

import (
	"bytes"
	"context"
	"crypto/rand"
	"errors"
	"fmt"
	"log/slog"
	"net/url"
	"os"
	"strconv"
	"strings"
	"time"

	"waypost/internal/app"
	"waypost/internal/clicks"
	"waypost/internal/core/settings"
	"waypost/internal/platform/clickhouse"
	"waypost/internal/testkit/chdb"
)

// inBothStores measures with the clicks in Postgres, and then on a new installation that has them in ClickHouse.
func (b *bench) inBothStores(ctx context.Context, measure func() error) error {
	if b.stores != "clickhouse" {
		fmt.Println("  In Postgres")
		if err := measure(); err != nil || b.stores == "postgres" {
			return err
		}
	}
	server, name := os.Getenv(chdb.RealServer), "a ClickHouse server"
	if server == "" {
		dir, err := os.MkdirTemp("", "waypost-chdb-")
		if err != nil {
			return err
		}
		defer func() { _ = os.RemoveAll(dir) }()
		standIn := &chdb.Server{Dir: dir}
		if err := standIn.Start(ctx); err != nil {
			return err
		}
		defer standIn.Kill()
		server, name = standIn.URL(), "chDB"
	}
	address, err := url.Parse(server)
	if err != nil {
		return err
	}
	database := "bench_" + rand.Text()
	address.Path = "/" + database
	if err := b.restart(ctx, "CLICKHOUSE_URL="+address.String()); err != nil {
		return err
	}
	b.clickHouse = address.String()
	fmt.Println("  In ClickHouse, on " + name)
	return errors.Join(measure(), chdb.Exec(context.WithoutCancel(ctx), server, "DROP DATABASE "+database))
}

// counting does now what the workers would on their schedule.
func (in *installation) counting(ctx context.Context, step func(*clicks.Service, context.Context) error) error {
	loaded, err := settings.Load[app.Settings](map[string]string{
		"WAYPOST_DATABASE_URL": in.local.DatabaseURL, "WAYPOST_REDIS_URL": in.local.RedisURL,
		"WAYPOST_CLICKHOUSE_URL": in.clickHouse,
	})
	if err != nil {
		return err
	}
	a, err := app.Open(ctx, loaded, time.Now, slog.Default())
	if err != nil {
		return err
	}
	defer a.Close()
	return step(a.Clicks, ctx)
}

// merge joins up Postgres's rollups, or waits until ClickHouse has no merge left that it chooses to do.
func (in *installation) merge(ctx context.Context) error {
	if in.clickHouse == "" {
		return in.counting(ctx, (*clicks.Service).Merge)
	}
	for idle := 0; idle < 3; time.Sleep(100 * time.Millisecond) {
		merges, err := in.askClickHouse(ctx, `SELECT count() FROM system.merges`)
		if idle++; err != nil {
			return err
		} else if merges > 0 {
			idle = 0
		}
	}
	return nil
}

func (in *installation) askClickHouse(ctx context.Context, query string) (float64, error) {
	client, err := clickhouse.New(in.clickHouse)
	if err != nil {
		return 0, err
	}
	var answer bytes.Buffer
	if err := client.Run(ctx, clickhouse.Statement{SQL: query + " FORMAT TabSeparated"}, &answer); err != nil {
		return 0, err
	}
	return strconv.ParseFloat(strings.TrimSpace(answer.String()), 64)
}

// clickBytes returns the space that raw clicks and their rollups take, with indexes.
func (in *installation) clickBytes(ctx context.Context) (raw, rolled float64, err error) {
	if in.clickHouse == "" {
		return raw, rolled, in.db.QueryRow(ctx, `
			SELECT sum(pg_total_relation_size(relid))::float8, pg_total_relation_size('click_rollups')::float8
			FROM pg_partition_tree('clicks')`).Scan(&raw, &rolled)
	}
	const parts = `SELECT sum(bytes_on_disk) FROM system.parts WHERE active AND database = currentDatabase() AND `
	if raw, err = in.askClickHouse(ctx, parts+`table = 'clicks'`); err == nil {
		rolled, err = in.askClickHouse(ctx, parts+`table != 'clicks'`)
	}
	return raw, rolled, err
}
