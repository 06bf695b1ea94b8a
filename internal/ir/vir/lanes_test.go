package vir_test

import (
	"math"
	"math/rand/v2"
	"runtime"
	"slices"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/opcc/opcc/internal/backend/portable"
	"github.com/opcc/opcc/internal/ir/vir"
	"github.com/opcc/opcc/internal/runtime/rt"
)

// shape is a target with an element type.
type shape struct {
	*testing.T
	target *vir.Target
	elem   vir.Elem
	lanes  int
}

func onEachShape(t *testing.T, test func(s shape)) {
	for _, target := range vir.Targets {
		for _, elem := range []vir.Elem{vir.F32, vir.F64} {
			t.Run(target.Name+"/"+elem.String(), func(t *testing.T) { test(shape{t, target, elem, target.Lanes(elem)}) })
		}
	}
}

// run interprets f on a bundle that holds the values, and returns the lanes of its result.
func (s shape) run(values []float64, f func(b *vir.Builder, x vir.Vec) vir.Vec) []float64 {
	b := vir.NewBuilder(s.target, s.elem, 1, 1)
	var x vir.Vec
	for row := range slices.Chunk(values, s.lanes) {
		bits := make([]uint64, s.lanes)
		for i := range bits {
			bits[i] = s.elem.BitsOf(row[i])
		}
		x = append(x, b.TableVec(bits)...)
	}
	y := f(b, x)
	for i := range y {
		b.Store(b.At(b.IntArg(0), vir.N(i*b.VectorBytes())), y.At(i), vir.AllLanes)
	}
	code := portable.Compile(finish(s.T, b))
	narrow, wide := make([]float32, len(y)*s.lanes), make([]float64, len(y)*s.lanes)
	block := make([]uint64, code.BlockBytes/8)
	block[vir.ArgsOffset/8] = [...]uint64{vir.F32: rt.Address(narrow), vir.F64: rt.Address(wide)}[s.elem]
	code.Run(&block[0])
	for i := 0; s.elem == vir.F32 && i < len(wide); i++ {
		wide[i] = float64(narrow[i])
	}
	runtime.KeepAlive(narrow)
	return wide
}

// square returns random values for as many vectors as there are lanes.
func (s shape) square() []float64 {
	random, values := rand.New(rand.NewPCG(1, 2)), make([]float64, s.lanes*s.lanes)
	for i := range values {
		values[i] = s.elem.ValueOf(s.elem.BitsOf(random.NormFloat64()))
	}
	return values
}

func TestMinAndMaxAreGos(t *testing.T) {
	edges := []float64{0, math.Copysign(0, -1), 1.5, -2, math.Inf(1), math.Inf(-1), math.NaN(), -math.NaN()}
	onEachShape(t, func(s shape) {
		for _, x := range edges {
			for _, y := range edges {
				values := slices.Concat(slices.Repeat([]float64{x}, s.lanes), slices.Repeat([]float64{y}, s.lanes))
				got := s.run(values, func(b *vir.Builder, v vir.Vec) vir.Vec {
					left, right := slices.Concat(v.At(0), v.At(0), b.Const(x)), slices.Concat(v.At(1), b.Const(y), v.At(1))
					var extremes vir.Vec
					for i := range left {
						extremes = slices.Concat(extremes, b.Min(left.At(i), right.At(i)), b.Max(left.At(i), right.At(i)))
					}
					return extremes
				})
				for i, z := range got {
					if want := [...]float64{min(x, y), max(x, y)}[i/s.lanes%2]; !math.IsNaN(want) || !math.IsNaN(z) {
						require.Equal(s, math.Float64bits(want), math.Float64bits(z), "case %d of %g and %g", i/s.lanes, x, y)
					}
				}
			}
		}
	})
}

func TestReductionsCombineEveryLaneInTheSameOrder(t *testing.T) {
	onEachShape(t, func(s shape) {
		values := s.square()
		across := s.run(values, func(b *vir.Builder, x vir.Vec) vir.Vec { return b.ReduceLanes(x, b.Add) })
		folded := s.run(values, func(b *vir.Builder, x vir.Vec) vir.Vec { return b.TransposeReduce(x.At, b.Add) })
		for i := range s.lanes {
			sum := 0.0
			for _, x := range values[i*s.lanes:][:s.lanes] {
				sum += x
			}
			require.InDelta(s, sum, folded[i], 1e-5)
			require.Equal(s, slices.Repeat(folded[i:i+1], s.lanes), across[i*s.lanes:][:s.lanes])
		}
	})
}

func TestTranspose(t *testing.T) {
	onEachShape(t, func(s shape) {
		values := s.square()
		for i, got := range s.run(values, (*vir.Builder).Transpose) {
			require.Equal(s, values[i%s.lanes*s.lanes+i/s.lanes], got)
		}
	})
}

func TestSetAssignsABundleAtOnce(t *testing.T) {
	s := shape{t, vir.Go, vir.F64, 1}
	require.Equal(t, []float64{2, 3, 1}, s.run([]float64{1, 2, 3}, func(b *vir.Builder, x vir.Vec) vir.Vec {
		v := b.Var(x, 3)
		b.Set(v, vir.Vec{v[1], v[2], v[0]})
		return v
	}))
}
