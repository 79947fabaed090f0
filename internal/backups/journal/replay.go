package journal

import (
	"bytes"
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"slices"
	"time"

	"github.com/google/uuid"
	"golang.org/x/sync/errgroup"

	"waypost/internal/core/vault"
	"waypost/internal/platform/store"
)

const fetchAtOnce = 16

// Source is a journal that a restored database has been brought up to date from, as far as its Position.
type Source struct {
	Mark
	// Doubt says why the journal could not be read to its end. It is empty once it has been.
	Doubt string `json:"doubt,omitempty"`
}

// Replay says how to read a journal, and gathers what was found.
type Replay struct {
	// Beside is the folder of the backup. A journal there may be a stale copy: it is replayed, but proves nothing.
	Beside string
	// Elsewhere is where the operator says that the journal is now.
	Elsewhere string
	// After completes the rows of a table once they are written back.
	After map[string]Hook

	Entries, Links, Epoch int
	// Until is when the last entry was written, and ClicksAnnounced when a webhook was last told of clicks.
	Until, ClicksAnnounced time.Time
	// Places are those of the journals that were followed.
	Places []string
	// Conflicts describe the rows that were left as the database has them.
	Conflicts []string
}

// Sources returns the journals that a restored copy has yet to take over from.
func (j *Journal) Sources(ctx context.Context) ([]Source, error) {
	s, err := j.state(ctx)
	return s.Sources, err
}

// ReplayOwn brings a restored database up to date from the journal that it names.
func (j *Journal) ReplayOwn(ctx context.Context, r *Replay) (Source, error) {
	s, err := j.state(ctx)
	if err != nil {
		return Source{}, err
	}
	from := s.Mark
	from.Position = s.sent()
	return j.replay(ctx, from, s.Unsent, r)
}

// CatchUp replays what a source has gained since it was last read.
func (j *Journal) CatchUp(ctx context.Context, from Source, r *Replay) (Source, error) {
	return j.replay(ctx, from.Mark, nil, r)
}

// replay follows a journal and its successors. It skips the entry that the database itself had yet to send.
func (j *Journal) replay(ctx context.Context, from Mark, own []byte, r *Replay) (Source, error) {
	if from.Place == "" {
		return Source{Mark: from, Doubt: "the backup was taken without a journal"}, nil
	}
	var doubt string
	reached := from
	for seen := map[uuid.UUID]bool{}; !seen[from.ID]; {
		seen[from.ID] = true
		found := j.locate(ctx, from, r)
		r.Places = append(r.Places, found.address)
		end, unread, err := j.replayEntries(ctx, found, from, own, r)
		if err != nil {
			return Source{}, err
		}
		if doubt == "" { // A later attempt must begin where the doubt does.
			if reached, doubt = end, unread; found.doubt != "" {
				reached, doubt = from, found.doubt
			}
		}
		if found.successor == nil {
			break
		}
		from = *found.successor
	}
	return Source{Mark: reached, Doubt: doubt}, nil
}

// located is a journal as one place has it.
type located struct {
	place     vault.Place
	address   string
	later     []int64
	successor *Mark
	doubt     string
}

// locate looks where the journal was written, where the operator points, and beside the backup.
func (j *Journal) locate(ctx context.Context, from Mark, r *Replay) located {
	named, err := list(ctx, from.Place, from)
	if err == nil {
		return named
	}
	for _, address := range []string{r.Elsewhere, j.Vault.URL} {
		if moved, err := list(ctx, address, from); err == nil {
			return moved
		}
	}
	copied, absent := list(ctx, r.Beside, from)
	copied.doubt = fmt.Sprintf("the journal at %s cannot be read (%v). If it has moved, set WAYPOST_BACKUP_URL to its "+
		"new place and run `waypost restore --live`", from.Place, err)
	if absent == nil {
		copied.doubt = fmt.Sprintf("the journal at %s is gone, and the one replayed from %s may be an older copy. "+
			"If it is the whole journal, run `WAYPOST_BACKUP_URL=%s waypost restore --live`",
			from.Place, r.Beside, vault.FolderURL(r.Beside))
	}
	return copied
}

