package randplan

import (
	"fmt"
	"math/rand/v2"
	"slices"
	"strings"

	"pgregory.net/rapid"

	"github.com/opcc/opcc/tensor"
)

// variable is a parameter, a statement's result, or a literal.
type variable struct {
	shape
	name       string
	elem       tensor.Type
	unused     bool // no statement reads it yet, so it must become a result
	multiplied bool // it comes from a matrix product
}

func (v *variable) String() string { return v.name }

// builder writes one function.
type builder struct {
	*rand.Rand
	features  Features
	salt      uint64
	sizes     []size
	factors   map[size][]size // of the sizes that a reshape has merged
	elems     []tensor.Type   // that parameters may have
	scope     []*variable
	named     int // statements' results so far
	depth     int // of blocks
	params    []string
	constants strings.Builder // statements that come before the body
	body      strings.Builder
	result    Case
}

func newBuilder(t *rapid.T, features Features) *builder {
	return &builder{
		features: features,
		elems:    rapid.SampledFrom([][]tensor.Type{{tensor.Float32}, {tensor.Float64}, {tensor.Float32, tensor.Float64}}).Draw(t, "types"),
		sizes:    drawSizes(t, features),
		factors:  map[size][]size{},
		salt:     rapid.Uint64().Draw(t, "salt"),
		result:   Case{Name: "f", Sizes: map[string]int{}},
	}
}

func (b *builder) has(f Features) bool { return b.features&f == f }

func (b *builder) oneIn(n int) bool { return b.IntN(n) == 0 }

func pick[T any](b *builder, choices ...T) T { return choices[b.IntN(len(choices))] }

// step adds one operation, on the latest matrix more often than not.
func (b *builder) step(seed uint64) {
	b.Rand = rand.New(rand.NewPCG(b.salt, seed))
	matrices := b.visible(func(v *variable) bool { return !v.isScalar() })
	switch {
	case len(matrices) == 0 && b.has(Tensors) && !b.oneIn(5) && (!b.has(Opcodes) || b.oneIn(2)): // most opcodes take matrices alone
		b.apply(b.param(b.anyStack()), false)
	case len(matrices) == 0:
		s := matrix(b.sizes[0], pick(b, b.sizes[1], b.sizes[1], b.sizes[1], b.sizes[0], one))
		if !b.fits(s) {
			s.cols = literal(3)
		}
		b.apply(b.param(s), false)
	case b.oneIn(3):
		b.apply(pick(b, matrices...), false)
	default:
		b.apply(matrices[len(matrices)-1], false)
	}
}

func (b *builder) visible(keep func(*variable) bool) []*variable {
	return slices.DeleteFunc(slices.Clone(b.scope), func(v *variable) bool { return !keep(v) })
}

// operand returns a variable of the shape: mostly one that exists, else a new parameter.
func (b *builder) operand(s shape) *variable {
	if found := b.visible(func(v *variable) bool { return v.shape == s }); len(found) > 0 && !b.oneIn(4) {
		return pick(b, found[len(found)-1], pick(b, found...))
	}
	return b.param(s)
}

// broadcastOperand returns an operand that broadcasts to the shape of the matrix x.
func (b *builder) broadcastOperand(x *variable) *variable {
	if x.isStack() && b.oneIn(2) {
		return b.operand(b.narrowed(x.shape))
	}
	switch b.IntN(8) {
	case 0:
		return &variable{name: pick(b, "0", "1", "2", "3", "0.5", "0.1", "1.75", "(-1)", "(-0.3)")}
	case 1:
		return b.operand(pick(b, shape{}, shape{}, shape{}, matrix(one, one)))
	case 2, 3:
		return b.operand(x.of(x.rows, one))
	case 4:
		return b.operand(x.of(one, x.cols))
	}
	return b.operand(x.shape)
}

