package typetest

import (
	"fmt"
	"maps"
	"math"
	"math/big"
	"math/rand/v2"
	"slices"
	"strings"

	"github.com/opcc/opcc/tensor"
)

// value is a variable of a plan. A scalar is a 1 x 1 matrix.
type value struct {
	name       string
	rows, cols size
	tensor.Tensor
}

// size is a number of rows or columns, as the plan writes it.
type size struct {
	text string
	n    int
}

var one = size{"1", 1}

type generator struct {
	*rand.Rand
	Case
	data    *rand.Rand // makes the cells, so that one plan can have several sets of arguments
	stacked bool       // the plan has a batch axis, of which this case is one matrix
	layouts []layout   // by argument
	sizes   []size
	values  []value
	params  []string
	body    strings.Builder
}

// Random returns a plan of a few operations on matrices of mixed types. Its floats are only converted, moved,
// compared and selected, so that every result is exact.
func Random(seed uint64) Case { return generate(seed, 0, false).Case }

// layout says where an argument of a stacked plan has its batch axis.
type layout uint8

const (
	batchFirst layout = iota
	batchSecond
	noBatch
)

// Stacked is [Random] for tensors of three axes.
func Stacked(seed uint64) Case {
	var matrices []*generator
	for i := range 1 + seed%3 {
		matrices = append(matrices, generate(seed, i, true))
	}
	stack := func(l layout, of func(*generator) tensor.Tensor) tensor.Tensor {
		first := of(matrices[0])
		runs, shape := 1, []int{len(matrices), first.Rows(), first.Cols()}
		switch l {
		case noBatch:
			return first
		case batchSecond:
			runs, shape[0], shape[1] = shape[1], shape[1], shape[0]
		}
		var memory []byte
		for run, bytes := 0, len(first.Bytes())/runs; run < runs; run++ {
			for _, g := range matrices {
				memory = append(memory, of(g).Bytes()[run*bytes:][:bytes]...)
			}
		}
		return tensor.FromBytes(first.Type(), memory, shape...)
	}
	c := Case{Source: matrices[0].Source}
	for i, l := range matrices[0].layouts {
		c.Args = append(c.Args, stack(l, func(g *generator) tensor.Tensor { return g.Args[i] }))
	}
	for i := range matrices[0].Want {
		c.Want = append(c.Want, stack(batchFirst, func(g *generator) tensor.Tensor { return g.Want[i] }))
	}
	return c
}

func generate(seed, dataSeed uint64, stacked bool) *generator {
	g := &generator{Rand: rand.New(rand.NewPCG(seed, math.MaxUint64)), data: rand.New(rand.NewPCG(seed, dataSeed)), stacked: stacked}
	for _, name := range []string{"n", "d"} {
		n := 1 + g.IntN(pick(g, []int{4, 20, 70}))
		g.sizes = append(g.sizes, pick(g, []size{{name, n}, {fmt.Sprint(n), n}}))
	}
	g.param(pick(g, integers), g.sizes[0], g.sizes[1])
	operations := []func(){g.convert, g.arithmetic, g.arithmetic, g.arithmetic, g.unary, g.compare, g.choose, g.reduce, g.scan, g.product, g.move, g.move}
	for range 1 + g.IntN(8) {
		pick(g, operations)()
	}
	var results []string
	for i, v := range g.values {
		if i == len(g.values)-1 || g.IntN(5) == 0 {
			v.Tensor = convert(v.Tensor, pick(g, []tensor.Type{v.Type(), v.Type(), pick(g, all)}))
			results = append(results, fmt.Sprintf("r%d: %s", i, g.declare(&v, batchFirst)))
			g.Want = append(g.Want, v.Tensor)
			fmt.Fprintf(&g.body, "  r%d = %s\n", i, v.name)
		}
	}
	g.Source = fmt.Sprintf("func f(%s) -> (%s) {\n%s}", strings.Join(g.params, ", "), strings.Join(results, ", "), &g.body)
	return g
}

func pick[T any](g *generator, from []T) T { return from[g.IntN(len(from))] }

// declare returns the type of a parameter or a result, and makes it a scalar if it can be one.
func (g *generator) declare(v *value, l layout) string {
	sizes := []string{v.rows.text, v.cols.text}
	if g.stacked && l != noBatch {
		sizes = slices.Insert(sizes, int(l), "b")
	} else if v.rows == one && v.cols == one && v.Type() != tensor.Bool {
		v.Tensor = v.Reshape()
		return v.Type().String()
	}
	return fmt.Sprintf("%v[%s]", v.Type(), strings.Join(sizes, ", "))
}

