package script

import (
	"fmt"
	"testing"

	"github.com/stretchr/testify/require"
)

func TestAppendingInALoopAllocatesLinearly(t *testing.T) {
	const n = 2000
	for _, body := range []string{
		"X = rbind(X, matrix(i + 1, 1, 1))",
		"X = rbind(X, X[i, ] + 1)",
		"Y = rbind(X, X[i, ] + 1); if (sum(Y[i + 1, ] - X[i, ]) == 1) X = Y",
		"X = append(X, X[i, ] + 1, cbind=FALSE)",
		"X = cbind(X, as.matrix(ncol(X) + 1))",
	} {
		got, stats := run(t, fmt.Sprintf("X = matrix(1, 1, 1); for (i in 1:%d) { %s }; print(sum(X))", n, body))
		require.Equal(t, fmt.Sprintf("%d.0", (n+1)*(n+2)/2), got, body)
		require.Less(t, stats.AllocatedBytes, 6*n*cellBytes, body)
		require.Zero(t, stats.HeldBytes, body)
	}
}

func TestMatricesThatShareTheirFirstRowsStayApart(t *testing.T) {
	got, stats := run(t, `X = matrix(1, 8, 1); for (i in 1:2) X = rbind(X, as.matrix(1))
		A = rbind(X, as.matrix(10)); B = rbind(X, as.matrix(20)); C = rbind(A, as.matrix(30)); D = rbind(C, C)
		X[1, 1] = 100; C[2, 1] = 1000
		print(sum(X) + " " + sum(A) + " " + sum(B) + " " + sum(C) + " " + sum(D))`)
	require.Equal(t, "109.0 20.0 30.0 1049.0 100.0", got)
	require.Zero(t, stats.HeldBytes)
}
