package main

import (
	"bufio"
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"maps"
	"net/http"
	"net/url"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"time"

	"waypost/internal/api/apiclient"
	"waypost/internal/api/rest"
	"waypost/internal/links/imports"
	"waypost/internal/links/linkfile"
	"waypost/internal/platform/problem"
)

const (
	pollInterval = 250 * time.Millisecond
	// patience is how long the server may be away. The import goes on when it is back.
	patience = 3 * time.Minute
)

type importCommand struct {
	apiclient.Flags `embed:""`

	File         string   `arg:"" optional:"" help:"A CSV, TSV, xlsx, JSON, nginx map or _redirects file, or - for standard input."`
	From         string   `enum:",bitly,shlink" default:"" placeholder:"bitly|shlink" help:"Read an account in place of a file."`
	Server       string   `placeholder:"URL" help:"The Shlink server's address."`
	Token        string   `env:"WAYPOST_IMPORT_TOKEN" help:"The account's token or API key."`
	Resume       string   `placeholder:"ID" help:"Go on with an earlier import."`
	Domain       string   `help:"Put every link on this domain."`
	Columns      []string `placeholder:"CODE,URL,IGNORED" help:"What each column holds."`
	DateOrder    string   `enum:",day-first,month-first" default:"" placeholder:"day-first|month-first" help:"Settles dates such as 01/02/2024."`
	TimeZone     string   `help:"The zone of dates and times that name none (default: UTC for a time, the workspace's for a day)."`
	Encoding     string   `placeholder:"LABEL" help:"The file's encoding, such as windows-1252, if it is not UTF-8."`
	AcceptLosses bool     `help:"Also import the links that would lose something, as the preview says. --yes does not agree to that."`
	Update       bool     `help:"Make links that are here already do as their rows say, and take their click totals, free."`
	Failures     string   `placeholder:"FILE" help:"Save the failed rows, with their reasons."`
	DryRun       bool     `xor:"answer" help:"Show the preview, and import nothing."`
	Yes          bool     `xor:"answer" short:"y" help:"Import without asking."`
	JSON         bool     `name:"json" help:"Print the outcome as JSON."`
}

// importSession follows one import on the server.
type importSession struct {
	*importCommand
	client *apiclient.Client
	now    rest.Import
	// notes is for people, and so out of the way of JSON.
	notes   io.Writer
	answers *bufio.Reader
}

func (c *importCommand) Run(ctx context.Context) (err error) {
	s := &importSession{importCommand: c, notes: os.Stdout, answers: bufio.NewReader(os.Stdin)}
	if c.JSON {
		s.notes = os.Stderr
	}
	if s.client, err = c.Client(); err != nil {
		return err
	}
	if err := s.begin(ctx); err != nil {
		return err
	}
	err = s.carryOut(ctx)
	if ctx.Err() != nil {
		return fmt.Errorf("stopped waiting; the server goes on. To follow it again: waypost import --resume %s",
			s.now.ID)
	}
	if c.JSON {
		if err == nil {
			err = json.NewEncoder(os.Stdout).Encode(s.now)
		}
	}
	return err
}

func (s *importSession) begin(ctx context.Context) error {
	switch given := slices.DeleteFunc([]string{s.File, s.From, s.Resume}, func(one string) bool { return one == "" }); {
	case len(given) != 1:
		return errors.New("give one of: a file, --from or --resume")
	case s.Resume != "":
		s.now.ID = s.Resume
		if err := s.call(ctx, http.MethodGet, ""); err != nil || s.options().Encode() == s.chosen().Encode() {
			return err
		}
		return s.configure(ctx)
	case s.From != "":
		account := rest.ImportAccount{
			Service: strings.ToUpper(s.From), URL: s.Server, Token: s.Token, Domain: s.Domain,
			AcceptLosses: s.AcceptLosses,
		}
		return s.client.JSON(ctx, http.MethodPost, "/v1/imports/account", account, &s.now)
	}
	file := os.Stdin
	if s.File != "-" {
		var err error
		if file, err = os.Open(s.File); err != nil {
			return err
		}
		defer func() { _ = file.Close() }()
	}
	if info, err := file.Stat(); err == nil && info.IsDir() {
		return fmt.Errorf("%s is a folder", s.File)
	} else if err == nil && info.Size() > linkfile.MaxBytes {
		return fmt.Errorf("%s is larger than 1 GB: split it, and import each part", s.File)
	}
	query := s.options()
	query.Set("name", filepath.Base(s.File))
	return s.client.Do(ctx, http.MethodPost, "/v1/imports?"+query.Encode(), "application/octet-stream", file, &s.now)
}

