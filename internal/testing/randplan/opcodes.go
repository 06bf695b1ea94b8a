package randplan

import (
	"fmt"
	"os"
	"slices"
	"strings"
)

// template is statements, separated by "; ", of which the last is the formula of the result. In them
//
//	$x is the matrix that the step works on, of type $T, with $R rows and $C columns
//	$y and $z have its shape, $c is a column of its height, $r a row of its width, and $s a scalar
//	$U is $R x $K, $V is $C x $K, and $w is a column of $C cells: the factors of products
//	$t is a new name
//
// and <<a || b>> is a for the compiler and b for the reference evaluator, which has no lists and no gradients.
type template string

// templates is a group whose results have one shape: nothing for a scalar, else two of R, C, K, 1 and 2.
type templates struct {
	result string
	needs  need
	list   []template
}

// need is what a template asks of its matrix.
type need uint8

const (
	anything need = iota
	someCells
	multipliable // see reorderable
)

// halfway lists each row of the upper half about twice.
const halfway = "floor(seq(1, $R) / 2) + 1"

var opcodeTemplates = []templates{
	{"RC", anything, []template{
		"MINUS($x, $c)", "MULT($x, $r)", "DIV($x, abs($y) + 0.5)", "POW(abs($x) + 0.5, tanh($s))", "INTDIV($x, abs($c) + 0.5)",
		"MODULUS($x, abs($r) + 0.5)", "MINUS1_MULT($x, $y)", "POW2($x)", "MULT2($x)", "MINUS_NZ($x, $s)", "PM($x, $s, $y)",
		"MINUSMULT($x, $s, $y)", "NP($x, $y, $z)", "NM($x, $y, $z)", "MAX($x, $r)", "MIN($c, $x)", "NMAX($x, $y, $s)", "NMIN($x, $c, $r)",
		"EQUAL($x, $y)", "NOTEQUAL($x, $c)", "LESS($x, $r)", "GREATER($s, $x)", "LESSEQUAL($x, $y)", "GREATEREQUAL($x, $y)",
		"AND($x, $y)", "OR($x, $y)", "NOT($x)", "ISNAN($x) + $y", "ISNA($x) - $y", "ISINF($x) + $y", "REPLACE($x, NaN, $s)",
		"REPLACE($x, 0.5, -1)", "trunc($x)", "rint($x)", "LOG(abs($x) + 0.5, 3)", "LOGNZ(abs($x))", "PLOGP(abs($x))", "SPROP($x)",
		"$t = min(max(REPLACE($x, NaN, 0), -99), 99); <<$T(int($t)) || trunc($t) + 0>>",
		"$x - outer($c, $r, '*')", "BINUAGGCHAIN(abs($x) + 1, '/', 'rowSums')", "RELU_BACKWARD($x, $y)",
		"LOWERTRI($x, TRUE, TRUE)", "UPPERTRI($x, FALSE, TRUE)", "$x + SEQUENCE(1, $R)", "$x * <<MATRIX || matrix>>(0.5, $R, $C)",
		"$x[" + halfway + ", ]", "SCATTER($x, " + halfway + ", $R)",
		"$t = $x + 1; <<grad(sum($t * $y), $t) + 0 || $y + 0>>",
		"$t = $x + 1; <<grad(sum($t[" + halfway + ", ] * $y), $t) || SCATTER($y, " + halfway + ", $R)>> + 0",
		"$x * (NROW($x) - NCOL($x)) + LENGTH($x) %/% 3", "$x * CAST_AS_INT($C / 2)", "$x + $T(CAST_AS_DOUBLE($s))",
		"ifelse(CAST_AS_BOOLEAN($R - 2), $x, $y)", "CPVAR($x) + MVVAR($y) * ASSIGNVAR($s)", "$x - CAST_AS_MATRIX($s)",
		"assert($R >= 0); if ($C < 0) stop('never'); $x", "$x * 2 + <<$T(exists('$x')) || 1>>",
		"<<FCALL('abs', $x) || abs($x)>>", "<<EVAL('abs', LIST($x)) || abs($x)>> + $y",
		"<<as.matrix(NVLIST(p=$x, q=$y)['q']) || $y>> - $x", "<<as.matrix(CAST_AS_LIST(list(list($x, $y)))[1]) || $x>> * $y",
		"<<[$t, ${t}b] = remove(list($x, $y), 1) || $t = $y>>; <<as.matrix($t[1]) || $t>> + $x",
	}},
	{"RC", someCells, []template{
		"LEFT_INDEX($x, $c, 1, $R, $C, $C)", "LEFT_INDEX($x, $s, $R, $R, 1, $C)", "$x * CAST_AS_SCALAR($y[1, $C])",
		"$x + $T(CONTAINS($y, 0.5))", "$x + $T(STRINGINIT('1.5', 1, 1))",
	}},
	{"RC", multipliable, []template{
		"WSIGMOID($x, $U, $V)", "WSIGMOID($x, $U, $V, 'LOG_MINUS')", "WDIVMM($x, $U, $V)", "WUMM($x, $U, $V, 'abs')",
	}},
	{"", anything, []template{"UASQKP($x)", "UAMAX($x)", "UAMIN($x)", "UAM(1 + tanh($x) / 64)", "TAKPM($x, $y, $z)", "UAGGOUTERCHAIN($c, $r, '<', 'sum')"}},
	{"", someCells, []template{"var($x)", "sd($x)", "CM(rowMeans($x), 2)", "CM($c, abs(rowMaxs($x)) + 1, 3)", "COV(rowMins($x), $c)"}},
	{"", multipliable, []template{
		"WSLOSS($x, $U, $V)", "WSLOSS($x, $U, $V, $y)", "WSLOSS($x, $U, $V, $y, 'PRE')", "WSLOSS($x, $U, $V, type='POST_NZ')",
		"WCEMM($x, abs($U) + 0.5, abs($V) + 0.5)",
	}},
	{"R1", anything, []template{"UARSQKP($x)", "rowProds(1 + tanh($x) / 8)", "cumsumprod(cbind(rowSums($x), tanh($c)))"}},
	{"R1", someCells, []template{"rowVars($x)", "rowSds($x)", "$T(rowIndexMax($x))", "$T(rowIndexMin($x))", "RIGHT_INDEX($x, 1, $R, $C, $C)"}},
	{"1C", anything, []template{"colProds(1 + tanh($x) / 8)", "TACKPM($x, $y, $z)"}},
	{"1C", someCells, []template{"colVars($x)", "colSds($x)"}},
	{"12", someCells, []template{"UCUMACPM(cbind(rowSums($x), tanh($c)))"}},
	{"R2", anything, []template{"APPEND(rowMaxs($x), $c)"}},
	{"CR", anything, []template{"RESHAPE($x, $C, $R)"}},
	{"CC", multipliable, []template{"TSMM($x)"}},
	{"RR", multipliable, []template{"TSMM($x, 'RIGHT')"}},
	{"C1", multipliable, []template{"MMCHAIN($x, $w)", "MMCHAIN($x, $w, $c)", "MMCHAIN($x, $w, $c, 'XtXvy')"}},
	{"RK", multipliable, []template{"MMULT($x, $V)", "WDIVMM($x, $U, $V, type='MULT_RIGHT')"}},
	{"CK", multipliable, []template{"WDIVMM($x, abs($U) + 0.5, abs($V) + 0.5, type='DIV_LEFT')", "WDIVMM($x, $U, $V, $y, 'MULT_MINUS_4_LEFT')"}},
}

