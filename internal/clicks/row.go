package clicks

import (
	"time"

	"github.com/google/uuid"
	"github.com/jackc/pgx/v5/pgtype"

	"waypost/internal/edge/agents"
	"waypost/internal/edge/clicklog"
)

// row is a click as it is stored. Empty text is unknown.
type row struct {
	at               time.Time
	visitor          int64
	tenantID, linkID uuid.UUID
	agents.Agent
	variant                       uint8
	scanned                       bool
	country, region, city         string
	referrer, language, userAgent string
}

// newRow takes any event: what a visitor sent can lose a field, but never the click or its batch.
func newRow(e *clicklog.Event) row {
	userAgent := cleanText(string(e.UserAgent))
	return row{
		at: e.At, visitor: int64(e.Visitor), tenantID: e.TenantID, linkID: e.LinkID,
		Agent: agents.Describe(userAgent, e.Head, e.Prefetch), variant: e.Variant, scanned: e.Scanned,
		country: cleanCountry(e.Country), region: cleanText(e.Region), city: cleanText(e.City),
		referrer: referrerHost(string(e.Referrer)), language: firstLanguage(string(e.Language)), userAgent: userAgent,
	}
}

var rowColumns = []string{
	"batch_id", "at", "visitor", "tenant_id", "link_id", "class", "variant", "scanned",
	"country", "region", "city", "referrer", "language", "user_agent", "device", "browser", "os",
}

func (r *row) values(batchID int64) []any {
	// As plain arrays, the IDs are not turned into text and back.
	return []any{
		batchID, r.at, r.visitor, [16]byte(r.tenantID), [16]byte(r.linkID), int16(r.Class), int16(r.variant), r.scanned,
		orNull(r.country), orNull(r.region), orNull(r.city), orNull(r.referrer), orNull(r.language), r.userAgent,
		orNull(r.Device), orNull(r.Browser), orNull(r.OS),
	}
}

func orNull(text string) pgtype.Text { return pgtype.Text{String: text, Valid: text != ""} }

func (r *row) counts() Counts {
	if r.Class == agents.Human {
		return Counts{Clicks: 1}
	}
	return Counts{BotClicks: 1}
}
