package compress

import (
	"sync"

	"github.com/opcc/opcc/compiler"
	"github.com/opcc/opcc/internal/backend/vtype"
	"github.com/opcc/opcc/internal/ir/object"
	"github.com/opcc/opcc/internal/ir/vir"
	"github.com/opcc/opcc/internal/runtime/loader"
	"github.com/opcc/opcc/internal/runtime/rt"
	"github.com/opcc/opcc/tensor"
)

// kernels decode and multiply in one loop. They hold a table of 16 doubles for each half of a byte in registers, which only
// AVX-512 can look up.
type kernels struct {
	gather, dot loader.Entry
	blockWords  int
}

// The arguments of a kernel. It takes one block of rows, so it need not yield.
const (
	rowsArg = iota
	codesArg
	vectorArg
	tablesArg
	sumsArg
	numArgs
)

const (
	lanes = 8
	// kernelRows is the rows of one iteration: a cache line of codes.
	kernelRows = 64
)

// tables has the values for the low half of a code, then those for the high half.
type tables [2 * nibbleCodes]float64

// loaded is nil if the system refuses executable memory.
var loaded = sync.OnceValue(func() *kernels {
	k := &kernels{}
	var symbols []object.Symbol
	for i, source := range []*vir.Kernel{gatherKernel(), dotKernel()} {
		code, err := compiler.Assemble(source, false)
		if err != nil {
			panic(err)
		}
		symbols = append(symbols, object.Symbol{Name: []string{"compressed.gather", "compressed.dot"}[i], Kernel: code})
		k.blockWords = max(k.blockWords, code.BlockBytes/8)
	}
	program, err := loader.Load(symbols, loader.Options{})
	if err != nil {
		return nil
	}
	k.gather, k.dot = program.Entry(0), program.Entry(1)
	return k
})

func kernelsFor(target *vir.Target) *kernels {
	if target.Family() != vir.AVX512 || !target.RunsHere() {
		return nil
	}
	return loaded()
}

func (k *kernels) newBlock() []uint64 {
	if k == nil {
		return nil
	}
	return make([]uint64, k.blockWords)
}

// call runs a kernel. All its operands must be on the heap.
func call(kernel loader.Entry, block []uint64, codes []uint8, vector []float64, t *tables, sums []float64) {
	args := block[vir.ArgAddr(0).Disp/8:]
	args[rowsArg], args[codesArg], args[vectorArg] = uint64(len(codes)), rt.Address(codes), rt.Address(vector)
	args[tablesArg], args[sumsArg] = rt.Address(t[:]), rt.Address(sums)
	kernel.Call(&block[0])
}

// eachVector writes the loop over the rows. body gets the address of a vector's rows, and the values of their two halves.
func eachVector(b *vir.Builder, body func(k int, rows vir.Addr, low, high vir.Vec)) {
	var table vir.Vec
	for i := range len(tables{}) / lanes {
		table = append(table, b.Load(b.At(b.IntArg(tablesArg), vir.N(8*lanes*i)), vir.AllLanes)...)
	}
	codes, vector := b.IntArg(codesArg), b.IntArg(vectorArg)
	b.For(vir.N(0), b.IntArg(rowsArg), vir.N(kernelRows), func(row vir.Int) {
		b.PrefetchFar(b.At(codes, row, vir.N(blockRows)))
		for k := range kernelRows / lanes {
			code := vtype.Load(b, tensor.Uint8, b.At(codes, row, vir.N(lanes*k)), vir.AllLanes)
			body(k, b.At(vector, b.IntShl(row, 3), vir.N(8*lanes*k)), b.LookupIn(code, table[:2]), b.LookupIn(b.BitsShr(code, 4), table[2:]))
		}
	})
}

// gatherKernel adds the two values of each row to the vector.
func gatherKernel() *vir.Kernel {
	b := vir.NewBuilder(vir.AVX512, vir.F64, numArgs, 1)
	eachVector(b, func(_ int, rows vir.Addr, low, high vir.Vec) {
		b.Store(rows, b.Add(b.Add(low, high), b.Load(rows, vir.AllLanes)), vir.AllLanes)
	})
	return b.Finish()
}

// dotKernel multiplies each of the two values by the vector, and adds their sums, lane by lane, to two vectors.
func dotKernel() *vir.Kernel {
	b := vir.NewBuilder(vir.AVX512, vir.F64, numArgs, 1)
	sums := b.Var(b.Const(0), 4) // two for each half, to hide the latency
	eachVector(b, func(k int, rows vir.Addr, low, high vir.Vec) {
		x := b.Load(rows, vir.AllLanes)
		b.Set(sums.At(k%2), b.MulAdd(low, x, sums.At(k%2)))
		b.Set(sums.At(2+k%2), b.MulAdd(high, x, sums.At(2+k%2)))
	})
	for half := range 2 {
		at := b.At(b.IntArg(sumsArg), vir.N(8*lanes*half))
		b.Store(at, b.Add(b.Add(sums.At(2*half), sums.At(2*half+1)), b.Load(at, vir.AllLanes)), vir.AllLanes)
	}
	return b.Finish()
}
