package journal

import (
	"bytes"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"sync/atomic"
	"time"

	"github.com/google/uuid"

	"waypost/internal/core/access"
	"waypost/internal/core/vault"
	"waypost/internal/edge/projection"
	"waypost/internal/platform/store"
)

const (
	writeEvery = 500 * time.Millisecond
	checkEvery = 5 * time.Second
	// placeTimeout bounds one step, so that a place which hangs counts as down.
	placeTimeout = 20 * time.Second
	redisTimeout = 250 * time.Millisecond
	// A journal whose last entry is gone is begun again once no other process has written it for this long.
	abandonedAfter = 10 * time.Second
)

// ErrBehind means that the database has gone back in time: its journal holds changes that it lacks.
var ErrBehind = errors.New("the database has gone back in time")

// ErrNoPlace stops a process that would leave a journal with a hole in it.
var ErrNoPlace = errors.New("WAYPOST_BACKUP_URL is not set, but this installation keeps a journal")

// Writer is one process's hand in the journal. Any number may run.
type Writer struct {
	*Journal
	seen    atomic.Pointer[Mark]
	place   vault.Place
	checked time.Time
}

// NewWriter contacts nothing. It is given what an earlier writer of this process had seen, if there was one.
func (j *Journal) NewWriter(seen Mark) (w *Writer, err error) {
	w = &Writer{Journal: j}
	w.seen.Store(&seen)
	if j.Vault.URL != "" {
		w.place, err = vault.Open(j.Vault.URL)
	}
	return w, err
}

// Seen is the furthest that this process has seen the database come.
func (w *Writer) Seen() Mark { return *w.seen.Load() }

// Vet refuses a new connection that leads to an earlier database, before any request can use it.
func (w *Writer) Vet(ctx context.Context, conn store.DB) error {
	seen := w.Seen()
	var now Mark
	if err := conn.QueryRow(ctx, `SELECT id, position FROM journal`).Scan(&now.ID, &now.Position); err != nil {
		return err
	}
	if now.before(seen) {
		return ErrBehind
	}
	return nil
}

func (m Mark) before(other Mark) bool { return m.ID == other.ID && m.Position < other.Position }

// Run writes until ctx ends, and then what is left. It returns early only with ErrBehind.
// It is not a River job, since it must act within a second and must notice that River's own tables have gone back.
func (w *Writer) Run(ctx context.Context) error {
	ticker := time.NewTicker(writeEvery)
	defer ticker.Stop()
	for failing := false; ; {
		select {
		case <-ticker.C:
		case <-ctx.Done():
			last, cancel := context.WithTimeout(context.WithoutCancel(ctx), 3*time.Second)
			defer cancel()
			if err := w.Flush(last); err != nil {
				w.Log.WarnContext(ctx, "the last changes wait in Postgres for the journal", "error", err)
			}
			return nil
		}
		err := w.Flush(ctx)
		switch {
		case errors.Is(err, ErrBehind):
			return err
		case ctx.Err() != nil:
		case err != nil && !failing:
			w.Log.ErrorContext(ctx, "the journal cannot be written: changes wait in Postgres", "error", err)
		case err == nil && failing:
			w.Log.InfoContext(ctx, "the journal is being written again")
		}
		failing = err != nil
	}
}

// Flush writes all that is queued.
func (w *Writer) Flush(ctx context.Context) error {
	for {
		if more, err := w.step(ctx); err != nil || !more {
			return err
		}
	}
}

func (w *Writer) step(ctx context.Context) (more bool, err error) {
	ctx, cancel := context.WithTimeout(ctx, placeTimeout)
	defer cancel()
	s, err := w.check(ctx)
	if err != nil {
		return false, err
	}
	if more = s.Unsent != nil; !more {
		if s, more, err = w.cut(ctx, s); err != nil {
			return false, err
		}
	}
	w.seen.Store(&s.Mark)
	if s.Unsent == nil {
		return more, nil
	}
	return more, w.send(ctx, s)
}

