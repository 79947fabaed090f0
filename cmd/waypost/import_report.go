package main

import (
	"cmp"
	"context"
	"encoding/csv"
	"errors"
	"fmt"
	"io"
	"net/http"
	"strings"

	"golang.org/x/net/idna"

	"waypost/internal/api/apiclient"
	"waypost/internal/links/imports"
)

const failuresShown = 20

func (s *importSession) say(format string, values ...any) {
	_, _ = fmt.Fprintln(s.notes, apiclient.Printable(fmt.Sprintf(format, values...)))
}

func rowCount(n int) string {
	if n == 1 {
		return "1 row"
	}
	return fmt.Sprint(n, " rows")
}

func (s *importSession) showPreview() {
	p := s.now.Preview
	s.say("%s: %d new, %d here already, %d here but different, %d taken, %d not valid.", rowCount(s.now.Rows),
		p.New, p.Present, p.Changed, p.Conflicts, p.Invalid)
	for _, move := range p.Domains {
		from, _ := idna.ToUnicode(move.From) // A name that is no IDN comes back as it is.
		to, _ := idna.ToUnicode(move.To)
		if from == "" {
			s.say("%s with no domain will go to %s. --domain chooses another.", rowCount(move.Rows), to)
		} else if from != to {
			s.say("%s of %s will go to %s, where printed addresses will not reach them.", rowCount(move.Rows), from, to)
		}
	}
	for _, sheet := range p.Sheets {
		s.say("The sheet %q has %s.", sheet.Name, rowCount(sheet.Rows))
	}
	for _, warning := range p.Warnings {
		s.say("%s", warning)
	}
	for _, loss := range p.Losses {
		s.say("In %s, the link would lose %s.", rowCount(loss.Rows), loss.What)
	}
	if len(p.Losses) > 0 && !s.now.Options.AcceptLosses {
		s.say("Those rows are left out. --accept-losses imports them as they are.")
	}
	s.say("The new links cost %s.", s.now.CostText)
}

// conclude returns nil only if every row went in.
func (s *importSession) conclude(ctx context.Context) error {
	message, done := apiclient.Printable(s.now.Message), s.now.Progress
	switch s.now.State {
	case imports.NeedsInput:
		if s.now.NeedsEncoding {
			return fmt.Errorf("%s (Run it again with --encoding LABEL.)", message)
		}
		if s.now.NeedsDateOrder {
			return fmt.Errorf("%s (Run it again with --date-order day-first or month-first.)", message)
		}
		var fields []string
		for i, column := range s.now.Columns {
			fields = append(fields, string(column.Field))
			s.say("Column %d (%s) is read as %s: %s", i+1, strings.TrimPrefix(column.Sheet+": "+column.Name, ": "),
				column.Field, strings.Join(column.Samples, " | "))
		}
		return fmt.Errorf("%s (Run it again with --columns, such as %s.)", message,
			strings.Join(fields, ","))
	case imports.Failed:
		return errors.New(message)
	default:
	}
	s.say("%d made, %d updated, %d here already, %d failed.", done.Created, done.Updated, done.Unchanged, done.Failed)
	if s.now.ChargedText != "" {
		s.say("It cost %s.", s.now.ChargedText)
	}
	switch err := s.reportFailures(ctx); {
	case err != nil:
		return err
	case s.now.State == imports.Paused:
		return fmt.Errorf("paused: %s Then: waypost import --resume %s --yes", message, s.now.ID)
	case s.now.State == imports.Cancelled:
		return errors.New("the import was cancelled")
	case done.Failed > 0:
		return fmt.Errorf("%d of %d rows did not go in", done.Failed, s.now.Rows)
	}
	return nil
}

// reportFailures saves them all if it was asked to, and else shows the first few.
func (s *importSession) reportFailures(ctx context.Context) error {
	download := func() (*http.Response, error) { return s.client.GetImportFailures(ctx, s.now.ID) }
	if s.Failures != "" {
		return saveAs(s.Failures, download)
	}
	from, to := io.Pipe()
	defer func() { _ = from.Close() }()
	go func() { _ = to.CloseWithError(apiclient.Save(to)(download())) }()
	table := csv.NewReader(from)
	for row := 0; ; row++ {
		switch cells, err := table.Read(); {
		case errors.Is(err, io.EOF):
			return nil
		case err != nil:
			return err
		case row > failuresShown:
			s.say("There are more. To save them all: waypost import --resume %s --dry-run --failures FILE", s.now.ID)
			return nil
		case row > 0:
			s.say("Line %s (%s): %s", cells[0], cmp.Or(cells[3], cells[4]), cells[1])
		}
	}
}