// chosen returns the options that the server has for the import.
func (s *importSession) chosen() url.Values {
	o := s.now.Options
	var columns []string
	for _, field := range o.Columns {
		columns = append(columns, string(field))
	}
	return optionsQuery(rest.ImportOptions{
		Domain: o.Domain, Columns: columns, DateOrder: string(o.DateOrder), TimeZone: o.TimeZone, Encoding: o.Encoding,
		AcceptLosses: o.AcceptLosses,
	})
}

// options lays the flags over what has been chosen.
func (s *importSession) options() url.Values {
	query := s.chosen()
	maps.Copy(query, optionsQuery(rest.ImportOptions{
		Domain: s.Domain, Columns: s.Columns, DateOrder: strings.ReplaceAll(s.DateOrder, "-", "_"),
		TimeZone: s.TimeZone, Encoding: s.Encoding, AcceptLosses: s.AcceptLosses,
	}))
	return query
}

func optionsQuery(o rest.ImportOptions) url.Values {
	query := url.Values{
		"domain": {o.Domain}, "columns": {strings.ToUpper(strings.Join(o.Columns, ","))}, "timeZone": {o.TimeZone},
		"dateOrder": {strings.ToUpper(o.DateOrder)}, "encoding": {o.Encoding},
	}
	maps.DeleteFunc(query, func(_ string, values []string) bool { return values[0] == "" })
	if o.AcceptLosses {
		query.Set("acceptLosses", "true")
	}
	return query
}

func (s *importSession) configure(ctx context.Context) error {
	return s.call(ctx, http.MethodPost, "/configure?"+s.options().Encode())
}

func (s *importSession) call(ctx context.Context, method, action string) error {
	var answer rest.Import
	err := s.client.JSON(ctx, method, "/v1/imports/"+url.PathEscape(s.now.ID)+action, nil, &answer)
	if err == nil {
		s.now = answer
	}
	return err
}

func (s *importSession) carryOut(ctx context.Context) error {
	if err := s.await(ctx); err != nil {
		return err
	}
	switch s.now.State {
	case imports.Ready:
		if s.showPreview(); s.acceptsLosses() {
			if err := s.configure(ctx); err != nil {
				return err
			}
			return s.carryOut(ctx)
		}
	case imports.Paused:
		s.say("It has paused: %s", s.now.Message)
	default:
		return s.conclude(ctx)
	}
	if s.DryRun || !s.Yes && !s.ask("Go ahead?") {
		return s.leave(ctx)
	}
	start := fmt.Sprintf("/start?maxCost=%d", s.now.Preview.Cost-*cmp.Or(s.now.Charged, new(int64)))
	if s.Update {
		start += "&updateChanged=true"
	}
	if err := s.call(ctx, http.MethodPost, start); err != nil {
		return err
	}
	if err := s.await(ctx); err != nil {
		return err
	}
	return s.conclude(ctx)
}

// acceptsLosses asks a question that --yes does not answer.
func (s *importSession) acceptsLosses() bool {
	if len(s.now.Preview.Losses) == 0 || s.now.Options.AcceptLosses || s.Yes || s.DryRun {
		return false
	}
	s.AcceptLosses = s.ask("Import those links too, without what they would lose?")
	return s.AcceptLosses
}

func (s *importSession) ask(question string) bool {
	s.say("%s [y/N]", question)
	answer, _ := s.answers.ReadString('\n') // No answer is a no.
	return slices.Contains([]string{"y", "yes"}, strings.ToLower(strings.TrimSpace(answer)))
}

func (s *importSession) leave(ctx context.Context) error {
	if err := s.reportFailures(ctx); err != nil || s.DryRun {
		return err
	}
	return fmt.Errorf("nothing more was imported; to go ahead: waypost import --resume %s --yes", s.now.ID)
}

// await returns once the server is no longer at work on it.
func (s *importSession) await(ctx context.Context) error {
	heard, shown := time.Now(), time.Now()
	for s.now.State == imports.Reading || s.now.State == imports.Running {
		select {
		case <-ctx.Done():
			return ctx.Err()
		case <-time.After(pollInterval):
		}
		err := s.call(ctx, http.MethodGet, "")
		refusal, refused := errors.AsType[*problem.Details](err)
		if err == nil {
			heard = time.Now()
		} else if time.Since(heard) > patience ||
			(refused && refusal.Status < 500 && refusal.Status != http.StatusTooManyRequests) {
			return err
		}
		if time.Since(shown) > 5*time.Second {
			shown = time.Now()
			s.say("%s: %d rows read, %d done", strings.ToLower(string(s.now.State)), s.now.Rows, s.now.Progress.Rows())
		}
	}
	return nil
}
