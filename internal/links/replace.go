package links

import (
	"cmp"
	"context"
	"slices"
	"strings"

	"github.com/google/uuid"

	"waypost/ent"
	"waypost/ent/link"
	"waypost/internal/core/access"
	"waypost/internal/core/fault"
	"waypost/internal/edge/destination"
	"waypost/internal/platform/audit"
	"waypost/internal/platform/store"
)

const (
	replacementsShown = 10
	readAtOnce        = 2000
)

// Replacement moves destinations from one host, or path on it, to another. Its JSON form is stored.
type Replacement struct {
	From string `json:"from"`
	To   string `json:"to"`
}

// prefix is the start of an address. Its scheme is empty unless one was typed.
type prefix struct{ scheme, rest string }

func readPrefix(field, typed string) (p prefix, err error) {
	parsed, err := destination.Parse(typed)
	if err != nil || strings.ContainsAny(typed, "?#") {
		return p, fault.At("replacement."+field, fault.InvalidInput,
			"Give a host, or a host and the start of a path, such as example.com/shop.")
	}
	if p.scheme, p.rest, _ = strings.Cut(strings.TrimRight(parsed.Location, "/"), "://"); !strings.Contains(typed,
		"://") {
		p.scheme = ""
	}
	return p, nil
}

// function returns what becomes of a location. A prefix matches whole segments, so /shop leaves /shopping alone.
func (r *Replacement) function() (func(string) string, error) {
	r = cmp.Or(r, &Replacement{})
	from, fromErr := readPrefix("from", r.From)
	to, toErr := readPrefix("to", r.To)
	return func(location string) string {
		scheme, rest, _ := strings.Cut(location, "://")
		tail, begins := strings.CutPrefix(rest, from.rest)
		if !destination.IsWeb(location) || !begins || cmp.Or(from.scheme, scheme) != scheme ||
			tail != "" && strings.IndexAny(tail, "/?#") != 0 {
			return location
		}
		return cmp.Or(to.scheme, scheme) + "://" + to.rest + tail
	}, cmp.Or(fromErr, toErr)
}

// rewritten returns a link's destinations before and after a change to each, and the edit that makes it.
func rewritten(row *ent.Link, change func(place int, location string) string) (before, after []string, in UpdateInput) {
	all := &edit{Settings: settingsOf(row), changed: everySetting}
	all.Rules, all.Variants, all.Page = slices.Clone(all.Rules), slices.Clone(all.Variants), clonePage(all.Page)
	var touched []string
	for place, t := range all.targets() {
		before, after = append(before, *t.location), append(after, change(place, *t.location))
		if *t.location = after[place]; before[place] != after[place] {
			name, _, _ := strings.Cut(t.field, ".")
			touched = append(touched, name)
		}
	}
	for _, one := range allSettings {
		if slices.Contains(touched, one.name) {
			one.in(&in.Settings).Set(one.in(&all.Settings))
		}
	}
	return before, after, in
}

// Replaced is one destination that a replacement would change.
type Replaced struct{ ShortURL, From, To string }

// ReplacementPreview counts the links that would change, and shows the first few changes.
type ReplacementPreview struct {
	Links    int
	Examples []Replaced
}

// PreviewReplacement changes nothing, and screens nothing.
func (s *Service) PreviewReplacement(ctx context.Context, in BulkRequest) (preview ReplacementPreview, err error) {
	if _, err := access.Require(ctx, access.LinksWrite); err != nil {
		return preview, err
	}
	chosen, err := s.Chosen(ctx, in)
	if err == nil {
		chosen, preview.Examples, err = s.replaceable(ctx, chosen, in.Replacement)
	}
	preview.Links = len(chosen)
	return preview, err
}

