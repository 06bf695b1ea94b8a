package typetest

import (
	"math"

	"github.com/opcc/opcc/tensor"
)

func column[T tensor.Cell](cells ...T) tensor.Tensor { return tensor.Of(cells, len(cells), 1) }

func ints(cells ...int64) tensor.Tensor { return column(cells...).Convert(tensor.Int) }

func halves(cells ...float64) tensor.Tensor { return column(cells...).Convert(tensor.Float16) }

// Rules returns cases for the language's rules on where types meet, worked out by hand.
func Rules() (cases []Case) {
	const big = 1<<62 + 1
	given := func(params string, args ...tensor.Tensor) func(result, body string, want tensor.Tensor) {
		return func(result, body string, want tensor.Tensor) {
			cases = append(cases, Case{"func f(" + params + ") -> (y: " + result + ") {\n  " + body + "\n}", args, []tensor.Tensor{want}})
		}
	}

	rule := given("a: i8[n], u: u8[n], x: f32[n], k: int", column[int8](100, -128, 3), column[uint8](200, 0, 255), column[float32](0.5, -1, 2), tensor.Scalar(300))
	rule("i32[n]", "y = a + a", column[int32](-56, 0, 6))
	rule("i32[n]", "y = a + u", column[int32](300, -128, 258))
	rule("i32[n]", "y = a + k", column[int32](-112, -84, 47))
	rule("i32[n]", "y = max(a, k)", column[int32](300, 300, 300))
	rule("i32[n]", "y = k %/% a", column[int32](3, -2, 100))
	rule("i32[n]", "y = ifelse(x > 0, u, -1)", column[int32](200, -1, 255))
	rule("i32[n]", "y = (x > 0) * a * 2", column[int32](-56, 0, 6))
	rule("i32[n]", "y = f32(x > 0) * a * 2", column[int32](200, 0, 6))
	rule("i32[n]", "y = u + ((x > 1) - (x < 0))", column[int32](200, 255, 0))
	rule("i32[n]", "y = (a > 0) * 1000", column[int32](1000, 0, 1000))
	rule("i32[n]", "y = a * seq(1, n)", column[int32](100, -256, 9))
	rule("i32[n]", "y = matrix(0, n, 1); for (i in 1:k) y = y + u", column[int32](96, 0, 212))
	rule("i32[n]", "y = matrix(0, n, 1); y[2, 1] = a[1, 1]; y[3, 1] = 129", column[int32](0, 100, -127))
	rule("i32[n]", "y = u; y[1:2, 1] = x[2:3, 1]", column[int32](0, 2, 255))
	rule("i32[n]", "y = u; if (k < 0) y = a; y = y + 100", column[int32](300, 100, 355))
	rule("f32[n]", "y = a; for (i in 1:2) y = y * x", column[float32](25, -128, 12))
	rule("f32[n]", "y = a * x", column[float32](50, 128, 6))
	rule("f32[n]", "y = ifelse(u > 0, 0, -Inf) + x", column(0.5, float32(math.Inf(-1)), 2))
	rule("f32[n]", "y = x[u %% 3 + 1, ]", column[float32](2, 0.5, 0.5))
	rule("f64[n]", "y = u / 3", column(200.0/3, 0, 85))
	rule("f64[n]", "y = a * 2.0", column[float64](200, -256, 6))
	rule("f64[n]", "y = a^2", column[float64](10000, 16384, 9))
	rule("f64", "y = mean(u)", tensor.Scalar(455.0/3))
	rule("int", "y = sum(matrix(a[1, 1], k, 1) > 0)", tensor.Scalar(300))
	rule("int", "y = 0; for (i in 1:a[3, 1]) y = y + sum(u)", tensor.Scalar(1365))
	rule("int[1]", "y = rowIndexMin(t(a))", column(2))
	rule("u8[n]", "y = order(u)", column[uint8](0, 200, 255))
	rule("u8[n]", "y = bitwAnd(u, 15)", column[uint8](8, 0, 15))
	rule("i32[n]", "y = bitwXor(a, u)", column[int32](172, -128, 252))
	rule("i32[n]", "y = bitwShiftL(u, 1)", column[int32](144, 0, 254))
	rule("i32[n]", "y = bitwShiftR(a, k - 44)", column[int32](0, -1, 0))
	rule("i8[2]", "[y, at] = topk(a, 2)", column[int8](100, 3))
	rule("i8", "[y, at] = topk(a, 1)", tensor.Scalar[int8](100))
	rule("i8", "y = order(a[2, 1])", tensor.Scalar[int8](-128))
	rule("i8[?, ?]", "y = lower.tri(matrix(i8(k), 2, 2), diag=TRUE, values=TRUE)", tensor.Of([]int8{44, 0, 44, 44}, 2, 2))
	rule("i16[n]", `y = a * i16(matrix("1 2 300", 3, 1))`, column[int16](100, -256, 900))
	rule("bool[n]", "y = u == 256 | u < -1", column(false, false, false))
	rule("bool[n]", "y = a > 0 & x < 1", column(true, false, false))
	rule("bool[n]", "y = !bool(u)", column(false, true, false))
	rule("bool[n]", "y = xor(u, x > 1)", column(true, false, false))
	rule("bool[n]", "y = ifelse(x > 1, FALSE, a > 0)", column(true, false, false))
	rule("bool[?]", "y = rbind(a > 0, max(u > 0), k < 0)", column(true, false, true, true, false))
	rule("bool", "y = min(u >= 0)", tensor.Scalar(true))

	rule = given("w: i64[n], v: u64[n], i: int[n]", column[int64](big, -big), column[uint64](math.MaxUint64, big), ints(big-1, 1-big))
	rule("int[n]", "y = w", ints(big, -big))
	rule("int[n]", "y = v", ints(math.MaxInt64, big))
	rule("i64[n]", "y = w - i", column[int64](1, -1))
	rule("i64[n]", "y = i", column[int64](big-1, 1-big))
	rule("i64[?]", "y = rbind(w, 4611686018427387907)", column[int64](big, -big, big+2))
	rule("i64[n]", "y = w; y[1, 1] = 4611686018427387907", column[int64](big+2, -big))
	rule("int[1]", "y = rowIndexMax(t(rbind(abs(w), abs(w[1, 1]) - 1)))", column(2))
	rule("i64[n]", "y = order(w)", column[int64](-big, big))
	rule("int[?]", "y = order(rbind(w, w - 1), index.return=TRUE)", column(4, 2, 3, 1))
	rule("u64[?]", "y = order(rbind(v, v - 1), decreasing=TRUE)", column[uint64](math.MaxUint64, math.MaxUint64-1, big, big-1))
	rule("i64[?]", "[y, at] = topk(rbind(w - 1, w), 3)", column[int64](big, big-1, -big))
	rule("int[?]", "[top, y] = rowTopk(cbind(v - 1, v), 1)", column(2, 2))
	rule("u64[n]", "y = bitwOr(bitwShiftR(v, 1), 2)", column[uint64](math.MaxInt64, big/2+2))
	rule("u64[n]", "y = v %/% 10", column[uint64](math.MaxUint64/10, big/10))
	rule("bool[n]", "y = v > 4611686018427387905", column(true, false))

	rule = given("h: f16[n], s: f16, p: u16, q: i64", halves(2048, 1, 65504), halves(1).Reshape(), tensor.Scalar[uint16](65535), tensor.Scalar[int64](-big))
	rule("f32[n]", "y = h + s", column[float32](2049, 2, 65505))
	rule("f32[n]", "y = f16(h + s)", column[float32](2048, 2, 65504))
	rule("f16[n]", "y = h; for (i in 1:4) y = y + s", halves(2052, 5, 65504))
	rule("f16[n]", "y = h * 2", halves(4096, 2, math.Inf(1)))
	rule("f16[n]", "y = order(h)", halves(1, 2048, 65504))
	rule("f16[?]", "y = rbind(h, s)", halves(2048, 1, 65504, 1))
	rule("f16[?, ?]", "y = cbind(h[1:2, ], matrix(s, 2, 1))", halves(2048, 1, 1, 1).Reshape(2, 2))
	rule("f32[n]", "y = grad(sum(h * h) / 4 + sum(h[1:2, ]), h)", column[float32](1025, 1.5, 32752))
	rule("f32[n]", "x = f32(h); y = grad(sum(bf16(x) * 3), x)", column[float32](3, 3, 3))
	rule("f32[n]", "g = h; if (p > 0) g = rev(h); y = grad(sum(g * seq(1, n)), h)", column[float32](3, 2, 1))
	rule("f32", "y = sum(h)", tensor.Scalar[float32](67553))
	rule("bf16", "y = s / 3", tensor.Scalar(tensor.ToBF16(1.0/3)))
	rule("bf16", "y = q", tensor.Scalar(tensor.ToBF16(-big)))
	rule("f16", "y = n", tensor.Scalar(tensor.ToF16(3)))
	rule("int", "y = 0; if (s) y = int(s) + 1", tensor.Scalar(2))
	rule("int", "y = p + 2", tensor.Scalar(1))
	rule("int", "y = -q %% p", tensor.Scalar(big%65535))
	rule("u8", "y = f32(p)", tensor.Scalar[uint8](255))
	rule("u64", "y = q", tensor.Scalar[uint64](math.MaxUint64-big+1))
	rule("bool", `y = "" + p + " " + s + " " + u64(-1) == "65535 1.0 18446744073709551615"`, tensor.Scalar(true))
	return cases
}
