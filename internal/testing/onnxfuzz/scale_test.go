package onnxfuzz

import (
	"fmt"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"

	"github.com/opcc/opcc/compiler"
	"github.com/opcc/opcc/internal/testing/onnxtest"
	"github.com/opcc/opcc/internal/testing/plantest"
)

// repeat joins n copies of a text, in which # is the number of the copy, from 1, and ^ that of the one before.
func repeat(n int, text, separator string) string {
	copies := make([]string, n)
	for i := range copies {
		copies[i] = strings.NewReplacer("#", fmt.Sprint(i+1), "^", fmt.Sprint(i)).Replace(text)
	}
	return strings.Join(copies, separator)
}

// chain returns a model of n steps from x0 to the output.
func chain(inputs, step string) func(n int) string {
	return func(n int) string { return fmt.Sprintf("(%s) => (x%d) { %s }", inputs, n, repeat(n, step, "\n")) }
}

// nested returns a model of n graphs, each inside the one before.
func nested(inputs, open, innermost, end string) func(n int) string {
	return func(n int) string {
		return fmt.Sprintf("(%s) => (y) { %s %s %s }", inputs, repeat(n, open, "\n"), strings.ReplaceAll(innermost, "#", fmt.Sprint(n)), repeat(n, end, "\n"))
	}
}

// growing has models that might take more than linear work, each for any n.
var growing = map[string]func(n int) string{
	"cells":      chain("float[n] x0", "x# = Neg(Abs(x^))"),
	"diamonds":   chain("float[n] x0", "x# = Add(x^, x^)"),
	"integers":   chain("int64[2] x0", "x# = Mul(x^, Add(x^, x^))"),
	"sizes":      chain("float[n] x0", "x# = Slice(x^, [1], [-1])"),
	"strides":    chain("float[n] x0", "x# = Slice(Pad(x^, [1, 2]), [-1], [-99], [0], [-2])"),
	"doubling":   chain("float[n] x0", "x# = Concat<axis=0>(x^, x^)"),
	"squares":    chain("float[n] x0", "x# = Slice(x^, [0], Mul(Shape(x^), Shape(x^)))"),
	"reshapes":   chain("float[n, m] x0", "x# = Transpose(Reshape(x^, [-1, 2]))"),
	"pools":      chain("float[1, 1, h, w] x0", "x# = MaxPool<kernel_shape=[2, 2], strides=[2, 2], auto_pad=\"SAME_UPPER\">(x^)"),
	"selections": chain("float[n] x0", "x# = Compress(x^, Less(x^, 1.0))"),
	"stretches":  chain("float[n] x0, float[m] w", "x# = Add(Slice(x^, [1], [99]), w)"),
	"constants":  chain("float[n] x0", "x# = Add(x^, ReduceSum(Range(0.0, #.0, 1.0)))"),
	"branches":   chain("float[n] x0, bool c", "x# = If<then_branch = () => (a) { a = Neg(x^) }, else_branch = () => (a) { a = Abs(x^) }>(c)"),
	"forks": chain("float[n] x0", `x# = Reshape(If<then_branch = () => (a) { a = Unsqueeze(x^, [0]) }, else_branch = () => (a) { a = Neg(x^) }>(
		Less(ReduceSum(x^), #.0)), [-1])`),
	"squeezes": chain("float[n, m] x0", `p# = Slice(x^, [#], [9999], [1]) x# = Concat<axis=1>(x^, Unsqueeze(
		If<then_branch = () => (a) { a = Squeeze(p#, [1]) }, else_branch = () => (a) { a = Identity(p#) }>(Equal(Shape<start=1>(p#), [1])), [1]))`),
	"sequences": func(n int) string {
		return fmt.Sprintf("(float[n] x, int64 i) => (y) { s0 = SequenceEmpty() %s y = SequenceAt(s%d, i) }", repeat(n, "s# = SequenceInsert(s^, x)", "\n"), n)
	},
	"inputs": func(n int) string {
		return fmt.Sprintf("(%s) => (y) { y = Sum(%s) }", repeat(n, "float[?] x#", ","), repeat(n, "x#", ","))
	},
	"outputs": func(n int) string {
		return fmt.Sprintf("(float[n] x) => (%s) { %[1]s = Split<num_outputs=%d>(x) }", repeat(n, "y#", ","), n)
	},
	"parts": func(n int) string {
		return fmt.Sprintf("(%s) => (y) { y = Concat<axis=1>(%s) }", repeat(n, "float[?, ?] x#", ","), repeat(n, "x#", ","))
	},
	"factors": func(n int) string {
		return fmt.Sprintf(`(float[n, n] x) => (y) { y = Einsum<equation="%s->ij">(%s) }`, repeat(n, "ij", ","), repeat(n, "x", ","))
	},
	"carried": func(n int) string {
		return fmt.Sprintf("(float[2] x, int64 m) => (y1) { %s = Loop<body = (i, c, %s) => (c, a0, %s) { a0 = Concat<axis=0>(a1, x) }>(m, , x, %s) }",
			repeat(n, "y#", ","), repeat(n+1, "a#", ","), repeat(n, "a#", ","), repeat(n, "x", ","))
	},
	"nested loops": nested("float[2] x0, int64 m", "y = Loop<body = (i, c, z#) => (c, y) { x# = Concat<axis=0>(z#, z#)", "y = Neg(x#)", "}>(m, , float[2] {1})"),
	"nested ifs": nested("float[n] x0", "x# = Neg(x^) c# = Less(ReduceSum(x#), #.0) t# = Abs(x#) y = If<else_branch = () => (t#) {}, then_branch = () => (y) {",
		"y = Neg(x#)", "}>(Less(ReduceSum(x0), 1.0))"),
	"nested faults": nested("float[n] x0, bool b", "y = If<else_branch = () => (e) { e = MatMul(x0, 1.0) }, then_branch = () => (y) {", "y = Neg(x0)", "}>(Less(ReduceSum(x0), 1.0))"),
	"nested maps":   nested("float[n] x0", "s = SequenceConstruct(x^, x^) y = SequenceAt(SequenceMap<body = (x#) => (y) {", "y = Neg(x#)", "}>(s), 0)"),
}

// TestWorkGrowsSlowly bounds the operations that are built, since a test cannot rely on time.
func TestWorkGrowsSlowly(t *testing.T) {
	plantest.NeedSpeed(t)
	for name, model := range growing {
		_, err := compiler.CompileModel("large.onnx", onnxtest.Bytes(model(30)), compiler.Options{MaxNodes: 50_000})
		if name == "forks" || name == "nested maps" { // every path through these is built
			assert.ErrorContains(t, err, "past the limit of 50000 operations", name)
		} else {
			assert.NoError(t, err, name)
		}
	}
}
