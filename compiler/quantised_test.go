package compiler_test

import (
	"fmt"
	"math"
	"slices"
	"strings"
	"testing"

	"github.com/stretchr/testify/require"
	"pgregory.net/rapid"

	"github.com/opcc/opcc/compiler"
	"github.com/opcc/opcc/internal/ir/graph"
	"github.com/opcc/opcc/internal/ir/vir"
	"github.com/opcc/opcc/internal/testing/onnxtest"
	"github.com/opcc/opcc/internal/testing/plantest"
	"github.com/opcc/opcc/tensor"
)

// computes reports whether a kernel of the program has a node that satisfies a test.
func computes(p *compiler.Program, test func(*graph.Node) bool) bool {
	for _, g := range p.Funcs[len(p.Funcs)-1].Fused.Groups {
		if slices.ContainsFunc(g.Nodes, test) {
			return true
		}
	}
	return false
}

func isByteMatMul(n *graph.Node) bool { return n.Op == graph.ByteMatMul }

// quantisedModel is a model under construction, with its twin in the operators that the evaluator has.
type quantisedModel struct {
	t                         *rapid.T
	inputs, constants, values []string
}

func pick[T any](m *quantisedModel, label string, choices ...T) T {
	return rapid.SampledFrom(choices).Draw(m.t, label)
}

// tensor declares an input or a constant. An input's first size is dynamic, and so are all if dynamic is set.
func (m *quantisedModel) tensor(name, elem string, isInput, dynamic bool, cells string, sizes ...int) {
	spell := func(sizes []string) string {
		if len(sizes) == 0 {
			return elem
		}
		return elem + "[" + strings.Join(sizes, ", ") + "]"
	}
	list := strings.Fields(strings.Trim(fmt.Sprint(sizes), "[]"))
	cells = strings.Replace(cells, ")", fmt.Sprintf(", %d)", rapid.IntRange(1, 999).Draw(m.t, "seed")), 1)
	if !isInput {
		m.constants = append(m.constants, fmt.Sprintf("%s %s = %s", spell(list), name, cells))
		return
	}
	m.values = append(m.values, spell(list)+" "+cells)
	for i := range list {
		if i == 0 || dynamic {
			list[i] = "?"
		}
	}
	m.inputs = append(m.inputs, spell(list)+" "+name)
}

// bytes declares i8 or u8 cells, with their zero points.
func (m *quantisedModel) bytes(name string, isInput, dynamic bool, zeros []int, sizes ...int) {
	elem, all := pick(m, "type", "int8", "uint8"), "random(0, 255)"
	// Weights seldom saturate, or else often do.
	centre, some := 128, pick(m, "range", 127, 66, 65, 20)
	if elem == "int8" {
		centre, all = 0, "random(-128, 127)"
	}
	cells := fmt.Sprintf("random(%d, %d)", centre-some-1, centre+some)
	if isInput {
		cells = all
	}
	m.tensor(name, elem, isInput, dynamic, cells, sizes...)
	m.tensor(name+"z", elem, zeros == nil && pick(m, "zero is an input", false, true), false, pick(m, "zero", all, fmt.Sprintf("{%d}", centre)), zeros...)
}

func (m *quantisedModel) judge(body, simpler string, want func(*graph.Node) bool) {
	header := fmt.Sprintf("<opset: 21, com.microsoft: 1> (%s) => (Y) <%s>", strings.Join(m.inputs, ", "), strings.Join(append(m.constants, "float unused = {0}"), ", "))
	p, err := compiler.CompileModel("m.onnx", onnxtest.Bytes(header+"{"+body+"}"), compiler.Options{})
	require.NoError(m.t, err)
	require.True(m.t, computes(p, want), "the kernels are not those for quantised cells in %s { %s }", header, body)
	unknown := onnxtest.JudgeByOn(m.t, plantest.DotEngines(), header, body, simpler, strings.Join(m.values, ", "))
	require.Less(m.t, unknown, 30, "the evaluator cannot judge a sum that cancels, but those must be rare")
}

func checkModels(t *testing.T, draw func(m *quantisedModel)) {
	t.Parallel()
	rapid.Check(t, func(t *rapid.T) { draw(&quantisedModel{t: t}) })
}

func centred(name, to string) string {
	return fmt.Sprintf("Sub(Cast<to=%[2]s>(%[1]s), Cast<to=%[2]s>(%[1]sz))", name, to)
}

