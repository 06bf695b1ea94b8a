package jit_test

import (
	"context"
	"fmt"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/opcc/opcc/internal/data/scalar"
	"github.com/opcc/opcc/internal/testing/loadtest"
	"github.com/opcc/opcc/internal/testing/loadtest/driver"
	"github.com/opcc/opcc/internal/testing/onnxtest"
	"github.com/opcc/opcc/internal/testing/testenv"
	"github.com/opcc/opcc/jit"
	"github.com/opcc/opcc/tensor"
)

// pollCounter measures a call's work without a clock: a kernel polls its context after a fixed number of estimated
// cycles, a loop in each iteration, and a routine after a fixed number of cells.
type pollCounter struct {
	context.Context
	polls int
}

func (c *pollCounter) Err() error {
	c.polls++
	return nil
}

type callCost struct{ polls, bytes int }

// measureCall makes the first call on a frame, and checks that later ones allocate nothing.
func measureCall(t *testing.T, f *jit.Func, x tensor.Tensor) callCost {
	frame, ctx := f.NewFrame(), &pollCounter{Context: t.Context()}
	require.NoError(t, frame.SetArg(0, x))
	before := driver.Allocated()
	require.NoError(t, f.Call(ctx, frame))
	cost := callCost{ctx.polls, driver.Allocated() - before}
	if cost.polls < 2000 {
		assert.Zero(t, testing.AllocsPerRun(3, func() { _ = f.Call(ctx, frame) }))
	}
	return cost
}

func TestCostsGrowNoFasterThanTheJob(t *testing.T) {
	if testenv.Race() {
		t.Skip("it runs on one goroutine, and is slow under the race detector")
	}
	const layers, batch, length = 2, 2, 200
	const linear = 13 // times the cost, for ten times the size
	for _, m := range loadtest.Models {
		t.Run(m.Name, func(t *testing.T) {
			unverified(t)
			compile := func(layers int) (_ *jit.Func, bytes int) {
				model := onnxtest.Bytes(m.Text(layers))
				before := driver.Allocated()
				prog, err := jit.CompileModel("m.onnx", model, jit.Threads(1))
				require.NoError(t, err)
				t.Cleanup(func() { require.NoError(t, prog.Close()) })
				skipIfSlow(t, prog)
				return prog.Funcs()[0], driver.Allocated() - before
			}
			call := func(f *jit.Func, batch, length int) callCost {
				return measureCall(t, f, onnxtest.Tensor(fmt.Sprintf(m.Input, batch, length)))
			}
			f, _ := compile(layers)
			deep, deepBytes := compile(10 * layers)
			_, deeperBytes := compile(100 * layers)
			assert.Less(t, deeperBytes, linear*deepBytes, "compiling, by layers")

			base, byLayers, byBatch, byLength := call(f, batch, length), call(deep, batch, length), call(f, 10*batch, length), call(f, batch, 10*length)
			t.Logf("compiling takes %d and %d bytes; a call %v, and by layers %v, batch %v, length %v", deepBytes, deeperBytes, base, byLayers, byBatch, byLength)
			assert.Less(t, byLayers.polls, linear*base.polls, "work, by layers")
			assert.Less(t, byLayers.bytes, 2*base.bytes, "memory, by layers")
			assert.Less(t, byBatch.polls, linear*base.polls, "work, by batch")
			assert.Less(t, byBatch.bytes, linear*base.bytes, "memory, by batch")
			assert.Less(t, byLength.polls, scalar.Choose(m.Attends, 10, 1)*linear*base.polls, "work, by length")
			assert.Less(t, byLength.bytes, 2*byBatch.bytes, "memory, by length, against as many tokens in short sequences")
		})
	}
}

// A copy in each iteration would take time that grows with the square of the rows, and a second buffer.
func TestALoopScattersInPlace(t *testing.T) {
	for _, reduction := range []string{"none", "add"} {
		f := runOf(t, fmt.Sprintf(`(float[n, 256] X) => (total) {
			Y = Loop<body = (int64 i, bool go, float[?, 256] old) => (more, next) {
				more = Identity(go)
				next = ScatterND<reduction=%q>(old, Reshape(i, [1]), Neg(Gather(old, i)))
			}>(Gather(Shape(X), 0), true, X)
			total = ReduceSum<keepdims=0>(Y)
		}`, reduction), jit.Threads(1))
		x := onnxtest.Tensor("float[1000, 256] {1}")
		require.Less(t, measureCall(t, f, x).bytes, len(x.Bytes())*5/4)
		results, err := f.Run(t.Context(), x)
		require.NoError(t, err)
		require.Equal(t, scalar.Choose(reduction == "add", 0, -256_000), results[0].Int())
	}
}
