package tso

import (
	"bytes"
	"encoding/binary"

	"github.com/cespare/xxhash/v2"
)

// table is the set of visited configurations, packed into bytes. It holds no pointer for each of
// them, so the garbage collector has nothing to trace.
type table struct {
	// A slot holds the upper half of a hash above a configuration's number plus one. The top bits of
	// the hash give the slot's home, so growing needs no second look at the configurations.
	slots   []uint64
	shift   uint
	chunks  [][]byte
	records [][]record
	count   int
	bytes   int
}

// record locates a configuration, and names the one it was reached from.
type record struct {
	chunk, offset uint32
	parent        int32
}

const (
	recordBits = 12
	maxChunk   = 1 << 20
	// maxConfigurations keeps the slots addressable by half a hash.
	maxConfigurations = 1 << 30
)

func newTable() *table {
	const bits = 8
	return &table{slots: make([]uint64, 1<<bits), shift: 64 - bits}
}

func (t *table) record(id int) *record { return &t.records[id>>recordBits][id&(1<<recordBits-1)] }

// get returns the packed form of configuration id.
func (t *table) get(id int) []byte {
	r := t.record(id)
	data := t.chunks[r.chunk][r.offset:]
	length, n := binary.Uvarint(data)
	return data[n : n+int(length)]
}

// add stores key unless it is there already, and reports whether it was new.
func (t *table) add(key []byte, parent int) bool {
	count := t.count
	return t.intern(key, parent) == count
}

// intern returns the number of key, which it stores if need be.
func (t *table) intern(key []byte, parent int) int {
	hash := xxhash.Sum64(key) &^ (1<<32 - 1)
	mask := uint64(len(t.slots) - 1)
	i := hash >> t.shift
	for ; t.slots[i] != 0; i = (i + 1) & mask {
		if slot := t.slots[i]; slot>>32 == hash>>32 && bytes.Equal(t.get(int(uint32(slot))-1), key) {
			return int(uint32(slot)) - 1
		}
	}
	t.append(key, parent)
	t.slots[i] = hash | uint64(t.count)
	if 3*t.count > 2*len(t.slots) {
		t.grow()
	}
	return t.count - 1
}

func (t *table) append(key []byte, parent int) {
	last := len(t.chunks) - 1
	if need := len(key) + binary.MaxVarintLen32; last < 0 || cap(t.chunks[last])-len(t.chunks[last]) < need {
		size := max(need, min(maxChunk, 1024<<min(len(t.chunks), 10)))
		t.chunks, t.bytes = append(t.chunks, make([]byte, 0, size)), t.bytes+size
		last++
	}
	if t.count>>recordBits == len(t.records) {
		t.records = append(t.records, make([]record, 0, min(max(t.count, 64), 1<<recordBits)))
		t.bytes += 12 << recordBits
	}
	page := &t.records[t.count>>recordBits]
	*page = append(*page, record{uint32(last), uint32(len(t.chunks[last])), int32(parent)})
	t.chunks[last] = append(binary.AppendUvarint(t.chunks[last], uint64(len(key))), key...)
	t.count++
}

func (t *table) grow() {
	old := t.slots
	t.slots, t.shift = make([]uint64, 2*len(old)), t.shift-1
	mask := uint64(len(t.slots) - 1)
	for _, slot := range old {
		if slot == 0 {
			continue
		}
		i := slot >> t.shift
		for t.slots[i] != 0 {
			i = (i + 1) & mask
		}
		t.slots[i] = slot
	}
}

// peakBytes bounds what the table holds until and while it next grows.
func (t *table) peakBytes() int {
	if 5*t.count > 3*len(t.slots) {
		return t.bytes + 3*8*len(t.slots)
	}
	return t.bytes + 8*len(t.slots)
}
