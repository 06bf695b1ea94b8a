package main

import (
	"os"
	"os/exec"
	"path/filepath"
	"strconv"
	"strings"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/opcc/opcc/internal/testing/testenv"
)

// inFolder moves a test to an empty folder with some files.
func inFolder(t *testing.T, files map[string]string) {
	t.Chdir(t.TempDir())
	t.Setenv("OPCC_TOKEN", "secret")
	for name, text := range files {
		require.NoError(t, os.WriteFile(name, []byte(text), 0o600))
	}
}

func opccRun(t *testing.T, args ...string) string {
	out, err := exec.CommandContext(t.Context(), "opcc", append([]string{"run"}, args...)...).CombinedOutput()
	require.NoError(t, err, "%s", out)
	return string(out)
}

// twoWorkers starts those, and returns the flags that give a script their addresses as $a and $b.
func twoWorkers(t *testing.T, flags ...string) (args []string) {
	for _, name := range []string{"a", "b"} {
		cmd, address, err := startWorker(".", nil, append([]string{"--root", "."}, flags...)...)
		require.NoError(t, err)
		t.Cleanup(func() { end(cmd) })
		args = append(args, "--arg", name+"="+address)
	}
	return args
}

func numbersIn(text string) (numbers []float64) {
	for word := range strings.FieldsSeq(text) {
		if x, err := strconv.ParseFloat(word, 64); err == nil {
			numbers = append(numbers, x)
		}
	}
	return numbers
}

func TestSystemDSAlgorithmsByEveryRouteAndSpark(t *testing.T) {
	library := filepath.Join(testenv.SystemDS(t), "scripts", "builtin")
	inFolder(t, map[string]string{
		"make.dml": `label = seq(1, 30000) %% 3 + 1
X = table(seq(1, 30000), label) %*% rand(rows=3, cols=6, min=-4, max=4, seed=1) + rand(rows=30000, cols=6, pdf="normal", seed=2)
write(X, "X.parquet"); write(X[1:9000, ], "a.npy"); write(X[9001:30000, ], "b.csv"); write(label, "label.csv")`,
		"s.dml": `a = ifdef($a, "")
if (a == "") X = read("X.parquet")
else X = federated(addresses=list(a + "/a.npy", $b + "/b.csv"), ranges=list(list(0, 0), list(9000, 6), list(9000, 0), list(30000, 6)))
label = read("label.csv")
print(toString(lmCG(X=X, y=label, icpt=2, tol=1e-12, maxi=30, verbose=FALSE), decimal=9))
print(toString(multiLogReg(X=X, Y=label, maxi=3, verbose=FALSE), decimal=9))
[reduced, components, centre, spread] = pca(X=X, K=2)
print(toString(rbind(abs(components), colSds(reduced)), decimal=9))
[C, Y] = kmeans(X=X, k=3, runs=1, seed=1)
print(toString(C, decimal=9) + sum(Y * label))`,
	})
	opccRun(t, "make.dml")
	want := numbersIn(opccRun(t, "s.dml", "--lib", library))
	require.Len(t, want, 7+14+14+19)
	routes := map[string][]string{"streamed": {"--memory", "3MB"}, "federated": twoWorkers(t, "--share-rows")}
	if os.Getenv("OPCC_SPARK") != "" {
		routes["Spark"] = []string{"--spark", "local[2]", "--spark-conf", "spark.ui.enabled=false"}
	}
	for name, flags := range routes {
		require.InDeltaSlice(t, want, numbersIn(opccRun(t, append([]string{"s.dml", "--lib", library}, flags...)...)), 1e-7, name)
	}
}

func TestDigitsTrainOnTwoWorkers(t *testing.T) {
	digits, err := filepath.Abs(checkout + "/examples/digits")
	require.NoError(t, err)
	inFolder(t, nil)
	opccRun(t, filepath.Join(digits, "sites.dml"), "--arg", "data="+digits)
	out := numbersIn(opccRun(t, append([]string{filepath.Join(digits, "federated.dml")}, twoWorkers(t)...)...))
	require.Greater(t, out[len(out)-1], 0.88)
}
