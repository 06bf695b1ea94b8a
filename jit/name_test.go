package jit_test

import (
	"strings"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/opcc/opcc/jit"
	"github.com/opcc/opcc/status"
	"github.com/opcc/opcc/tensor"
)

func TestHostNamesAFormula(t *testing.T) {
	for _, name := range []string{"pricing", `rule 7: 50%d [of] "it"`} {
		prog, err := jit.CompileExpr("x[3, 1]", "x: f32[n]", jit.Name(name))
		require.NoError(t, err)
		f, err := prog.Func(name)
		require.NoError(t, err)
		_, err = f.Run(t.Context())
		requireFailure(t, err, status.InvalidArguments, name+": the number of arguments")
		_, err = f.Run(t.Context(), tensor.Of([]float32{1, 2}, 2, 1))
		requireFailure(t, err, status.InvalidArguments, name+":1:")
		_, err = jit.CompileExpr("x + y", "x: f32[n]", jit.Name(name))
		requireFailure(t, err, status.InvalidArguments, name+":1:5")
	}
	_, err := jit.CompileExpr("x", "x: f32", jit.Name(strings.Repeat("a", 1025)))
	requireFailure(t, err, status.InvalidArguments, "longer than 1024 bytes")
	_, err = jit.Compile("plan.ir", plan, jit.Name("pricing"))
	requireFailure(t, err, status.InvalidArguments, "is for a formula")
}