func TestProductsOfBytesAreExact(t *testing.T) {
	checkModels(t, func(m *quantisedModel) {
		rows, depth, cols := pick(m, "rows", 1, 2, 7, 13), pick(m, "depth", 8, 9, 30, 64, 67, 1030), pick(m, "cols", 2, 16, 17, 70, 130)
		isInput, b := pick(m, "B is an input", false, false, true), "B"
		m.bytes("A", true, isInput && pick(m, "dynamic", false, true), nil, append(pick(m, "batch", nil, []int{2}), rows, depth)...)
		if zeros := pick(m, "zeros", nil, []int{cols}); pick(m, "transposed", false, true) {
			m.bytes("B", isInput, false, zeros, cols, depth)
			b = "Transpose(B)"
		} else {
			m.bytes("B", isInput, false, zeros, depth, cols)
		}
		m.judge("Y = MatMulInteger(A, "+b+", Az, Bz)",
			"Y = MatMul("+centred("A", "int32")+", Sub(Cast<to=int32>("+b+"), Cast<to=int32>(Bz)))", isByteMatMul)
	})
}

func TestConvolutionsOfBytes(t *testing.T) {
	checkModels(t, func(m *quantisedModel) {
		channels, filters, taps := pick(m, "channels", 3, 8, 18), pick(m, "filters", 8, 19), pick(m, "taps", 1, 3)
		window := fmt.Sprintf("<strides=[%d, 1], pads=[%d, 0, %[2]d, 1]>", pick(m, "stride", 1, 2), pick(m, "pad", 0, 1))
		m.bytes("X", true, false, nil, pick(m, "images", 1, 2), max(channels, 9-taps*taps), 5, 4)
		m.bytes("F", false, false, pick(m, "zeros", []int{1}, []int{filters}), filters, max(channels, 9-taps*taps), taps, taps)
		weights := "Sub(Cast<to=%[1]s>(F), Reshape(Cast<to=%[1]s>(Fz), [-1, 1, 1, 1]))"
		if pick(m, "integer", false, true) {
			m.judge("Y = Cast<to=double>(ConvInteger"+window+"(X, F, Xz, Fz))",
				"Y = Conv"+window+"("+centred("X", "double")+", "+fmt.Sprintf(weights, "double")+")", isByteMatMul)
			return
		}
		m.tensor("S", "float", false, false, "random(0.5, 2)", filters)
		m.judge("Y = Conv"+window+"(DequantizeLinear(X, 0.3, Xz), DequantizeLinear<axis=0>(F, S, Expand(Fz, Shape(S))))",
			"Y = Conv"+window+"(Mul("+centred("X", "float")+", 0.3), Mul("+fmt.Sprintf(weights, "float")+", Reshape(S, [-1, 1, 1, 1])))", isByteMatMul)
	})
}

// The scales are powers of two, so that the evaluator can tell how every tie is rounded.
func TestActivationsStayBytesBetweenLayers(t *testing.T) {
	checkModels(t, func(m *quantisedModel) {
		channels := pick(m, "channels", 8, 21)
		m.tensor("X", "float", true, false, "random(-9, 9)", 1, channels, 6, 7)
		m.tensor("F", "int8", false, false, "random(-128, 127)", channels, channels, 1, 1)
		m.tensor("D", "int8", false, false, "random(-128, 127)", channels, 1, 3, 3)
		elem, zero, low := "uint8", pick(m, "zero", 0, 7, 128), 0
		if pick(m, "signed", false, true) {
			elem, zero, low = "int8", zero-128, -128
		}
		const layers = `A = q(X, 0.0625)
			B = q(Conv(A, w(F)), 0.25)
			C = q(Conv<group=%d, pads=[1, 1, 1, 1]>(B, w(D)), 0.5)
			Y = MaxPool<kernel_shape=[2, 2]>(q(Add(C, A), 0.5))`
		spell := func(q, w string) string {
			body := strings.NewReplacer("q(", "local.Q(", "w(", "local.W(").Replace(fmt.Sprintf(layers, channels))
			return fmt.Sprintf("%s } local.Q(x, s) => (y) { y = %s } local.W(x) => (y) { y = %s ", body, q, w)
		}
		z := fmt.Sprintf("%s {%d}", elem, zero)
		m.judge(spell("DequantizeLinear(QuantizeLinear(x, s, "+z+"), s, "+z+")", "DequantizeLinear(x, 0.0078125)"),
			spell(fmt.Sprintf("Mul(Clip(Round(Div(x, s)), %d.0, %d.0), s)", low-zero, low+255-zero), "Mul(Cast<to=float>(x), 0.0078125)"),
			func(n *graph.Node) bool { return n.Op == graph.DepthwiseNHWC && n.Args[0].Type.Elem.Size() == 1 })
	})
}

