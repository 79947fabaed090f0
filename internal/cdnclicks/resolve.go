package cdnclicks

import (
	"context"
	"net/http"
	"strings"
	"time"

	"github.com/google/uuid"

	"waypost/internal/cdnlog"
	"waypost/internal/codes"
	"waypost/internal/settings"
	"waypost/internal/store"
)

// stopLag is how long after its deletion a link may still be served: by the CDN, and a second by a node.
const stopLag = settings.CDNLifetime + time.Second

// holder is a link that holds a code.
type holder struct {
	Hostname, Folded, Code string
	AnyCase                bool
	LinkID, TenantID       uuid.UUID
	CreatedAt              time.Time
	DeletedAt              *time.Time
	HasFallback            bool
}

type address struct{ hostname, folded string }

// resolve keeps the lines that a link answered, finding each as a node does.
func (s *Service) resolve(ctx context.Context, lines []cdnlog.Line) (found []click, err error) {
	var hostnames, folded []string
	for i := range lines {
		hostname, tried := spellings(&lines[i])
		for _, code := range tried {
			hostnames, folded = append(hostnames, hostname), append(folded, codes.Fold(code))
		}
	}
	rows, err := store.Rows[holder](ctx, s.store, `
		SELECT r.hostname, r.folded, r.code, r.any_case, l.id, l.tenant_id, l.created_at, l.deleted_at, coalesce(d.fallback_url, '') <> ''
		FROM (SELECT DISTINCT * FROM unnest($1::text[], $2::text[])) asked (hostname, folded)
		JOIN reservations r ON r.hostname = asked.hostname AND r.folded = asked.folded
		JOIN links l ON l.id = r.id JOIN domains d ON d.id = l.domain_id`, hostnames, folded)
	if err != nil {
		return nil, err
	}
	holders := map[address][]holder{}
	for _, h := range rows {
		at := address{h.Hostname, h.Folded}
		holders[at] = append(holders[at], h)
	}
	for _, line := range lines {
		if h, ok := reached(holders, &line); ok && h.answered(&line) {
			found = append(found, click{Line: line, tenantID: h.TenantID, linkID: h.LinkID})
		}
	}
	return found, nil
}

// spellings returns the codes that a node tries for a request, in its order.
func spellings(line *cdnlog.Line) (hostname string, tried []string) {
	hostname = string(codes.CanonicalHost(nil, []byte(line.Host)))
	typed, ok := codes.FromPath(nil, []byte(line.Path))
	if !ok || strings.ContainsFunc(hostname, func(r rune) bool { return r <= ' ' || r > '~' }) {
		return "", nil
	}
	return hostname, []string{string(typed), string(codes.TrimTrailing(typed))}
}

func reached(holders map[address][]holder, line *cdnlog.Line) (holder, bool) {
	hostname, tried := spellings(line)
	for _, code := range tried {
		for _, h := range holders[address{hostname, codes.Fold(code)}] {
			if h.AnyCase || h.Code == code {
				return h, true
			}
		}
	}
	return holder{}, false
}

// answered tells the link's own redirects from those that its domain's fallback gave before and after
// it. A log shows both alike, so only the time can.
func (h *holder) answered(line *cdnlog.Line) bool {
	early := h.HasFallback && line.Status == http.StatusFound && line.At.Before(h.CreatedAt.Truncate(time.Second))
	late := h.DeletedAt != nil && line.At.After(h.DeletedAt.Add(stopLag))
	return !early && !late && !codes.IsProbe(h.Code)
}
