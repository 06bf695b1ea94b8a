package partition

import (
	"testing"

	"github.com/stretchr/testify/require"
	"pgregory.net/rapid"

	"github.com/opcc/opcc/compiler"
	"github.com/opcc/opcc/internal/testing/onnxrand"
	"github.com/opcc/opcc/internal/testing/onnxref"
	"github.com/opcc/opcc/internal/testing/onnxtest"
	"github.com/opcc/opcc/internal/testing/plantest"
	"github.com/opcc/opcc/internal/testing/randplan"
	"github.com/opcc/opcc/internal/testing/reference"
)

// someTables draws which arguments are tables: most are.
func someTables(t *rapid.T) func(int) bool {
	local := rapid.Uint64().Draw(t, "local") & rapid.Uint64().Draw(t, "mask")
	return func(i int) bool { return local>>(i%64)&1 == 0 }
}

func TestRandomPlansInBlocksMatchTheReference(t *testing.T) {
	for name, features := range map[string]randplan.Features{
		"special": randplan.Maths | randplan.Special,
		"reorg":   randplan.Reorg | randplan.Control,
		"sparse":  randplan.Sparse,
		"opcodes": randplan.Opcodes | randplan.Constants,
		"layers":  randplan.Layers,
		"tensors": randplan.Tensors,
	} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			rapid.Check(t, func(t *rapid.T) {
				c, isTable := randplan.Generator(features).Draw(t, "case"), someTables(t)
				f, err := compiler.CheckFunc("plan.ir", c.Source(), nil, compiler.Options{})
				require.NoError(t, err)
				for _, r := range routes {
					got, err := r.call(t.Context(), Options{}, f, plantest.Tensors(c.Args), isTable)
					require.NoError(t, err, r)
					for i, want := range c.Want {
						require.NoError(t, reference.Check(want, plantest.Cells(got[i].Dense())), "result %d, %s", i, r)
					}
				}
			})
		})
	}
}

func TestRandomModelsInBlocksMatchTheReference(t *testing.T) {
	for name, families := range map[string]onnxrand.Family{
		"all": onnxrand.All, "blocks": onnxrand.Blocks | onnxrand.Layers, "moves": onnxrand.Moves | onnxrand.Indices | onnxrand.Reduces,
	} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			rapid.Check(t, func(t *rapid.T) {
				c, isTable := onnxrand.Generator(families).Draw(t, "case"), someTables(t)
				checked, err := compiler.CompileModel("model.onnx", onnxtest.Bytes(c.Model), compiler.Options{CheckOnly: true})
				require.NoError(t, err)
				f, args := checked.Graph.Funcs[0], onnxtest.Tensors(c.Calls[0])
				want, err := onnxref.Eval(onnxtest.Parse(c.Model), onnxref.OfAll(args)...)
				require.NoError(t, err)
				for _, r := range routes {
					got, err := r.call(t.Context(), Options{}, f, args, isTable)
					require.NoError(t, err, r)
					for i, d := range f.Results {
						require.NoError(t, want[i].Check(got[i].Convert(d.Elem()).Reshape(got[i].Shape()[:d.Rank()]...)), "result %d, %s", i, r)
					}
				}
			})
		})
	}
}
