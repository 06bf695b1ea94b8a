package jit

import (
	"fmt"
	"testing"
	"unsafe"

	"github.com/stretchr/testify/require"

	"github.com/opcc/opcc/compiler"
	"github.com/opcc/opcc/internal/backend/portable"
	"github.com/opcc/opcc/internal/data/scalar"
	"github.com/opcc/opcc/internal/ir/vir"
	"github.com/opcc/opcc/internal/runtime/execute"
	"github.com/opcc/opcc/internal/runtime/rt"
	"github.com/opcc/opcc/internal/testing/testenv"
)

// largeCall is a call whose work lies along one size, so that a loop over that size must yield.
type largeCall struct {
	name, params, formula string
	args                  [][2]int
}

func (c largeCall) plan() string {
	return fmt.Sprintf("func f(%s) -> (Y: f32[?, ?]) {\n  Y = %s\n}", c.params, c.formula)
}

const (
	huge   = 1 << 21
	matrix = "X: f32[n, d]"
	sides  = "X: f32[n, d], W: f32[d, m]"
)

// convolution returns a call of an opcode for one image of c x h x w, and k filters of r x s.
func convolution(name, opcode string, c, h, w, k, r, s, stride int) largeCall {
	image, filters, result := [2]int{1, c * h * w}, [2]int{k, c * r * s}, [2]int{1, k * (h - r + 1) * ((w-s)/stride + 1)}
	args := map[string][][2]int{
		"conv2d": {image, filters}, "conv2d_backward_filter": {image, result}, "conv2d_backward_data": {filters, result},
	}[opcode]
	return largeCall{
		name, fmt.Sprintf("A: f32[%d, %d], B: f32[%d, %d]", args[0][0], args[0][1], args[1][0], args[1][1]),
		fmt.Sprintf("%s(A, B, input_shape=[1, %d, %d, %d], filter_shape=[%d, %[2]d, %[6]d, %d], stride=[1, %d])", opcode, c, h, w, k, r, s, stride),
		args,
	}
}

func pooling(name string, h, w, r, s int) largeCall {
	return largeCall{name, matrix, fmt.Sprintf("max_pool(X, input_shape=[1, 1, %d, %d], pool_size=[%d, %d])", h, w, r, s), [][2]int{{1, h * w}}}
}

var largeCalls = []largeCall{
	{"cells", matrix, "exp(X) + 1", [][2]int{{1, huge}}},
	{"costly cells", matrix, "tan(X) ^ erf(X) + atan2(X, log(X))", [][2]int{{1, huge / 8}}},
	{"sum", matrix, "X / sum(X * X)", [][2]int{{huge, 2}}},
	{"one huge row", matrix, "exp(X - rowMaxs(X)) / rowSums(X)", [][2]int{{1, huge}}},
	{"many short rows", matrix, "X / rowSums(X)", [][2]int{{huge / 4, 2}}},
	{"many empty rows", matrix, "rowSums(X)", [][2]int{{huge, 0}}},
	{"colSums of many columns", matrix, "colSums(X)", [][2]int{{2, huge}}},
	{"colSums of many rows", matrix, "colSums(X)", [][2]int{{huge, 2}}},
	{"long inner size", sides, "X %*% W", [][2]int{{1, huge}, {huge, 2}}},
	{"long inner size, in tiles", sides, "X %*% W", [][2]int{{6, huge / 16}, {huge / 16, 16}}},
	{"wide product", sides, "X %*% W", [][2]int{{6, 2}, {2, huge / 2}}},
	{"empty inner size", sides, "X %*% W", [][2]int{{2, 0}, {0, huge}}},
	{"square product", sides, "X %*% W", [][2]int{{384, 512}, {512, 512}}},
	{"transposed right side", matrix, "X %*% t(X)", [][2]int{{32, huge / 32}}},
	{"transposed left side", matrix, "t(X) %*% X", [][2]int{{16, 2048}}},
	{"square transpose", matrix, "t(X)", [][2]int{{2048, 2048}}},
	{"tall transpose", matrix, "t(X)", [][2]int{{huge / 2, 2}}},
	{"wide transpose", matrix, "t(X)", [][2]int{{2, huge / 2}}},
	{"long cumsum", matrix, "cumsum(X)", [][2]int{{huge / 2, 1}}},
	{"wide cumsum", matrix, "cumsum(X)", [][2]int{{2, huge}}},
	{"joined columns", matrix, "cbind(X, X[, 1], X)", [][2]int{{huge / 2, 2}}},
	{"long column side", sides, "X %*% W", [][2]int{{2, huge}, {huge, 1}}},
	{"long signal", "x: f32[n], h: f32[m]", "conv1d(x, h)", [][2]int{{huge, 1}, {16, 1}}},
	{"long filter", "x: f32[n], h: f32[m]", "conv1d(x, h)", [][2]int{{huge, 1}, {huge, 1}}},
	convolution("big convolution", "conv2d", 16, 128, 128, 32, 3, 3, 1),
	convolution("convolution of a wide image", "conv2d", 1, 3, huge/8, 1, 3, 3, 1),
	convolution("convolution of a tall image", "conv2d", 1, huge/8, 3, 1, 3, 3, 1),
	convolution("convolution of many channels", "conv2d", huge/8, 1, 1, 1, 1, 1, 1),
	convolution("convolution with a stride", "conv2d", 1, 3, huge/8, 1, 3, 3, 3),
	convolution("convolution with a wide filter", "conv2d", 1, 1, huge/16, 1, 1, huge/16, 1),
	convolution("convolution with a tall filter", "conv2d", 1, huge/16, 1, 1, huge/16, 1, 1),
	convolution("convolution of a short line", "conv2d", 1, 1, huge/64+63, 1, 1, huge/64, 1),
	convolution("gradient by the filters", "conv2d_backward_filter", 16, 128, 128, 32, 3, 3, 1),
	convolution("gradient by the image", "conv2d_backward_data", 16, 128, 128, 32, 3, 3, 1),
	pooling("pooling of a wide image", 16, huge/64, 16, 16),
	pooling("pooling with a small window", 3, huge, 3, 3),
	pooling("pooling of a narrow image", huge/8, 2, 2, 2),
	pooling("pooling with a wide window", 1, huge, 1, huge),
	pooling("pooling with a tall window", huge, 1, huge, 1),
}

