package typetest

import (
	"fmt"
	"math"
	"slices"
	"strings"

	"github.com/opcc/opcc/tensor"
)

func texts(rows, cols int, cells string) tensor.Tensor {
	return tensor.Of(strings.Split(cells, ",")[:rows*cols], rows, cols)
}

// Strings returns cases for tensors of strings.
func Strings() (cases []Case) {
	rule := func(result, body string, want tensor.Tensor) {
		cases = append(cases, Case{
			"func f(S: string[n, 2], T: string[1, 2], s: string, x: f32[n]) -> (y: " + result + ") {\n  " + body + "\n}",
			[]tensor.Tensor{texts(3, 2, "a,b,,é,b,a"), texts(1, 2, "b,z"), tensor.Scalar("a"), column[float32](0.5, -1, 2)},
			[]tensor.Tensor{want},
		})
	}
	truths := func(cells ...int) tensor.Tensor { return tensor.Of(cells, 3, 2).Convert(tensor.Bool) }
	rule("string[n, 2]", "y = S", texts(3, 2, "a,b,,é,b,a"))
	rule("string[2, n]", "y = t(rev(S))", texts(2, 3, "b,,a,a,é,b"))
	rule("string[?, ?]", "y = S[2:n, 2]", texts(2, 1, "é,a"))
	rule("string[?]", "y = S[1:0, 1]", texts(0, 1, ""))
	rule("string[n, 2]", "y = S[(x > 0) * 2 + 1, ]", texts(3, 2, "b,a,a,b,b,a"))
	rule("string[2, 1, n]", "y = permute(reshape(S, [1, nrow(S), -1]), [3, 1, 2])", texts(2, 3, "a,,b,b,é,a").Reshape(2, 1, 3))
	rule("string[?, 2]", `y = rbind(T, S[1, ], cbind("new", s + "!"))`, texts(3, 2, "b,z,a,b,new,a!"))
	rule("string[1, 4]", "y = append(T, T)", texts(1, 4, "b,z,b,z"))
	rule("string[2, 2]", "y = matrix(as.matrix(s), 2, 2); y[2, ] = T; y[1, 1] = 'c'", texts(2, 2, "c,a,b,z"))
	rule("bool[n, 2]", "y = S == T", truths(0, 0, 0, 0, 1, 0))
	rule("bool[n, 2]", `y = S != s & "" != S`, truths(0, 1, 0, 1, 1, 0))
	rule("f32[n]", `y = rowSums(S == "b") * x + sum(S == "none")`, column[float32](0.5, 0, 2))
	rule("string[n, 2]", `y = ifelse(S == "", "none", ifelse(x > 1, T, S))`, texts(3, 2, "a,b,none,é,b,z"))
	rule("string[n]", `y = ifelse(x > 0, "up", s)`, texts(3, 1, "up,a,up"))
	rule("string[?, 2]", `y = T; for (i in 1:n) if (S[i, 1] != "") y = rbind(y, S[i, ])`, texts(3, 2, "b,z,a,b,b,a"))
	rule("string", `y = S[2, 2] + as.scalar(T[1, 2]) + length(S) + (S[1, 1] < T[1, 1])`, tensor.Scalar("éz6TRUE"))
	rule("string", "y = S[n, 1]", tensor.Scalar("b"))
	rule("string[1]", "y = s", texts(1, 1, "a"))
	rule("string[n, 4]", "y = cbind(string(x), string(seq(1, n)), string(u64(-1) * u8(x > 0)), string(bool(x + 1)))",
		texts(3, 4, "0.5,1,18446744073709551615,TRUE,-1.0,2,0,FALSE,2.0,3,18446744073709551615,TRUE"))
	rule("bool[n]", `y = string(f16(x)) == "2.0" | string(n) != "3"`, column(false, false, true))
	rule("string[n]", "y = labels[(x > 0) + (x > 1) + 1, ]", texts(3, 1, "mid,low,2"))
	cases[len(cases)-1].Source += `
const labels = rbind("low", "mid", string(as.matrix(i8(2))))`
	return cases
}