func (g *generator) param(t tensor.Type, rows, cols size) value {
	l := pick(g, []layout{batchFirst, batchSecond})
	v := g.pass(sample(g.data, t, rows.n, cols.n), rows, cols, l)
	if g.stacked && l == batchSecond {
		return g.define(v.Tensor, rows, cols, "permute(%s, [2, 1, 3])", v.name)
	}
	g.values = append(g.values, v)
	return v
}

func (g *generator) pass(cells tensor.Tensor, rows, cols size, l layout) value {
	v := value{fmt.Sprint("p", len(g.Args)), rows, cols, cells}
	arg := v
	g.params = append(g.params, v.name+": "+g.declare(&arg, l))
	g.Args, g.layouts = append(g.Args, arg.Tensor), append(g.layouts, l)
	return v
}

func (g *generator) define(cells tensor.Tensor, rows, cols size, format string, args ...any) value {
	v := value{fmt.Sprint("v", len(g.values)), rows, cols, cells}
	fmt.Fprintf(&g.body, "  %s = %s\n", v.name, fmt.Sprintf(format, args...))
	g.values = append(g.values, v)
	return v
}

// recent returns a value, most often the last.
func (g *generator) recent() value {
	return pick(g, g.values[len(g.values)-1-g.IntN(len(g.values))*g.IntN(2):])
}

func (g *generator) as(x value, t tensor.Type) value {
	return g.define(convert(x.Tensor, t), x.rows, x.cols, "%v(%s)", t, x.name)
}

func (g *generator) convert() { g.as(g.recent(), pick(g, all)) }

// integer returns a recent value, converted if it is no integer.
func (g *generator) integer() value {
	x := g.recent()
	if !x.Type().IsInteger() {
		return g.as(x, pick(g, integers))
	}
	return x
}

// partner returns an integer that broadcasts with x, and the narrowest type that holds both.
func (g *generator) partner(x value) (value, tensor.Type) {
	for {
		t := pick(g, []tensor.Type{x.Type(), pick(g, integers)})
		holds := func(both, t tensor.Type) bool {
			return both == t || both.Size() > t.Size() && (both.IsSigned() || !t.IsSigned())
		}
		if i := slices.IndexFunc(integers, func(both tensor.Type) bool { return holds(both, x.Type()) && holds(both, t) }); i >= 0 {
			both := integers[i]
			if !x.Type().IsSigned() && !t.IsSigned() {
				both = max(x.Type(), t)
			}
			return g.param(t, pick(g, []size{x.rows, x.rows, one}), pick(g, []size{x.cols, x.cols, one})), both
		}
	}
}

// cell returns the cells of x, which it broadcasts.
func cell(x value) func(i, j int) *big.Int {
	cells := exact(x.Tensor)
	return func(i, j int) *big.Int { return cells[i%x.rows.n*x.cols.n+j%x.cols.n] }
}

func lesser(_, x, y *big.Int) *big.Int  { return slices.MinFunc([]*big.Int{x, y}, (*big.Int).Cmp) }
func greater(_, x, y *big.Int) *big.Int { return slices.MaxFunc([]*big.Int{x, y}, (*big.Int).Cmp) }

type operation = func(z, x, y *big.Int) *big.Int

var arithmetic = map[string]operation{
	"%s + %s": (*big.Int).Add, "%s - %s": (*big.Int).Sub, "%s * %s": (*big.Int).Mul,
	"%s %%/%% %s": (*big.Int).Quo, "%s %%%% %s": (*big.Int).Rem, "min(%s, %s)": lesser, "max(%s, %s)": greater,
	"bitwAnd(%s, %s)": (*big.Int).And, "bitwOr(%s, %s)": (*big.Int).Or, "bitwXor(%s, %s)": (*big.Int).Xor,
	"bitwShiftL(%s, bitwAnd(%s, 79))":  func(z, x, y *big.Int) *big.Int { return z.Lsh(x, masked(y, 79)) },
	"bitwShiftR(%s, bitwAnd(%s, 119))": func(z, x, y *big.Int) *big.Int { return z.Rsh(x, masked(y, 119)) },
}

// masked returns a count of bits to shift by, which may be past any width.
func masked(count *big.Int, mask int64) uint {
	return uint(new(big.Int).And(count, big.NewInt(mask)).Uint64())
}

func pickKey[T any](g *generator, m map[string]T) string { return pick(g, slices.Sorted(maps.Keys(m))) }