// cut moves queued changes into the next entry. The entry is committed before it is sent, so the
// journal is never ahead of a database that has not gone back.
func (w *Writer) cut(ctx context.Context, s state) (_ state, more bool, err error) {
	ctx = access.AcrossTenants(ctx)
	var due bool
	if err := w.Store.QueryRow(ctx, `SELECT EXISTS (SELECT FROM journal_queue)`).Scan(&due); err != nil {
		return s, false, err
	}
	if !due && s.Position > 0 { // A journal begins with an entry, even an empty one, so that it can be found.
		return s, false, nil
	}
	next := s
	err = w.Store.InSnapshot(ctx, func(tx *store.Tx) error {
		locked, err := scanState(tx.QueryRow(ctx, selectState+` FOR UPDATE SKIP LOCKED`))
		if err != nil || locked.Mark != s.Mark {
			return err
		}
		keys, oldest, err := takeQueued(ctx, tx, len(s.Sources) > 0)
		if err != nil {
			return err
		}
		taken := 0
		for _, some := range keys {
			taken += len(some)
		}
		more = taken >= bulkKeys/2
		since := &oldest
		if w.place == nil {
			since = nil
		} else if e, err := readEntry(ctx, tx, keys); err != nil {
			return err
		} else if len(e.Sections) == 0 && !e.ClicksAnnounced && s.Position > 0 {
			return nil // Only probes have changed.
		} else if next.Unsent, err = e.seal(w.Vault.Keys()); err != nil {
			return err
		} else if oldest.IsZero() {
			since = &e.At
		}
		next.Position++
		_, err = tx.Exec(ctx, `UPDATE journal SET position = $1, unsent = $2, unsent_since = $3`,
			next.Position, next.Unsent, since)
		return err
	})
	if store.NoRows(err) || store.Conflicted(err) { // Another process is cutting.
		return s, false, nil
	} else if err != nil {
		return s, false, err
	}
	w.tellRedis(ctx, next.Mark)
	return next, more, nil
}

// send never writes over an entry: one that differs was written by this database's future.
func (w *Writer) send(ctx context.Context, s state) error {
	stored, err := vault.Read(ctx, w.place, s.entry(s.Position))
	switch {
	case err != nil:
		return err
	case stored == nil:
		if err := vault.Write(ctx, w.place, s.entry(s.Position), s.Unsent); err != nil {
			return err
		}
	case !bytes.Equal(stored, s.Unsent):
		return ErrBehind
	}
	_, err = w.Store.Exec(ctx, `
		UPDATE journal SET unsent = NULL, unsent_since = NULL WHERE id = $1 AND position = $2`,
		s.ID, s.Position)
	return err
}

// check compares the database with what this process, Redis and the place remember of its journal.
func (w *Writer) check(ctx context.Context) (state, error) {
	seen := w.Seen()
	s, err := w.state(ctx)
	switch {
	case err != nil:
		return s, err
	case s.before(seen):
		return s, ErrBehind
	case s.ID == seen.ID && s.Place == w.Vault.URL && time.Since(w.checked) < checkEvery:
		return s, nil
	}
	if err := w.notBeyond(ctx, s, w.askRedis(ctx, s.ID)); err != nil {
		return s, err
	}
	switch {
	case w.place == nil && s.Place != "":
		return s, fmt.Errorf("%w at %s", ErrNoPlace, s.Place)
	case s.Place != w.Vault.URL:
		s, err = w.move(ctx, s)
	case w.place != nil:
		s, err = w.checkPlace(ctx, s)
	}
	if err == nil {
		w.checked = time.Now()
		w.seen.Store(&s.Mark)
	}
	return s, err
}

// notBeyond reads the database again, since another process may have written the position meanwhile.
func (w *Writer) notBeyond(ctx context.Context, s state, position int64) error {
	if position <= s.Position {
		return nil
	}
	now, err := w.state(ctx)
	if err == nil && now.ID == s.ID && now.Position < position {
		return ErrBehind
	}
	return err
}

