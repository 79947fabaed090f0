package screening

import (
	"strings"
)

// patterns is a list in memory, by key.
type patterns map[string][]pattern

func (b patterns) add(p pattern) {
	b[p.key()] = append(b[p.key()], p)
}

func (b patterns) covering(target place) (found []pattern) {
	if len(b) == 0 {
		return nil
	}
	for _, key := range target.coveringKeys() {
		for _, p := range b[key] {
			if p.covers(target) {
				found = append(found, p)
			}
		}
	}
	return found
}

func (b patterns) hasKeyBeginning(prefix string) bool {
	for key := range b {
		if strings.HasPrefix(key, prefix) {
			return true
		}
	}
	return false
}
