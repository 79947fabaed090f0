package links

import (
	"context"
	"reflect"
	"time"

	"waypost/ent"
	"waypost/internal/access"
	"waypost/internal/codes"
	"waypost/internal/store"
)

// keptVersions bounds a link's history.
const keptVersions = 100

// fields are what an edit can change. Their JSON form is stored.
type fields struct {
	URL            string     `json:"url"`
	Title          *string    `json:"title,omitempty"`
	ExpiresAt      *time.Time `json:"expiresAt,omitempty"`
	RedirectStatus int        `json:"redirectStatus"`
	Private        bool       `json:"private,omitempty"`
}

func fieldsOf(row *ent.Link) fields {
	f := fields{URL: row.URL, Title: row.Title, RedirectStatus: row.RedirectStatus, Private: row.Private}
	if row.ExpiresAt != nil {
		f.ExpiresAt = new(row.ExpiresAt.UTC())
	}
	return f
}

// keepVersion stores what an edit replaces. The link must be locked.
func keepVersion(ctx context.Context, tx *store.Tx, before, after *ent.Link) error {
	replaced := fieldsOf(before)
	if codes.IsProbe(before.Code) || reflect.DeepEqual(replaced, fieldsOf(after)) {
		return nil
	}
	return tx.Write(ctx, `
		WITH kept AS (
			INSERT INTO link_versions (link_id, number, replaced_at, replaced_by, fields)
			SELECT $1, coalesce(max(number), 0) + 1, $2, $3, $4 FROM link_versions WHERE link_id = $1 RETURNING number
		) DELETE FROM link_versions WHERE link_id = $1 AND number <= (SELECT number FROM kept) - $5`,
		before.ID, after.UpdatedAt, access.Actor(ctx), replaced, keptVersions)
}
