package suggest

import (
	"slices"
	"strings"
)

// foreign maps function names from Go, NumPy and PyTorch to what a plan writes instead.
var foreign = map[string]string{
	"argmax": "rowIndexMax(X)", "argmin": "rowIndexMin(X)", "clamp": "min(max(x, low), high)", "clip": "min(max(x, low), high)",
	"conv3d": "conv(X, F)", "dot": "sum(x * y)", "len": "nrow(X), ncol(X) or length(X)", "ln": "log(x)", "matmul": "A %*% B",
	"maximum": "max(x, y)", "minimum": "min(x, y)", "norm": "sqrt(sum(x^2))", "pow": "x^y", "relu": "max(x, 0)",
	"silu": "x * sigmoid(x)", "softmax": "E / rowSums(E), where E = exp(X - rowMaxs(X))", "transpose": "t(X)", "where": "ifelse(test, x, y)",
}

// Function is [Hint] for the name of a function.
func Function(name string, candidates []string) string {
	if spelling, ok := foreign[name]; ok {
		return "; write " + spelling
	}
	// Names in capitals are opcodes, which do not help a user who writes DML's names. Offer one only if just the case differs.
	if name != strings.ToUpper(name) {
		candidates = slices.DeleteFunc(slices.Clone(candidates), func(c string) bool { return c == strings.ToUpper(c) && !strings.EqualFold(c, name) })
	}
	return Hint(name, candidates)
}
