package explain

import (
	"testing"

	"github.com/stretchr/testify/require"
)

func TestLineRanges(t *testing.T) {
	require.Equal(t, "line 4", lineRanges([]int{4}))
	require.Equal(t, "lines 1-2", lineRanges([]int{1, 2}))
	require.Equal(t, "lines 1, 3-5, 9, 11-12", lineRanges([]int{1, 3, 4, 5, 9, 11, 12}))
}
