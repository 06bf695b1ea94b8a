package compiler_test

import (
	"cmp"
	"errors"
	"fmt"
	"go/token"
	"math"
	"slices"
	"strconv"
	"strings"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/opcc/opcc/internal/front/opcode"
	"github.com/opcc/opcc/internal/testing/plantest"
	"github.com/opcc/opcc/internal/testing/reference"
	"github.com/opcc/opcc/internal/testing/testenv"
	"github.com/opcc/opcc/tensor"
)

// opcodeOperands declares what the cases may use. X and Y pair every edge value with every other, c and r list them,
// and in a second round all four are ordinary. A is well conditioned, S is positive definite, and g holds labels.
const opcodeOperands = "X: T[n, n], Y: T[n, n], c: T[n], r: T[1, n], a: T, A: T[n, n], S: T[n, n], g: T[n]"

const side = 16

func opcodeArguments(elem tensor.Type, edges bool) []reference.Value {
	var args []reference.Value
	for i, shape := range [][2]int{{side, side}, {side, side}, {side, 1}, {1, side}, {1, 1}, {side, side}, {side, side}, {side, 1}} {
		args = append(args, plantest.Random(i, elem, shape[0], shape[1]))
	}
	x, y, c, r, a, square, symmetric, g := args[0].Cells, args[1].Cells, args[2].Cells, args[3].Cells, &args[4], args[5].Cells, args[6].Cells, args[7].Cells
	a.Scalar, a.Cells[0] = true, 2.5
	huge, tiny := math.MaxFloat64, math.SmallestNonzeroFloat64
	if elem == tensor.Float32 {
		huge, tiny = math.MaxFloat32, math.SmallestNonzeroFloat32
	}
	values := [side]float64{1, 0, math.Copysign(0, -1), -1, 0.5, -0.5, 2.5, -7, 3, 1 << 31, tiny, huge, -huge, math.Inf(1), math.Inf(-1), math.NaN()}
	for i := range side {
		for j := range side {
			if symmetric[i*side+j] = symmetric[j*side+i]; edges {
				x[i*side+j], y[i*side+j], c[i], r[j] = values[i], values[j], values[i], values[j]
			}
		}
		symmetric[i*side+i], square[i*side+(i+3)%side], g[i] = float64(20+i), 16, float64([]int{2, 1, 5, 2, 4}[i%5])
	}
	return args
}

