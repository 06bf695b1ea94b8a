package regalloc

import (
	"testing"
	"unsafe"

	"github.com/stretchr/testify/require"

	"github.com/opcc/opcc/internal/backend/portable"
	"github.com/opcc/opcc/internal/ir/vir"
	"github.com/opcc/opcc/internal/runtime/rt"
	"github.com/opcc/opcc/internal/testing/virtest"
)

// machine has so many registers, which it numbers as a kernel does. Its multiply-adds overwrite their addend.
func machine(ints, vectors int) (*Machine, []vir.Class) {
	m := &Machine{Block: vir.Block, Tied: func(in *vir.Instr) int {
		switch in.Op {
		case vir.MulAdd, vir.MulAddLane:
			return 2
		case vir.IntSub, vir.IntMin:
			return 0
		}
		return Untied
	}}
	classes := []vir.Class{vir.NoReg: vir.NoClass, vir.Block: vir.IntClass}
	for class, count := range []int{vir.IntClass: ints, vir.VecClass: vectors} {
		for range count {
			m.Files[class] = append(m.Files[class], vir.Reg(len(classes)))
			classes = append(classes, vir.Class(class))
		}
	}
	return m, classes
}

// interpret spells a program in the IR, and runs that as a machine would: no register outlasts a call.
// The interpreter has its own use for the resume word, so the program is given another.
func interpret(k *vir.Kernel, p *Program, classes []vir.Class) (code func(*uint64), blockBytes int) {
	out := &vir.Kernel{Target: k.Target, Elem: k.Elem, Classes: classes, Labels: p.Labels, Tables: k.Tables, BlockBytes: p.BlockBytes}
	fuel, word := out.NewReg(vir.IntClass), vir.Addr{Base: vir.Block, Disp: vir.FuelOffset}
	resume := out.Reserve(intBytes)
	for _, in := range p.Code {
		if in.Mem == (vir.Addr{Base: vir.Block, Disp: vir.ResumeOffset}) {
			in.Mem = resume
		}
		switch {
		case in.Op == vir.Poll:
			out.Code = append(out.Code, load(vir.IntClass, fuel, word),
				vir.Instr{Op: vir.IntSub, Dst: fuel, Args: [3]vir.Reg{fuel, in.Args[0]}, Imm: in.Imm},
				store(vir.IntClass, word, fuel),
				vir.Instr{Op: vir.Branch, Cond: vir.Less, Args: [3]vir.Reg{fuel}, Label: in.Label})
		case in.Op == vir.BranchNone && in.Cond == vir.NotEqual:
			none := out.NewLabel()
			out.Code = append(out.Code, vir.Instr{Op: vir.BranchNone, Args: in.Args, Label: none}, jump(in.Label), bind(none))
		default:
			out.Code = append(out.Code, in.Instr)
		}
	}
	compiled := portable.Compile(out)
	return func(first *uint64) {
		block := unsafe.Slice(first, compiled.BlockBytes/8)
		clear(block[out.BlockBytes/8:])
		block[resume.Disp/8], block[rt.ResumeWord] = block[rt.ResumeWord], 0
		compiled.Run(first)
		block[rt.ResumeWord] = block[resume.Disp/8]
	}, compiled.BlockBytes
}

func TestTheFewestRegistersKeepTheMeaning(t *testing.T) {
	virtest.Conform(t, vir.NEON, func(t *testing.T, k *vir.Kernel) (func(*uint64), int) {
		m, classes := machine(3, 3)
		p := Allocate(k, m)
		for _, in := range p.Code {
			if arg := m.Tied(&in.Instr); arg != Untied && in.Args[arg] != in.Dst {
				require.Fail(t, "an operand is not tied", "%+v", in)
			}
		}
		return interpret(k, p, classes)
	})
}

