package vmathtest

import (
	"math"
	"runtime"
	"testing"
	"unsafe"

	"github.com/opcc/opcc/internal/data/scalar"
	"github.com/opcc/opcc/internal/ir/vir"
	"github.com/opcc/opcc/internal/runtime/rt"
	"github.com/opcc/opcc/internal/testing/virtest"
)

// emitter writes a function. One of a single argument ignores y.
type emitter func(b *vir.Builder, x, y vir.Vec) vir.Vec

// Machine is a way to run the kernels of one target.
type Machine struct {
	Name    string
	Target  *vir.Target
	Compile virtest.Compiler
}

// Interpreter returns the machine that interprets a target.
func Interpreter(target *vir.Target) Machine { return Machine{target.Name, target, virtest.Interpret} }

// The arguments of a test's kernel.
const (
	resultArg = iota
	xArg
	yArg
	bytesArg
	numArgs
)

// kernelOf applies a function to arrays of the stored type, a bundle of so many vectors at a time.
func kernelOf(emit emitter, target *vir.Target, elem, stored vir.Elem, bundle int) *vir.Kernel {
	b := vir.NewBuilder(target, elem, numArgs, 1)
	read, write, step := b.Load, b.Store, b.Lanes()*stored.Size()
	if stored != elem {
		read, write = b.LoadWiden, b.StoreNarrow
	}
	b.For(vir.N(0), b.IntArg(bytesArg), vir.N(bundle*step), func(at vir.Int) {
		place := func(arg, i int) vir.Addr { return b.At(b.IntArg(arg), at, vir.N(i*step)) }
		load := func(arg int) (v vir.Vec) {
			for i := range bundle {
				v = append(v, read(place(arg, i), vir.AllLanes)...)
			}
			return v
		}
		result := emit(b, load(xArg), load(yArg))
		for i := range bundle {
			write(place(resultArg, i), result.At(i), vir.AllLanes)
		}
	})
	return b.Finish()
}

// wholeBundles is a number of elements that bundles of 1 to 4 vectors divide on every target.
const wholeBundles = 12 * 16

// compile returns a function that computes in elem, over arrays whose length is a multiple of the bundle's.
func compile[T scalar.Float](t *testing.T, m Machine, emit emitter, elem vir.Elem, bundle int) func(result, x, y []T) {
	code, blockBytes := m.Compile(t, kernelOf(emit, m.Target, elem, elemOf[T](), bundle))
	block := make([]uint64, (blockBytes+2*vir.BlockAlign)/8)
	block = block[-rt.Address(block)%vir.BlockAlign/8:]
	return func(result, x, y []T) {
		args := block[vir.ArgsOffset/8:]
		args[resultArg], args[xArg], args[yArg] = rt.Address(result), rt.Address(x), rt.Address(y)
		args[bytesArg] = uint64(len(x) * elemOf[T]().Size())
		block[vir.FuelOffset/8] = rt.UnlimitedFuel
		code(&block[0])
		runtime.KeepAlive([][]T{result, x, y})
	}
}

func elemOf[T scalar.Float]() vir.Elem { return vir.Elem(unsafe.Sizeof(T(0)) / 8) }

// point is the arguments of one call.
type point struct{ x, y float64 }

// evaluate returns a function's value at each point.
func (m Machine) evaluate(t *testing.T, emit emitter, elem vir.Elem, bundle int, points []point) []float64 {
	if elem == vir.F32 {
		return evaluateAs[float32](t, m, emit, bundle, points)
	}
	return evaluateAs[float64](t, m, emit, bundle, points)
}

func evaluateAs[T scalar.Float](t *testing.T, m Machine, emit emitter, bundle int, points []point) []float64 {
	padded := (len(points)/wholeBundles + 1) * wholeBundles
	result, x, y := make([]T, padded), make([]T, padded), make([]T, padded)
	for i, p := range points {
		x[i], y[i] = T(p.x), T(p.y)
	}
	compile[T](t, m, emit, elemOf[T](), bundle)(result, x, y)
	values := make([]float64, len(points))
	for i := range values {
		values[i] = float64(result[i])
	}
	return values
}

func rounded(elem vir.Elem, x float64) float64 { return elem.ValueOf(elem.BitsOf(x)) }

// same reports whether two results are both NaN or have equal bits.
func same(a, b float64) bool {
	return math.Float64bits(a) == math.Float64bits(b) || math.IsNaN(a) && math.IsNaN(b)
}