// opcodeCases gives the calls of each opcode, separated by " | ". A call is a list of operands, after the number of
// results and a colon if there are several, and the reference evaluator judges it. An alias has the cases of its opcode.
//
// Where no one result is right, a case is "statements => truth" with @ for the opcode. It must hold on ordinary values.
var opcodeCases = map[string]string{
	"UAKP UARKP UACKP UASQKP UARSQKP UACSQKP UAMEAN UARMEAN UACMEAN UAVAR UARVAR UACVAR UAM UARM UACM": "X | Y",
	"UAMAX UARMAX UACMAX UAMIN UARMIN UACMIN UARIMAX UARIMIN UAKTRACE SD ROWSDS COLSDS":                "X | Y",
	"NROW NCOL LENGTH TRANSPOSE REV UCUMKP UCUMM UCUMMIN UCUMMAX":                                      "X | Y | c | r",
	"UACD UACDAP UNIQUE":                          "X | X, dir='r' | X, dir='c'",
	"UACDR UACDC UACDAPR UACDAPC UNIQUER UNIQUEC": "X | Y",

	"PLUS MINUS MULT DIV INTDIV MODULUS POW MINUS1_MULT MAX MIN ATAN2":   "X, Y | X, a | c, r",
	"EQUAL NOTEQUAL LESS GREATER LESSEQUAL GREATEREQUAL AND OR XOR":      "X, Y | a, X | c, r",
	"BITWAND BITWOR BITWXOR BITWSHIFTL BITWSHIFTR":                       "X, abs(Y) | g * 3, 2 | ifelse(g > 4, NaN, -g), t(g) | -12, 2 | 4294967301, 7",
	"POW2 MULT2 NOT ISNAN ISNA ISINF ABS SIGN ROUND CEIL FLOOR SQRT EXP": "X | a",
	"PLOGP SPROP SIGMOID SIN COS TAN ASIN ACOS ATAN SINH COSH TANH":      "X | a",
	"F32 F64 TRUNC RINT EXPM1 LOG1P LOG2 LOG10 ERF":                      "X | a",
	"NP NM NMAX NMIN IFELSE TAKPM TACKPM":                                "X, Y, A",

	"LOG LOGNZ":      "X | X, a | X, 2 | X, 10",
	"ROUNDTO":        "X, 1 | A * 100, -1 | a, 0",
	"MINUS_NZ":       "X, a",
	"PM MINUSMULT":   "X, a, Y",
	"REPLACE":        "target=X, pattern=NaN, replacement=a | X, 0, -1",
	"CONTAINS":       "target=X, pattern=NaN | X, 0.5",
	"OUTER":          "c, r, '<' | c, r, '+'",
	"UAGGOUTERCHAIN": "c, r, '<', 'rowSums'",
	"BINUAGGCHAIN":   "X, '/', 'rowSums'",

	"MMULT":    "X, A | A, Y | A, c",
	"TSMM":     "X | X, 'RIGHT'",
	"MMCHAIN":  "X, g | A, c, g | A, c, g, 'XtwXv' | A, c, g, 'XtXvy'",
	"PMM":      "seq(0, n - 1), X, n + 2",
	"WSLOSS":   "X, A, S | A, A, S, X | A, A, S, X, 'POST' | A, A, S, X, 'PRE' | X, A, S, type='POST_NZ'",
	"WSIGMOID": "X, A / 8, S / 8 | X, A / 8, S / 8, type='LOG_MINUS'",
	"WDIVMM":   "X, A, S | X, A, S, type='DIV_LEFT' | X, A, S, Y, 'MULT_MINUS_4_RIGHT'",
	"WCEMM":    "X, abs(A), abs(S) | X, abs(A), abs(S), a",
	"WUMM":     "X, A, S, f='abs' | X, A, S, 'abs', 'DIV'",

	"UCUMKPM UCUMACPM":  "cbind(c, g / 4) | cbind(g, c)",
	"RIGHT_INDEX":       "X, 2, n, 3, 7",
	"LEFT_INDEX":        "X, c, 1, n, 3, 3 | X, a, 2, 5, 1, n",
	"RESHAPE MATRIX":    "X, 4, 4 * n | X, rows=2 * n, cols=8, byrow=FALSE",
	"STRINGINIT":        "'1 -0 NaN 1e-3', 2, 2",
	"SEQUENCE":          "1, n | a, -3, -0.5",
	"CBIND RBIND":       "X, Y | X, Y, A",
	"APPEND":            "X, c | X, r, cbind=FALSE",
	"LOWERTRI UPPERTRI": "X | target=X, diag=TRUE, values=TRUE",
	"ROLL":              "X, 3 | X, -35 | r, 1",
	"DIAG":              "X | c",
	"SORT":              "target=X | cbind(g, c), by=matrix('1 2', 2, 1), decreasing=TRUE | g, decreasing=TRUE, index.return=TRUE | c, index.return=TRUE",
	"TOPK":              "2: c, 3 | 2: X, n * n | 2: g, 5 | 2: c, n + 3 | 2: reshape(X, [2, 8, n]), 3",
	"ROWTOPK":           "2: X, 3 | 2: X, n * n | 2: t(g), 5 | 2: c, 2 | 2: X, 0",
	"RMEMPTY":           "target=X, margin='rows' | Y, 'cols' | X, 'rows', g > 2 | X, 'cols', select=g > 9 | X, 'rows', g > 9, empty.return=FALSE",
	"REXPAND":           "g, 4 | target=c, max=3, dir='rows', cast=FALSE, ignore=TRUE | abs(c) + 1, 3",

	"CM":           "c, 2 | c, g, 3",
	"COV":          "c, g | c, t(r), g",
	"CDF":          "X, 'normal', 1, 2 | target=X, dist='t', df=3, lower.tail=FALSE | X, 'chisq', df=4 | X, 'f', df1=3, df2=5 | X, 'exp'",
	"INVCDF":       "g / 5, 'normal', 1, 2 | g / 8, 't', df=3 | g / 5, 'chisq', df=4 | g / 8, 'f', df1=3, df2=5 | X > 0, 'exp' | g / 8, 'exp'",
	"PNORM PEXP":   "X | X, 2, lower.tail=FALSE",
	"QNORM QEXP":   "g / 5 | g / 8, 2 | g / 8, lower.tail=FALSE",
	"PCHISQ PT":    "X, df=7 | X, 2.75",
	"QCHISQ QT":    "g / 8, df=7 | g / 8, 2.75, FALSE",
	"PF":           "X, 1, 4",
	"QF":           "g / 8, df1=1, df2=4 | g / 8, 2.5, 0.75, FALSE",
	"GROUPEDAGG":   "target=Y, groups=g, fn='sum' | c, g, 'count', ngroups=4 | Y, g, 'mean', g | Y, g, 'variance' | c, g, 'centralmoment', order=3 | X, g, 'min' | A, g, 'min', rev(g) - 1 | r, g, 'max'",
	"CTABLE":       "g, rev(g) | g, 2, c | g, rev(g), 3, 7 | g, rev(g), a, 6, 2 | ifelse(c > 1, NaN, g + 0.5), g",
	"CTABLEEXPAND": "g, a",
	"QSORT":        "c | c, g",
	"QPICK":        "QSORT(c), g / 5 | QSORT(c, g), type='MEDIAN' | QSORT(g), type='IQM'",
	"QUANTILE":     "c, 0.3 | c, g, g / 8 | A[, 1], g / 64, g / 8",
	"MEDIAN IQM":   "c | g, rev(g) | A[, 1], g / 64",
	"RCM":          "2: X, Y | 2: A, t(g)",

	"SOLVE":            "A, S | S, g",
	"INVERSE DET":      "A | S",
	"CHOLESKY":         "S",
	"SQRT_MATRIX_JAVA": "R = @(S) => near(R %*% R, S) & near(R, t(R))",
	"QR":               "[H, R] = @(A); h = H[, 1] => near(t(R) %*% R, t(A) %*% A) & sum(abs(R) * lower.tri(R)) == 0 & near(A[1, ] - t(h) %*% A, R[1, ])",
	"LU":               "[P, L, U] = @(A) => near(P %*% A, L %*% U) & near(upper.tri(L, TRUE, TRUE), P %*% t(P)) & sum(abs(U) * lower.tri(U)) == 0",
	"EIGEN":            "[w, V] = @(S) => near(V %*% diag(w) %*% t(V), S) & near(order(w), w)",
	"SVD":              "[U, D, V] = @(A[1:5, ]) => near(U %*% D %*% t(V), A[1:5, ]) & near(t(U) %*% U, t(V) %*% V) & near(order(diag(D)), rev(diag(D)))",
	"STFT":             "2: X, 8, 3 | 2: X, A, 4, 0",

	"FFT FFT_LINEARIZED":   "2: X | 2: r",
	"IFFT IFFT_LINEARIZED": "2: X | 2: X, Y | 2: c, g",

	"RANDOM": "R = @(rows=n, cols=900, min=2, max=4, seed=1) => min(R) >= 2 & max(R) <= 4 & abs(mean(R) - 3) < 0.02",
	"SAMPLE": "R = @(n, n) => near(order(R), seq(1, n))",
	"TIME":   "first = @(); second = @() => second >= first",

	"RELU_BACKWARD":          "X, Y",
	"BIAS_ADD BIAS_MULTIPLY": "X, c[1:4, ]",
	"BATCH_NORM2D":           "5: X, g, c, g, g, 'train', 0.5, 0.25 | 5: X, g, c, g, g, 'test', 0.5, 0.25",
	"BATCH_NORM2D_BACKWARD":  "3: A, X, g, 0.5, g / 4, g",
	"CONV2D":                 "X, A[1:2, 1:4], IMAGES, filter_shape=[2, 1, 2, 2]",
	"CONV":                   "X, A[1:2, 1:4], IMAGES, filter_shape=[2, 1, 2, 2] | X, A[1:2, 1:4], IMAGES, filter_shape=[2, 1, 2, 2], dilation=2",
	"CONV2D_BIAS_ADD":        "X, g[1:2, ], A[1:2, 1:4], IMAGES, filter_shape=[2, 1, 2, 2]",
	"CONV2D_BACKWARD_FILTER": "A, X[, 1:9], IMAGES, filter_shape=[1, 1, 2, 2]",
	"CONV2D_BACKWARD_DATA":   "A[1, 1:4], X[, 1:9], IMAGES, filter_shape=[1, 1, 2, 2]",
	"CONV1D":                 "c, g[1:3, ]",
	"LSTM":                   "5: X, A[1:6, 1:8] / 8, A[7, 1:8], A[, 1:2], S[, 1:2], TRUE",
	"LSTM_BACKWARD":          "5: X, A[1:6, 1:8] / 8, A[7, 1:8], A[, 1:2], S[, 1:2], FALSE, A[, 3:4], A[, 5:6], matrix(A[1:8, ], 4, 32), matrix(A[9:16, ], 4, 32), matrix(rbind(A, S), 4, 128) / 32",

	"MAXPOOLING RELU_MAXPOOLING AVGPOOLING":                            "Y, IMAGES, pool_size=[2, 2]",
	"MAXPOOLING_BACKWARD RELU_MAXPOOLING_BACKWARD AVGPOOLING_BACKWARD": "Y, A[, 1:9], IMAGES, pool_size=[2, 2]",

	"CAST_AS_SCALAR CAST_AS_DOUBLE CAST_AS_INT CAST_AS_BOOLEAN": "X[7, 1] | X[n, 1]",
	"CAST_AS_MATRIX ASSIGNVAR":                                  "a",

	"CPVAR MVVAR SPOOF PARTITION PREFETCH BROADCAST TRIGREMOTE LOCAL RBLK DEFAULTCPOPCODE": "X",
	"RMVAR RMFILEVAR CREATEVAR ATTACHFILETOVAR EVICT":                                      "R = A + 1; @(R) => near(R - 1, A)",

	"EVAL":         "R = @('abs', list(A)) => near(as.matrix(R), abs(A))",
	"LIST":         "L = @(A, S) => length(L) == 2 & near(as.matrix(L[2]), S)",
	"NVLIST":       "L = @(p=A, q=S) => near(as.matrix(L['q']), S)",
	"CAST_AS_LIST": "L = @(list(list(A, S))) => length(L) == 2",
	"REMOVE":       "[L, first] = @(list(A, S), 1) => near(as.matrix(L[1]), S) & near(as.matrix(first[1]), A)",
	"EXISTS":       "known = @(A) => known & !@('missing')",

	"GRAD":       "R = @(sum(A^2), A) => near(R, 2 * A)",
	"INT":        "k = @(-a) => k == -2",
	"FCALL":      "R = @('abs', A) => near(R, abs(A))",
	"DIM":        "k = @(reshape(X, [2, 8, n]), 2) => k == 8",
	"RESHAPE_TO": "Z = @(X, [n, 2, 8]) => near(matrix(Z[, 2, ], n, 8), X[, 9:16])",
	"PERMUTE":    "Z = @(reshape(X, [n, 1, n]), [2, 3, 1]) => near(Z, t(X))",
	"AXIS_SUM":   "Z = @(X, axis=2) => near(Z, rowSums(X))",
	"AXIS_PROD":  "Z = @(X, axis=1) => near(Z, colProds(X))",
	"AXIS_MIN":   "Z = @(X, axis=[1, 2]) => near(Z, as.matrix(min(X)))",
	"AXIS_MAX":   "Z = @(reshape(X, [n, 1, n]), axis=1) => near(Z, colMaxs(X))",
	"AXIS_MEAN":  "Z = @(reshape(X, [4, 4, n]), axis=[1, 2]) => near(Z, colMeans(X))",
	"AXIS_VAR":   "Z = @(X, axis=2) => near(Z, rowVars(X))",
	"AXIS_SD":    "Z = @(X, axis=1) => near(Z, colSds(X))",

	"ASSERT":   "@(a > 0); if (a < 0) @(FALSE) => TRUE",
	"STOP":     "if (a < 0) @('no') => TRUE",
	"TOSTRING": "s = @(g, rows=2, decimal=1) => s == '2.0\\n1.0\\n'",
}