func TestWeightsInBlocks(t *testing.T) {
	checkModels(t, func(m *quantisedModel) {
		rows, cols, block, blocks := pick(m, "rows", 1, 3, 13), pick(m, "cols", 5, 16, 70), pick(m, "block", 16, 32, 128), pick(m, "blocks", 1, 2, 5, 17)
		bits, accuracy, depth := pick(m, "bits", 4, 4, 8), pick(m, "accuracy", 0, 4), block*blocks
		// Each block of A has a cell of 127, so that rounding it to 8 bits changes nothing.
		m.tensor("Q", "int8", true, false, "random(-127, 127)", rows, blocks, block-1)
		m.tensor("B", "uint8", false, false, "random(0, 255)", cols, blocks, block*bits/8)
		m.tensor("S", "float", false, false, "random(-2, 2)", cols, blocks)
		zeros, zero := "", fmt.Sprintf("%d.0", 1<<(bits-1))
		if pick(m, "own zeros", false, true) {
			m.tensor("Z", "uint8", false, false, fmt.Sprintf("random(0, %d)", 1<<bits-1), cols, blocks, 1)
			zeros, zero = ", Cast<to=float>(Z)", "Cast<to=float>(Z)"
		}
		cells := "Cast<to=float>(B)"
		if bits == 4 {
			cells = "Reshape(Cast<to=float>(Concat<axis=3>(Unsqueeze(Mod(B, uint8 {16}), [3]), Unsqueeze(Div(B, uint8 {16}), [3]))), [0, 0, -1])"
		}
		a := fmt.Sprintf("A = Reshape(Pad(Cast<to=float>(Q), [0, 0, 0, 0, 0, 1], 127.0), [-1, %d])\n", depth)
		m.judge(a+fmt.Sprintf("Y = com.microsoft.MatMulNBits<K=%d, N=%d, bits=%d, block_size=%d, accuracy_level=%d>(A, B, S%s)", depth, cols, bits, block, accuracy, zeros),
			a+fmt.Sprintf("Y = MatMul(A, Transpose(Reshape(Mul(Sub(%s, %s), Unsqueeze(S, [2])), [0, -1])))", cells, zero),
			func(n *graph.Node) bool {
				return blocks == 1 && n.Op.IsMatMul() || n.Op == graph.BlockMatMul && n.MultipliesBytes() == (accuracy == 4) && n.WeightBlocks().Bits == bits
			})
	})
}

func TestNarrowWeightsAreReadAsTheyAreStored(t *testing.T) {
	checkModels(t, func(m *quantisedModel) {
		rows, depth, cols := pick(m, "rows", 1, 2, 7), pick(m, "depth", 96, 288), pick(m, "cols", 50, 64, 200)
		m.tensor("A", "float", true, false, "random(-2, 2)", rows, depth)
		isNarrow := func(n *graph.Node) bool {
			return n.Op == graph.BlockMatMul || n.Op == graph.MatMul && (n.Args[1].IsWidening() || n.Args[1].Op == graph.Transpose && n.Args[1].Args[0].IsWidening())
		}
		elem := pick(m, "type", "float16", "bfloat16", "int8", "uint8", "int4", "uint4")
		cells := map[string]string{"int8": "random(-128, 127)", "uint8": "random(0, 255)", "int4": "random(-8, 7)", "uint4": "random(0, 15)"}[elem]
		if cells == "" {
			m.tensor("B", elem, false, false, "random(-2, 2)", cols, depth)
			m.judge("Y = Gemm<transB=1>(A, Cast<to=float>(B))", "Y = Gemm<transB=1>(A, Cast<to=float>(B))", isNarrow)
			return
		}
		m.tensor("B", elem, false, false, cells, depth, cols)
		zero, attributes, sizes, each := pick(m, "zero", cells, "{0}"), "axis=1", []int{cols}, "%s"
		if pick(m, "in blocks", false, true) {
			attributes, sizes = "axis=0, block_size=32", []int{depth / 32, cols}
			each = fmt.Sprintf("Reshape(Expand(Unsqueeze(%%s, [1]), [1, 32, 1]), [%d, -1])", depth)
		}
		m.tensor("Z", elem, false, false, zero, sizes...)
		m.tensor("S", "float", false, false, "random(-2, 2)", sizes...)
		m.judge("Y = MatMul(A, DequantizeLinear<"+attributes+">(B, S, Z))",
			fmt.Sprintf("Y = MatMul(A, Mul(Sub(Cast<to=float>(B), "+each+"), "+each+"))", "Cast<to=float>(Z)", "S"), isNarrow)
	})
}

