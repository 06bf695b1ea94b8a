package library

import (
	"cmp"
	"context"
	"io"
	"math"
	"math/cmplx"
	"math/rand/v2"
	"slices"
	"strings"
	"sync/atomic"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/opcc/opcc/internal/runtime/rt"
	"github.com/opcc/opcc/status"
	"github.com/opcc/opcc/tensor"
)

// What each opcode means is tested through plans. The tests here are for sizes and timing that plans do not reach.

// call returns the first result of a routine.
func call(ctx context.Context, routine func(*Call), args ...Operand) ([]float64, error) {
	w := rt.NewWorkspace()
	w.Context = ctx
	w.Begin(1)
	results, err := Run(w, Host{}, routine, append(args, WantMatrix[float64](0, -1, -1))...)
	return CellsOf[float64](results[0]), err
}

func draws(n int, draw func(r *rand.Rand, i int) float64) []float64 {
	r, cells := rand.New(rand.NewPCG(1, 2)), make([]float64, n)
	for i := range cells {
		cells[i] = draw(r, i)
	}
	return cells
}

func normal(r *rand.Rand, _ int) float64 { return r.NormFloat64() }

// positiveDefinite returns a symmetric matrix with a heavy diagonal.
func positiveDefinite(n int) []float64 {
	cells := draws(n*n, normal)
	for i := range n {
		for j := range i {
			cells[j*n+i] = cells[i*n+j]
		}
		cells[i*n+i] = float64(n)
	}
	return cells
}

var distributions = map[string]func(r *rand.Rand, i int) float64{
	"uniform":  func(r *rand.Rand, _ int) float64 { return r.Float64() },
	"normal":   normal,
	"ties":     func(r *rand.Rand, _ int) float64 { return float64(r.IntN(100)) },
	"rising":   func(_ *rand.Rand, i int) float64 { return float64(i) / 7 },
	"falling":  func(_ *rand.Rand, i int) float64 { return -float64(i) / 7 },
	"steps":    func(_ *rand.Rand, i int) float64 { return -float64(i / 3) },
	"any bits": func(r *rand.Rand, _ int) float64 { return math.Float64frombits(r.Uint64() >> r.IntN(64)) },
	"special": func(r *rand.Rand, _ int) float64 {
		return []float64{0, math.Copysign(0, -1), math.NaN(), math.Inf(1), math.Inf(-1), 1, 1 + 0x1p-52}[r.IntN(7)]
	},
}

func places(ctx context.Context, cells []float64, decreasing bool) ([]float64, error) {
	return call(ctx, Order, Matrix(cells, len(cells), 1), Scalar(1), Scalar(decreasing), Scalar(true))
}

func TestOrderIsAStableSort(t *testing.T) {
	for name, draw := range distributions {
		for _, n := range []int{0, 1, 60, 5000} {
			for _, sign := range []int{1, -1} {
				cells, want := draws(n, draw), draws(n, func(_ *rand.Rand, i int) float64 { return float64(i + 1) })
				slices.SortStableFunc(want, func(i, j float64) int { return sign * cmp.Compare(-cells[int(j)-1], -cells[int(i)-1]) })
				got, err := places(t.Context(), cells, sign < 0)
				require.NoError(t, err)
				require.True(t, slices.Equal(want, got), "%d cells, %s, sign %d", n, name, sign)
			}
		}
	}
}

func BenchmarkOrder(b *testing.B) {
	for name, draw := range distributions {
		b.Run(name, func(b *testing.B) {
			for cells := draws(1_000_000, draw); b.Loop(); {
				_, err := places(b.Context(), cells, false)
				require.NoError(b, err)
			}
		})
	}
}

// expiring is a context that is done once it has been asked so many times.
type expiring struct {
	context.Context
	left *atomic.Int64
}

func expireAfter(t *testing.T, looks int64) expiring {
	e := expiring{t.Context(), new(atomic.Int64)}
	e.left.Store(looks)
	return e
}

func (e expiring) Err() error {
	if e.left.Add(-1) < 0 {
		return context.Canceled
	}
	return nil
}