// testedElsewhere names the test of each opcode that acts on the outside, or gives what the reference cannot hold.
var testedElsewhere = map[string]string{
	"PRINT": "TestPrinting", "PRINTF": "TestPrinting", "READ": "TestFilesAtTheCall", "WRITE": "TestFilesAtTheCall",
	"F16": conversions, "BF16": conversions, "I8": conversions, "U8": conversions, "I16": conversions, "U16": conversions,
	"I32": conversions, "U32": conversions, "I64": conversions, "U64": conversions, "BOOL": conversions,
	"I4": external, "U4": external, "STRING": external,
}

const (
	conversions = "TestEveryConversion"
	external    = "TestStringsAndFourBitIntegers"
)

func TestEveryOpcode(t *testing.T) {
	cases := map[string]string{}
	for names, calls := range opcodeCases {
		for name := range strings.FieldsSeq(names) {
			require.NotNil(t, opcode.Lookup(name), name)
			cases[name] = strings.ReplaceAll(calls, "IMAGES", "input_shape=[n, 1, 4, 4], stride=[1, 1], padding=[0, 0]")
		}
	}
	// The built-ins without a spelling are parts of other rows.
	builtins := slices.DeleteFunc(opcode.Builtins(), func(o *opcode.Opcode) bool { return len(o.Spellings()) == 0 })
	for _, o := range append(opcode.All(), builtins...) {
		name := cmp.Or(o.SameAs, o.Name)
		if o.IsForScripts() || testedElsewhere[name] != "" {
			continue
		}
		t.Run(o.Name, func(t *testing.T) {
			t.Parallel()
			require.NotEmpty(t, cases[name], "the row works, so it needs a case")
			for call := range strings.SplitSeq(cases[name], " | ") {
				runOpcodeCase(t, o, o.Name, call, tensor.Float32)
				runOpcodeCase(t, o, o.Name, call, tensor.Float64)
				runOnSizedTypes(t, o.Name, call)
			}
			first, _, _ := strings.Cut(cases[name], " | ")
			for _, spelling := range o.Spellings() {
				runOpcodeCase(t, o, spelling, first, tensor.Float64)
			}
		})
	}
}

