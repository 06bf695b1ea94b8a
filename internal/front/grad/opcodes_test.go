package grad_test

import (
	"cmp"
	"fmt"
	"slices"
	"strings"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/opcc/opcc/compiler"
	"github.com/opcc/opcc/internal/front/opcode"
)

// The images in X are 2 x 4 x 5, and the filters in F are 2 x 2 x 3. Windows overlap.
var geometry = strings.NewReplacer(
	"$conv", "input_shape=[nrow(X), 2, 4, 5], filter_shape=[nrow(F), 2, 2, 3], stride=[2, 1], padding=[1, 1]",
	"$pool", "input_shape=[nrow(X), 2, 4, 5], pool_size=[2, 3], stride=[1, 2], padding=[1, 1]",
	"$filtered", "matrix(rbind(cos(X), X, X * X)[, 1:15], nrow(X), 45)",
	"$windows", "cos(X[, 3:32])",
	"$stack", "reshape(A, [2, 2, 3, 2])",
)

// operands has the trials of the rows that do not just take a matrix for each required parameter.
var operands = map[string][]string{
	"PLUS": {"A, B", "A, u", "r, u", "a, A"}, "MINUS": {"A, B", "r, A", "u, a"}, "MULT": {"A, B", "A, A", "u, r", "a, a"},
	"DIV": {"A, B", "A, u", "a, r"}, "POW": {"A, B", "A, 3", "A, 0.5", "A, 1.5", "-A, 5", "2, A", "u, a", "A, -2"},
	"MODULUS": {"3 * A, B"}, "ROUNDTO": {"A, 1"}, "IFELSE": {"A > B, A, C", "u > 0.5, r, a", "a > 0.5, A, B"}, "LOG": {"A", "A, B + 1"},
	"MAX": {"A, B", "A, 0.5", "a, r"}, "MIN": {"A, B", "u, r"}, "NMAX": {"A, B, C"}, "NMIN": {"A, B, C"}, "NP": {"A, B, r"}, "NM": {"A, B, u"},
	"ABS": {"A - B"}, "SIGN": {"A - B"}, "ATAN2": {"A - 0.5, B - 0.5"}, "RELU_BACKWARD": {"A - 0.5, B"}, "REPLACE": {"A * (A > 0.5), 0, a"},
	"UAM": {"A + 0.5"}, "TAKPM": {"A, B, C"}, "CONTAINS": {"A, 2"}, "UAGGOUTERCHAIN": {"u, r, '*'"}, "OUTER": {"u, r, '-'"},
	"CM": {"u, 3", "u, w, 4"}, "COV": {"u, w", "u, w, U[, 1]"}, "UCUMKPM": {"A[, 2:3]"}, "UCUMACPM": {"A[, 2:3]"},

	"MMULT": {"A, V", "U, t(V)", "t(A), B", "A, v", "t(u), A", "u, r", "r, v", "S, S"}, "ZIPMM": {"A, B"},
	"TSMM": {"A", "A, 'RIGHT'"}, "MMCHAIN": {"A, v", "A, v, u", "A, v, u, 'XtXvy'"},
	"WSLOSS": {"A, U, V", "A, U, V, B * (B > 0.5)", "A, U, V, B, 'PRE'"}, "WSIGMOID": {"A, U, V", "A, U - 0.5, V, 'LOG'"},
	"WDIVMM": {"A, U, V", "A, U, V, 'DIV_LEFT'", "A, U, V, B, 'MULT_MINUS_4_RIGHT'"}, "WCEMM": {"A * (A > 0.5), U, V"}, "WUMM": {"A, U, V, 'exp'"},

	"RIGHT_INDEX": {"A, 2, 3, 2, 5", "A, 2, 2, 3, 3", "A, 1, nrow(A), 6, 6", "r, 1, 1, 2, 4", "A, 3, 3, 1, ncol(A)"},
	"LEFT_INDEX":  {"A, U, 1, nrow(U), 2, 1 + ncol(U)", "A, a, 2, 3, 2, 5", "A, a, 1, 1, 2, 2"},
	"GATHER":      {"A, matrix('3 1 3 4 3', 5, 1)", "u, ceil(w * 4)"}, "SCATTER": {"A, ceil(u * 3), 3"},
	"CBIND": {"A, u, B, U", "r, a, r"}, "RBIND": {"A, r, B, A", "a, u, a"}, "APPEND": {"A, u", "A, r, FALSE"},
	"RESHAPE": {"A, 3, 8", "A, 3, 8, FALSE"}, "MATRIX": {"a, 2, 3", "A, 8, 3"}, "EXPAND": {"u, nrow(u), 3", "r, 2, ncol(r)"},
	"LOWERTRI": {"S, TRUE, TRUE"}, "UPPERTRI": {"S, FALSE, TRUE"}, "SEQUENCE": {"a, a + 2.5, 0.5 + a / 8"},
	"DIAG": {"S", "u"}, "UAKTRACE": {"S"}, "ROLL": {"A, 1"},

	"DIM": {"A, 1"}, "RESHAPE_TO": {"A, [2, 3, 4]"}, "EXPAND_TO": {"r, [2, 3, ncol(r)]"}, "PERMUTE": {"$stack, [3, 1, 4, 2]", "$stack, [2, 3, 1, 4]"},
	"AXIS_SUM": {"$stack, axis=2"}, "AXIS_MEAN": {"$stack, axis=[1, 4]"}, "AXIS_PROD": {"$stack, axis=3", "$stack, axis=[1, 2]", "$stack, axis=4"},
	"AXIS_MIN": {"$stack, axis=1"}, "AXIS_MAX": {"$stack, axis=[2, 3]"}, "AXIS_VAR": {"$stack, axis=3"}, "AXIS_SD": {"$stack, axis=[1, 3]"},

	"CAST_AS_SCALAR": {"A[2, 2]"}, "CAST_AS_DOUBLE": {"a"}, "CAST_AS_INT": {"9 * a"}, "CAST_AS_BOOLEAN": {"a"}, "INT": {"9 * A"},
	"FCALL": {"'exp', A"}, "EVAL": {"'exp', A"},

	"BIAS_ADD": {"A, h"}, "BIAS_MULTIPLY": {"A, h"}, "SPREAD": {"h, 6"}, "CHANNELSUMS": {"A, 2"}, "CONV1D": {"v, h", "r, u", "v, v", "v, a", "h, v"},
	"BATCH_NORM2D":          {"A, h, h^2, h, h, 'train', 0.1, 0.9", "A, h, h^2, h, h, 'test', 0.1, 0.9"},
	"BATCH_NORM2D_BACKWARD": {"A, B, h, 0.1, h^2, 1 / h"},
	"CONV2D":                {"X, F, $conv"},
	"CONV": {
		"reshape(X, [2, 2, 4, 5]), reshape(F[1:2, 1:4], [2, 1, 2, 2]), groups=2, dilation=[2, 1], padding=1",
		"reshape(X, [2, 4, 10]), reshape(F[1:2, ], [4, 2, 3]), groups=2, dilation=2, stride=2",
		"reshape(X, [2, 2, 2, 2, 5]), reshape(F[1:2, ], [1, 2, 2, 2, 3]), padding=[1, 0, 1]",
	},
	"CONV2D_BIAS_ADD":      {"X, F[, 1], F, $conv"},
	"CONV2D_BACKWARD_DATA": {"F, $filtered, $conv"}, "CONV2D_BACKWARD_FILTER": {"X, $filtered, $conv"},
	"MAXPOOLING":          {"X, $pool", "X, input_shape=[2, 2, 4, 5], pool_size=[2, 2], stride=[2, 2]", "reshape(X, [2, 1, 4, 2, 5]), pool_size=[2, 2, 2], dilation=[2, 1, 2]"},
	"MAXPOOLING_BACKWARD": {"X, $windows, $pool"},
	"RELU_MAXPOOLING":     {"X - 0.7, $pool"}, "RELU_MAXPOOLING_BACKWARD": {"X - 0.7, $windows, $pool"},
	"AVGPOOLING": {"X, $pool"}, "AVGPOOLING_BACKWARD": {"X, $windows, $pool"}, "SUMPOOLING": {"X, $pool"}, "SUMPOOLING_BACKWARD": {"X, $windows, $pool"},
	"PAD": {"X, a, input_shape=[2, 2, 4, 5], padding=[1, 2]"}, "CROP": {"X, input_shape=[2, 2, 2, 3], padding=[1, 1]"},
	"LSTM": {"A, W - 0.5, W[2, ], U, U^2, TRUE", "A, W - 0.5, W[2, ], U, U^2, FALSE"},
}