func TestExtremeBytesDoNotSaturate(t *testing.T) {
	t.Parallel()
	for _, c := range []struct {
		left, right string
		x, y        int
	}{{"u8", "i8", 255, 127}, {"u8", "i8", 255, -128}, {"i8", "i8", -128, -128}, {"u8", "u8", 255, 255}} {
		// The last is too long for its sums to fit in an i32.
		for _, terms := range []int{64, 140_000} {
			filled := func(elem string, value, rows, cols int) tensor.Tensor {
				return tensor.Of(slices.Repeat([]int{value}, rows*cols), rows, cols).Convert(map[string]tensor.Type{"i8": tensor.Int8, "u8": tensor.Uint8}[elem])
			}
			plan := fmt.Sprintf(`func f(X: %s[m, k], Y: %s[k, n], X64: %[1]s[m, 64]) -> (P: i64[m, n], Q: i64[m, 20]) {
				P = X %%*%% Y
				Q = X64 %%*%% %[2]s(matrix(%d, 64, 20)) }`, c.left, c.right, c.y)
			for _, e := range plantest.DotEngines() {
				if terms > 64 && e.Interpreted {
					continue
				}
				got := e.Compile(t, plan).Run(t, filled(c.left, c.x, 2, terms), filled(c.right, c.y, terms, 3), filled(c.left, c.x, 2, 64))
				require.Equal(t, slices.Repeat([]int64{int64(terms * c.x * c.y)}, 6), tensor.Cells[int64](got[0]), "%v on %v", c, e)
				require.Equal(t, slices.Repeat([]int64{int64(64 * c.x * c.y)}, 40), tensor.Cells[int64](got[1]), "%v on %v", c, e)
			}
			p, err := compiler.Compile("p.ir", plan, compiler.Options{})
			require.NoError(t, err)
			require.True(t, computes(p, isByteMatMul))
		}
	}
}

// Small weights but for a few pairs, in the first step, the last and one in a later block, take AVX2's saturating form.
func TestRareSaturatingStepsAreMended(t *testing.T) {
	t.Parallel()
	const depth, cols = 1100, 40
	weights := slices.Repeat([]string{"3"}, depth*cols)
	for _, at := range [][3]int{{0, 0, 127}, {2, 17, -128}, {600, 17, 65}, {602, 31, 127}, {depth - 2, cols - 1, -65}} {
		weights[at[0]*cols+at[1]], weights[(at[0]+1)*cols+at[1]] = fmt.Sprint(at[2]), fmt.Sprint(at[2])
	}
	header := fmt.Sprintf("(uint8[m, %d] A) => (Y) <int8[%[1]d, %d] B = {%s}>", depth, cols, strings.Join(weights, ", "))
	p, err := compiler.CompileModel("m.onnx", onnxtest.Bytes(header+"{ Y = MatMulInteger(A, B) }"), compiler.Options{})
	require.NoError(t, err)
	require.True(t, computes(p, func(n *graph.Node) bool { return n.Op == graph.ByteMatMul && len(n.Args) > graph.SaturatingStepsArg }))
	require.Zero(t, onnxtest.JudgeByOn(t, plantest.DotEngines(), header, "Y = MatMulInteger(A, B)", "Y = MatMul(Cast<to=int32>(A), Cast<to=int32>(B))",
		"uint8[13, 1100] random(250, 255)", "uint8[1, 1100] {255}"))
}

