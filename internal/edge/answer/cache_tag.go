package answer

import (
	"strconv"

	"github.com/cespare/xxhash/v2"
	"github.com/google/uuid"
)

// Cloudflare purges by the tags in this header, and keeps it from visitors. A link's tag finds every spelling of its
// code and every query, where a purge by URL would find one.
const (
	CacheTagHeader = "Cache-Tag"
	// EveryLinkTag is on every redirect that may be shared.
	EveryLinkTag = "waypost"
)

// AppendLinkTag adds the tag of one link.
func AppendLinkTag(to []byte, link *uuid.UUID) []byte {
	return strconv.AppendUint(append(to, "wp-"...), xxhash.Sum64(link[:]), 36)
}
