package suggest

import (
	"testing"

	"github.com/stretchr/testify/require"
)

func TestHintNamesOnlyACloseCandidate(t *testing.T) {
	names := []string{"rowSums", "colSums", "X"}
	require.Equal(t, "; did you mean rowSums?", Hint("rowsum", names))
	require.Equal(t, "; did you mean X?", Hint("x", names))
	require.Equal(t, "; write max(x, 0)", Function("relu", []string{"LU"}))
	require.Equal(t, "; did you mean rowSums?", Function("rowsum", names))
	require.Empty(t, Hint("y", names))
	require.Empty(t, Hint("softmax", names))
}

func TestNearestRanksByDistance(t *testing.T) {
	require.Equal(t, []string{"fc1.bias", "fc2.bias"}, Nearest("fc1.bais", []string{"fc2.bias", "conv", "fc1.bias"}, 2))
}
