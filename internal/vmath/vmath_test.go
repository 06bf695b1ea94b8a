package vmath_test

import (
	"math"
	"math/rand/v2"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/opcc/opcc/internal/vir"
)

var elems = []vir.Elem{vir.F32, vir.F64}

// machines lists the interpreter for each target, and what the host runs natively.
func machines() []machine {
	var all []machine
	for _, target := range vir.Targets {
		all = append(all, interpreter(target))
	}
	return all
}

func forEachFunction(t *testing.T, test func(t *testing.T, f function, elem vir.Elem)) {
	for _, f := range functions {
		for _, elem := range elems {
			t.Run(f.name+"/"+elem.String(), func(t *testing.T) { test(t, f, elem) })
		}
	}
}

func TestErrorIsWithinTheBound(t *testing.T) {
	forEachFunction(t, func(t *testing.T, f function, elem vir.Elem) {
		count := [...]int{10_000, 1000}[elem]
		if *long {
			count *= 200
		}
		points := f.points(elem, count)
		truths := make([]truth, len(points))
		for i, p := range points {
			truths[i] = f.truthAt(elem, p)
		}
		for _, m := range machines() {
			worst, at := 0.0, 0
			got := m.evaluate(t, f.emit, elem, 2, points)
			for i := range got {
				if miss := truths[i].miss(elem, got[i]); miss > worst || math.IsNaN(miss) {
					worst, at = miss, i
				}
			}
			t.Logf("%s %s %s: %.2f ULP at %v", f.name, elem, m.name, worst, points[at])
			require.LessOrEqual(t, worst, f.bound, "%s at %v: got %v, want %v", m.name, points[at], got[at], truths[at])
		}
	})
}

// The plain Go target has one lane, so its results cannot depend on a neighbour. Others must give the same bits in
// any company. A target with tables is compared with itself.
func TestBitsDependOnTheLaneAlone(t *testing.T) {
	forEachFunction(t, func(t *testing.T, f function, elem vir.Elem) {
		points := f.points(elem, 2000)
		order := rand.New(rand.NewPCG(2, 2)).Perm(len(points))
		shuffled := make([]point, len(points))
		for i, from := range order {
			shuffled[i] = points[from]
		}
		for i, m := range machines() {
			judge := interpreter(vir.Go)
			if m.target.Exponents && (f.name == "exp" || f.name == "expm1" || f.name == "log") {
				judge = interpreter(m.target)
			}
			want, got := judge.evaluate(t, f.emit, elem, 1, points), m.evaluate(t, f.emit, elem, 4-i%3, shuffled)
			for i, from := range order {
				if !same(want[from], got[i]) {
					require.Failf(t, "different bits", "%s at %v: %v, not %v", m.name, points[from], got[i], want[from])
				}
			}
		}
	})
}
