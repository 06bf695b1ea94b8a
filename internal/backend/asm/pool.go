package asm

import (
	"encoding/binary"

	"github.com/twitchyliquid64/golang-asm/obj"

	"github.com/opcc/opcc/internal/ir/vir"
)

// poolName is the pool's symbol in a listing.
const poolName = "pool"

// Pool holds a kernel's constants, each once. Its methods return offsets.
type Pool struct {
	kernel  *vir.Kernel
	symbol  *obj.LSym
	data    []byte
	offsets map[entry]int
}

// entry identifies a constant: copies of the element bits or, if copies is 0, the table whose number is bits.
type entry struct {
	bits   int64
	copies int
}

func newPool(k *vir.Kernel) Pool {
	return Pool{kernel: k, symbol: &obj.LSym{Name: poolName}, offsets: map[entry]int{}}
}

// Splat returns the offset of an element that is repeated copies times.
func (p *Pool) Splat(bits int64, copies int) int {
	return p.intern(entry{bits, copies}, copies, func(int) uint64 { return uint64(bits) })
}

// Table returns the offset of one of the kernel's tables.
func (p *Pool) Table(number int64) int {
	table := p.kernel.Tables[number]
	return p.intern(entry{bits: number}, len(table), func(i int) uint64 { return table[i] })
}

// At returns the memory at an offset, as an operand.
func (p *Pool) At(offset int) obj.Addr {
	return obj.Addr{Type: obj.TYPE_MEM, Name: obj.NAME_STATIC, Sym: p.symbol, Offset: int64(offset)}
}

func (p *Pool) intern(e entry, length int, element func(i int) uint64) int {
	offset, ok := p.offsets[e]
	if ok {
		return offset
	}
	size := p.kernel.Elem.Size()
	align := size
	if length > 1 {
		align = p.kernel.Target.VectorBytes
	}
	offset = roundUp(len(p.data), align)
	p.offsets[e] = offset
	p.data = append(p.data, make([]byte, offset-len(p.data))...)
	for i := range length {
		p.data = binary.LittleEndian.AppendUint64(p.data, element(i))[:len(p.data)+size]
	}
	return offset
}