func TestLongRoutinesStopHalfWay(t *testing.T) {
	const n, side = 1 << 15, 4 * panelWidth
	cells, none := draws(n, func(r *rand.Rand, _ int) float64 { return r.Float64() }), Scalar("")
	column, row, square := Matrix(cells, n, 1), Matrix(cells, 1, n), Matrix(positiveDefinite(side), side, side)
	ones := slices.Repeat([]float64{1}, n)
	for name, c := range map[string]struct {
		routine func(*Call)
		args    []Operand
	}{
		"cholesky":           {Cholesky, []Operand{square}},
		"inv":                {Inverse, []Operand{square}},
		"qr":                 {QR, []Operand{square}},
		"order":              {Order, []Operand{column, Scalar(1), Scalar(false), Scalar(true)}},
		"order by many keys": {Order, []Operand{Matrix(cells[:9], 9, 1), Matrix(ones, n, 1), Scalar(false), Scalar(true)}},
		"topk":               {TopK, []Operand{column, Scalar(n)}},
		"rowTopk":            {RowTopK, []Operand{row, Scalar(n)}},
		"unique":             {Unique, []Operand{row, Scalar("r")}},
		"bitwAnd":            {BitAnd, []Operand{row, row}},
		"rowClassMeet":       {ClassMeet, []Operand{row, row}},
		"table":              {Table, []Operand{Matrix(ones, n, 1), Scalar(1), Scalar(1), Scalar(-1), Scalar(-1)}},
		"qt":                 {Percentile, []Operand{row, Scalar("t"), Scalar(0), Scalar(1), Scalar(1), Scalar(3), Scalar(0), Scalar(0), Scalar(true)}},
		"sample":             {Sample, []Operand{Scalar(5), Scalar(n), Scalar(true), Scalar(1)}},
		"NonZero":            {NonZero, []Operand{Matrix(make([]bool, n), n, 1)}},
		"ScatterRows":        {ScatterRows, []Operand{column, Matrix(ones, n, 1), column, Scalar("add")}},
		"UniqueRows":         {UniqueRows, []Operand{Matrix(cells, n/8, 8), Scalar(true)}},
		"RowDets":            {RowDets, []Operand{Matrix(cells, n/4, 4), Scalar(2)}},
		"DFT":                {DFT, []Operand{Matrix(cells, n/8, 8), Scalar(8), Scalar(1), Scalar(1), Scalar(8), Scalar(false), Scalar(false)}},
		"SuppressBoxes":      {SuppressBoxes, []Operand{Matrix(cells, n/4, 4), Matrix(cells[:n/4], 1, n/4), Scalar(1), Scalar(n), Scalar(1), Scalar(0)}},
		"AlignRegions":       {AlignRegions, []Operand{row, Scalar(1), Scalar(1), Scalar(n), Matrix(cells[:4], 1, 4), Scalar(0), Scalar(9), Scalar(9), Scalar(200), Scalar(false)}},
		"toString":           {ToString, []Operand{row, Scalar(-1), Scalar(-1), Scalar(3), Scalar(false), none, none}},
	} {
		_, err := call(expireAfter(t, 3), c.routine, c.args...)
		require.ErrorIs(t, err, context.Canceled, name)
	}
}

func TestDFTOfAnyLengthIsItsDefinition(t *testing.T) {
	for _, n := range []int{1, 2, 60, maxRadix, 67, 2 * 131} {
		cells := draws(2*n, normal)
		got, err := call(t.Context(), DFT, Matrix(cells, 1, 2*n), Scalar(n), Scalar(1), Scalar(2), Scalar(n), Scalar(false), Scalar(false))
		require.NoError(t, err)
		for k := range n {
			var want complex128
			for j := range n {
				want += complex(cells[2*j], cells[2*j+1]) * cmplx.Rect(1, -2*math.Pi*float64(j*k%n)/float64(n))
			}
			require.Less(t, cmplx.Abs(complex(got[2*k], got[2*k+1])-want), 1e-12, "term %d of %d", k, n)
		}
	}
}

func TestAHugeRegionTakesNoLongerThanItsImage(t *testing.T) {
	region := Matrix([]float64{-1e9, -1e9, 1e9, 1e9}, 1, 4)
	got, err := call(expireAfter(t, 9), AlignRegions, Scalar(1.0), Scalar(1), Scalar(1), Scalar(1), region, Scalar(0), Scalar(1), Scalar(1), Scalar(0), Scalar(false))
	require.NoError(t, err)
	require.InEpsilon(t, 4/4e18, got[0], 1e-9) // 2 x 2 of the points touch the pixel
}

func TestStringsCountAgainstTheMemoryLimit(t *testing.T) {
	w := rt.NewWorkspace()
	w.Limit = 1 << 20
	w.Begin(0)
	text := Scalar(w.Strings.Code(strings.Repeat("a", 1<<16)))
	tail, calls := text, 0
	for ; calls < 10; calls++ { // no one string is past the limit
		results, err := Run(w, Host{}, JoinStrings, text, tail, WantScalar[int32]())
		if err != nil {
			require.ErrorIs(t, err, status.OutOfMemory)
			break
		}
		text = Scalar(ValueOf[int32](results[0]))
	}
	require.Equal(t, 4, calls)
}

func TestElementTypesAreThoseOfPackageTensor(t *testing.T) {
	for ours, theirs := range map[elemType]tensor.Type{
		f32Elem: tensor.Float32, f64Elem: tensor.Float64, intElem: tensor.Int, boolElem: tensor.Bool, textElem: tensor.String,
		f16Elem: tensor.Float16, bf16Elem: tensor.BFloat16, i8Elem: tensor.Int8, u8Elem: tensor.Uint8, i16Elem: tensor.Int16,
		u16Elem: tensor.Uint16, i32Elem: tensor.Int32, u32Elem: tensor.Uint32, i64Elem: tensor.Int64, u64Elem: tensor.Uint64,
	} {
		require.Equal(t, theirs, tensor.Type(ours))
		require.True(t, ours == textElem || ours.size() == theirs.Size(), theirs)
	}
}

// FuzzFormat requires that print takes any format, or refuses it as an invalid argument.
func FuzzFormat(f *testing.F) {
	f.Add("%5d|%-4s|%.2f|%b|%%%n", 42, "a", 0.125)
	f.Add("%3$+08.1e %1$,d %1$X %2$,.1S %3$g", -1234567, "1234", math.Inf(1))
	f.Fuzz(func(t *testing.T, format string, n int, s string, x float64) {
		_, err := Run(rt.NewWorkspace(), Host{Output: io.Discard}, PrintFormatted, Scalar(format), Scalar(n), Scalar(s), Scalar(x), Scalar(true))
		if err != nil {
			require.ErrorIs(t, err, status.InvalidArguments)
		}
	})
}