// statements take the results of the rows that have several.
var statements = map[string]string{
	"BATCH_NORM2D":          "[Z, e, f, g, i] = %s; Y = Z + sum(e * f + g * i)",
	"BATCH_NORM2D_BACKWARD": "[Z, e, f] = %s; Y = Z + sum(e * f) / 16",
	"LSTM":                  "[Z, e, f, g, i] = %s; Y = cbind(Z, e)",
}

// untried are the rows that compute no number from a float, and the conversions that are too coarse for differences.
var untried = strings.Fields(`ASSERT STOP LIST NVLIST CAST_AS_LIST REMOVE EXISTS STRINGINIT COUNT GRAD F16 BF16 F32 LSTM_BACKWARD
	STRINGS DICTIONARY`)

// TestEveryOpcode tries each row that is compiled or has a derivative of its own. A row that is not listed here is
// called with matrices of one shape, so a new one that needs other operands fails until it is given a trial.
func TestEveryOpcode(t *testing.T) {
	for _, o := range append(opcode.All(), opcode.Builtins()...) {
		d, listed := o.Definition(), operands[o.Name] != nil
		if !listed && (o.Support() != opcode.Native && o.Derivative() == nil || slices.Contains(untried, o.Name)) {
			continue
		}
		var required []string
		for i, p := range d.Params {
			if p.Default == nil {
				required = append(required, string("ABC"[i%3]))
			}
		}
		trials, orders := operands[o.Name], 2
		if !listed {
			trials = []string{strings.Join(required, ", ")}
		}
		if o.Name == "LSTM" {
			orders = 1
		}
		t.Run(o.Name, func(t *testing.T) {
			t.Parallel()
			for _, args := range trials {
				trial(fmt.Sprintf(cmp.Or(statements[o.Name], "Y = %s"), o.Name+"("+geometry.Replace(args)+")")).check(t, orders)
			}
		})
	}
}

