package chclicks

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"time"

	"github.com/google/uuid"

	"waypost/internal/clicks"
	"waypost/internal/core/access"
	"waypost/internal/edge/clicklog"
	"waypost/internal/platform/clickhouse"
	"waypost/internal/platform/store"
)

const answerTimeout = 5 * time.Second

// Why a database cannot be written to. Each names its remedy.
var (
	ErrCopy = errors.New("this is a copy, and its ClickHouse database is the original's: " +
		"make it live with `waypost restore --live`, or restore it with an empty ClickHouse database")
	errForeign = errors.New("the ClickHouse database belongs to another installation: " +
		"name an empty one at the end of WAYPOST_CLICKHOUSE_URL")
	errEmptied = errors.New("the ClickHouse database is empty, and should hold this installation's clicks: " +
		"correct WAYPOST_CLICKHOUSE_URL, or restore a backup")
	errFarBehind = errors.New("the ClickHouse database lacks clicks that Postgres has counted: correct " +
		"WAYPOST_CLICKHOUSE_URL, restore a backup, or give them up with `waypost clicks recount --accept-loss`")
	errFarAhead = errors.New("the ClickHouse database has later clicks than Postgres knows of, and the nodes cannot " +
		"send them again: restore a newer backup, or restore this one with an empty ClickHouse database")
)

// owner is the Postgres database that writes to ClickHouse, and the last load that it began.
// A database that a backup has filled has no history yet.
type owner struct {
	installation, history uuid.UUID
	load, number          int64
}

// owners returns the newest first.
func (d *Database) owners(ctx context.Context) ([]owner, error) {
	ctx, cancel := context.WithTimeout(ctx, answerTimeout)
	defer cancel()
	found, err := column(ctx, d, `SELECT installation, history, load, number FROM owners ORDER BY number DESC`, nil,
		func(r *row) owner { return owner{r.UUID(), r.UUID(), r.Int(), r.Int()} })
	if clickhouse.Absent(err) {
		return nil, nil
	}
	return found, err
}

func (d *Database) sign(ctx context.Context, o owner) error {
	return d.exec(ctx, params{"installation": o.installation, "history": o.history, "load": o.load, "number": o.number},
		`INSERT INTO owners SELECT {installation:UUID}, {history:UUID}, {load:UInt64}, {number:UInt64}`)
}

// mayWrite reports why a Postgres database may neither write to ClickHouse nor take it over.
func mayWrite(st *state, owners []owner) error {
	switch {
	case len(owners) == 0 && st.loaded > 0 && st.place == clicks.InClickHouse:
		return errEmptied
	case len(owners) == 0:
		return nil
	case owners[0].installation != st.installation:
		return errForeign
	case owners[0].load < st.loaded && (owners[0].history == st.history || owners[0].history == uuid.Nil):
		return errFarBehind
	case owners[0].history == st.history || owners[0].history == uuid.Nil:
		return nil
	case !st.live || slices.ContainsFunc(owners, func(o owner) bool { return o.history == st.history }):
		return ErrCopy // One that has been replaced never takes it back.
	case owners[0].load < st.loaded:
		return errFarBehind
	}
	return nil
}

// Check reports whether ClickHouse answers, and is this installation's. It changes nothing.
func (s *Store) Check(ctx context.Context) error {
	ctx = access.AcrossTenants(ctx)
	st, err := s.state(ctx, s.db)
	if err != nil {
		return err
	}
	owners, err := s.owners(ctx)
	if err != nil {
		return err
	}
	return mayWrite(st, owners)
}

// AcceptLoss lets a ClickHouse that has gone back in time take clicks again.
func (s *Store) AcceptLoss(ctx context.Context) error {
	ctx = access.AcrossTenants(ctx)
	return s.db.InTx(ctx, func(tx *store.Tx) error {
		tx.Queue(ctx, store.LockSQL, loadLock)
		st, err := s.state(ctx, tx)
		if err != nil {
			return err
		}
		owners, err := s.owners(ctx)
		if err != nil || !errors.Is(mayWrite(st, owners), errFarBehind) {
			return err
		}
		last := owners[0]
		last.load, last.number = st.loaded, last.number+1
		return s.sign(ctx, last)
	})
}

type ownership struct {
	owner
	// changed means that the state must be committed and read again.
	changed bool
}

// own makes the tables if there are none, and takes back from them what Postgres has forgotten.
func (s *Store) own(ctx context.Context, tx *store.Tx, st *state) (ownership, error) {
	owners, err := s.owners(ctx)
	if err == nil {
		err = mayWrite(st, owners)
	}
	if err != nil {
		return ownership{}, err
	}
	if len(owners) == 0 {
		return ownership{changed: true}, s.begin(ctx, tx, st)
	}
	if err := s.finishExchange(ctx); err != nil {
		return ownership{}, err
	}
	last := owners[0]
	if last.history == st.history && (last.load <= st.loaded || last.load == st.pending) {
		return ownership{owner: last}, nil
	}
	if err := s.goBack(ctx, st.loaded); err != nil {
		return ownership{}, err
	}
	// More days may have been rolled since the time that Postgres knows.
	rolled, err := s.partitions(ctx, "clicks", daySQL, rolledSQL+` AND `+daySQL+` >= `+dayParam, onDay(st.rawFrom))
	if err != nil {
		return ownership{}, err
	} else if len(rolled) > 0 {
		tx.Queue(ctx, `UPDATE installation SET raw_clicks_from = $1`, rolled[len(rolled)-1].UTC().Add(day))
	}
	return ownership{changed: true}, s.sign(ctx, owner{st.installation, st.history, st.loaded, last.number + 1})
}

func (s *Store) begin(ctx context.Context, tx *store.Tx, st *state) error {
	if st.loaded > 0 { // A move had begun, into another database.
		return forgetMove(ctx, tx)
	}
	tx.Queue(ctx, `UPDATE click_store SET retention = $1`, st.retention)
	if err := s.create(ctx, st.retention); err != nil {
		return err
	}
	return s.sign(ctx, owner{st.installation, st.history, 0, 1})
}

func forgetMove(ctx context.Context, tx *store.Tx) error {
	tx.Queue(ctx, `DELETE FROM staged_clicks`)
	return tx.Write(ctx, `UPDATE click_store SET loaded = 0, moved_batch = -1`)
}

// goBack deletes the loads after one, which a restore or a failover of Postgres has lost. Their offsets went with
// them, so the shippers send those clicks again.
func (s *Store) goBack(ctx context.Context, loaded int64) error {
	if err := s.mayGoBack(ctx, loaded, s.now()); err != nil {
		return err
	}
	after := params{"load": loaded}
	if err := s.exec(ctx, after, s.alter("clicks", `DELETE WHERE load > {load:UInt64}`)); err != nil {
		return fmt.Errorf("take back later clicks: %w", err)
	}
	return s.rebuild(ctx, `load > {load:UInt64}`, after)
}

func (d *Database) mayGoBack(ctx context.Context, loaded int64, now time.Time) error {
	lost, err := column(ctx, d, `SELECT load FROM @clicks WHERE load > {load:UInt64} AND load < {kept:UInt64} LIMIT 1`,
		params{"load": loaded, "kept": now.Add(-clicklog.DeliveredLifetime).UnixMilli()}, (*row).Int)
	if len(lost) > 0 {
		return errFarAhead
	}
	return err
}
