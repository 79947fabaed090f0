package lookup

import (
	"bytes"
	"encoding/binary"
	"fmt"
	"hash/maphash"
	"sync"

	"golang.org/x/sys/unix"
)

const (
	shardCount = 64
	// An entry never spans two blocks, so a block must hold the largest.
	blockBytes = 64 << 10
	fullRing   = 36 * blockBytes // 144 MiB in all: about 870,000 links with 100-byte destinations
	// A node has the same budget of memory with certificates as without.
	ringBesideCertificates = 22 * blockBytes // 88 MiB: about 530,000 links

	slotBytes       = 8
	bucketBytes     = 8 * slotBytes // a cache line
	bucketsPerShard = 4096
	indexBytes      = shardCount * bucketsPerShard * bucketBytes

	// A slot is 16 bits of the key's hash above the entry's position. Zero is an empty slot.
	positionMask = 1<<48 - 1
	// An entry is the sizes of its key and value, and then the two.
	sizesBytes = 4
)

var order = binary.LittleEndian

// table maps keys to bytes in a fixed amount of memory, and forgets the oldest first. Waiting for
// memory is most of what a hit costs, so a hit reads one line of the index and then the entry,
// both in huge pages that the garbage collector never sees.
type table struct {
	seed      maphash.Seed
	memory    []byte // the index and then the rings; nil once closed
	ringBytes uint64
	shards    [shardCount]shard
}

type shard struct {
	sync.RWMutex
	// end counts every byte ever written to the shard's ring, and a position is such a count.
	end uint64
	_   [96]byte // keeps neighbours off one cache line
}

// spot is where a key belongs.
type spot struct{ shard, bucket, tag uint64 }

func newTable(ringBytes uint64) (*table, error) {
	memory, err := unix.Mmap(-1, 0, indexBytes+shardCount*int(ringBytes), unix.PROT_READ|unix.PROT_WRITE,
		unix.MAP_ANON|unix.MAP_PRIVATE)
	if err != nil {
		return nil, fmt.Errorf("reserve memory for the cache: %w", err)
	}
	preferHugePages(memory)
	return &table{seed: maphash.MakeSeed(), memory: memory, ringBytes: ringBytes}, nil
}

func (t *table) spotOf(key []byte) spot {
	hash := maphash.Bytes(t.seed, key)
	bucket := hash % (shardCount * bucketsPerShard)
	return spot{shard: bucket / bucketsPerShard, bucket: bucket, tag: hash&^positionMask | 1<<63}
}

func (t *table) bucket(at spot) []byte { return t.memory[at.bucket*bucketBytes:][:bucketBytes] }

// entry interleaves the shards' blocks, so that a small cache touches few pages.
func (t *table) entry(shard, position uint64) []byte {
	offset := position % t.ringBytes
	block := offset/blockBytes*shardCount + shard
	return t.memory[indexBytes+block*blockBytes+offset%blockBytes:]
}

// find returns the key's slot and value, or nil. The caller holds the shard's lock.
func (t *table) find(at spot, key []byte) (slot, value []byte) {
	if t.memory == nil {
		return nil, nil
	}
	for slots := t.bucket(at); len(slots) > 0; slots = slots[slotBytes:] {
		word := order.Uint64(slots)
		if word&^positionMask != at.tag || word&positionMask+t.ringBytes < t.shards[at.shard].end { // overwritten since
			continue
		}
		entry := t.entry(at.shard, word&positionMask)
		if keySize := int(order.Uint16(entry)); bytes.Equal(entry[sizesBytes:][:keySize], key) {
			return slots[:slotBytes], entry[sizesBytes+keySize:][:order.Uint16(entry[2:])]
		}
	}
	return nil, nil
}

// get appends the key's value, if it has one, to dst.
func (t *table) get(dst, key []byte) []byte {
	at := t.spotOf(key)
	s := &t.shards[at.shard]
	s.RLock()
	_, value := t.find(at, key)
	dst = append(dst, value...)
	s.RUnlock()
	return dst
}

// set forgets the key if the value is empty, or too large to keep.
func (t *table) set(key, value []byte) {
	at := t.spotOf(key)
	s := &t.shards[at.shard]
	s.Lock()
	defer s.Unlock()
	slot, old := t.find(at, key)
	if slot != nil && len(old) == len(value) { // a refreshed copy pushes nothing out
		copy(old, value)
		return
	}
	clear(slot)
	size := uint64(sizesBytes + len(key) + len(value))
	if len(value) == 0 || size > blockBytes || t.memory == nil {
		return
	}
	if room := blockBytes - s.end%blockBytes; size > room {
		s.end += room
	}
	entry := t.entry(at.shard, s.end)
	order.PutUint16(entry, uint16(len(key)))
	order.PutUint16(entry[2:], uint16(len(value)))
	copy(entry[sizesBytes:], key)
	copy(entry[sizesBytes+len(key):], value)
	order.PutUint64(oldestSlot(t.bucket(at)), at.tag|s.end)
	s.end += size
}

func oldestSlot(bucket []byte) (oldest []byte) {
	oldest = bucket
	for slots := bucket; len(slots) > 0; slots = slots[slotBytes:] {
		if order.Uint64(slots) == 0 {
			return slots
		}
		if order.Uint64(slots)&positionMask < order.Uint64(oldest)&positionMask {
			oldest = slots
		}
	}
	return oldest
}

func (t *table) usedBytes() (used uint64) {
	for i := range t.shards {
		s := &t.shards[i]
		s.RLock()
		used += min(s.end, t.ringBytes)
		s.RUnlock()
	}
	return used
}

// close gives the memory back. A request that is still running finds the table empty.
func (t *table) close() {
	for i := range t.shards {
		t.shards[i].Lock()
		defer t.shards[i].Unlock()
	}
	_ = unix.Munmap(t.memory) // It fails only for memory that is not mapped.
	t.memory = nil
}
