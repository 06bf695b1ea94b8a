package operator_test

import (
	"testing"

	"github.com/opcc/opcc/internal/testing/onnxtest"
)

// Each bound on a statistic of 10,000 draws is at least six standard errors wide.
func TestDrawsHaveTheirDistributions(t *testing.T) {
	onnxtest.Check(t, `(float[n] X) => (Uniform, Normal, Bernoulli, Multinomial, Dropout, Scaled) {
		U = RandomUniform<shape=[10000], low=2.0, high=4.0, seed=1.0>()
		Uniform = And(local.Near(ReduceMean(U), 3.0), And(GreaterOrEqual(ReduceMin(U), 2.0), Less(ReduceMax(U), 4.0)))
		N = Sub(RandomNormalLike<mean=5.0, scale=0.5, seed=2.0>(X), 5.0)
		Normal = And(local.Near(ReduceMean(N), 0.0), local.Near(ReduceMean(Mul(N, N)), 0.25))
		Bernoulli = local.Near(ReduceMean(Bernoulli<seed=3.0>(X)), 0.25)
		M = Multinomial<sample_size=10000, seed=4.0>(float[1, 3] {1001.0986, 1000, -inf})
		Multinomial = local.Near(ReduceMean(Cast<to=float>(M)), 0.25)
		D, Kept = Dropout<seed=5>(X, 0.75, true)
		Dropout = local.Near(ReduceMean(D), 0.25)
		Scaled = ReduceMin(Equal(D, Cast<to=float>(Kept)))
	}
	local.Near(A, B) => (C) { C = Less(Abs(Sub(A, B)), 0.04) }`,
		`float[10000] {0.25} => bool[1] {true}, bool[1] {true}, bool[1] {true}, bool[1, 1] {true}, bool[1] {true}, bool[1] {true}`)
}

func TestOnlyASeedRepeatsDraws(t *testing.T) {
	for attributes, want := range map[string]string{"<seed=7.0>": "true", "<seed=-1.0>": "true", "": "false"} {
		onnxtest.Check(t, `(double[n] X) => (Y) { Y = Equal(RandomUniformLike`+attributes+`(X), RandomUniformLike`+attributes+`(X)) }`,
			`double[3] {0} => bool[3] {`+want+`}`)
	}
}

func TestUniformDrawsNeverRoundToTheUpperBound(t *testing.T) {
	onnxtest.Check(t, `(float16[n] X) => (Y) { Y = Less(Cast<to=float>(ReduceMax(RandomUniformLike<seed=1.0>(X))), 1.0) }`,
		`float16[50000] {0} => bool[1] {true}`)
}

func TestDropoutTrainsOnlyWhenAsked(t *testing.T) {
	onnxtest.Check(t, `(float[n] X, float ratio, bool training) => (Y, M) { Y, M = Dropout(X, ratio, training) }`,
		`float[2] {1, 2}, float {0.9}, bool {false} => float[2] {1, 2}, bool[2] {true}`,
		`float[2] {1, 2}, float {0}, bool {true} => float[2] {1, 2}, bool[2] {true}`,
		`float[2] {1, 2}, float {1}, bool {true} => error "the ratio must be"`)
	onnxtest.Check(t, `<opset: 7> (float[n] X) => (Y, M) { Y, M = Dropout<ratio=0.9>(X) }`, `float[2] {1, 2} => float[2] {1, 2}, float[2] {1}`)
}
