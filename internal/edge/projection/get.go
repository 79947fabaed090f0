package projection

import (
	"context"
	"errors"
	"strings"
)

// get also returns a replica's watermark. The primary may be s itself, or nil.
func (s *server) get(ctx context.Context, q *Query, primary *server) (entry Entry, watermark string, err error) {
	partition := int(q.Family % Partitions)
	tag, isLink, buckets := partitionTags[partition], q.Kind() == KindLink, s.buckets.Load()
	names := append(make([]string, 0, 5), markerName(partition), tag+string(q.Exact))
	if isLink {
		names = append(names, tag+string(q.Alias))
	}
	records := len(names)
	if s.role == asReplica {
		names = append(names, watermarkName(partition))
	} else if isLink && buckets > 0 {
		names = append(names, coldName(partition), bucketName(q.Family, buckets))
	}
	got, err := s.mget(ctx, names)
	if err != nil {
		return entry, "", err
	}
	if s.role == asReplica {
		watermark = text(got.values[records])
	}
	m, known := parseMarker(text(got.values[0])), s.standing.Load()
	if m.id != known.replicationID && known.evictions.mayIncludeRecords() {
		return entry, watermark, ErrEvicted
	} else if m.id != known.replicationID {
		return entry, watermark, ErrUnvouched
	}
	for i := 1; i < records; i++ {
		if record, ok := got.values[i].(string); ok {
			return Entry{Key(names[i][len(tag):]), []byte(record)}, watermark, nil
		}
	}
	if s.role == asReplica && isLink { // Only the primary can say that a link does not exist.
		return entry, watermark, ErrUnvouched
	}
	if s != primary {
		got.after = nil
	}
	switch err := checkEvictions(ctx, m, primary, got.after); {
	case err != nil || !isLink: // Other records are written with the stops, so they are all there in any build.
		return entry, watermark, err
	case m.mark == markComplete:
		s.buckets.CompareAndSwap(buckets, 0)
		return entry, watermark, nil
	case m.mark != markHot:
		return entry, watermark, ErrUnvouched
	case buckets > 0 && parseCold(text(got.values[records])).buckets == buckets:
		return entry, watermark, askFilter(q, parseCold(text(got.values[records])), text(got.values[records+1]))
	}
	if got, err = s.mget(ctx, []string{coldName(partition)}); err != nil {
		return entry, watermark, err
	}
	now := parseCold(text(got.values[0])).buckets
	if s.buckets.Store(now); now == buckets {
		return entry, watermark, ErrUnvouched
	}
	return s.get(ctx, q, primary)
}

// askFilter fails unless the filter proves that there is no such link.
func askFilter(q *Query, cold coldLinks, bucket string) error {
	if strings.Contains(bucket, fingerprint(string(q.Exact))) ||
		strings.Contains(bucket, fingerprint(string(q.Alias))) {
		return ColdError{cold.horizon}
	}
	return nil
}

// checkEvictions fails if a record that is missing may have been evicted. after may be nil.
func checkEvictions(ctx context.Context, m marker, primary *server, after *standing) error {
	if m.mark == markLossy {
		return ErrEvicted
	}
	if !primary.usable() || primary.standing.Load().isReplica {
		return nil
	}
	// The count is asked for after the miss, or a tenant evicted a moment ago would pass for one never suspended.
	if primary.missed.Store(true); after == nil {
		got, err := primary.mget(ctx, nil)
		if err != nil {
			return err
		}
		after = got.after
	}
	if after == nil {
		return errors.New("redis did not say whether it has evicted keys")
	} else if after.evictions != m.evictions {
		return ErrEvicted
	}
	return nil
}
