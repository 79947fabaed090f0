package cdnclicks

import (
	"context"
	"net/http"
	"strings"
	"time"

	"github.com/google/uuid"

	"waypost/internal/core/settings"
	"waypost/internal/edge/cdnlog"
	"waypost/internal/edge/codes"
	"waypost/internal/platform/store"
)

// stopLag is how long after its deletion a link may still be served: by the CDN, and a second by a node.
const stopLag = settings.CDNLifetime + time.Second

// holder is a link that holds a code.
type holder struct {
	Hostname, Folded, Code    string
	AnyCase                   bool
	LinkID, TenantID          uuid.UUID
	CreatedAt                 time.Time
	DeletedAt                 *time.Time
	HasFallback, ForwardsPath bool
	StartsAt                  *time.Time
	// LeadsOnFrom is when it began to send visitors to its destination for after expiry.
	LeadsOnFrom *time.Time
}

type address struct{ hostname, folded string }

// resolve keeps the lines that a link answered, finding each as a node does.
func (s *Service) resolve(ctx context.Context, lines []cdnlog.Line) (found []click, err error) {
	var hostnames, folded []string
	for i := range lines {
		hostname, tried := spellings(&lines[i])
		for _, spelled := range tried {
			hostnames, folded = append(hostnames, hostname), append(folded, codes.Fold(spelled.code))
		}
	}
	rows, err := store.Rows[holder](ctx, s.store, `
		SELECT r.hostname, r.folded, r.code, r.any_case, l.id, l.tenant_id, l.created_at, l.deleted_at,
			coalesce(d.fallback_url, '') <> '',
			coalesce(l.plan->>'forwardPath' = 'true', false), l.starts_at,
			CASE WHEN l.plan->>'expiredUrl' <> '' THEN least(l.expires_at,
				CASE WHEN l.cap_reached THEN l.updated_at END) END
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

type spelling struct {
	code string
	// more means that the path goes on after the code.
	more bool
}

// spellings returns the codes that a node tries for a request, in its order.
func spellings(line *cdnlog.Line) (hostname string, tried []spelling) {
	hostname = string(codes.CanonicalHost(nil, []byte(line.Host)))
	if strings.ContainsFunc(hostname, func(r rune) bool { return r <= ' ' || r > '~' }) {
		return "", nil
	}
	if typed, ok := codes.FromPath(nil, []byte(line.Path)); ok {
		tried = []spelling{{code: string(typed)}, {code: string(codes.TrimTrailing(typed))}}
	}
	if first, _, ok := codes.CutPath(nil, []byte(line.Path)); ok {
		tried = append(tried, spelling{code: string(first), more: true})
	}
	return hostname, tried
}

func reached(holders map[address][]holder, line *cdnlog.Line) (holder, bool) {
	hostname, tried := spellings(line)
	for _, spelled := range tried {
		for _, h := range holders[address{hostname, codes.Fold(spelled.code)}] {
			if h.AnyCase || h.Code == spelled.code {
				return h, !spelled.more || h.ForwardsPath
			}
		}
	}
	return holder{}, false
}

// answered tells the link's own redirects from those that its domain's fallback gave before and after
// it. A log shows both alike, so only the time can.
func (h *holder) answered(line *cdnlog.Line) bool {
	found, started := line.Status == http.StatusFound, h.CreatedAt
	if h.StartsAt != nil && h.StartsAt.After(started) {
		started = *h.StartsAt
	}
	early := h.HasFallback && found && line.At.Before(started.Truncate(time.Second))
	expired := found && h.LeadsOnFrom != nil && !line.At.Before(*h.LeadsOnFrom)
	late := h.DeletedAt != nil && line.At.After(h.DeletedAt.Add(stopLag))
	return !early && !expired && !late && !codes.IsProbe(h.Code)
}
