package codes

import (
	"encoding/hex"
	"strings"

	"github.com/google/uuid"
)

const testMark = "~test-"

// TestPrefix begins each code of a sandbox. No alias can have it, and it names the sandbox, so no imported code
// has it by chance.
func TestPrefix(sandbox uuid.UUID) string { return testMark + hex.EncodeToString(sandbox[12:]) + "-" }

// IsTest reports whether a tenant's link is a test link.
func IsTest(code string, tenant uuid.UUID) bool {
	return strings.HasPrefix(code, testMark) && strings.HasPrefix(code, TestPrefix(tenant))
}