func (s *Service) replaceable(
	ctx context.Context, chosen []uuid.UUID, r *Replacement,
) (changing []uuid.UUID, examples []Replaced, err error) {
	replace, err := r.function()
	if err != nil {
		return nil, nil, err
	}
	for ids := range slices.Chunk(chosen, readAtOnce) {
		rows, err := s.Store.Ent.Link.Query().Where(link.IDIn(ids...), link.DeletedAtIsNil()).Order(link.ByID()).
			All(ctx)
		for i := 0; i < len(rows) && err == nil; i++ {
			before, after, _ := rewritten(rows[i], func(_ int, location string) string { return replace(location) })
			if !slices.Equal(before, after) {
				changing = append(changing, rows[i].ID)
			}
			for place := 0; place < len(before) && len(examples) < replacementsShown && err == nil; place++ {
				var l Link
				if l, err = s.Describe(ctx, rows[i]); before[place] != after[place] {
					examples = append(examples, Replaced{l.ShortURL, before[place], after[place]})
				}
			}
		}
		if err != nil {
			return nil, nil, err
		}
	}
	return changing, examples, nil
}

// replacementOf returns what a change did to a link, or nothing.
func (s *Service) replacementOf(ctx context.Context, change, link uuid.UUID) (before, after []string, err error) {
	err = s.Store.QueryRow(ctx, `SELECT before, after FROM bulk_replacements WHERE change_id = $1 AND link_id = $2`,
		change, link).Scan(&before, &after)
	if store.NoRows(err) {
		err = nil
	}
	return before, after, err
}

func (s *Service) replace(ctx context.Context, step bulkStep, row *ent.Link) error {
	// The new prefix may begin with the old, so a step that is repeated must not replace again.
	if done, _, err := s.replacementOf(ctx, step.Replacing, row.ID); done != nil || err != nil {
		return err
	}
	replace, _ := step.Replacement.function() // It was checked before it was stored.
	before, after, in := rewritten(row, func(_ int, location string) string { return replace(location) })
	if slices.Equal(before, after) {
		return nil
	}
	return s.editAsRead(ctx, row, in, func(tx *store.Tx) {
		tx.Queue(ctx, `INSERT INTO bulk_replacements VALUES ($1, $2, $3, $4, $5)`,
			step.Replacing, row.ID, row.TenantID, before, after)
	})
}

func (s *Service) unreplace(ctx context.Context, step bulkStep, row *ent.Link) error {
	original, replaced, err := s.replacementOf(ctx, step.Replacing, row.ID)
	now, _, _ := rewritten(row, func(_ int, location string) string { return location })
	if err != nil || slices.Equal(now, original) {
		return err
	} else if !slices.Equal(now, replaced) {
		return fault.New(fault.EditConflict, "Its destinations have been edited since, so they stay as they are.")
	}
	_, _, in := rewritten(row, func(place int, _ string) string { return original[place] })
	return s.editAsRead(ctx, row, in, func(*store.Tx) {})
}

// editAsRead makes an edit that was worked out from the link, unless that has changed meanwhile.
func (s *Service) editAsRead(ctx context.Context, read *ent.Link, in UpdateInput, also func(*store.Tx)) error {
	edit, err := s.prepare(ctx, read, in)
	if err != nil {
		return err
	}
	_, err = s.changeOwn(ctx, read.ID, audit.LinkUpdate, func(tx *store.Tx, row *ent.Link) error {
		if row.Revision != read.Revision || row.BlockReason != nil {
			return fault.New(fault.EditConflict, "It was being changed at the same moment.")
		}
		also(tx)
		return edit.apply(row)
	})
	return err
}

// UndoReplacement puts back the destinations that a finished change replaced.
func (s *Service) UndoReplacement(ctx context.Context, id uuid.UUID) (BulkChange, error) {
	caller, err := access.Require(ctx, access.LinksWrite)
	if err != nil {
		return BulkChange{}, err
	}
	change, err := s.BulkChange(ctx, id)
	if err != nil {
		return change, err
	}
	replaced, err := store.Column[uuid.UUID](ctx, s.Store, `
		SELECT link_id FROM bulk_replacements WHERE change_id = $1 ORDER BY 1`, id)
	switch {
	case err != nil:
		return BulkChange{}, err
	case !change.Finished():
		return BulkChange{}, fault.At("id", fault.InvalidInput, "That change is still going on. Undo it when it ends.")
	case len(replaced) == 0:
		return BulkChange{}, fault.At("id", fault.InvalidInput, "That change replaced no destination.")
	}
	return s.beginBulk(ctx, caller, BulkRequest{Action: bulkUnreplace, undoes: &id}, replaced)
}
