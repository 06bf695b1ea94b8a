package script

import (
	"path/filepath"
	"strings"
	"testing"

	"github.com/stretchr/testify/require"
)

// runSmall is run within a memory limit that no dense 100,000 x 100,000 matrix comes near.
func runSmall(t *testing.T, text string, o Options) string {
	t.Helper()
	var out strings.Builder
	o.Output, o.MemoryLimit = &out, 200<<20
	_, err := Run(t.Context(), "s.dml", text, o)
	require.NoError(t, err)
	return strings.Join(strings.Fields(out.String()), " ")
}

func TestMatricesStaySparse(t *testing.T) {
	const prelude = "n = 100000; i = seq(1, n); T = table(i, n + 1 - i, i, n, n)\n"
	for text, want := range map[string]string{
		"print(sum(T) + ' ' + nrow(T) + ' ' + as.scalar(T[2, n - 1]) + ' ' + sum(T[1:3, ]))":     "5.00005E9 100000 2.0 6.0",
		"print(max(table(min(i, 5), i, 5, n)) + ' ' + max(table(min(i, 99) * 1000, 99999)))":     "1.0 99902.0",
		"D = diag(i); for (k in 1:3) D = D * 2 + t(D); print(max(D) + ' ' + min(diag(D)))":       "2700000.0 27.0",
		"W = T != 0; print(sum(W[1:10, ])); print(sum(diag(W %*% t(W))))":                        "10.0 100000.0",
		"write(T, $f); R = read($f); print(sum(R != T) + ' ' + ncol(R))":                         "0.0 100000",
		"B = T[1:1100, (n - 999):n]; B[1, 1] = 7; print(sum(B) + ' ' + sum(T[1, ]))":             "500507.0 1.0",
		"p = i; e = i * 0 + 1; for (k in 1:2) p = T %*% p * 0 + e %*% t(e) %*% p; print(max(p))": "5.00005E14",
		"R = rand(rows=n, cols=n, min=1, max=2, sparsity=1e-5, seed=3); k = sum(R != 0)" +
			"; print(abs(k - n) < 1500 & abs(sum(R) / k - 1.5) < 0.01 & max(rowSums(R != 0)) < 15 & max(colSums(R != 0)) < 15)": "TRUE",
	} {
		args := map[string]string{"f": filepath.Join(t.TempDir(), "t.mtx")}
		require.Equal(t, want, runSmall(t, prelude+text, Options{Args: args}), text)
	}
}

func TestSystemDSAlgorithmsOnAMatrixThatDoesNotFitDense(t *testing.T) {
	const input = "n = 100000; X = rand(rows=n, cols=n, min=1, max=5, sparsity=2e-5, seed=1)\n"
	for name, text := range map[string]string{
		// Each update of H leaves the product with the sum of X, and so does that of W.
		"pnmf":  "[W, H] = pnmf(X=X, rnk=4, maxi=3, verbose=TRUE); print(abs(sum(colSums(W) %*% rowSums(H)) / sum(X) - 1) < 1e-4)",
		"alsCG": "[U, V] = alsCG(X=X, rank=4, maxi=3, verbose=FALSE); print(sum((X != 0) * (U %*% V - X)^2) < sum(X^2) / 2)",
		"pageRank": "G = X / max(colSums(X), 1); p = matrix(1 / n, n, 1); e = p; u = matrix(1, 1, n); q = pageRank(G=G, p=p, e=e, u=u, max_iter=2)" +
			"; for (k in 1:2) p = 0.85 * (G %*% p) + 0.15 * sum(p) / n; print(max(abs(q / p - 1)) < 1e-12)",
	} {
		t.Run(name, func(t *testing.T) {
			out := runSmall(t, input+text, Options{Libs: []string{systemDS(t, "scripts/builtin")}})
			require.True(t, strings.HasSuffix(out, "TRUE"), out)
		})
	}
}