func (w *Writer) checkPlace(ctx context.Context, s state) (state, error) {
	if s.sent() == 0 {
		if err := w.place.Prepare(); err != nil {
			return s, err
		}
	}
	if ahead, err := vault.Has(ctx, w.place, s.entry(s.Position+1)); err != nil {
		return s, err
	} else if ahead {
		return s, w.notBeyond(ctx, s, s.Position+1)
	}
	if replaced, err := vault.Has(ctx, w.place, s.successor()); err != nil {
		return s, err
	} else if replaced {
		return s, w.stepDown(ctx, s)
	}
	if there, err := vault.Has(ctx, w.place, s.entry(s.sent())); err != nil || there || s.sent() == 0 {
		return s, err
	}
	if lag, err := w.Lag(ctx); err != nil || lag < abandonedAfter {
		missing := fmt.Errorf("%s lacks %s: every `serve` must reach the same place", s.Place, s.entry(s.sent()))
		return s, errors.Join(err, missing)
	}
	w.Log.ErrorContext(ctx, "the journal has been deleted: a new one begins, with a new backup", "place", s.Place)
	return w.move(ctx, s)
}

// stepDown keeps two installations from both sending mail and webhooks.
func (w *Writer) stepDown(ctx context.Context, s state) error {
	done, err := w.Store.Exec(ctx, `
		UPDATE installation SET live = false WHERE live AND EXISTS (SELECT FROM journal WHERE id = $1)`, s.ID)
	if done.RowsAffected() > 0 {
		w.Log.ErrorContext(ctx,
			"a restored copy has been declared the live installation: this one sends no more mail or webhooks")
	}
	return err
}

// move begins a journal at the configured place, and leaves word of it wherever the old one is found.
func (w *Writer) move(ctx context.Context, old state) (state, error) {
	if err := w.place.Prepare(); err != nil {
		return old, err
	}
	var homes []vault.Place
	for _, address := range []string{old.Place, w.Vault.URL} {
		place, err := vault.Open(address)
		if err != nil {
			continue
		}
		if ahead, _ := vault.Has(ctx, place, old.entry(old.Position+1)); ahead {
			if err := w.notBeyond(ctx, old, old.Position+1); err != nil {
				return old, err
			}
		}
		if there, _ := vault.Has(ctx, place, old.entry(old.sent())); there {
			homes = append(homes, place)
		}
	}
	next := Mark{Place: w.Vault.URL, ID: uuid.New()}
	moved, err := w.Store.Exec(ctx, beginJournal+` WHERE id = $3 AND position = $4`, next.Place, next.ID,
		old.ID, old.Position)
	if err != nil {
		return old, err
	}
	for i := 0; i < len(homes) && moved.RowsAffected() > 0; i++ {
		if err := writeSuccessor(ctx, homes[i], old.Mark, next); err != nil {
			w.Log.ErrorContext(ctx, "the old journal does not name the new one: restore only from later backups",
				"error", err)
		}
	}
	return w.state(ctx)
}

// beginJournal keeps an entry that was not sent, as the new journal's first.
const beginJournal = `
	UPDATE journal
	SET place = $1, id = $2, position = (unsent IS NOT NULL)::integer, begun_at = now(), backed_up_at = NULL`

func writeSuccessor(ctx context.Context, place vault.Place, of, next Mark) error {
	note, err := json.Marshal(Mark{Place: next.Place, ID: next.ID})
	if err != nil {
		return err
	}
	return vault.Write(ctx, place, of.successor(), note)
}

// Redis remembers the position too, so that a database which has gone back is noticed while the place is down.
func redisKey(journal uuid.UUID) string { return "wp:journal:" + journal.String() }

func (w *Writer) tellRedis(ctx context.Context, at Mark) {
	ctx, cancel := context.WithTimeout(ctx, redisTimeout)
	defer cancel()
	projection.Redis(w.Redis).Set(ctx, redisKey(at.ID), at.Position, 0)
}

func (w *Writer) askRedis(ctx context.Context, journal uuid.UUID) int64 {
	ctx, cancel := context.WithTimeout(ctx, redisTimeout)
	defer cancel()
	position, _ := projection.Redis(w.Redis).Get(ctx, redisKey(journal)).Int64()
	return position
}
