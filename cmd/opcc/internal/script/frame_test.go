package script

import (
	"errors"
	"os"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/opcc/opcc/internal/front/opcode"
	"github.com/opcc/opcc/status"
)

const people = `
	F = frame(["ann", "007", "31", "bob", "12", "", "ann", "9", "45"], rows=3, cols=3)
	show = function(frame[unknown] F) { print(as.scalar(map(as.frame(toString(F, sep="|", linesep=" ", decimal=1)), "x -> x.split(\" \", 9)[8]"))) }
	cells = function(matrix[double] M) { print(toString(M, decimal=0)) }
`

func TestFrames(t *testing.T) {
	for text, want := range map[string]string{
		`print(toString(F[2:3, 1]))`:                                                                                                                "# FRAME: nrow = 2, ncol = 1 # C1 # STRING bob ann",
		`print(nrow(F) + " " + length(F) + " " + as.scalar(F[1, 2]))`:                                                                               "3 9 007",
		`G = F; G[1, 1] = "eve"; G[, 3] = G[, 1]; show(G[1, ]); show(F[1, ])`:                                                                       "#|C1|C2|C3 #|STRING|STRING|STRING eve|007|eve #|C1|C2|C3 #|STRING|STRING|STRING ann|007|31",
		`G = as.frame(matrix(1, 2, 1)); G[1, 1] = "2"; show(G); G[2, 1] = "x"; show(G)`:                                                             "#|C1 #|FP64 2.0 1.0 #|C1 #|STRING 2.0 x",
		`show(cbind(F[1, 1], as.frame(TRUE), as.frame(9007199254740993)))`:                                                                          "#|C1|C2|C3 #|STRING|BOOLEAN|INT64 ann|TRUE|9007199254740993",
		`show(rbind(as.frame(1), as.frame(2.5)))`:                                                                                                   "#|C1 #|FP64 1.0 2.5",
		`show(rbind(as.frame(9007199254740993), as.frame(2.5)))`:                                                                                    "#|C1 #|STRING 9007199254740993 2.5",
		`show(append(F[1, 1], F[2, 1], cbind=FALSE)); show(cbind(list(F[1, 1], F[2, 1])))`:                                                          "#|C1 #|STRING ann bob #|C1|C2 #|STRING|STRING ann|bob",
		`L = append(list(1), list(b=F[1, 1])); print(as.scalar(L["b"])); cells(replace(target=matrix(0, 1, 1), pattern=0, replacement="Infinity"))`: "ann Infinity",
		`G = frame(1, rows=3, cols=1, schema="INT64"); G[1, 1] = "007"; G[2, 1] = "F"; show(replace(target=G, pattern=0, replacement=5))`:           "#|C1 #|STRING 007 F 1",
		`cells(as.matrix(frame(["NA", "3"], rows=2, cols=1) > 2))`:                                                                                  "0 1",
		`c = F[, 1]; d = F[, 1]; F[1, 1] = "x"; c[2, 1] = "y"; show(cbind(F[, 1], c, d))`:                                                           "#|C1|C2|C3 #|STRING|STRING|STRING x|ann|ann bob|y|bob ann|ann|ann",
		`s = "{ids:true, recode:[1], hash:[2], K:100}"; [X, M] = transformencode(target=frame(["20", "10"], rows=1, cols=2, schema="INT64"), spec=s)
			cells(transformapply(target=as.frame(matrix("20 10", 1, 2)), spec=s, meta=M)); cells(transformapply(target=frame(["20", "10"], rows=1, cols=2), spec=s, meta=M))`: "1 68 1 68",
		`G = as.frame(F, colnames=list("a", "b", "c")); [X, M] = transformencode(target=G, spec="{recode:[a, b]}")
			cells(transformapply(target=G[, 2], spec="{recode:[b]}", meta=M))`: "1 2 3",
		`cells(as.matrix(F[, 2:3]))`: "7 31 12 NaN 9 45",
		`cells(as.matrix(F[, 1] == "ann")); cells(as.matrix(F[, 2] > 8)); cells(as.matrix(F[1, ] != F[3, ]))`:                            "1 0 1 0 1 1 0 1 1",
		`show(detectSchema(F)); show(typeof(applySchema(F[, 3], detectSchema(F[, 3]))))`:                                                 "#|C1|C2|C3 #|STRING|STRING|STRING STRING|STRING|INT32·n #|C1 #|STRING INT32",
		`G = as.frame("0.1"); print(as.scalar(as.matrix(applySchema(G, detectSchema(G)))))`:                                              "0.1",
		`show(colnames(as.frame(matrix(0, 1, 2), colnames=list("a", "b"))))`:                                                             "#|C1|C2 #|STRING|STRING a|b",
		`show(dropInvalidType(F[1, ], frame(["FP64", "INT32", "FP64"], rows=1, cols=3)))`:                                                "#|C1|C2|C3 #|STRING|STRING|STRING null|007|31",
		`show(dropInvalidLength(F[1, ], matrix("-1 2 2", 1, 3)))`:                                                                        "#|C1|C2|C3 #|STRING|STRING|STRING ann|null|31",
		`show(freplicate(F[, 1], F[2, 1]))`:                                                                                              "#|C1 #|STRING bob bob bob",
		`G = frame(["Al", "3", "4", "Bo"], rows=2, cols=2); show(valueSwap(G, frame(["STRING", "INT32"], rows=1, cols=2)))`:              "#|C1|C2 #|STRING|STRING Al|3 Bo|4",
		`show(replace(target=F[, 1], pattern="ann", replacement="x"))`:                                                                   "#|C1 #|STRING x bob x",
		`show(removeEmpty(target=F[, 3], margin="rows")); show(removeEmpty(target=F[1, ], margin="cols", select=matrix("0 1 0", 1, 3)))`: "#|C1 #|STRING 31 45 #|C1 #|STRING 007",
		`L = list(F); G = as.frame(L[1]); show(G[2, 1]); show(ifelse(FALSE, F, F[1, 1]))`:                                                "#|C1 #|STRING bob #|C1 #|STRING ann",
		`show(map(F[1:2, 1], "(a, b) -> a + b")); show(map(F[1, 1:2], "r -> new String[]{r[1], r[0]}", 1))`:                              "#|C1|C2 #|STRING|STRING 0.0|annbob 0.0|0.0 #|C1|C2 #|STRING|STRING 007|ann",

		`[X, M] = transformencode(target=F, spec="{ids:true, recode:[1]}"); cells(X); show(M[, 1])`: "1 7 31 2 12 NaN 1 9 45 #|C1 #|STRING ann·1 bob·2",
		`s = "{dummycode:[C1], impute:[{name:C3, method:global_mean}]}"; [X, M] = transformencode(target=F, spec=s); cells(X)
			cells(transformapply(target=frame(["eve", "1", ""], rows=1, cols=3), spec=s, meta=M)); cells(transformcolmap(target=M, spec=s))
			show(transformdecode(target=X[2, ], spec=s, meta=M))`: "1 0 7 31 0 1 12 38 1 0 9 45 0 0 1 38 1 1 2 2 3 3 3 4 4 #|C1|C2|C3 #|STRING|FP64|FP64 bob|12.0|38.0",
		`[X, M] = transformencode(target=F, spec="{ids:true, hash:[1], K:10, omit:[3], bin:[{id:2, method:equi-width, numbins:5}]}"); cells(X)`:        "8 1 31 8 2 45",
		`[X, M] = transformencode(target=as.frame(seq(1, 6)^3), spec="{ids:true, bin:[{id:1, method:equi-height, numbins:3}]}"); cells(t(X)); show(M)`: "1 1 2 2 3 3 #|C1 #|STRING 1.0·8.0 8.0·64.0 64.0·216.0",
		`G = frame(["a", "b", "", "b"], rows=4, cols=1)
			[X, M] = transformencode(target=cbind(G, G), spec="{ids:true, recode:[1,2], impute:[{id:1, method:global_mode}, {id:2, method:constant, value:z}]}"); cells(X[3, ])`: "2 3",
		`s = "{ids:true, dummycode:[1]}"; [X, M] = transformencode(target=as.frame(seq(1, 100000)), spec=s)
			print(ncol(X) + " " + sum(X)); D = transformdecode(target=X, spec=s, meta=M); show(D[99999, ])`: "100000 100000.0 #|C1 #|STRING 99999.0",
		`T = frame(["7", "to be to"], rows=1, cols=2); s = "{id_cols:[1], tokenize_col:2, "
			show(tokenize(target=T, spec=s + "algo:split, out:count}", max_tokens=9))
			P = tokenize(target=T, spec=s + "algo:split, out:position}", max_tokens=9); show(P[3, ])
			show(tokenize(target=T, spec=s + "algo:ngram, algo_params:{ngram_type:token}, out:position, format_wide:true}", max_tokens=3))
			show(tokenize(target=T, spec=s + "algo:split, out:hash, out_params:{num_features:100}}", max_tokens=9))`: "#|C1|C2|C3 #|STRING|STRING|INT64 7|to|2 7|be|1 " +
			"#|C1|C2|C3 #|STRING|INT64|STRING 7|7|to #|C1|C2|C3|C4 #|STRING|STRING|STRING|STRING 7|t|o|to #|C1|C2|C3 #|STRING|INT64|INT64 7|8|2 7|40|1",
	} {
		got, _ := run(t, people+text)
		assert.Equal(t, want, got, text)
	}
}