// product writes a tile of a matrix product, among values that are only live across its inner loop.
func product(target *vir.Target, rows, columns, bystanders int) *vir.Kernel {
	b := vir.NewBuilder(target, vir.F32, 4, 1)
	vector := func(base vir.Int, i int) vir.Addr { return b.At(base, vir.N(i*b.VectorBytes())) }
	left, right, out := b.IntVar(b.IntArg(0)), b.IntVar(b.IntArg(1)), b.IntArg(2)
	b.For(vir.N(0), b.IntArg(3), vir.N(1), func(vir.Int) {
		var waiting vir.Vec
		for i := range bystanders {
			waiting = append(waiting, b.Load(vector(out, i), vir.AllLanes)...)
		}
		sums := b.Var(b.Const(0), rows*columns)
		b.For(vir.N(0), b.IntArg(3), vir.N(1), func(vir.Int) {
			next := append(vir.Vec{}, sums...)
			for step := range 2 {
				var row, factor vir.Vec
				for j := range columns {
					row = append(row, b.Load(vector(right, step*columns+j), vir.AllLanes)...)
				}
				for i := range rows {
					tile := next[i*columns:][:columns]
					if !target.LaneMulAdd {
						copy(tile, b.MulAdd(row, b.Broadcast(vector(left, step*rows+i)), tile))
						continue
					}
					if i%b.Lanes() == 0 {
						factor = b.Load(vector(left, step*rows+i), vir.AllLanes)
					}
					copy(tile, b.MulAddLane(row, factor, i%b.Lanes(), tile))
				}
			}
			b.Set(sums, next)
			b.Advance(left, vir.N(8))
			b.Advance(right, b.IntArg(3))
		})
		for i, v := range append(sums, waiting...) {
			b.Store(vector(out, i), vir.Vec{v}, vir.AllLanes)
		}
		b.Poll(vir.N(100))
	})
	return b.Finish()
}

func TestAProductsInnerLoopNeitherSpillsNorMoves(t *testing.T) {
	for _, c := range []struct {
		target                   *vir.Target
		rows, columns, registers int
	}{
		{vir.AVX2, 6, 2, 15}, {vir.AVX2, 4, 3, 16}, {vir.NEON, 6, 4, 29}, {vir.NEON, 4, 6, 31}, {vir.NEON, 5, 5, 31},
	} {
		for _, bystanders := range []int{0, 20} {
			m, _ := machine(7, c.registers)
			k := product(c.target, c.rows, c.columns, bystanders)
			p := Allocate(k, m)
			require.Equal(t, bystanders > 0, p.UsedBytes > k.BlockBytes, "%+v", c)
			for _, in := range p.Code {
				require.False(t, in.Depth == 2 && (in.Op == vir.Move || in.Mem.Base == vir.Block), "%+v: %+v", c, in)
			}
		}
	}
}

func TestSlotsAreReusedAndConstantsTakeNone(t *testing.T) {
	blockBytes := func(rounds int, leaf func(b *vir.Builder, i int) vir.Vec) int {
		b := vir.NewBuilder(vir.NEON, vir.F32, 2, 1)
		for range rounds {
			var values vir.Vec
			for i := range 40 {
				values = append(values, leaf(b, i)...)
			}
			for _, v := range append(values, values...) {
				b.Store(b.At(b.IntArg(0)), vir.Vec{v}, vir.AllLanes)
			}
		}
		k := b.Finish()
		m, _ := machine(4, 8)
		return Allocate(k, m).BlockBytes - k.BlockBytes
	}
	loaded := func(b *vir.Builder, _ int) vir.Vec { return b.Load(b.At(b.IntArg(1)), vir.AllLanes) }
	require.Equal(t, (40-8+1)*16, blockBytes(1, loaded))
	require.Equal(t, blockBytes(1, loaded), blockBytes(50, loaded))
	require.Zero(t, blockBytes(2, func(b *vir.Builder, i int) vir.Vec { return b.Const(float64(i)) }))
}