// param returns a new input: a parameter, or now and then a constant.
func (b *builder) param(s shape) *variable {
	if b.has(Constants) && s.isLiteral() && s.cells() <= maxConstantCells && !b.oneIn(3) {
		return b.constant(s)
	}
	v := &variable{shape: s, name: fmt.Sprintf("p%d", len(b.params)+1), elem: pick(b, b.elems...)}
	sparse := b.has(Sparse) && !s.isCell() && !s.isStack() && b.oneIn(2)
	declared := b.typeOf(s, v.elem)
	if sparse {
		declared = "sparse " + declared
	}
	b.params = append(b.params, v.name+": "+declared)
	b.result.params = append(b.result.params, v.name)
	b.result.Args = append(b.result.Args, b.argument(s, v.elem, sparse))
	for _, named := range b.sizes {
		if !named.isLiteral() && slices.Contains(s.sizes(), named) {
			b.result.Sizes[named.text] = named.value
		}
	}
	b.scope = append(b.scope, v)
	return v
}

func (b *builder) constant(s shape) *variable {
	b.named++
	v := &variable{shape: s, name: fmt.Sprintf("c%d", b.named), elem: pick(b, b.elems...)}
	value := b.argument(s, v.elem, false)
	cells := strings.Trim(fmt.Sprint(value.Cells), "[]")
	text := fmt.Sprintf("matrix('%s', %d, %d)", cells, value.Rows, value.Cols)
	if s.isScalar() {
		text = "as.scalar(" + text + ")"
	} else if s.isStack() {
		text = fmt.Sprintf("reshape(matrix('%s', %d, 1), [%s])", cells, s.cells(), list(s.sizes()))
	}
	fmt.Fprintf(&b.constants, "  %v = %v(%s)\n", v, v.elem, text)
	b.scope = append(b.scope, v)
	return v
}

func (b *builder) typeOf(s shape, elem tensor.Type) string {
	switch {
	case s.isScalar():
		return elem.String()
	case s.cols == one && !s.isStack() && b.oneIn(2):
		return fmt.Sprintf("%v[%v]", elem, s.rows)
	}
	return fmt.Sprintf("%v[%s]", elem, list(s.sizes()))
}

// resultType is typeOf, but with Tensors it may leave sizes open, and add or drop a leading axis of size 1.
func (b *builder) resultType(v *variable) string {
	if !b.has(Tensors) || v.isScalar() || !b.oneIn(3) {
		return b.typeOf(v.shape, v.elem)
	}
	sizes := v.sizes()
	if v.leading[0] == one {
		sizes = sizes[1:]
	} else if len(sizes) < maxRank && b.oneIn(4) {
		sizes = slices.Insert(sizes, 0, one)
	}
	for axis := range sizes {
		if b.oneIn(2) {
			sizes[axis].text = "?"
		}
	}
	return fmt.Sprintf("%v[%s]", v.elem, list(sizes))
}

// line writes a line of the body. The variables among args count as used.
func (b *builder) line(format string, args ...any) {
	for _, arg := range args {
		if v, ok := arg.(*variable); ok {
			v.unused = false
		}
	}
	fmt.Fprintf(&b.body, strings.Repeat("  ", b.depth+1)+format+"\n", args...)
}

// define assigns a formula to a new variable, whose type follows from the variables among args.
func (b *builder) define(s shape, formula string, args ...any) *variable {
	b.named++
	v := &variable{shape: s, name: fmt.Sprintf("v%d", b.named), unused: true}
	var ofMatrices, ofScalars tensor.Type
	for _, arg := range args {
		if operand, ok := arg.(*variable); ok {
			if operand.isScalar() {
				ofScalars = max(ofScalars, operand.elem)
			} else {
				ofMatrices = max(ofMatrices, operand.elem)
			}
			v.multiplied = v.multiplied || operand.multiplied
		}
	}
	if v.elem = ofMatrices; v.elem == tensor.Invalid {
		v.elem = ofScalars
	}
	b.line(v.name+" = "+formula, args...)
	b.scope = append(b.scope, v)
	return v
}

func (b *builder) convert(x *variable, elem tensor.Type) *variable {
	if x.elem == elem {
		return x
	}
	v := b.define(x.shape, "%v(%v)", elem, x)
	v.elem = elem
	return v
}

// finish makes a result of each value that nothing reads, and now and then of one that something reads.
func (b *builder) finish() Case {
	var results []string
	for _, v := range b.scope {
		if v.unused || v.name[0] == 'v' && b.oneIn(12) {
			results = append(results, v.name+": "+b.resultType(v))
		}
	}
	b.result.afterName = fmt.Sprintf("(%s) -> (%s) {\n%s%s}\n", strings.Join(b.params, ", "), strings.Join(results, ", "), &b.constants, &b.body)
	return b.result
}
