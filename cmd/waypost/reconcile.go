package main

import (
	"context"
	"errors"
	"fmt"
	"slices"

	"waypost/internal/app"
	"waypost/internal/clicks/reconcile"
)

type reconcileCommand struct{ Installation }

func (c reconcileCommand) Run(ctx context.Context) error {
	return c.with(ctx, func(a *app.App) error {
		days, err := a.Reconciler.Compare(ctx)
		for _, day := range days {
			fmt.Println(day)
		}
		if slices.ContainsFunc(days, reconcile.Day.Alarming) {
			return errors.New("the clicks do not add up; docs/operating.md says where to look")
		}
		return err
	})
}
