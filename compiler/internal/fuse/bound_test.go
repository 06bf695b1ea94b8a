package fuse_test

import (
	"fmt"
	"strings"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/opcc/opcc/compiler"
	"github.com/opcc/opcc/internal/testing/plantest"
	"github.com/opcc/opcc/internal/testing/reference"
	"github.com/opcc/opcc/tensor"
)

func TestNoKernelOutgrowsItsBound(t *testing.T) {
	for name, statement := range map[string]string{
		"a chain": "Y = Y - rowMaxs(Y) / %d",
		"a fan":   "Y = Y + rowMaxs(X / %d)",
	} {
		t.Run(name, func(t *testing.T) {
			const statements = 450
			var src strings.Builder
			src.WriteString("func f(X: f64[n, d]) -> (Y: f64[n, d]) {\nY = X\n")
			for i := range statements {
				fmt.Fprintf(&src, statement+"\n", i+statements)
			}
			src.WriteString("}\n")
			program, err := compiler.Compile("f.ir", src.String(), compiler.Options{})
			require.NoError(t, err)
			groups := program.Funcs[0].Fused.Groups
			require.Len(t, groups, 3)
			for _, g := range groups {
				require.Less(t, len(g.Stages), statements)
			}
			plantest.Judge(t, plantest.Native()[:1], src.String(), []reference.Value{plantest.Random(1, tensor.Float64, 5, 7)})
		})
	}
}