// FourBitConversions returns a case for the conversion of each type's edge values to i4, and one for u4.
func FourBitConversions() (cases []Case) {
	for _, packed := range []tensor.Type{tensor.Int4, tensor.Uint4} {
		for _, from := range all {
			x := edges(from)
			cases = append(cases, Case{
				fmt.Sprintf("func f(X: %v[n]) -> (Y: %v[n], Z: f32[n]) { Y = X; Z = %[2]v(X) }", from, packed),
				[]tensor.Tensor{x}, []tensor.Tensor{x.Convert(packed), x.Convert(packed).Convert(tensor.Float32)},
			})
		}
	}
	return cases
}

// FourBits returns cases for the ports, the constants and the arithmetic of i4 and u4.
func FourBits() (cases []Case) {
	for _, packed := range []tensor.Type{tensor.Int4, tensor.Uint4} {
		cases = append(cases, packedConstant(packed, 5, 3), packedConstant(packed, 130, 130), packedConstant(packed, 131, 127))
	}
	rule := func(result, body string, want tensor.Tensor) {
		cases = append(cases, Case{
			"func f(A: i4[n, 3], u: u4[n], k: i4) -> (y: " + result + ") {\n  " + body + "\n}",
			[]tensor.Tensor{
				tensor.Of([]int{1, -2, 7, -8, 0, 3, 4, 5, -6}, 3, 3).Convert(tensor.Int4), column(15, 0, 9).Convert(tensor.Uint4),
				tensor.Scalar(-3).Convert(tensor.Int4),
			},
			[]tensor.Tensor{want},
		})
	}
	rule("i32[n]", "y = A[, 3] * k + u", column[int32](-6, -9, 27))
	rule("i4[n]", "y = A[, 3] * 2", column(-2, 6, 4).Convert(tensor.Int4))
	rule("u4[?]", "y = rbind(u + 1, k, A[2, 1])", column(0, 1, 10, 13, 8).Convert(tensor.Uint4))
	rule("i32[n]", "y = i4(u) + u4(k)", column[int32](12, 13, 6))
	rule("i32[n]", "y = i4(seq(7, 6 + n))", column[int32](7, -8, -7))
	rule("i4[n]", "y = u / 1.2", column(7, 0, 7).Convert(tensor.Int4))
	rule("i4", "y = k * 3", tensor.Scalar(7).Convert(tensor.Int4))
	rule("u4[1]", "y = NaN", column(math.NaN()).Convert(tensor.Uint4))
	rule("int", "y = k + i4(24) + u4(24.0)", tensor.Scalar(4))
	return cases
}

// packedConstant returns a case that uses a constant of 4-bit integers whole, by rows and in a branch.
func packedConstant(t tensor.Type, rows, cols int) Case {
	cells := make([]int, rows*cols)
	for i := range cells {
		cells[i] = (i + 1) * (i + 1) / 7
	}
	whole := tensor.Of(cells, rows, cols).Convert(t)
	cells = whole.Convert(tensor.Int).Ints()
	row := func(i int) []int { return cells[(i-1)*cols : i*cols] }
	name := fmt.Sprint(t, "_", rows)
	return Case{
		fmt.Sprintf(`const %s = %v(matrix((seq(1, %d) * seq(1, %[3]d)) %%/%% 7, %d, %d))
func f(I: int[n]) -> (Y: f32[n, ?], R: i8[1, ?], W: %[2]v[?, ?]) {
  Y = matrix(0, n, %[5]d)
  if (n > 1) Y = f32(%[1]s)[I, ]
  R = %[1]s[n, ]
  W = %[1]s
}`, name, t, rows*cols, rows, cols),
		[]tensor.Tensor{column(rows, 1)},
		[]tensor.Tensor{
			tensor.Of(slices.Concat(row(rows), row(1)), 2, cols).Convert(tensor.Float32), tensor.Of(row(2), 1, cols).Convert(tensor.Int8), whole,
		},
	}
}
