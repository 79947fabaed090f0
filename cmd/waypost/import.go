package main

import (
	"bufio"
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"net/http"
	"os"
	"path/filepath"
	"reflect"
	"slices"
	"strings"
	"time"

	"waypost/client"
	"waypost/internal/api/apiclient"
	"waypost/internal/api/rest"
	"waypost/internal/links/imports"
	"waypost/internal/links/linkfile"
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
	client *client.Client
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
		if err := s.note(s.client.GetImport(ctx, s.Resume)); err != nil || reflect.DeepEqual(s.options(), s.chosen()) {
			return err
		}
		return s.configure(ctx)
	case s.From != "":
		return s.note(s.client.ImportAccount(ctx, client.ImportAccount{
			Service: client.ImportAccountService(strings.ToUpper(s.From)), URL: apiclient.Given(s.Server),
			Token:  s.Token,
			Domain: apiclient.Given(s.Domain), AcceptLosses: &s.AcceptLosses,
		}))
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
	o := s.options()
	return s.note(s.client.UploadImportWithBody(ctx, &client.UploadImportParams{
		Name: new(filepath.Base(s.File)), Domain: o.Domain, Columns: o.Columns, TimeZone: o.TimeZone,
		Encoding:  o.Encoding,
		DateOrder: (*client.UploadImportParamsDateOrder)(o.DateOrder), AcceptLosses: o.AcceptLosses,
	}, "application/octet-stream", file))
}

// chosen returns the options that the server has for the import.
func (s *importSession) chosen() client.ConfigureImportParams {
	return (&importSession{importCommand: &importCommand{}, now: s.now}).options()
}

// options lays the flags over what has been chosen.
func (s *importSession) options() client.ConfigureImportParams {
	o := s.now.Options
	var columns []string
	for _, name := range s.Columns {
		columns = append(columns, strings.ToUpper(name))
	}
	for i := 0; i < len(o.Columns) && len(s.Columns) == 0; i++ {
		columns = append(columns, string(o.Columns[i]))
	}
	order := cmp.Or(strings.ToUpper(strings.ReplaceAll(s.DateOrder, "-", "_")), string(o.DateOrder))
	return client.ConfigureImportParams{
		Domain: apiclient.Given(cmp.Or(s.Domain, o.Domain)), Columns: apiclient.GivenList(columns),
		DateOrder: apiclient.Given(client.ConfigureImportParamsDateOrder(order)),
		TimeZone:  apiclient.Given(cmp.Or(s.TimeZone, o.TimeZone)), Encoding: apiclient.Given(cmp.Or(s.Encoding,
			o.Encoding)),
		AcceptLosses: apiclient.Given(s.AcceptLosses || o.AcceptLosses),
	}
}

func (s *importSession) configure(ctx context.Context) error {
	return s.note(s.client.ConfigureImport(ctx, s.now.ID, new(s.options())))
}

// note takes the server's word on the import.
func (s *importSession) note(response *http.Response, err error) error {
	answer, err := apiclient.Read[rest.Import](response, err)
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
	start := &client.StartImportParams{
		MaxCost: new(s.now.Preview.Cost - *cmp.Or(s.now.Charged, new(int64))), UpdateChanged: apiclient.Given(s.Update),
	}
	if err := s.note(s.client.StartImport(ctx, s.now.ID, start)); err != nil {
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
		if err := s.note(s.client.GetImport(ctx, s.now.ID)); err == nil {
			heard = time.Now()
		} else if givesUp(err, heard) {
			return err
		}
		if time.Since(shown) > 5*time.Second {
			shown = time.Now()
			s.say("%s: %d rows read, %d done", strings.ToLower(string(s.now.State)), s.now.Rows, s.now.Progress.Rows())
		}
	}
	return nil
}
