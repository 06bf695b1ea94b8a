// Package symtab tells the Go runtime about generated code, so that profiles, traces and panics show its
// names, its lines and its callers.
//
// The runtime finds a function in a list of modules, which it searches linearly and with no lock. So one
// [Module] covers a large range of addresses, in which programs come and go:
//
//   - Its index has one entry for each [Granule] of the range. Loading a function points its granules at
//     its record, each with one atomic store.
//   - Records are only ever appended. The runtime caches what it decoded by table offset and pc, and never
//     forgets, so new code at an old address must have a new offset. When there is no room left, the module
//     takes no more code until it has been moved to addresses that it has never had.
//   - A profile looks up its addresses when it ends, perhaps after the code has gone. So a record stays until
//     other code takes its pages. Then its memory is given back, but stays mapped: a look-up that races with
//     this finds zeros, and a nameless function.
package symtab

import (
	"encoding/binary"
	"math"
	"sync/atomic"
	"unsafe"

	"github.com/opcc/opcc/internal/runtime/loader/execmem"
)

// Granule is the alignment of a function's entry.
const Granule = 256

// firstRecord leaves zeros at offset 0: the record of the nameless function, which has the unused addresses.
const firstRecord = funcRecordSize

// Module holds the runtime's tables for one range of code. It is not safe for concurrent use.
//
// They lie in one mapping, from whose start all offsets count: records, buckets, ftab, and a [fixedPage].
type Module struct {
	memory  execmem.Data
	records execmem.Data
	buckets []findfuncbucket
	ftab    []functab
	fixed   *fixedPage

	used   int       // bytes of records
	owners []*extent // for each page of code, the records that describe it
	users  []int32   // for each page of records, the number of extents in it
}

// fixedPage is the part of a module that is never discarded. It ends any scan through discarded pages.
type fixedPage struct {
	lastEntry functab  // of ftab, past every pc
	fileTable [16]byte // maps every pc to the first file of the function's unit
	header    pcHeader
	module    moduledata
}

// New returns a module for codeSize bytes of code, with room for recordSize bytes of records.
// Both are whole pages. [Check] must have passed. The module lasts as long as the process.
func New(codeSize, recordSize int) (*Module, error) {
	buckets, entries := codeSize/bucketSize, codeSize/Granule
	entriesSize := entries * int(unsafe.Sizeof(functab{}))
	fixedAt := recordSize + RoundUp(buckets*int(unsafe.Sizeof(findfuncbucket{}))+entriesSize, execmem.PageSize)
	memory, err := execmem.Allocate(fixedAt + execmem.PageSize)
	if err != nil {
		return nil, err
	}
	m := &Module{
		memory:  memory,
		records: memory[:recordSize],
		buckets: view[findfuncbucket](memory[recordSize:], buckets),
		ftab:    view[functab](memory[fixedAt-entriesSize:], entries+1),
		fixed:   &view[fixedPage](memory[fixedAt:], 1)[0],
		owners:  make([]*extent, codeSize/execmem.PageSize),
		users:   make([]int32, recordSize/execmem.PageSize),
	}
	m.fillFixedPage()
	return m, nil
}

func (m *Module) fillFixedPage() {
	m.fixed.lastEntry.entryoff.Store(math.MaxUint32)
	binary.AppendUvarint(binary.AppendVarint(m.fixed.fileTable[:0], -initialValue), uint64(m.codeSize()))
	m.fixed.header = pcHeader{magic: pclntabMagic, minLC: uint8(host.Quantum()), ptrSize: uint8(unsafe.Sizeof(m))}

	md := &m.fixed.module
	md.pcHeader = &m.fixed.header
	md.funcnametab, md.filetab, md.pctab, md.pclntable = m.memory, m.memory, m.memory, m.memory
	md.cutab = view[uint32](m.memory, len(m.memory)/4)
	md.ftab, md.findfunctab = m.ftab, &m.buckets[0]
	md.bad = true // hides it from the collector and from package plugin, but not from look-ups by pc
}

// Attach makes the module describe the code at start, which no module may have described before.
func (m *Module) Attach(start uintptr) {
	md, end := &m.fixed.module, start+uintptr(m.codeSize())
	md.text, md.etext, m.used = start, end, firstRecord
	atomic.StoreUintptr(&md.minpc, start)
	atomic.StoreUintptr(&md.maxpc, end) // last, since look-ups find the module from here on
}

// Detach forgets all the code and gives the memory back. The module can then be attached elsewhere.
func (m *Module) Detach() {
	atomic.StoreUintptr(&m.fixed.module.maxpc, 0)
	for i := range m.ftab {
		m.ftab[i].funcoff.Store(0)
	}
	clear(m.owners)
	clear(m.users)
	m.memory[:len(m.memory)-execmem.PageSize].Discard()
}

// CanHold reports whether the module, once attached to codeSize bytes of code, would have room for p.
func (m *Module) CanHold(codeSize int, p *Program) bool {
	return m.codeSize() == codeSize && p.Size() <= len(m.records)
}

// HasRoom reports whether there is room for the records of p.
func (m *Module) HasRoom(p *Program) bool { return m.used+len(p.tables) <= len(m.records) }

// MostlyUsed reports whether less than half of the room for records is left.
func (m *Module) MostlyUsed() bool { return m.used > len(m.records)/2 }

// Add describes the size bytes of code at offset, whole pages, as p. It needs [Module.HasRoom].
func (m *Module) Add(p *Program, offset, size int) {
	link(&m.fixed.module)
	base := m.used
	copy(m.records[base:], p.tables)
	p.relocate(m.records[base:], uint32(base), uint32(offset), m.fileTableOffset())
	owner := m.claim(len(p.tables))

	m.index(offset, offset+size)
	at := offset
	for i, f := range p.functions {
		m.setRecord(at, offset+f.start, 0)
		at = RoundUp(offset+f.end, Granule)
		m.setRecord(offset+f.start, at, uint32(base+i*funcRecordSize))
	}
	m.setRecord(at, offset+size, 0)

	for page := offset / execmem.PageSize; page < (offset+size)/execmem.PageSize; page++ {
		m.setOwner(page, owner)
	}
}

// index fills in the parts of the index that never change, for the code in [from, to).
// Doing so on demand keeps a module small while little of it is used.
func (m *Module) index(from, to int) {
	for b := from / bucketSize; b < to/bucketSize; b++ {
		bucket := &m.buckets[b]
		for i := range bucket.subbuckets {
			bucket.subbuckets[i] = uint8(i)
		}
		bucket.idx = uint32(b * len(bucket.subbuckets))
	}
	for at := from; at <= to; at += Granule {
		m.ftab[at/Granule].entryoff.Store(uint32(at))
	}
}

// setRecord gives the code in [from, to) to the function whose record is at the given offset.
func (m *Module) setRecord(from, to int, record uint32) {
	for at := from; at < to; at += Granule {
		m.ftab[at/Granule].funcoff.Store(record)
	}
}

func (m *Module) codeSize() int { return len(m.buckets) * bucketSize }

func (m *Module) fileTableOffset() uint32 {
	return uint32(len(m.memory)-execmem.PageSize) + uint32(unsafe.Offsetof(m.fixed.fileTable))
}

// view returns the start of b as n values of type T.
func view[T any](b []byte, n int) []T { return unsafe.Slice((*T)(unsafe.Pointer(&b[0])), n) }

// RoundUp returns the least multiple of unit that is at least n.
func RoundUp(n, unit int) int { return (n + unit - 1) / unit * unit }
