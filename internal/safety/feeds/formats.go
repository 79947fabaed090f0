package feeds

import (
	"bufio"
	"encoding/csv"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"strings"
)

// URLhaus's columns are id, dateadded, url, url_status, last_online, threat, tags, urlhaus_link and reporter.
const urlhausURLColumn = 2

// readURLhaus keeps the URLs that are offline too, since they come back.
func readURLhaus(file io.Reader, each func(string) error) error {
	rows := csv.NewReader(file) // It holds every row to the length of the first.
	rows.Comment, rows.ReuseRecord, rows.TrimLeadingSpace = '#', true, true
	for {
		row, err := rows.Read()
		switch {
		case errors.Is(err, io.EOF):
			return nil
		case len(row) == 1 && row[0] == "": // a line of spaces
			continue
		case err != nil:
			return unreadable(err)
		case len(row) <= urlhausURLColumn:
			return errors.New("the list is malformed: it has no URL column")
		}
		if err := each(row[urlhausURLColumn]); err != nil {
			return err
		}
	}
}

func readPhishTank(file io.Reader, each func(string) error) error {
	entries := json.NewDecoder(file)
	if opening, err := entries.Token(); err != nil {
		return unreadable(err)
	} else if opening != json.Delim('[') {
		return errors.New("the list is malformed: it is not a JSON array")
	}
	for entries.More() {
		var entry struct{ URL string }
		if err := entries.Decode(&entry); err != nil {
			return unreadable(err)
		}
		if err := each(entry.URL); err != nil {
			return err
		}
	}
	if _, err := entries.Token(); err != nil {
		return unreadable(err)
	}
	// Reading on to the end also checks gzip's sum.
	if _, err := entries.Token(); err == nil {
		return errors.New("the list is malformed: something follows its array")
	} else if !errors.Is(err, io.EOF) {
		return unreadable(err)
	}
	return nil
}

func readLines(file io.Reader, each func(string) error) error {
	lines := bufio.NewReader(file)
	for {
		text, err := lines.ReadString('\n')
		if err != nil && !errors.Is(err, io.EOF) { // Half a URL could name a whole innocent site.
			return unreadable(err)
		}
		for line := range strings.SplitSeq(text, "\r") {
			if line = strings.TrimSpace(line); line == "" || line[0] == '#' {
				continue
			}
			if err := each(line); err != nil {
				return err
			}
		}
		if err != nil {
			return nil
		}
	}
}

func unreadable(err error) error { return fmt.Errorf("the list could not be read to its end: %w", err) }