func TestFaultsWithFramesNameTheirCause(t *testing.T) {
	for text, want := range map[string]string{
		`X = as.matrix(F)`: `column "C1", row 1: "ann" is not a number`,
		`X = as.matrix(as.frame("1234567890123456789"))`: "would round the integer 1234567890123456789",
		`X = F + 1`:            "not a frame; as.matrix",
		`X = sum(F)`:           "not a frame; as.matrix",
		`X = F[4, 1]`:          "a 3 x 3 frame has no row 4",
		`F[1, ] = F[, 1]`:      "a 3 x 1 frame does not fit a range of 1 x 3",
		`X = cbind(F, F[1, ])`: "a frame of 1 rows cannot stand beside one of 3",
		`X = applySchema(F, frame("INT64", rows=1, cols=3))`:                    `column "C1", row 1: "ann" is not a number`,
		`X = frame("a", rows=1e12, cols=1e6)`:                                   "memory",
		`X = map(F, "x -> x.intern()")`:                                         "the method intern is not supported",
		`X = map(F, "x -> x.charAt(2)")`:                                        `column "C2", row 2: the index 2 is outside 0 to 1`,
		`[X, M] = transformencode(target=F, spec="{}")`:                         `column "C1", row 1: "ann" is not a number`,
		`[X, M] = transformencode(target=F, spec="{recode:[name]}")`:            "read it with header=TRUE",
		`[X, M] = transformencode(target=F, spec="{recod:[C1]}")`:               `unknown field "recod"`,
		`[X, M] = transformencode(target=F, spec="{recode:[C1], recode:[C2]}")`: `the key "recode" twice`,
		`X = transformapply(target=F, spec="{recode:[C1]}", meta=F)`:            `"ann" is no category`,
		`X = sql(conn="jdbc:sqlite:absent.db", query="select 1")`:               "absent.db",
		`X = autoDiff(output=matrix(1, 1, 1), lineage=list("(1) x"))`:           "one of the last 64 traces",
	} {
		_, err := Run(t.Context(), "s.dml", people+text, Options{})
		assert.ErrorContains(t, err, want, text)
	}
}