func opcodeEngines() []plantest.Engine {
	if testenv.Long() {
		return plantest.Engines()
	}
	return plantest.Native()[:1]
}

func runOpcodeCase(t *testing.T, o *opcode.Opcode, spelling, call string, elem tensor.Type) {
	if !token.IsIdentifier(strings.ReplaceAll(spelling, ".", "")) {
		return // an operator, which is this very row to the checker
	}
	params := strings.ReplaceAll(opcodeOperands, "T", elem.String())
	if statements, truth, ok := strings.Cut(call, " => "); ok {
		src := fmt.Sprintf(`func near(X: f64[m, k], Y: f64[m, k]) -> (ok: bool) { ok = max(abs(X - Y)) <= %v * max(abs(Y)) }
			func f(%s) -> (ok: bool) { %s; ok = %s }`, map[tensor.Type]float64{tensor.Float32: 1e-5, tensor.Float64: 1e-13}[elem], params, statements, truth)
		for _, e := range opcodeEngines() {
			results := e.Compile(t, strings.ReplaceAll(src, "@", spelling)).Run(t, plantest.Tensors(opcodeArguments(elem, false))...)
			require.True(t, results[0].Bool(), src)
		}
		return
	}
	src := opcodePlan(params, spelling, call)
	known := slices.DeleteFunc(append([]string{spelling}, o.Spellings()...), func(name string) bool { return !reference.Has(name) })
	require.NotEmpty(t, known, "the reference evaluator lacks it")
	judged := false
	for _, e := range opcodeEngines() {
		f := e.Compile(t, src)
		for _, edges := range []bool{false, true} {
			args := opcodeArguments(elem, edges)
			want, err := reference.Eval(opcodePlan(params, known[0], call), args...)
			if edges && errors.Is(err, reference.ErrUndecided) {
				continue
			}
			got, failure := f.Try(plantest.Tensors(args)...)
			require.Equal(t, err == nil, failure == nil, "%s\nreference: %v\ncompiled: %v", src, err, failure)
			judged = judged || err == nil
			for i, w := range want {
				require.Equal(t, [2]int{w.Rows, w.Cols}, [2]int{got[i].Rows(), got[i].Cols()}, src)
				require.NoError(t, reference.Check(w, plantest.Cells(got[i])), "result %d on %v, edges %v: %s", i, e, edges, src)
				require.True(t, edges || 2*w.Decided() >= len(w.Cells), "the reference is too unsure to judge %s", src)
			}
		}
	}
	require.True(t, judged, "both refuse %s", src)
}

// opcodePlan returns a function that gives the results of one call.
func opcodePlan(params, name, call string) string {
	count := 1
	if prefix, operands, ok := strings.Cut(call, ": "); ok {
		count, _ = strconv.Atoi(prefix)
		call = operands
	}
	targets := strings.Fields("R1 R2 R3 R4 R5")[:count]
	results := strings.Join(targets, ": f64[?, ?], ") + ": f64[?, ?]"
	if count == 1 {
		return fmt.Sprintf("func f(%s) -> (%s) { R1 = as.matrix(%s(%s)) }", params, results, name, call)
	}
	return fmt.Sprintf("func f(%s) -> (%s) { [%s] = %s(%s) }", params, results, strings.Join(targets, ", "), name, call)
}
