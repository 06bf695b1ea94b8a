// Package vmathtest judges the maths functions on any way of running kernels. Machine code can be loaded only beneath
// jit/, so the tests that run it natively live there.
package vmathtest

import (
	"math"
	"math/rand/v2"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/opcc/opcc/internal/ir/vir"
	"github.com/opcc/opcc/internal/testing/testenv"
)

var elems = []vir.Elem{vir.F32, vir.F64}

// suite is the machines under test. They share the work of finding the right results.
type suite []Machine

// Check samples every function on the machines, densely if [testenv.Long]. It logs the greatest errors.
func Check(t *testing.T, machines ...Machine) {
	s := suite(machines)
	t.Run("bound", s.errorIsWithinTheBound)
	t.Run("lanes", s.bitsDependOnTheLaneAlone)
	t.Run("range", s.resultsStayInRange)
	t.Run("exact", s.exactValues)
	t.Run("powers", s.representablePowersAreExact)
	t.Run("logarithms", s.logarithmsOfPowersAreExact)
	t.Run("division", s.quotientAndRemainderAreExact)
	t.Run("nonpositive", s.expNonPositiveGivesTheBitsOfExp)
	t.Run("broadcast", s.oneOperandMayBeABundleOfOne)
}

func forEachFunction(t *testing.T, test func(t *testing.T, f function, elem vir.Elem)) {
	for _, f := range functions {
		for _, elem := range elems {
			t.Run(f.name+"/"+elem.String(), func(t *testing.T) { test(t, f, elem) })
		}
	}
}

func (s suite) errorIsWithinTheBound(t *testing.T) {
	forEachFunction(t, func(t *testing.T, f function, elem vir.Elem) {
		count := [...]int{5000, 500}[elem]
		if testenv.Long() {
			count *= 400
		}
		points := f.points(elem, count)
		truths := make([]truth, len(points))
		for i, p := range points {
			truths[i] = f.truthAt(elem, p)
		}
		for _, m := range s {
			worst, at := 0.0, 0
			got := m.evaluate(t, f.emit, elem, 2, points)
			for i := range got {
				if ulps := truths[i].ulpError(elem, got[i]); ulps > worst || math.IsNaN(ulps) {
					worst, at = ulps, i
				}
			}
			t.Logf("%s %s %s: %.2f ULP at %v", f.name, elem, m.Name, worst, points[at])
			require.LessOrEqual(t, worst, f.bound, "%s at %v: got %v, want %v", m.Name, points[at], got[at], truths[at])
		}
	})
}

// The plain Go target has one lane, so its results cannot depend on a neighbour. Others must give the same bits
// whatever the other lanes hold. A target with tables is compared with itself.
func (s suite) bitsDependOnTheLaneAlone(t *testing.T) {
	forEachFunction(t, func(t *testing.T, f function, elem vir.Elem) {
		points := f.points(elem, 1000)
		order := rand.New(rand.NewPCG(2, 2)).Perm(len(points))
		shuffled := make([]point, len(points))
		for i, from := range order {
			shuffled[i] = points[from]
		}
		for _, m := range s {
			judge := Interpreter(vir.Go)
			if m.Target.Exponents && (f.name == "exp" || f.name == "log") {
				judge = Interpreter(m.Target)
			}
			want, got := judge.evaluate(t, f.emit, elem, 1, points), m.evaluate(t, f.emit, elem, 3+int(elem), shuffled)
			for i, from := range order {
				if !same(want[from], got[i]) {
					require.Failf(t, "different bits", "%s at %v: %v, not %v", m.Name, points[from], got[i], want[from])
				}
			}
		}
	})
}