func TestMetadataServesAnotherRunInEveryFormat(t *testing.T) {
	t.Chdir(t.TempDir())
	require.NoError(t, os.WriteFile("fit.csv", []byte("city,age,size\nGraz,30,1\n\"a·1,b\",,9\nGraz,40,5\n"), 0o666))
	require.NoError(t, os.WriteFile("new.csv", []byte("Size,City,Age\n8,\"a·1,b\",\n"), 0o666))
	const spec = `s = "{recode:[city], impute:[{name:age, method:global_mean}], bin:[{name:size, method:equi-width, numbins:2}]}"; `
	for _, name := range []string{`"m.csv"`, `"m.parquet"`, `"m.arrow"`, `"m.jsonl"`, `"m"`, `"b", format="binary"`} {
		run(t, spec+`[X, M] = transformencode(target=read("fit.csv", data_type="frame"), spec=s); write(M, `+name+`)`)
		path, _, _ := strings.Cut(name, ",")
		got, _ := run(t, spec+`M = transformmeta(spec=s, meta=`+path+`)
			print(toString(transformapply(target=read("new.csv", data_type="frame"), spec=s, meta=M), decimal=0))`)
		require.Equal(t, "2 35 2", got, name)
	}
}

func TestCompressedMatricesGiveTheResultsOfDenseOnes(t *testing.T) {
	const setting = `
		D = cbind(round(7 * rand(rows=70000, cols=11, seed=1)) / 3, rand(rows=70000, cols=1, seed=2), round(999 * rand(rows=70000, cols=1, seed=3)))
		v = rand(rows=13, cols=2, seed=4); u = rand(rows=2, cols=70000, seed=5)
		f = function(matrix[double] X, matrix[double] v, matrix[double] u) return (matrix[double] R) { T = t(X); R = as.matrix(`
	for _, expr := range []string{
		"t(X) %*% (X %*% v[, 1])", "X %*% v", "u %*% X", "t(v) %*% t(X)", "t(X) %*% t(u)", "t(X) %*% X", "sum(X^2)", "mean(exp(-X) * X)", "min(X) + max(X)",
		"colSds((X - colMeans(X)) / t(v[, 1]))", "rowMeans(ifelse(X > 1, X, 0))", "colMins(X) + colMaxs(X)", "X[5:9, 10:13]", "T[2:3, 99:200]",
		"X + t(u[1, ])", "decompress(X)", "colSums(1 / X == Inf)", "rowMaxs(X)", "max(X, axis=1)", "cbind(list(X))",
	} {
		got, _ := run(t, setting+expr+`) }
			want = f(D, v, u); print(max(abs(f(compress(D), v, u) - want)) <= 1e-12 * max(abs(want)))`)
		require.Equal(t, "TRUE", got, expr)
	}
}

