package screening

import (
	"bytes"
	"context"
	"time"
)

// FollowFile copies the blocklist file to Postgres whenever it changes, until ctx ends. It is no
// job, since the file is on this process's disk.
func (s *Screener) FollowFile(ctx context.Context) {
	for s.file != nil && ctx.Err() == nil {
		if err := s.SyncFile(ctx); err != nil && ctx.Err() == nil {
			s.Log.WarnContext(ctx, "the blocklist could not be matched against existing links", "error", err)
		}
		select {
		case <-ctx.Done():
		case <-time.After(time.Second):
		}
	}
}

// SyncFile copies what has changed in the blocklist file to Postgres. Calls must not overlap.
func (s *Screener) SyncFile(ctx context.Context) error {
	file := s.file.current()
	if file == s.copied {
		return nil
	}
	var stored []byte
	err := s.Store.QueryRow(ctx, `SELECT (SELECT digest FROM list_syncs WHERE list = $1)`, FileList).Scan(&stored)
	if err == nil && !bytes.Equal(stored, file.digest[:]) {
		r, base := revision{list: FileList, digest: file.digest[:]}, &reading{}
		if r.partial = s.copied != nil && bytes.Equal(stored, s.copied.digest[:]); r.partial {
			base = s.copied
		}
		_ = base.beyond(file, func(p pattern) error { // Only this function could make it fail.
			r.removed = append(r.removed, KeyOf(FileList, p.text))
			return nil
		})
		err = s.update(ctx, r, func(add func(pattern, string) error) error {
			return file.beyond(base, func(p pattern) error { return add(p, fileReason) })
		})
	}
	if err == nil {
		s.copied = file
	}
	return err
}