func TestCompositions(t *testing.T) {
	for name, tr := range map[string]trial{
		"softmax":          "E = exp(A - rowMaxs(A)); Y = E / rowSums(E)",
		"layers":           "Y = tanh(max(A %*% V - 1.8, 0) %*% t(V) + r)",
		"zeros in product": "Y = rbind(rowProds(A * (A > 0.3)), t(colProds(A * (A > 0.4))), colSums(t(cumprod(A * (A > 0.3)))) %*% u)",
		"masks":            "Y = ifelse(A > 0.5, log(A - 0.4) * ifelse(u > 0.5, 0, sqrt(B) * A), a * r)",
		"branches":         "Y = A * a; if (a > 0.5) { Y = exp(Y) * B } else { Y = Y * Y }\nif (a < 0.5) { Y = t(t(Y) * v) }\nY = Y * exp(A * a)",
		"nested branches":  "Y = A; if (a > 0) { Z = sin(A); if (sum(B) < 0) { Y = B } else { Y = Z * B * a }\nY = Y * Z }",
		"shapes by branch": "if (a > 0) { Y = A[1:2, ] * a } else { Y = B }",
		"loop beside":      "Z = 1; for (i in 1:3) { Z = Z * 1.1 + (a > 0) }\nY = A * Z",
	} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			tr.check(t, 2)
		})
	}
	trial("Y = tanh(A %*% V) * a").check(t, 3)
}

func TestGradientsShareTheirWork(t *testing.T) {
	prog, err := compiler.Compile("test.ir", trial(geometry.Replace("Y = max_pool(conv2d(X * a, F, $conv), "+
		"input_shape=[2, 3, 3, 5], pool_size=[2, 2])")).plan(1, true), compiler.Options{})
	require.NoError(t, err)
	for _, name := range []string{"MAXPOOLING_BACKWARD(", "CONV2D_BACKWARD_DATA(", "CONV2D_BACKWARD_FILTER(", "COS("} {
		require.Equal(t, 1, strings.Count(prog.Ops(), name), name)
	}
}

func TestTensors(t *testing.T) {
	for _, formula := range []string{
		"P %*% V", "t(V) %*% t(P)", "P %*% t(Q)", "t(P) %*% Q", "reshape(A, [2, 1, 2, 6]) %*% t(Q)", "P * r + reshape(u, [2, 2, 1]) / a",
		"cbind(P, Q[, , 2:3], U[1:2, ])", "rbind(P, r)", "P[2, , 2:(ncol(U) + 1)]", "P[ceil(u * 2), 1, ]", "P[, , ceil(v * 6)]",
		"cumprod(P) + rev(Q) + cummax(Q)", "rowMaxs(P) * colMeans(Q)", "colSums(P[, , 1])", "sum(P * Q) + prod(P)",
	} {
		t.Run(formula, func(t *testing.T) {
			t.Parallel()
			trial("P = reshape(A, [2, 2, ncol(A)]); Q = reshape(B, [2, 2, ncol(A)]); Y = "+formula).check(t, 2)
		})
	}
	trial("Y = reshape(A, [2, 3, 4]); Y[, 2:3, 2:3] = reshape(U, [2, 2, 2]); Y[1, 1, ] = a").check(t, 2)
}
