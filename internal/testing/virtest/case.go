package virtest

import (
	"encoding/binary"
	"fmt"
	"math"

	"github.com/opcc/opcc/internal/ir/vir"
	"github.com/opcc/opcc/internal/testing/testenv"
)

// Case is a kernel with its operands. Its arguments are the addresses of the input and of the output, then Args.
// Its output is defined to the bit: it never holds a NaN as arithmetic made it.
type Case struct {
	Name        string
	Kernel      *vir.Kernel
	Input       []byte
	OutputBytes int
	Args        []uint64
}

// Cases returns new copies of the cases for a target, for both element types. OPCC_LONG=1 adds many random ones.
func Cases(target *vir.Target) []Case {
	seeds := 24
	if testenv.Long() {
		seeds = 1000
	}
	var all []Case
	for _, elem := range []vir.Elem{vir.F32, vir.F64} {
		s := &suite{target: target, elem: elem}
		s.vectorCases()
		s.intCases()
		s.memoryCases()
		s.narrowCases()
		for seed := range seeds {
			s.add(fmt.Sprint("random", seed), func(w *writer) { writeRandom(w, uint64(seed)) })
		}
		all = append(all, s.cases...)
	}
	return all
}

// suite gathers the cases for one target and element type.
type suite struct {
	target *vir.Target
	elem   vir.Elem
	cases  []Case
}

// maxArgs bounds Case.Args.
const maxArgs = 32

func (s *suite) add(name string, write func(w *writer)) {
	b := vir.NewBuilder(s.target, s.elem, 2+maxArgs, 1)
	w := &writer{Builder: b, Case: Case{Name: s.elem.String() + "/" + name}, in: b.IntArg(0), out: b.IntArg(1)}
	write(w)
	w.Kernel = b.Finish()
	s.cases = append(s.cases, w.Case)
}

func (s *suite) has(op vir.Op) bool { return (&vir.Kernel{Target: s.target, Elem: s.elem}).Has(op) }

// writer builds a case: the kernel, and along with it the operands.
type writer struct {
	*vir.Builder
	Case
	in, out vir.Int
}

// arg passes a word, which the builder then cannot know, and returns the argument's number.
func (w *writer) arg(word uint64) int {
	w.Args = append(w.Args, word)
	return 1 + len(w.Args)
}

func (w *writer) unknown(n int) vir.Int { return w.IntArg(w.arg(uint64(n))) }

// input appends elements of the given size to the input, and returns their address.
func (w *writer) input(size int, elements ...uint64) vir.Addr {
	at := w.At(w.in, vir.N(len(w.Input)))
	for _, bits := range elements {
		switch size {
		case 1:
			w.Input = append(w.Input, byte(bits))
		case 2:
			w.Input = binary.NativeEndian.AppendUint16(w.Input, uint16(bits))
		case 4:
			w.Input = binary.NativeEndian.AppendUint32(w.Input, uint32(bits))
		default:
			w.Input = binary.NativeEndian.AppendUint64(w.Input, bits)
		}
	}
	return at
}

// output extends the output, and returns the address of the new part.
func (w *writer) output(bytes int) vir.Addr {
	at := w.At(w.out, vir.N(w.OutputBytes))
	w.OutputBytes += bytes
	return at
}

func (w *writer) put(v vir.Vec) {
	for i := range v {
		w.Store(w.output(w.VectorBytes()), v.At(i), vir.AllLanes)
	}
}

// canonicalNaN replaces any NaN with one of fixed bits, since processors differ in the NaNs that they make.
func (w *writer) canonicalNaN(v vir.Vec) vir.Vec {
	return w.Select(w.Compare(v, vir.Equal, v), v, w.Const(math.NaN()))
}

func (w *writer) truth(m vir.Mask) vir.Vec { return w.Select(m, w.Const(1), w.Const(2)) }

// counting returns the bits of 1, 2, ..., n.
func counting(elem vir.Elem, n int) []uint64 {
	elements := make([]uint64, n)
	for i := range elements {
		elements[i] = elem.BitsOf(float64(i + 1))
	}
	return elements
}

// edgeBits returns the bits of 32 elements at which operations tend to go wrong.
func edgeBits(elem vir.Elem) []uint64 {
	sign, one, infinity := elem.BitsOf(math.Copysign(0, -1)), elem.BitsOf(1), elem.BitsOf(math.Inf(1))
	leastNormal := infinity & -infinity
	lastHalf := elem.BitsOf(float64(leastNormal) - 0.5) // the greatest number that is no integer
	var edges []uint64
	for _, bits := range []uint64{
		0, one, one + 1, infinity, infinity + leastNormal/2, 1, infinity - 1, elem.BitsOf(1.5),
		elem.BitsOf(0.5), one - 1, infinity + 1, leastNormal - 1, leastNormal, elem.BitsOf(2.5), lastHalf, elem.BitsOf(130.3),
	} {
		edges = append(edges, bits, bits|sign)
	}
	return edges
}