func (g *generator) arithmetic() {
	x, format := g.integer(), pickKey(g, arithmetic)
	y, t := g.partner(x)
	if strings.Contains(format, "%%") {
		divisor := cell(y)
		y = g.define(wrapped(y.Type(), y.rows.n, y.cols.n, func(i, j int) *big.Int {
			return pickIf(divisor(i, j).Sign() == 0, big.NewInt(3), divisor(i, j))
		}), y.rows, y.cols, "%s + (%[1]s == 0) + (%[1]s == 0) + (%[1]s == 0)", y.name)
	}
	a, b := cell(x), cell(y)
	cells := wrapped(t, x.rows.n, x.cols.n, func(i, j int) *big.Int { return arithmetic[format](new(big.Int), a(i, j), b(i, j)) })
	g.define(cells, x.rows, x.cols, format, x.name, y.name)
}

func pickIf[T any](holds bool, yes, no T) T {
	if holds {
		return yes
	}
	return no
}

func (g *generator) unary() {
	functions := map[string]func(z, x *big.Int) *big.Int{
		"-%s": (*big.Int).Neg, "abs(%s)": (*big.Int).Abs, "round(%s)": (*big.Int).Set,
		"bitwShiftL(%s, 5)":  func(z, x *big.Int) *big.Int { return z.Lsh(x, 5) },
		"bitwShiftR(%s, 12)": func(z, x *big.Int) *big.Int { return z.Rsh(x, 12) },
		"sign(%s)":           func(z, x *big.Int) *big.Int { return z.SetInt64(int64(x.Sign())) },
		"%s * 1001":          func(z, x *big.Int) *big.Int { return z.Mul(x, big.NewInt(1001)) },
	}
	x, format := g.integer(), pickKey(g, functions)
	a := cell(x)
	g.define(wrapped(x.Type(), x.rows.n, x.cols.n, func(i, j int) *big.Int { return functions[format](new(big.Int), a(i, j)) }), x.rows, x.cols, format, x.name)
}

func (g *generator) compare() {
	outcomes := map[string][]int{"<": {-1}, "<=": {-1, 0}, "==": {0}, "!=": {-1, 1}, ">": {1}, ">=": {0, 1}}
	x, operator := g.integer(), pickKey(g, outcomes)
	y, _ := g.partner(x)
	if n := pick(g, []int64{0, 5, 200, 70000, math.MaxInt32}); g.IntN(3) == 0 {
		y = value{fmt.Sprint(n), one, one, tensor.Scalar(n)}
	}
	a, b := cell(x), cell(y)
	g.define(wrapped(tensor.Bool, x.rows.n, x.cols.n, func(i, j int) *big.Int {
		return big.NewInt(pickIf[int64](slices.Contains(outcomes[operator], a(i, j).Cmp(b(i, j))), 1, 0))
	}), x.rows, x.cols, "%s %s %s", x.name, operator, y.name)
}

// choose selects by a condition of any type.
func (g *generator) choose() {
	test := g.recent()
	x := g.param(pick(g, integers), test.rows, test.cols)
	y, t := g.partner(x)
	holds, a, b := tensor.Cells[bool](convert(test.Tensor, tensor.Bool)), cell(x), cell(y)
	cells := wrapped(t, x.rows.n, x.cols.n, func(i, j int) *big.Int { return pickIf(holds[i*x.cols.n+j], a(i, j), b(i, j)) })
	g.define(cells, x.rows, x.cols, "ifelse(%s, %s, %s)", test.name, x.name, y.name)
}

// accumulator returns the type of a sum or a product.
func accumulator(t tensor.Type) tensor.Type { return pickIf(t == tensor.Uint64, t, tensor.Int64) }

// fold combines the cells of a rectangle.
func fold(op operation, cell func(i, j int) *big.Int, top, bottom, left, right int) (total *big.Int) {
	for i := top; i < bottom; i++ {
		for j := left; j < right; j++ {
			if total == nil {
				total = cell(i, j)
			} else if total = op(new(big.Int), total, cell(i, j)); total.BitLen() > 256 {
				total = new(big.Int).And(total, new(big.Int).SetUint64(math.MaxUint64))
			}
		}
	}
	return total
}

var reductions = map[string]operation{"Sum": (*big.Int).Add, "Prod": (*big.Int).Mul, "Min": lesser, "Max": greater}

func (g *generator) reduction() (x value, name string, t tensor.Type) {
	x, name = g.integer(), pickKey(g, reductions)
	return x, name, pickIf(name[0] == 'M', x.Type(), accumulator(x.Type()))
}

func (g *generator) reduce() {
	x, name, t := g.reduction()
	rows, cols, spelling := one, one, strings.ToLower(name)
	switch g.IntN(3) {
	case 0:
		rows, spelling = x.rows, "row"+name+"s"
	case 1:
		cols, spelling = x.cols, "col"+name+"s"
	}
	a := cell(x)
	g.define(wrapped(t, rows.n, cols.n, func(i, j int) *big.Int {
		return fold(reductions[name], a, i, i+1+x.rows.n-rows.n, j, j+1+x.cols.n-cols.n)
	}), rows, cols, "%s(%s%s)", spelling, x.name, pickIf(g.stacked && spelling == strings.ToLower(name), ", axis=[2, 3]", ""))
}

