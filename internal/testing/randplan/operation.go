package randplan

import (
	"cmp"
	"slices"
	"strings"

	"github.com/opcc/opcc/internal/ir/graph"
)

// operation is one kind of step.
type operation struct {
	needs  Features
	weight int
	traits traits
	// write adds statements that read the matrix x, and returns their result.
	// It returns nil, having added nothing, if x does not suit it.
	write func(b *builder, x *variable) *variable
}

type traits uint8

const (
	keepsShape traits = 1 << iota
	takesStacks
)

func operations() []operation {
	return slices.Concat(opcodeOperations(), tensorOperations(), []operation{
		{Basic, 5, keepsShape | takesStacks, unary(basicUnary)},
		{Basic, 8, keepsShape | takesStacks, binary(arithmetic)},
		{Basic, 3, keepsShape | takesStacks, binary(logic)},
		{Basic, 1, keepsShape | takesStacks, (*builder).ifelse},
		{Basic, 3, keepsShape | takesStacks, (*builder).normalise},
		{Basic, 1, keepsShape | takesStacks, (*builder).scaleByScalars},
		{Basic, 1, keepsShape | takesStacks, (*builder).changeType},
		{Basic, 4, takesStacks, (*builder).aggregate},
		{Basic, 1, 0, (*builder).outer},
		{Basic, 2, takesStacks, (*builder).transpose},
		{Basic, 3, 0, (*builder).product},
		{Maths, 10, keepsShape | takesStacks, unary(mathsUnary)},
		{Maths, 1, keepsShape | takesStacks, binary([]formula{{text: "atan2(%[1]v, %[2]v)"}})},
		{Pressure, 6, keepsShape | takesStacks, (*builder).registerPressure},
		{Reorg, 4, takesStacks, (*builder).slice},
		{Reorg, 3, 0, (*builder).join},
		{Reorg, 2, 0, (*builder).reshape},
		{Reorg, 3, keepsShape | takesStacks, unary(columnwise)},
		{Reorg, 1, keepsShape | takesStacks, (*builder).overwrite},
		{Control, 3, keepsShape | takesStacks, (*builder).branch},
		{Control, 3, keepsShape | takesStacks, (*builder).forLoop},
		{Control, 2, keepsShape | takesStacks, (*builder).whileLoop},
		{Control | Reorg, 2, keepsShape, (*builder).rowLoop},
		{Sparse, 3, keepsShape, (*builder).sampledProduct},
		{Layers, 10, 0, (*builder).convOrPool},
		{Layers, 4, keepsShape, (*builder).perChannel},
		{Layers, 2, 0, (*builder).lstm},
		{Layers, 2, 0, (*builder).filter},
	})
}

// apply writes a random operation on the matrix x.
func (b *builder) apply(x *variable, keepShape bool) *variable {
	var urn []operation
	for _, op := range operations() {
		if b.has(op.needs) && (op.traits&keepsShape != 0 || !keepShape) && (op.traits&takesStacks != 0 || !x.isStack()) {
			for range op.weight {
				urn = append(urn, op)
			}
		}
	}
	for {
		if v := pick(b, urn...).write(b, x); v != nil {
			return v
		}
	}
}

// formula is a format with the operands as its arguments.
type formula struct {
	text string
	safe string // if not empty, a variant that stays in the domain, and away from poles and overflow
}

func (b *builder) formula(formulas []formula) string {
	f := pick(b, formulas...)
	if f.safe == "" || b.has(Special) && b.oneIn(2) {
		return f.text
	}
	return f.safe
}

