package virtest

import (
	"math/rand/v2"
	"slices"

	"github.com/opcc/opcc/internal/ir/vir"
)

// cells is the number of vectors in a random kernel's input, and in the part of its output that it works in.
const cells = 16

// generator writes a random kernel. The values in scope stay live to the end of their construct, so their number,
// which the seed picks, sets the pressure on the registers.
type generator struct {
	*writer
	*rand.Rand
	operations   []operation
	source, work vir.Addr
	scope
}

type scope struct {
	vectors, vectorVars []vir.Vec
	ints, intVars       []vir.Int
	masks               []vir.Mask
}

func writeRandom(w *writer, seed uint64) {
	g := &generator{writer: w, Rand: rand.New(rand.NewPCG(seed, 0)), operations: operations(w.Target(), w.Elem())}
	g.source, g.work = w.input(0), w.output(cells*max(8, w.VectorBytes()))
	for range cells * w.Lanes() {
		w.input(w.Elem().Size(), g.element())
	}
	g.ints, g.vectors = []vir.Int{w.unknown(5)}, []vir.Vec{w.Load(g.source, vir.AllLanes)}
	g.masks = []vir.Mask{g.newMask()}
	for range 1 + g.IntN(1+int(seed%4)*15) {
		g.vectorVars = append(g.vectorVars, w.Var(g.leaf(), 1))
	}
	for range 1 + g.IntN(1+int(seed%3)*18) {
		g.intVars = append(g.intVars, w.IntVar(g.newInt()))
	}
	g.vectors, g.ints = append(g.vectors, g.vectorVars...), append(g.ints, g.intVars...)
	g.statements(40+g.IntN(80), 0)
	for _, v := range g.vectors {
		w.put(w.canonicalNaN(v))
	}
	for _, m := range g.masks {
		w.put(w.truth(m))
	}
	w.OutputBytes += w.OutputBytes % 8
	for _, x := range g.ints {
		w.IntStore(w.output(8), x, 8)
	}
}

func pick[T any](g *generator, from []T) T { return from[g.IntN(len(from))] }

func (g *generator) element() uint64 {
	if g.IntN(24) == 0 {
		return pick(g, edgeBits(g.Elem()))
	}
	return g.Elem().BitsOf(float64(g.IntN(4001)-2000) / 512)
}

// address returns one of the cells from first on.
func (g *generator) address(first vir.Addr) vir.Addr {
	if g.IntN(2) == 0 {
		first = g.Offset(first, g.IntMul(g.IntAnd(pick(g, g.ints), vir.N(cells/2-1)), vir.N(g.VectorBytes())))
	}
	return g.Offset(first, vir.N(g.IntN(cells/2)*g.VectorBytes()))
}

func (g *generator) part() vir.ActiveLanes {
	switch g.IntN(6) {
	case 0:
		return g.FirstLanes(vir.N(1 + g.IntN(g.Lanes())))
	case 1:
		return g.FirstLanes(g.IntAdd(g.IntAnd(pick(g, g.ints), vir.N(g.Lanes()-1)), vir.N(1)))
	}
	return vir.AllLanes
}

func (g *generator) leaf() vir.Vec {
	switch g.IntN(8) {
	case 0, 1:
		return g.Bits(g.element())
	case 2:
		return g.Broadcast(g.address(g.source))
	case 3:
		return g.Splat(pick(g, g.ints))
	case 4:
		return g.Load(g.address(g.work), g.part())
	}
	return g.Load(g.address(g.source), g.part())
}

func (g *generator) operand() vir.Vec {
	if g.IntN(4) == 0 {
		return g.leaf()
	}
	return pick(g, g.vectors)
}

// newVector applies a random operation, with first among its operands.
func (g *generator) newVector(first vir.Vec) vir.Vec {
	if g.IntN(8) == 0 {
		return g.Select(pick(g, g.masks), g.operand(), first)
	}
	const arithmetic = 9 // so many at the head of the list, which real kernels are full of
	op := pick(g, pick(g, [][]operation{g.operations, g.operations[:arithmetic]}))
	x := []vir.Vec{first, g.operand(), g.operand()}[:op.arity]
	g.Shuffle(len(x), func(i, j int) { x[i], x[j] = x[j], x[i] })
	for i := 0; op.kind == inspects && i < len(x); i++ {
		x[i] = g.canonicalNaN(x[i])
	}
	result := op.apply(g.writer, x)
	if g.IntN(3) == 0 { // or else NaN would soon be all there is
		return g.Select(g.Compare(result, vir.Equal, result), result, g.operand())
	}
	return result
}

func (g *generator) newInt() vir.Int {
	y := pick(g, []vir.Int{pick(g, g.ints), vir.N(pick(g, intEdges))})
	return pick(g, intOperations)(g.Builder, pick(g, g.ints), y)
}

func (g *generator) newMask() vir.Mask {
	return g.Compare(g.operand(), vir.Cond(g.IntN(int(vir.Greater)+1)), g.operand())
}

func (g *generator) statements(n, depth int) {
	for range n {
		switch choice := g.IntN(20); {
		case choice < 5:
			g.vectors = append(g.vectors, g.newVector(g.operand()))
		case choice < 10:
			v := pick(g, g.vectorVars)
			g.Set(v, g.newVector(pick(g, []vir.Vec{v, v, g.operand()})))
		case choice == 10:
			g.Set(pick(g, g.vectorVars), g.operand())
		case choice == 11:
			g.ints = append(g.ints, g.newInt())
		case choice == 12:
			g.SetInt(pick(g, g.intVars), g.newInt())
		case choice == 13:
			g.masks = append(g.masks, g.newMask())
		case choice < 16:
			g.Store(g.address(g.work), g.canonicalNaN(g.operand()), g.part())
		case choice == 16:
			g.Poll(vir.N(2 + g.IntN(9)))
		case depth < 3:
			g.construct(depth + 1)
		}
	}
}

func (g *generator) construct(depth int) {
	body := func(counters ...vir.Int) {
		outer := g.scope
		g.ints = slices.Concat(g.ints, counters)
		g.statements(1+g.IntN(24/depth), depth)
		for _, v := range g.vectors[len(outer.vectors):] {
			g.Set(g.vectorVars[0], g.BitsAdd(g.canonicalNaN(g.vectorVars[0]), g.canonicalNaN(v)))
		}
		g.scope = outer
	}
	plain := func() { body() }
	test := pick(g, g.ints).Is(vir.Cond(g.IntN(int(vir.Greater)+1)), g.newInt())
	switch g.IntN(8) {
	case 0:
		g.If(test, plain)
	case 1:
		g.IfElse(test, plain, plain)
	case 2:
		g.IfAnyUnlikely(pick(g, g.masks), plain)
	case 3:
		g.Scope(plain)
	default:
		rounds := pick(g, []vir.Int{vir.N(2 + g.IntN(2)), g.IntAnd(pick(g, g.ints), vir.N(3))})
		g.For(vir.N(0), rounds, vir.N(1), func(i vir.Int) { body(i) })
	}
}
