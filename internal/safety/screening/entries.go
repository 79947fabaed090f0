package screening

import (
	"cmp"
	"context"
	"errors"
	"strings"
	"time"

	"entgo.io/ent/dialect/sql"
	"github.com/google/uuid"
	"golang.org/x/net/publicsuffix"

	"waypost/internal/core/access"
	"waypost/internal/core/fault"
	"waypost/internal/core/paging"
	"waypost/internal/edge/destination"
	"waypost/internal/platform/audit"
	"waypost/internal/platform/store"
	"waypost/internal/safety/feeds"
)

const maxNoteChars = 1000

// Entry is a host or URL on BlockList or AllowList.
type Entry struct {
	ID                  uuid.UUID
	CreatedAt           time.Time
	Entry, Reason, Note string
}

// parsePattern reads what an analyst typed or pasted, as a line of the file is read.
func parsePattern(field, typed string) (pattern, error) {
	if err := fault.RequireText(field, typed, destination.MaxBytes); err != nil {
		return pattern{}, err
	}
	urls, err := parseLine(typed)
	if errors.Is(err, errRange) {
		return pattern{}, fault.At(field, fault.InvalidInput, "Address ranges are not supported. Enter one address.")
	} else if err != nil || len(urls) != 1 {
		return pattern{}, fault.At(field, fault.InvalidInput,
			"Enter one host, such as bad.example, or one http or https URL.")
	}
	return operatorPattern(urls[0]), nil
}

// AddEntry puts a host or URL on BlockList or AllowList. Adding it again changes its reason and note.
func (s *Screener) AddEntry(ctx context.Context, list, typed, reason, note string) error {
	if _, err := access.Require(ctx, access.Moderate); err != nil {
		return err
	}
	p, err := parsePattern("entry", typed)
	if err != nil {
		return err
	}
	if err := fault.CheckText("note", note, maxNoteChars); err != nil {
		return err
	}
	if suffix, official := publicsuffix.PublicSuffix(p.host); p.wholeHost && official && suffix == p.host {
		return fault.At("entry", fault.InvalidInput,
			"%s is a public suffix, so it would cover every site under it.", p.host)
	}
	return s.Store.InTx(ctx, func(tx *store.Tx) error {
		id := KeyOf(list, p.text)
		err := tx.Write(ctx, `
			INSERT INTO list_entries AS e (id, created_at, list, entry, key, params, reason, note)
			VALUES ($1, $2, $3, $4, $5, $6, $7, $8)
			ON CONFLICT (id) DO UPDATE SET reason = $7, note = $8, review = nullif(e.review, 'dismissed')`,
			id, s.Now(), list, p.text, []byte(p.key()), asBytes(p.params), cmp.Or(reason, fileReason), note)
		if err == nil && list == BlockList {
			err = queueSweep(ctx, tx, id)
		}
		if err != nil {
			return err
		}
		return s.Audit.Record(ctx, tx, audit.Event{
			Action: audit.ListEntryAdd, Detail: list + ": " + p.text, Over: access.PlatformTenant,
		})
	})
}

// RemoveEntry takes an entry off BlockList or AllowList.
func (s *Screener) RemoveEntry(ctx context.Context, id uuid.UUID) error {
	if _, err := access.Require(ctx, access.Moderate); err != nil {
		return err
	}
	return s.Store.InTx(ctx, func(tx *store.Tx) error {
		var list, entry string
		err := tx.QueryRow(ctx, `
			DELETE FROM list_entries WHERE id = $1 AND list IN ('block', 'allow')
			RETURNING list, entry`, id).Scan(&list, &entry)
		if store.NoRows(err) {
			return fault.At("id", fault.NotFound, "There is no such entry.")
		} else if err == nil && list == AllowList {
			err = tx.Enqueue(ctx, HastenJob{Entry: entry})
		}
		if err != nil {
			return err
		}
		return s.Audit.Record(ctx, tx, audit.Event{
			Action: audit.ListEntryRemove, Detail: list + ": " + entry, Over: access.PlatformTenant,
		})
	})
}

// Entries returns a page of BlockList or AllowList, newest first.
func (s *Screener) Entries(
	ctx context.Context, list, search string, request paging.Request,
) (page paging.Page[Entry], err error) {
	if _, err := access.Require(ctx, access.Moderate); err != nil {
		return page, err
	}
	window, err := request.Window(false)
	if err != nil {
		return page, err
	}
	if err := fault.CheckText("search", search, destination.MaxBytes); err != nil {
		return page, err
	}
	query, args := window.Query("list_entries", []string{"id", "created_at", "entry", "reason", "note"},
		sql.ExprP(`list IN ('block', 'allow')`), sql.EQ("list", list), sql.ContainsFold("entry", Refang(search)))
	entries, err := store.Rows[Entry](ctx, s.Store, query, args...)
	return paging.Cut(window, entries), err
}

// Refang undoes Defang, for text that is pasted into a search.
func Refang(text string) string { return defanged.Replace(strings.TrimSpace(text)) }

// Feed is the state of a list or a service. What does not apply is nil.
type Feed struct {
	Name                       string
	Entries                    *int
	SyncedAt                   *time.Time
	Problem                    *string
	CallsThisMonth, MonthlyCap *int
}

// Feeds describes the blocklist file and each feed that is turned on.
func (s *Screener) Feeds(ctx context.Context) (all []Feed, err error) {
	if _, err := access.Require(ctx, access.Moderate); err != nil {
		return nil, err
	}
	for _, name := range s.activeLists()[1:] {
		feed := Feed{Name: name, Entries: new(0)}
		failure := s.Store.QueryRow(ctx, `SELECT entries, synced_at, problem FROM list_syncs WHERE list = $1`,
			name).Scan(&feed.Entries, &feed.SyncedAt, &feed.Problem)
		if all = append(all, feed); !store.NoRows(failure) {
			err = errors.Join(err, failure)
		}
	}
	for _, service := range s.Services {
		feed := Feed{Name: service.Name()}
		if limit := service.Limits().PerMonth; limit > 0 {
			feed.MonthlyCap = &limit
			err = errors.Join(err, s.Store.QueryRow(ctx, `
				SELECT coalesce(max(calls), 0) FROM feed_calls WHERE feed = $1 AND month = $2`,
				feed.Name, monthOf(s.Now().UTC())).Scan(&feed.CallsThisMonth))
		}
		all = append(all, feed)
	}
	for i := range all {
		all[i].Name = Title(all[i].Name)
	}
	return all, err
}

// Title is a list's or a feed's name for people. Any other text is returned as it is.
func Title(name string) string { return cmp.Or(titles[name], name) }

var titles = map[string]string{
	BlockList: "Block list", AllowList: "Allow list", FileList: "Blocklist file",
	feeds.WebRisk: "Google Web Risk", feeds.DNSBL: "DNS blocklist", feeds.URLhaus: "URLhaus",
	feeds.PhishTank: "PhishTank", feeds.OpenPhish: "OpenPhish",
}