var (
	basicUnary = []formula{
		{text: "-%v"}, {text: "abs(%v)"}, {text: "sign(%v)"}, {text: "!%v"}, {text: "%v^2"}, {text: "max(%v, 0)"},
		{text: "round(%v)"}, {text: "floor(%v)"}, {text: "ceil(%v)"}, {text: "tanh(%v)"}, {text: "sigmoid(%v)"},
		{"sqrt(%v)", "sqrt(abs(%v))"}, {"exp(%v)", "exp(min(%v, 3))"}, {"EXP(%v)", "EXP(-ABS(%v))"},
		{"log(%v)", "log(abs(%v) + 0.5)"}, {"%v^3", "tanh(%v)^3"}, {"1 / %v", "1 / (%v^2 + 1)"},
	}
	columnwise = []formula{
		{text: "cumsum(%v)"}, {text: "cummin(%v)"}, {text: "cummax(%v)"}, {text: "cumprod(1 + tanh(%v) / 8)"}, {text: "rev(%v)"},
	}
	arithmetic = []formula{
		{text: "%v + %v"}, {text: "%v - %v"}, {text: "%v * %v"}, {text: "max(%v, %v)"}, {text: "min(%v, %v)"},
		{text: "PLUS(%v, %v)"}, {text: "%[1]v * %[2]v + %[1]v"}, {text: "1 - %v * %v"},
		{"%v / %v", "%v / (abs(%v) + 0.5)"}, {"%v^%v", "(abs(%v) + 0.5)^tanh(%v)"},
		{"%v %%%% %v", "%v %%%% (abs(%v) + 0.5)"}, {"%v %%/%% %v", "%v %%/%% (abs(%v) + 0.5)"},
	}
	logic = []formula{
		{text: "%v < %v"}, {text: "%v <= %v"}, {text: "%v > %v"}, {text: "%v >= %v"}, {text: "%v == %v"}, {text: "%v != %v"},
		{text: "%v & %v"}, {text: "%v | %v"}, {text: "xor(%v, %v)"}, {text: "%[1]v * (%[1]v > %[2]v)"},
	}
)

// safeArguments keeps some maths functions within their domains, and away from overflow.
var safeArguments = map[graph.Op]string{
	graph.Asin: "0.9 * sin(%v)", graph.Acos: "0.9 * tanh(%v)", graph.Sinh: "2 * atan(%v)", graph.Cosh: "min(abs(%v), 3)",
	graph.Exp: "min(%v, 3)", graph.Expm1: "min(%v, 3)",
	graph.Log: "abs(%v) + 0.5", graph.Log1p: "abs(%v)", graph.Log2: "abs(%v) + 0.5", graph.Log10: "abs(%v) + 0.5",
}

// mathsUnary has a formula for every maths function of one argument.
var mathsUnary = func() (formulas []formula) {
	for op := range graph.Ops() {
		if name := strings.ToLower(op.String()); op.IsMaths() && op.Row().Arity == 1 {
			formulas = append(formulas, formula{name + "(%v)", name + "(" + cmp.Or(safeArguments[op], "%v") + ")"})
		}
	}
	return formulas
}()

func unary(formulas []formula) func(*builder, *variable) *variable {
	return func(b *builder, x *variable) *variable { return b.define(x.shape, b.formula(formulas), x) }
}

func binary(formulas []formula) func(*builder, *variable) *variable {
	return func(b *builder, x *variable) *variable {
		left, right := x, b.distinctOperand(x)
		if b.oneIn(3) {
			left, right = right, left
		}
		return b.define(x.shape, b.formula(formulas), left, right)
	}
}

// distinctOperand is broadcastOperand, but never x, since the reference evaluator cannot tell that two rounded values are the same.
func (b *builder) distinctOperand(x *variable) *variable {
	for {
		if y := b.broadcastOperand(x); y != x {
			return y
		}
	}
}

func (b *builder) ifelse(x *variable) *variable {
	condition := b.convert(b.operand(pick(b, x.shape, x.shape, matrix(x.rows, one), matrix(one, x.cols))), x.elem)
	return b.define(x.shape, pick(b, "ifelse(%v > 0, %v, %v)", "ifelse(%[1]v < 0.5, %[3]v, %[2]v)"), condition, x, b.broadcastOperand(x))
}

func (b *builder) aggregate(x *variable) *variable {
	kinds := [][3]string{
		{"max(%v)", "rowMaxs(%v)", "colMaxs(%v)"}, {"min(%v)", "rowMins(%v)", "colMins(%v)"},
		{"sum(%v)", "rowSums(%v)", "colSums(%v)"}, {"UAKP(%v)", "UARKP(%v)", "UACKP(%v)"},
		{"sum(%v^2)", "rowSums(%v^2)", "UACSQKP(%v)"}, {"mean(%v)", "rowMeans(%v)", "colMeans(%v)"},
	}
	if b.has(NoSums) {
		kinds = kinds[:2]
	}
	kind, axis := pick(b, kinds...), b.IntN(3)
	return b.define([]shape{{}, x.of(x.rows, one), x.of(one, x.cols)}[axis], kind[axis], x)
}

var normalisations = []string{"%v - %v", "%v * tanh(%v)", "%v / (abs(%v) + 1)"}

// normalise combines x with one of its own aggregates, as softmax does.
func (b *builder) normalise(x *variable) *variable {
	return b.define(x.shape, pick(b, normalisations...), x, b.aggregate(x))
}