func (g *generator) scan() {
	x, name, t := g.reduction()
	a := cell(x)
	cells := wrapped(t, x.rows.n, x.cols.n, func(i, j int) *big.Int { return fold(reductions[name], a, 0, i+1, j, j+1) })
	g.define(cells, x.rows, x.cols, "cum%s(%s)", strings.ToLower(name), x.name)
}

func (g *generator) product() {
	x, cols := g.integer(), pick(g, append(g.sizes, one))
	t := pickIf(x.Type() == tensor.Uint64, x.Type(), pick(g, integers[:len(integers)-1]))
	var y value
	if g.IntN(2) == 0 {
		y = g.param(t, x.cols, cols)
	} else {
		y = g.transposed(g.param(t, cols, x.cols))
	}
	a, b := cell(x), cell(y)
	g.define(wrapped(accumulator(t), x.rows.n, cols.n, func(i, j int) *big.Int {
		return fold((*big.Int).Add, func(k, _ int) *big.Int { return new(big.Int).Mul(a(i, k), b(k, j)) }, 0, x.cols.n, 0, 1)
	}), x.rows, cols, "%s %%*%% %s", x.name, y.name)
}

// moved returns a matrix whose cells are those of others.
func moved(t tensor.Type, rows, cols size, from func(i, j int) (x value, row, col int)) tensor.Tensor {
	memory := tensor.Of(make([]uint8, rows.n*cols.n), rows.n, cols.n).Convert(t).Bytes()
	for k := range rows.n * cols.n {
		x, i, j := from(k/cols.n, k%cols.n)
		copy(memory[k*t.Size():][:t.Size()], x.Bytes()[(i*x.cols.n+j)*t.Size():])
	}
	return tensor.FromBytes(t, memory, rows.n, cols.n)
}

func (g *generator) transposed(x value) value {
	return g.define(moved(x.Type(), x.cols, x.rows, func(i, j int) (value, int, int) { return x, j, i }), x.cols, x.rows, "t(%s)", x.name)
}

func (g *generator) move() {
	x := g.recent()
	if x.rows == one && x.cols == one || g.IntN(3) == 0 {
		x = g.param(pick(g, all), g.sizes[0], g.sizes[1])
	}
	define := func(rows, cols size, from func(i, j int) (value, int, int), format string, args ...any) {
		g.define(moved(x.Type(), rows, cols, from), rows, cols, strings.Replace(format, "[%", pickIf(g.stacked, "[, %", "[%"), 1), args...)
	}
	twice := func(s size) size { return size{"2 * " + s.text, 2 * s.n} }
	first, row := g.IntN(x.cols.n), g.IntN(x.rows.n)
	width := 1 + g.IntN(x.cols.n-first)
	switch cols := (size{fmt.Sprint(width), width}); g.IntN(7) {
	case 0:
		g.transposed(x)
	case 1:
		define(x.rows, twice(x.cols), func(i, j int) (value, int, int) { return x, i, j % x.cols.n }, "cbind(%s, %s)", x.name, x.name)
	case 2:
		define(twice(x.rows), x.cols, func(i, j int) (value, int, int) { return x, i % x.rows.n, j }, "rbind(%s, %s)", x.name, x.name)
	case 3:
		define(x.rows, cols, func(i, j int) (value, int, int) { return x, i, first + j }, "%s[%s, %d:%d]", x.name, "", first+1, first+width)
	case 4:
		define(one, cols, func(_, j int) (value, int, int) { return x, row, first + j }, "%s[%d, %d:%d]", x.name, row+1, first+1, first+width)
	case 5:
		y := g.param(x.Type(), one, cols)
		define(x.rows, x.cols, func(i, j int) (value, int, int) {
			if i == row && first <= j && j < first+width {
				return y, 0, j - first
			}
			return x, i, j
		}, "%s; v%d[%d, %d:%d] = %s", x.name, len(g.values), row+1, first+1, first+width, y.name)
	default:
		rows := []int{row, 0, min(x.rows.n, math.MaxInt8) - 1}
		rows[0] %= math.MaxInt8
		list := g.pass(wrapped(pick(g, integers), 3, 1, func(i, _ int) *big.Int { return big.NewInt(int64(rows[i] + 1)) }), size{"3", 3}, one, noBatch)
		define(list.rows, x.cols, func(i, j int) (value, int, int) { return x, rows[i], j }, "%s[%s, ]", x.name, list.name)
	}
}
