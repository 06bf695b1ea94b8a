package execute_test

import (
	"runtime"
	"strings"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/opcc/opcc/compiler"
	"github.com/opcc/opcc/internal/testing/flowtest"
	"github.com/opcc/opcc/tensor"
)

func column(words string) *tensor.Tensor {
	texts := strings.Fields(words)
	return new(tensor.Shaped(texts, len(texts)))
}

func words(t tensor.Tensor) string { return strings.Join(tensor.Cells[string](t), " ") }

func TestStringsGoThroughThePorts(t *testing.T) {
	m := load(t, flowtest.Replace(), compiler.Options{}).NewMachine()
	call := func(x *tensor.Tensor, old string) {
		require.NoError(t, m.SetArg(0, x))
		require.NoError(t, m.SetArg(1, new(tensor.Scalar(old))))
		require.NoError(t, m.Call(t.Context()))
		runtime.GC()
	}
	x := column("a known b a")
	call(x, "a")
	require.Equal(t, "new known b new", words(m.Result(0)))
	require.Equal(t, "a known b a new known b new", words(m.Result(1)))
	require.Equal(t, []string{"a", "known"}, []string{m.Result(2).Text(), m.Result(3).Text()})

	tensor.Cells[string](*x)[2] = "c"
	require.Zero(t, testing.AllocsPerRun(3, func() { _ = m.Call(t.Context()) }))
	require.Equal(t, "new known c new", words(m.Result(0)), "each call reads the cells")

	last := m.Result(0)
	call(&last, "known")
	require.Equal(t, "new new c new", words(m.Result(0)))
	require.Equal(t, "new known c new", words(last), "an argument is not overwritten")

	call(column(""), "")
	require.Equal(t, []int{0, 1}, m.Result(1).Shape())

	x, twice := column("p q"), column("- - - - -")
	require.NoError(t, m.SetBuffer(0, x))
	require.NoError(t, m.SetBuffer(1, twice))
	call(x, "q")
	require.Equal(t, "p new", words(*x))
	require.Equal(t, "p q p new -", words(*twice))
	require.ErrorContains(t, m.SetArg(0, new(tensor.Shaped([]int32{0}, 1))), "must be string, not i32")
}
