//go:build (linux || darwin || windows) && (amd64 || arm64)

package loader

import (
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/opcc/opcc/internal/ir/object"
	"github.com/opcc/opcc/internal/testing/steptest"
	"github.com/opcc/opcc/marks"
)

// callingSamples is a scenario that calls each kernel twice, so that the second call meets the first one's stack.
func callingSamples(t *testing.T, kernels ...*object.Kernel) steptest.Scenario {
	return func() (watched []steptest.Kernel, run func()) {
		for _, k := range kernels {
			entry := mustLoad(t, Options{}, object.Symbol{Name: "plan.a", Kernel: k}).Entry(0)
			watched = append(watched, steptest.Kernel{Name: "plan.a", Entry: uintptr(entry), Frame: k.Frame})
		}
		return watched, func() {
			for _, k := range watched {
				spin(Entry(k.Entry), 1)
				spin(Entry(k.Entry), 3)
			}
		}
	}
}

func TestMarksHoldAtEveryInstruction(t *testing.T) {
	steptest.Check(t, callingSamples(t, steptest.Sample(host, 16, 1), steptest.Sample(host, 112, 1)))
}

func TestOracleSeesEveryStepAndEveryMovedMark(t *testing.T) {
	calls := steptest.Record(t, callingSamples(t, steptest.Sample(host, 32, 1)))
	require.Len(t, calls, 2)
	require.Equal(t, 13, calls[0].Steps())
	require.Equal(t, 17, calls[1].Steps())

	call := calls[1]
	require.NoError(t, call.Verify(call.Frame))
	require.Len(t, call.MovedMarks(), 2*marks.Count)
	for _, moved := range call.MovedMarks() {
		require.Error(t, call.Verify(moved), moved)
	}
	larger := call.Frame
	larger.Size += 16
	require.ErrorContains(t, call.Verify(larger), "the caller's SP")
}

func TestOracleSeesAFramePointerThatIsNeverSet(t *testing.T) {
	k := steptest.Sample(host, 32, 1)
	noOp := map[marks.Arch][]byte{marks.AMD64: {0x0f, 0x1f, 0x44, 0, 0}, marks.ARM64: {0x1f, 0x20, 0x03, 0xd5}}
	copy(k.Code[k.Frame.Offsets[marks.PrologueSavedRegs]:], noOp[host])
	call := steptest.Record(t, callingSamples(t, k))[0]
	require.ErrorContains(t, call.Verify(call.Frame), "in the body: the frame pointer is")
}
