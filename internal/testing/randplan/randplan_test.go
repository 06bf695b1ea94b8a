package randplan

import (
	"math"
	"regexp"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/opcc/opcc/internal/testing/reference"
)

func TestMostCellsAreDecided(t *testing.T) {
	const seeds = 30
	for name, features := range map[string]Features{
		"basic": Basic, "maths": Maths, "special": Special, "pressure": Pressure,
		"reorg": Reorg, "control": Control, "sparse": Sparse, "opcodes": Opcodes, "layers": Layers, "tensors": Tensors, "all": All,
	} {
		results, decided, varied := 0, 0, 0
		_, cases := Batch(0, seeds, features)
		for _, c := range cases {
			require.NotEmpty(t, c.Want)
			for _, want := range c.Want {
				if len(want.Cells) == 0 {
					continue
				}
				results++
				if want.Decided()*10 >= len(want.Cells)*9 {
					decided++
				}
				if first := want.Cells[0]; first != 0 && first != 1 && !math.IsNaN(first) && !math.IsInf(first, 0) {
					varied++
				}
			}
		}
		t.Logf("%s: of %d results, %d are nine tenths decided and %d start with an ordinary number", name, results, decided, varied)
		percent := 80
		if features == All { // all features together decide about 80%, more or less with the draw
			percent = 70
		}
		require.Greater(t, decided*100, results*percent, name)
		require.Greater(t, varied*3, results, name)
	}
}

func TestFeaturesAreSwitches(t *testing.T) {
	basic, _ := Batch(0, 25, Basic)
	for feature, sign := range map[Features]string{
		Maths: `\b(sin|cos|erf)\(`, Pressure: `v70 =`, Reorg: `cbind|cumsum`, Control: `while|for`, Sparse: `sparse`, Tensors: `permute`,
	} {
		plan, _ := Batch(0, 25, feature)
		require.True(t, regexp.MustCompile(sign).MatchString(plan), sign)
		require.False(t, regexp.MustCompile(sign).MatchString(basic), sign)
	}
}

func TestBatchIsOnePlan(t *testing.T) {
	text, cases := Batch(7, 20, Maths|Control)
	again, _ := Batch(7, 20, Maths|Control)
	require.Equal(t, text, again)
	plan, err := reference.Load("batch.ir", text, nil)
	require.NoError(t, err)
	for _, c := range cases {
		results, err := plan.Call(c.Name, c.Args...)
		require.NoError(t, err)
		for i, want := range c.Want {
			require.NoError(t, reference.Check(want, results[i].Cells))
		}
	}
}
