package chclicks

import (
	"context"
	"fmt"
	"maps"
	"slices"

	"waypost/internal/edge/agents"
)

// agentsAtOnce keeps a statement's parameters small.
const agentsAtOnce = 1000

// Reclassify implements clicks.Writer.
func (s *Store) Reclassify(ctx context.Context) (changed int64, err error) {
	if err := s.Load(ctx); err != nil {
		return 0, err
	}
	const hash = `reinterpretAsInt64(sipHash64(user_agent))`
	byAgent := fmt.Sprintf(`class NOT IN (%d, %d) AND NOT (%s)`, agents.Head, agents.Prefetch, rolledSQL)
	described := map[int64]agents.Agent{}
	err = s.query(ctx, statement{SQL: `
		SELECT ` + hash + `, user_agent, class, substringIndex(client, '\t', 3) AS names, count() FROM @clicks
		WHERE ` + byAgent + ` GROUP BY user_agent, class, names`,
	}, func(r *row) {
		hash, now, stored := r.Int(), agents.Describe(r.Text(), false, false),
			agents.Agent{Class: agents.Class(r.Byte())}
		readFields(r, &stored.Device, &stored.Browser, &stored.OS)
		if n := r.Int(); now != stored {
			described[hash], changed = now, changed+n
		}
	})
	if err != nil {
		return 0, err
	}
	const its = `[indexOf({agents:Array(Int64)}, ` + hash + `)]`
	update := s.alter("clicks", `
		UPDATE class = {classes:Array(UInt8)}`+its+`,
			client = concat({names:Array(String)}`+its+`, '\t', substringIndex(client, '\t', -3))
		WHERE `+hash+` IN {agents:Array(Int64)} AND `+byAgent)
	for some := range slices.Chunk(slices.Collect(maps.Keys(described)), agentsAtOnce) {
		var classes []int
		var names []string
		for _, hash := range some {
			a := described[hash]
			classes, names = append(classes, int(a.Class)), append(names, a.Device+"\t"+a.Browser+"\t"+a.OS)
		}
		if err := s.exec(ctx, params{"agents": some, "classes": classes, "names": names}, update); err != nil {
			return 0, err
		}
	}
	return changed, nil
}
