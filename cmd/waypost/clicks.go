package main

import (
	"context"
	"errors"
	"fmt"

	"waypost/cmd/waypost/demo"
	"waypost/internal/app"
	"waypost/internal/clicks"
	"waypost/internal/clicks/move"
	"waypost/internal/core/access"
)

type recountCommand struct {
	Installation
	AcceptLoss bool `help:"Go on with a ClickHouse that has lost its latest clicks. The totals lose them too."`
}

func (c recountCommand) Run(ctx context.Context) error {
	return c.with(ctx, func(a *app.App) error {
		if c.AcceptLoss && a.ClickHouse != nil {
			if err := a.ClickHouse.AcceptLoss(ctx); err != nil {
				return err
			}
		}
		links, err := a.Clicks.Recount(ctx)
		if err == nil {
			fmt.Printf("Recounted the clicks of %d links.\n", links)
		}
		return err
	})
}

type reclassifyCommand struct{ Installation }

func (c reclassifyCommand) Run(ctx context.Context) error {
	return c.with(ctx, func(a *app.App) error {
		changed, err := a.Clicks.Reclassify(ctx)
		if err == nil {
			fmt.Printf("%d clicks changed their class, device, browser or system. The figures have been recounted.\n",
				changed)
		}
		return err
	})
}

type moveCommand struct {
	Installation
	Cancel bool `help:"Give up a move that has not finished: keep the clicks in Postgres, and empty ClickHouse."`
}

func (c moveCommand) Run(ctx context.Context) error {
	return c.with(ctx, func(a *app.App) error {
		if a.ClickHouse == nil {
			return errors.New("set WAYPOST_CLICKHOUSE_URL to say where the clicks go")
		}
		if c.Cancel {
			err := a.ClickHouse.Abandon(access.AcrossTenants(ctx))
			if err == nil {
				fmt.Println("The clicks stay in Postgres.")
			}
			return err
		}
		mover := move.Mover{
			DB: a.Store, From: a.PostgresClicks, To: a.ClickHouse, Patience: 2 * clicks.ObjectEvery,
			Report: func(format string, args ...any) { fmt.Printf(format+"\n", args...) },
		}
		return mover.Run(ctx)
	})
}

type demoCommand struct{ Installation }

func (c demoCommand) Run(ctx context.Context) error {
	return c.with(ctx, func(a *app.App) error {
		made, err := demo.Fill(ctx, a)
		if err != nil {
			return err
		}
		if made.Clicks > 0 {
			fmt.Printf("Stored %d synthetic clicks.\n", made.Clicks)
		} else {
			fmt.Println("The demo is there already.")
		}
		fmt.Printf(
			"Sign in as an operator, and switch to the workspace “%s”. Delete it in its settings when you are done.\n",
			demo.Name)
		return nil
	})
}