// opcodeOperations gives each template the same chance.
func opcodeOperations() (ops []operation) {
	for _, group := range opcodeTemplates {
		op := operation{needs: Opcodes, weight: len(group.list), write: group.write}
		if group.result == "RC" {
			op.traits = keepsShape
		}
		ops = append(ops, op)
	}
	return ops
}

func (g templates) write(b *builder, x *variable) *variable {
	rank := literal(1 + b.IntN(9))
	var result shape
	if sizes := map[byte]size{'R': x.rows, 'C': x.cols, 'K': rank, '1': one, '2': literal(2)}; g.result != "" {
		result = matrix(sizes[g.result[0]], sizes[g.result[1]])
	}
	switch {
	case g.needs == someCells && x.cells() == 0, !b.fits(result):
		return nil
	case g.needs == multipliable && (b.reorderable(x) || result.cells()*min(x.rows.value, x.cols.value) > maxMultiplies):
		return nil
	}
	shapes := map[string]shape{
		"y": x.shape, "z": x.shape, "c": matrix(x.rows, one), "r": matrix(one, x.cols), "s": {},
		"U": matrix(x.rows, rank), "V": matrix(x.cols, rank), "w": matrix(x.cols, one),
	}
	v := b.expand(pick(b, g.list...), x, result, shapes)
	v.multiplied = v.multiplied || g.needs == multipliable
	return v
}

// expand writes a template. Its operands other than $x have the given shapes, and the type of x.
func (b *builder) expand(t template, x *variable, result shape, shapes map[string]shape) *variable {
	words := map[string]string{"T": x.elem.String(), "R": x.rows.text, "C": x.cols.text, "t": fmt.Sprint("t", b.named), "x": x.name}
	operands := []*variable{x}
	text := os.Expand(string(t), func(name string) string {
		if words[name] == "" {
			y := b.factor(shapes[name])
			if slices.Contains(operands, y) { // see distinctOperand
				y = b.param(shapes[name])
			}
			y = b.convert(y, x.elem)
			words[name], operands = y.name, append(operands, y)
		}
		return words[name]
	})
	statements := strings.Split(text, "; ")
	for _, s := range statements[:len(statements)-1] {
		b.line("%s", s)
	}
	v := b.define(result, "%s", statements[len(statements)-1])
	v.elem, x.unused = x.elem, x.unused && !strings.Contains(string(t), "$x")
	for _, y := range operands[1:] {
		y.unused = false
	}
	v.multiplied = slices.ContainsFunc(operands, func(y *variable) bool { return y.multiplied })
	return v
}
