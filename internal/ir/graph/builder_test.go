package graph

import (
	"math"
	"math/big"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/opcc/opcc/tensor"
)

func TestEqualSizesAreOneNode(t *testing.T) {
	b := NewBuilder()
	n, d, one := b.Param(Scalar(tensor.Int)), b.Param(Scalar(tensor.Int)), b.Int(1)
	require.Same(t, n, b.Cell(Mul, n, one))
	require.Same(t, n, b.Cell(Sub, b.Cell(Add, n, one), one))
	require.Same(t, d, b.Cell(Sub, b.Cell(Mul, n, d), b.Cell(Mul, d, b.Cell(Sub, n, one))))
	b.Open()
	inner := b.Cell(Add, n, d)
	b.Close()
	require.Same(t, inner, b.Cell(Add, d, n))
}

func TestFloatsKeepTheirSpecialCases(t *testing.T) {
	b := NewBuilder()
	x, zero := b.Param(Scalar(tensor.Float64)), b.Number(tensor.Float64, 0)
	for _, op := range []Op{Add, Mul, Pow} {
		require.Equal(t, op, b.Cell(op, x, zero).Op)
	}
	for _, op := range []Op{Sub, Div, Equal} {
		require.Equal(t, op, b.Cell(op, x, x).Op)
	}
	require.Equal(t, Exp, b.Cell(Exp, zero).Op)
	require.NotSame(t, zero, b.Cell(Neg, zero))
}

func TestIntegersSaturate(t *testing.T) {
	edges := []int{math.MinInt, math.MinInt + 1, math.MinInt / 2, -3, -1, 0, 1, 2, math.MaxInt/2 + 1, math.MaxInt}
	exact := map[Op]func(z, x, y *big.Int) *big.Int{Add: (*big.Int).Add, Sub: (*big.Int).Sub, Mul: (*big.Int).Mul, Quotient: (*big.Int).Quo}
	for op, apply := range exact {
		for _, x := range edges {
			for _, y := range edges {
				got, ok := Eval(op, tensor.Scalar(x), tensor.Scalar(y))
				if require.Equal(t, op != Quotient || y != 0, ok); !ok {
					continue
				}
				z := apply(new(big.Int), big.NewInt(int64(x)), big.NewInt(int64(y)))
				want := int(z.Int64())
				if z.Cmp(big.NewInt(math.MaxInt)) > 0 {
					want = math.MaxInt
				} else if z.Cmp(big.NewInt(math.MinInt)) < 0 {
					want = math.MinInt
				}
				require.Equal(t, want, got.Int(), "%v %d %d", op, x, y)
			}
		}
	}
}

func TestFinishDropsWhatALoopCarriesForNobody(t *testing.T) {
	b, f64 := NewBuilder(), Scalar(tensor.Float64)
	x := b.Param(f64)
	b.Open()
	b.Param(Scalar(tensor.Int))
	unused, used := b.Param(f64), b.Param(f64)
	body := b.Close(b.Cell(Exp, unused), b.Cell(Sqrt, used))
	loop := b.Control(For, []*Node{b.Int(3), x, x}, body)
	f := b.Finish(&Func{Name: "f", Params: []Decl{{Type: f64}}, Results: []Decl{{Type: f64}}}, b.Extract(loop, 1, f64))
	require.NoError(t, Verify(f))
	require.Equal(t, `func f(v0: f64) {
  v1: int = Const 3
  v5 = For v1 v0 (v2: int, v3: f64) {
    v4: f64 = Sqrt v3
    yield v4
  }
  v6: f64 = Extract v5 0
  yield v6
}
`, f.String())

	f.Body.Results[0] = body.Results[0]
	require.ErrorContains(t, Verify(f), "not visible")
}