// scaleByScalars does arithmetic on scalars alone, sizes among them.
func (b *builder) scaleByScalars(x *variable) *variable {
	formula := pick(b, "%v * 0.5 + 1", "tanh(%v)", "sqrt(abs(%v))", "max(%v, 0.25)", "%v / ("+strings.ReplaceAll(x.cols.text, "%", "%%")+" + 1)")
	return b.define(x.shape, "%v * %v", x, b.define(shape{}, formula, b.operand(shape{})))
}

func (b *builder) changeType(x *variable) *variable {
	if elem := pick(b, b.elems...); elem != x.elem {
		return b.convert(x, elem)
	}
	return nil
}

// outer broadcasts a column with a row.
func (b *builder) outer(x *variable) *variable {
	s := matrix(x.rows, pick(b, b.sizes...))
	other := matrix(one, s.cols)
	if x.cols != one {
		s = matrix(s.cols, x.cols)
		other = matrix(s.rows, one)
	}
	if x.rows != one && x.cols != one || !b.fits(s) {
		return nil
	}
	return b.define(s, b.formula(arithmetic), x, b.operand(other))
}

func (b *builder) transpose(x *variable) *variable {
	return b.define(x.of(x.cols, x.rows), "t(%v)", x)
}

// productForm is a product of two matrices, with the shapes of the second and of the result.
type productForm struct {
	formula       string
	other, result shape
}

// productForms lists the products of a matrix of x with one that brings the size far.
func productForms(x shape, far size) []productForm {
	return []productForm{
		{"%v %%*%% %v", matrix(x.cols, far), matrix(x.rows, far)},
		{"%v %%*%% t(%v)", matrix(far, x.cols), matrix(x.rows, far)},
		{"t(%v) %%*%% %v", matrix(x.rows, far), matrix(x.cols, far)},
		{"%[2]v %%*%% %[1]v", matrix(far, x.rows), matrix(far, x.cols)},
		{"t(%v) %%*%% t(%v)", matrix(far, x.rows), matrix(x.cols, far)},
	}
}

// product multiplies x, on either side, with either operand transposed or not.
func (b *builder) product(x *variable) *variable {
	far := pick(b, b.sizes[0], b.sizes[1], b.sizes[2], b.sizes[2], one)
	form := pick(b, productForms(x.shape, far)...)
	if !b.fits(form.other) || !b.fits(form.result) || x.cells()*far.value > maxMultiplies || b.reorderable(x) || b.has(NoSums) {
		return nil
	}
	v := b.define(form.result, form.formula, x, b.factor(form.other))
	v.multiplied = true
	return v
}

// reorderable reports whether a product with x may be reordered so that an infinity becomes NaN.
func (b *builder) reorderable(x *variable) bool { return b.has(Special) && x.multiplied }

func (b *builder) factor(s shape) *variable {
	if v := b.operand(s); !b.reorderable(v) {
		return v
	}
	return b.param(s)
}

// sampledProduct weights a product of thin factors by x, which need only visit the cells that x stores.
func (b *builder) sampledProduct(x *variable) *variable {
	rank := literal(1 + b.IntN(9))
	v := b.define(x.shape, pick(b, "%v * (%v %%*%% t(%v))", "%v * sigmoid(%v %%*%% t(%v))", "%v / (abs(%v %%*%% t(%v)) + 1)"),
		x, b.factor(matrix(x.rows, rank)), b.factor(matrix(x.cols, rank)))
	v.multiplied = true
	return v
}

// registerPressure makes more values than there are registers, and needs each again after it has used them all.
func (b *builder) registerPressure(x *variable) *variable {
	count := 12 + b.IntN(36)
	if count*x.cells() > 4*maxCells || b.depth > 0 {
		return nil
	}
	y := b.broadcastOperand(x)
	outside := len(b.scope)
	terms := make([]*variable, count)
	for i := range terms {
		terms[i] = b.define(x.shape, pick(b, "%v * %v + %v", "abs(%v - %v) - %v", "tanh(%v + %v) * %v"), x, float64(i+1)/16, y)
	}
	peak := terms[0]
	for _, term := range terms[1:] {
		peak = b.define(x.shape, "max(%v, %v)", peak, term)
	}
	v := peak
	for _, i := range b.Perm(count) {
		v = b.define(x.shape, "%v * 0.75 + abs(%v - %v)", v, terms[i], peak)
	}
	b.scope = append(b.scope[:outside], v)
	return v
}
