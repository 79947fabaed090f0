package main

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"net/http"
	"os"
	"strings"
	"time"

	"waypost/client"
	"waypost/internal/api/apiclient"
)

// followEvery is how often a follower asks, once it has caught up.
const followEvery = time.Second

type eventsCommand struct {
	apiclient.Flags
	Follow     bool     `short:"f" help:"Wait for more, until interrupted."`
	Cursor     string   `xor:"start" help:"Where to go on from. Without it, the oldest event that is kept comes first."`
	CursorFile string   `xor:"start" placeholder:"FILE" help:"Go on from the cursor in this file, and keep it current."`
	Type       []string `help:"Only events of this type, such as link.clicked. Repeat it for several."`
	Bots       bool     `help:"Also print the requests of crawlers, previews and scanners."`
}

func (c eventsCommand) Run(ctx context.Context) error {
	api, err := c.Client()
	if err != nil {
		return err
	}
	if c.CursorFile != "" {
		kept, err := os.ReadFile(c.CursorFile)
		if c.Cursor = strings.TrimSpace(string(kept)); err != nil && !errors.Is(err, os.ErrNotExist) {
			return err
		}
	}
	for heard := time.Now(); ; {
		more, err := c.printPage(ctx, api)
		if err == nil {
			heard = time.Now()
		}
		switch {
		case ctx.Err() != nil && c.Follow:
			return nil
		case err != nil && (!c.Follow || givesUp(err, heard)):
			return err
		case !more && !c.Follow && c.CursorFile == "":
			fmt.Fprintln(os.Stderr, "To go on from here: --cursor="+c.Cursor)
			return nil
		case !more && !c.Follow:
			return nil
		case !more:
			time.Sleep(followEvery)
		}
	}
}

// printPage saves the cursor after the events, so that a crash between the two repeats some and loses none.
func (c *eventsCommand) printPage(ctx context.Context, api *client.Client) (more bool, err error) {
	page, err := apiclient.Read[struct {
		Items      []json.RawMessage
		NextCursor string
		HasMore    bool
	}](api.ListEvents(ctx, &client.ListEventsParams{
		Cursor: apiclient.Given(c.Cursor), Type: apiclient.GivenList(c.Type), Bots: &c.Bots,
	}))
	for i := 0; i < len(page.Items) && err == nil; i++ {
		_, err = fmt.Println(apiclient.PrintableJSON(page.Items[i]))
	}
	if err != nil || page.NextCursor == c.Cursor {
		return false, err
	}
	if c.Cursor = page.NextCursor; c.CursorFile != "" {
		err = replaceFile(c.CursorFile, func(file io.Writer) error {
			_, err := fmt.Fprintln(file, c.Cursor)
			return err
		})
	}
	return page.HasMore, err
}

// givesUp is true of a refusal, and of a server that has been away for too long.
func givesUp(err error, heard time.Time) bool {
	refusal, refused := errors.AsType[*client.Problem](err)
	return time.Since(heard) > patience ||
		refused && refusal.Status < http.StatusInternalServerError && refusal.Status != http.StatusTooManyRequests
}
