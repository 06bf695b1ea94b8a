// Package randplan makes random well-typed plans, with arguments and the results that they must give.
//
//	rapid.Check(t, func(t *rapid.T) {
//		c := randplan.Generator(randplan.Maths | randplan.Special).Draw(t, "case")
//		got := run(c.Source(), c.Args)
//		require.NoError(t, reference.Check(c.Want[0], got[0]))
//	})
package randplan

import (
	"errors"
	"fmt"
	"regexp"
	"strings"

	"pgregory.net/rapid"

	"github.com/opcc/opcc/internal/testing/reference"
)

// Features is a set of things that plans may use.
type Features uint

// Basic plans use cell-wise arithmetic, logic, exp, log, tanh and sigmoid with every broadcast, aggregates
// on each axis, transposes and products. They share values, mix f32 with f64, and have literal and named sizes.
const Basic Features = 0

// The features beyond Basic.
const (
	Maths     Features = 1 << iota // trigonometry, hyperbolic functions, erf, log1p and expm1
	Special                        // NaN, infinities, zeros of both signs, subnormal and huge numbers
	Pressure                       // dozens of values live at once
	Reorg                          // slices, cbind, rbind, reshaping and cumulative operations
	Control                        // if, for and while
	Sparse                         // sparse parameters
	Opcodes                        // the other compiled opcodes, but for layers
	Layers                         // convolutions, pooling, normalisation, recurrences and filters
	Constants                      // inputs that are written into the plan, for the compiler to fold
	Tensors                        // stacks of matrices, and the operations on axes
	Large                          // thousands of rows
	NoSums                         // leaves Basic's sums and products out, so that the order of the work cannot change its bits

	All = Large - 1 // every kind of statement, at small sizes
)

// Case is one function and one call of it.
type Case struct {
	Name  string
	Args  []reference.Value // one for each parameter, with Elem set; always dense, and exact in that type
	Sizes map[string]int    // the value of each size name in this call
	Want  []reference.Value // one for each result

	params    []string
	afterName string // the text of the function, with both sides of each dualSpelling
}

// dualSpelling is a formula that the compiler and the reference evaluator spell differently.
var dualSpelling = regexp.MustCompile(`<<(.*?) \|\| (.*?)>>`)

// Source returns the text of the function.
func (c Case) Source() string {
	return "func " + c.Name + dualSpelling.ReplaceAllString(c.afterName, "$1")
}

// GoString is how rapid shows a failing case: the function, and as much of the arguments as is readable.
func (c Case) GoString() string {
	const shown = 24
	text := "\n" + c.Source()
	for i, arg := range c.Args {
		text += fmt.Sprintf("%s %v = %v", c.params[i], arg.Shape(), arg.Cells[:min(shown, len(arg.Cells))])
		if len(arg.Cells) > shown {
			text += "..."
		}
		text += "\n"
	}
	return text
}

// Generator draws cases named f. A failure shrinks towards few statements and small sizes.
func Generator(features Features) *rapid.Generator[Case] {
	return rapid.Custom(func(t *rapid.T) Case {
		c := draw(t, features)
		var err error
		if c.Want, err = reference.Eval("func f"+dualSpelling.ReplaceAllString(c.afterName, "$2"), c.Args...); errors.Is(err, reference.ErrUndecided) {
			t.Skip("a branch hangs on rounding")
		} else if err != nil {
			panic(fmt.Sprintf("randplan made a faulty plan: %v%#v", err, c))
		}
		return c
	})
}

// draw returns a case without its results.
func draw(t *rapid.T, features Features) Case {
	b := newBuilder(t, features)
	// Each step has a seed of its own, so rapid can drop one and leave the choices of the others.
	for _, seed := range rapid.SliceOfN(rapid.Uint64(), 1, 16).Draw(t, "steps") {
		b.step(seed)
	}
	return b.finish()
}

// FromSeed returns the same case for the same seed and features.
func FromSeed(seed int, features Features) Case { return Generator(features).Example(seed) }

// Batch returns one plan with the cases of count seeds from first on. Each is named f and its seed.
func Batch(first, count int, features Features) (plan string, cases []Case) {
	var sources []string
	for seed := first; seed < first+count; seed++ {
		c := FromSeed(seed, features)
		c.Name = fmt.Sprintf("f%d", seed)
		cases, sources = append(cases, c), append(sources, c.Source())
	}
	return strings.Join(sources, "\n"), cases
}