func list(ctx context.Context, address string, from Mark) (found located, err error) {
	place, err := vault.Open(address)
	if err != nil {
		return found, err
	}
	files, err := place.List(ctx, from.folder())
	if err != nil {
		return found, err
	}
	found = located{place: place, address: address}
	var reachesBackup bool
	for _, file := range files {
		if position, isEntry := positionOf(file); isEntry && position >= from.Position {
			if reachesBackup = true; position > from.Position {
				found.later = append(found.later, position)
			}
		} else if file.Name == from.successor() {
			note, err := vault.Read(ctx, place, file.Name)
			if err := errors.Join(err, json.Unmarshal(note, &found.successor)); err != nil {
				return located{}, fmt.Errorf("%s: %w", file.Name, err)
			}
		}
	}
	if !reachesBackup {
		return located{}, fmt.Errorf("it has no entries in %s from the time of the backup", from.folder())
	}
	return found, nil
}

// replayEntries applies every entry that it can read. It returns how far they ran without a hole, and why no further.
func (j *Journal) replayEntries(
	ctx context.Context, found located, from Mark, own []byte, r *Replay,
) (Mark, string, error) {
	end, doubt := Mark{Place: found.address, ID: from.ID, Position: from.Position}, ""
	for positions := range slices.Chunk(found.later, fetchAtOnce) {
		sealed, failures := make([][]byte, len(positions)), make([]error, len(positions))
		var fetching errgroup.Group
		for i, position := range positions {
			fetching.Go(func() error {
				sealed[i], failures[i] = vault.Read(ctx, found.place, from.entry(position))
				return ctx.Err()
			})
		}
		if err := fetching.Wait(); err != nil {
			return end, doubt, err
		}
		for i, position := range positions {
			e, err := openEntry(sealed[i], j.Vault.Keys())
			if errors.Is(err, errNewerRelease) {
				return end, doubt, err
			}
			if err == nil && !bytes.Equal(sealed[i], own) {
				if err := j.apply(ctx, &e, r); err != nil {
					return end, doubt, fmt.Errorf("replay %s: %w", from.entry(position), err)
				}
			}
			switch {
			case doubt != "":
			case position != end.Position+1:
				doubt = fmt.Sprintf("the journal at %s lacks %s", found.address, from.entry(end.Position+1))
			case err != nil:
				doubt = fmt.Sprintf("%s at %s cannot be read: %v", from.entry(position), found.address,
					cmp.Or(failures[i], err))
			default:
				end.Position = position
			}
		}
	}
	return end, doubt, nil
}

// Fork begins the restored database's own journal. What was replayed is queued, so the new journal has it too.
func (j *Journal) Fork(ctx context.Context, tx *store.Tx, sources []Source) error {
	if j.Vault.URL == "" {
		if err := tx.Write(ctx, `UPDATE journal SET unsent = NULL, unsent_since = NULL`); err != nil {
			return err
		}
	}
	if err := tx.Write(ctx, beginJournal, j.Vault.URL, uuid.New()); err != nil {
		return err
	}
	return SaveSources(ctx, tx, sources)
}

// SaveSources records which journals are still to be taken over from.
func SaveSources(ctx context.Context, tx *store.Tx, sources []Source) error {
	list, err := json.Marshal(append([]Source{}, sources...))
	if err != nil {
		return err
	}
	return tx.Write(ctx, `
		WITH forgotten AS (DELETE FROM journal_own_changes WHERE $1::jsonb = '[]')
		UPDATE journal SET sources = $1::jsonb`, string(list))
}

// TakeOver leaves word in a source that this journal continues it. A restore from one of the
// source's backups then replays both, and an installation that still writes the source steps down.
func (j *Journal) TakeOver(ctx context.Context, source Source) error {
	s, err := j.state(ctx)
	if err != nil || s.ID == source.ID {
		return err
	}
	place, err := vault.Open(source.Place)
	if err != nil {
		return err
	}
	return writeSuccessor(ctx, place, source.Mark, s.Mark)
}