// Quantising has code of its own, which must give what rounding, adding and converting do one by one.
func TestQuantisingGivesTheCellsOfItsSteps(t *testing.T) {
	t.Parallel()
	nan, inf := float32(math.NaN()), float32(math.Inf(1))
	x := tensor.Of([]float32{nan, inf, -inf, 0.5, 1.5, -0.3, -0.5, -2.5, 126.5, 127.5, 254.5, 255.5, -128.5, -135.5, 3e9, -3e9, 1 << 22}, 17, 1)
	for _, elem := range []string{"u8", "i8"} {
		plan := fmt.Sprintf(`func f(x: f32[n], z: %s) -> (a: %[1]s[n], b: %[1]s[n], c: %[1]s[n], d: f32[n], e: f32[n]) {
			a = %[1]s(rint(x)); b = %[1]s(rint(x) + 7); c = %[1]s(rint(x) + f32(z))
			d = f32(a); e = f32(i32(b) - 7) }`, elem)
		zero := tensor.Scalar(101).Convert(map[string]tensor.Type{"i8": tensor.Int8, "u8": tensor.Uint8}[elem])
		want := plantest.Engine{Target: vir.AVX2, Interpreted: true, Unfused: true}.Compile(t, plan).Run(t, x, zero)
		for _, e := range plantest.Engines() {
			plantest.SameBits(t, want, e.Compile(t, plan).Run(t, x, zero), elem+" on "+e.String())
		}
	}
}

func TestThreadsAndDotProductsLeaveQuantisedResultsAlone(t *testing.T) {
	t.Parallel()
	plantest.NeedSpeed(t)
	file := onnxtest.Bytes(`<opset: 21, com.microsoft: 1> (float[m, 512] A) => (Y, Z)
		<int8[512, 330] B = random(-70, 70), uint8[330, 16, 16] W = random(0, 255), float[330, 16] S = random> {
		Y = com.microsoft.DynamicQuantizeMatMul(A, B, 0.01)
		Z = com.microsoft.MatMulNBits<K=512, N=330, block_size=32, accuracy_level=4>(A, W, S) }`)
	best := plantest.Native()[0]
	for _, a := range onnxtest.Tensors("float[1, 512] random, float[19, 512] random") {
		want := onnxtest.Compile(t, plantest.Engine{Target: best.Target, Interpreted: true}, file).Run(t, a)
		for best.Threads = 1; best.Threads < 4; best.Threads++ {
			plantest.SameBits(t, want, onnxtest.Compile(t, best, file).Run(t, a), best.String())
		}
	}
}

// A matrix of any width times one vector, from either side, reads its rows in place.
func TestNarrowMatricesTimesAVector(t *testing.T) {
	t.Parallel()
	rapid.Check(t, func(t *rapid.T) {
		types := rapid.SampledFrom([][2]tensor.Type{
			{tensor.Int8, tensor.Int8}, {tensor.Int8, tensor.Uint8}, {tensor.Uint8, tensor.Int8}, {tensor.Uint8, tensor.Uint8},
			{tensor.Int8, tensor.Float32}, {tensor.Float16, tensor.Float32}, {tensor.BFloat16, tensor.Float32}, {tensor.Float32, tensor.Float32},
		}).Draw(t, "types")
		rows, depth := rapid.IntRange(0, 70).Draw(t, "rows"), rapid.SampledFrom([]int{0, 1, 3, 4, 18, 64, 131}).Draw(t, "depth")
		cells := func(elem tensor.Type, rows, cols int) tensor.Tensor { // whole, so that sums of floats are exact too
			return tensor.Of(rapid.SliceOfN(rapid.IntRange(-128, 127), rows*cols, rows*cols).Draw(t, "cells"), rows, cols).Convert(elem)
		}
		x, q, want := cells(types[0], rows, depth), cells(types[1], 1, depth), make([]float64, rows)
		terms := q.Convert(tensor.Float64).Float64s()
		for i, cell := range x.Convert(tensor.Float64).Float64s() {
			want[i/depth] += cell * terms[i%depth]
		}
		plan := fmt.Sprintf(`func f(X: %v[n, d], Q: %v[b, d]) -> (Y: f64[n, b], Z: f64[b, n]) { Y = f64(X %%*%% t(Q)); Z = f64(Q %%*%% t(X)) }`, types[0], types[1])
		for _, e := range plantest.DotEngines() {
			for _, got := range e.Compile(t, plan).Run(t, x, q) {
				require.True(t, slices.Equal(want, got.Float64s()), "%v on %v: %v, not %v", types, e, got, want)
			}
		}
	})
}
