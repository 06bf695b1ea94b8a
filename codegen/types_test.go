package codegen_test

import (
	"slices"
	"testing"

	"github.com/opcc/opcc/internal/data/scalar"
	"github.com/opcc/opcc/internal/testing/gentest"
	"github.com/opcc/opcc/internal/testing/plantest"
	"github.com/opcc/opcc/internal/testing/testenv"
	"github.com/opcc/opcc/internal/testing/typetest"
)

func TestEveryElementType(t *testing.T) {
	cases := slices.Concat(typetest.Conversions(), typetest.Rules(), typetest.Strings(), typetest.FourBits())
	for seed := range scalar.Choose[uint64](testenv.Long(), 300, 15) {
		cases = append(cases, typetest.Random(seed), typetest.Stacked(seed))
	}
	gentest.New(t).JudgeExactly(plantest.Native(), cases)
}
