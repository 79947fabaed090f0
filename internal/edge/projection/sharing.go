package projection

import (
	"context"
	"errors"
)

// sharingName holds "on" or "off": whether nodes may let a CDN keep redirects.
const sharingName = "wp{00}sharing"

// SetSharing tells the nodes whether they may let a CDN keep redirects.
func (w *Writer) SetSharing(ctx context.Context, allowed bool) error {
	word := map[bool]string{true: "on", false: "off"}[allowed]
	return setEvenWhenFull.Run(ctx, Redis(w.handle), []string{sharingName}, word).Err()
}

// Sharing returns what SetSharing last said. It fails if Redis cannot tell, as after it was emptied.
func (r *Reader) Sharing(ctx context.Context) (allowed bool, err error) {
	primary := r.routes.Load().primaries[0]
	if !primary.usable() {
		return false, ErrUnvouched
	}
	got, err := primary.mget(ctx, []string{sharingName})
	if err != nil || got.values[0] == nil {
		return false, errors.Join(err, ErrUnvouched)
	}
	return got.values[0] == "on", nil
}
