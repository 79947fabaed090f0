package recovery

import (
	"fmt"
	"slices"
	"strings"
	"time"
)

// Lines tell the report to a person.
func (r Report) Lines() (lines []string) {
	say := func(format string, args ...any) { lines = append(lines, fmt.Sprintf(format, args...)) }
	if r.Journal.Entries > 0 {
		say("Replayed %d entries of the journal, up to %s.", r.Journal.Entries,
			r.Journal.Until.UTC().Format(time.RFC3339))
	}
	for _, doubt := range r.Doubts {
		say("It is not known what happened after the backup: %s.", doubt)
	}
	if r.LostLinks+r.ChangedLinks+r.LostTenants+r.ChangedTenants+r.Hosts > 0 {
		say(
			"Recovered from Redis: %d new links, %d changed links, %d new workspaces, "+
				"%d changed workspaces and %d hostnames.",
			r.LostLinks, r.ChangedLinks, r.LostTenants, r.ChangedTenants, r.Hosts)
	}
	if p := r.Payments; len(p.Providers) > 0 {
		say("Recovered from %s: %d new top-ups, %d payments, and refunds and disputes of %d minor units.",
			strings.Join(p.Providers, " and "), p.Begun, p.Credited, p.TakenBack)
	}
	for _, conflict := range r.conflicts() {
		say("Check by hand. This was left as the database has it: %s.", conflict)
	}
	for _, payment := range r.Payments.Unplaced {
		say("Check by hand: no workspace is known for %s.", payment)
	}
	for _, problem := range r.Unmarked {
		say(
			"The original's journal could not be marked as taken over (%s). Stop the original, "+
				"and restore only from later backups.",
			problem)
	}
	return lines
}

func (r Report) conflicts() []string {
	all := slices.Clone(r.Journal.Conflicts)
	for _, code := range r.Reissued {
		all = append(all, code+": Redis had another link there")
	}
	return all
}
