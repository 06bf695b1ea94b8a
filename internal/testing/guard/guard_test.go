//go:build unix

package guard

import (
	"runtime/debug"
	"testing"
	"unsafe"

	"github.com/stretchr/testify/require"
)

func TestOneElementPastTheGuardedSideFaults(t *testing.T) {
	defer debug.SetPanicOnFault(debug.SetPanicOnFault(true))
	for side, beyond := range map[Side]int{Start: -4, End: 12} {
		s := Clone(t, []float32{1, 2, 3}, side)
		require.Equal(t, []float32{1, 2, 3}, s)
		require.Panics(t, func() { *(*float32)(unsafe.Add(unsafe.Pointer(&s[0]), beyond)) = 1 })
		require.Empty(t, Make[float64](t, 0, side))
	}
}