func controlWords(block *uint64) []uint64 { return unsafe.Slice(block, rt.FirstOperand) }

// counting reduces a kernel to its loops, which add the instructions that they stand for to a word of the block.
// No branch on data is taken, and no cell is touched.
func counting(k *vir.Kernel) (counterOffset int32) {
	counter, count := k.Reserve(8), k.NewReg(vir.IntClass)
	code := []vir.Instr{{Op: vir.IntConst, Dst: count}}
	pending := int64(0)
	settle := func() {
		if pending > 0 {
			code = append(code, vir.Instr{Op: vir.IntAdd, Dst: count, Args: [3]vir.Reg{count}, Imm: pending})
		}
		pending = 0
	}
	publish := vir.Instr{Op: vir.IntStore, Mem: counter, Args: [3]vir.Reg{count}, Imm: 8}
	for _, in := range k.Code {
		if in.Op != vir.Bind {
			pending++
		}
		switch {
		case in.Op == vir.BranchNone:
			settle()
			code = append(code, vir.Instr{Op: vir.Jump, Label: in.Label})
		case in.Op == vir.Poll:
			settle()
			code = append(code, publish, in)
		case in.Op == vir.Bind || in.Op.Jumps():
			settle()
			code = append(code, in)
		case k.Classes[in.Dst] == vir.IntClass || in.Op == vir.IntStore:
			code = append(code, in)
		}
	}
	settle()
	code = append(code, publish)
	k.Code = code
	return counter.Disp
}

// countInstructions returns the most instructions that one entry into a kernel runs, and those of the whole call.
func countInstructions(t *testing.T, c largeCall, target *vir.Target) (most, total int64) {
	compiled, err := compiler.Compile("plan.ir", c.plan(), compiler.Options{})
	require.NoError(t, err)
	var kernels []rt.Kernel
	for _, g := range compiled.Funcs[0].Fused.Groups {
		k := compiler.Lower(g, target)
		offset := counting(k)
		code := portable.Compile(k)
		kernels = append(kernels, rt.Kernel{BlockBytes: code.BlockBytes, LaunchConfig: g.Launch, Code: func(block *uint64) {
			counter := (*int64)(unsafe.Add(unsafe.Pointer(block), offset))
			before := scalar.Choose(controlWords(block)[rt.ResumeWord] == 0, 0, *counter)
			code.Run(block)
			most, total = max(most, *counter-before), total+*counter-before
		}})
	}
	f, err := execute.New(compiled.Funcs[0], kernels, execute.Options{Threads: 1})
	require.NoError(t, err)
	_, err = f.Run(t.Context(), zeros(c.args)...)
	require.NoError(t, err)
	return most, total
}

func TestNoEntryIntoAKernelGrowsWithTheShape(t *testing.T) {
	if testenv.Emulated() || testenv.Race() {
		t.Skip("the counts are the same on any host, and slow to take on this one")
	}
	const limit = 700_000 // instructions, of which a processor runs three or so in a cycle
	for _, c := range largeCalls {
		t.Run(c.name, func(t *testing.T) {
			for _, target := range []*vir.Target{vir.AVX2, vir.NEON} {
				most, total := countInstructions(t, c, target)
				require.Less(t, most, int64(limit), target.Name)
				require.Greater(t, total, int64(2*limit), "%s: the call is too small to tell", target.Name)
			}
		})
	}
}
