package imports

import (
	"context"

	"waypost/ent"
	"waypost/internal/core/fault"
	"waypost/internal/edge/destination"
	"waypost/internal/links"
	"waypost/internal/links/linkfile"
)

// homes says which domain a row goes to, by the host that it names. The empty host stands for all others.
type homes map[string]home

// home has a refusal for a domain that is not verified yet: its rows must not land on another.
type home struct {
	on      *ent.Domain
	refusal error
}

func (w *work) findHomes(ctx context.Context) (homes, error) {
	fallback, err := w.Domains.ForNewLink(ctx, w.Options.Domain)
	found := homes{"": {on: fallback}}
	if err != nil || w.Options.Domain != "" {
		return found, err
	}
	claimed, err := w.Domains.Claimed(ctx)
	for _, hostname := range claimed {
		on, refusal := w.Domains.ForNewLink(ctx, hostname)
		if !fault.CodeOf(refusal).Fixable() {
			return nil, refusal
		}
		found[hostname] = home{on, refusal}
	}
	return found, err
}

// hostOf returns the host that a row names in the form that ours are compared in.
func hostOf(row linkfile.Row) string {
	if row.Host == "" {
		return ""
	}
	parsed, _ := destination.Parse("https://" + row.Host) // One that cannot be read is none of ours.
	return parsed.Host
}

func (h homes) candidate(row linkfile.Row, host string) *links.Candidate {
	at, ours := h[host]
	if !ours {
		at = h[""]
	}
	c := &links.Candidate{Source: row, On: at.on}
	if row.Problem != "" {
		c.Verdict, c.Reason = links.Invalid, row.Problem
	} else if at.refusal != nil {
		c.Verdict, c.Reason = links.Invalid, at.refusal.Error()
	}
	return c
}