func TestWorkOnACompressedMatrixNeverDecodesIt(t *testing.T) {
	const start = `X = compress(round(15 * rand(rows=100000, cols=20, seed=1))); v = matrix(1, 20, 1); `
	_, idle := run(t, start)
	_, busy := run(t, start+`Y = (X - colMeans(X)) / colSds(X); print(sum(t(Y) %*% (Y %*% v)) + sum(sqrt(X)))`)
	require.Less(t, busy.AllocatedBytes-idle.AllocatedBytes, 100000*20*8/8)
}

func TestLineage(t *testing.T) {
	got, _ := run(t, `f = function(matrix[double] A) return (matrix[double] B) { B = t(A) %*% A }
		n = 1 + 1; X = matrix(3, rows=n, cols=2); unused = X + 1; print(lineage(f(X) * n))`)
	require.Regexp(t, `^\(\d+\) \(C\) matrix\(3, rows=2, cols=2\) \(\d+\) \(I\) r' \(\d+\) \(\d+\) \(I\) \S+ \(\d+\) \(\d+\) \(\d+\) \(L\) 2 \(\d+\) \(I\) \* \(\d+\) \(\d+\)$`, got)
}

func TestAutoDiffGivesTheGradientsOfALineage(t *testing.T) {
	got, _ := run(t, `same = function(list[unknown] L, matrix[double] want) { print(max(abs(as.matrix(L) - want)) < 1e-12) }
		batch = rand(rows=5, cols=3); weights = rand(rows=3, cols=2); bias = matrix(0, 1, 2); dout = rand(rows=5, cols=2)
		Y = batch %*% weights + bias
		g = autoDiff(output=dout, lineage=list(lineage(Y) + "foo"))
		same(g["dX"], dout %*% t(weights)); same(g["dW"], t(batch) %*% dout); same(g["dB"], colSums(dout)); same(g["dweights"], t(batch) %*% dout)
		Z = tanh(Y) / nrow(Y); Z[1, ] = 2 * Y[2, ]
		d = dout * (1 - tanh(Y)^2) / 5; d[1, ] = 0 * d[1, ]; d[2, ] = d[2, ] + 2 * dout[1, ]
		g = autoDiff(output=dout, lineage=lineage(Z)); same(g["dbias"], colSums(d))
		V = rand(rows=3, cols=2) * 0.01
		for (step in 1:3) {
			Y = batch %*% V
			g = autoDiff(output=Y, lineage=lineage(Y)); same(g["dV"], t(batch) %*% Y); same(g["dW"], t(batch) %*% Y)
			V = 0.5 * V - 0.1 * as.matrix(g["dV"])
		}`)
	require.Equal(t, strings.TrimSpace(strings.Repeat("TRUE ", 11)), got)
}

func TestEveryOpcodeOfScriptsRefusesWrongArguments(t *testing.T) {
	for _, o := range opcode.All() {
		for _, args := range []string{"", "F", "F, F", "F, F, F", "1, 1, 1", "list(), 'a', matrix(1, 2, 2)"} {
			if o.IsForScripts() {
				_, err := Run(t.Context(), "s.dml", people+"x = "+o.Name+"("+args+")", Options{})
				assert.True(t, err == nil && args != "" || errors.Is(err, status.InvalidArguments), "%s(%s): %v", o.Name, args, err)
			}
		}
	}
}
