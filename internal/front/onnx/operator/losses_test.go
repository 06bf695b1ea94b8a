package operator_test

import (
	"testing"

	"github.com/opcc/opcc/internal/testing/onnxtest"
)

func TestLosses(t *testing.T) {
	onnxtest.Check(t, `(float[n, 2] X, int32[n] T) => (Each, Sum, Mean, Entropy) <float[2] W = {2, 3}> {
		Each = NegativeLogLikelihoodLoss<reduction="none", ignore_index=-5>(X, T, W)
		Sum = NegativeLogLikelihoodLoss<reduction="sum", ignore_index=-5>(X, T)
		Mean = NegativeLogLikelihoodLoss<ignore_index=-5>(X, T, W)
		Entropy = SoftmaxCrossEntropyLoss<ignore_index=-5>(X, T)
	}`,
		// The entropy is the mean of log(1 + e) and log(2). What is ignored may be anything.
		`float[3, 2] {-1, -2, -4, -4, nan, inf}, int32[3] {1, 0, -5} => [6.0, 8.0, 0.0], 6.0, 2.8, 1.0032044`,
		`float[1, 2] {0}, int32[1] {2} => error "a label is not from 0 to 1"`,
		`float[1, 2] {0}, int32[1] {-1} => error "a label is not from 0 to 1"`)
	onnxtest.JudgeBy(t, `(float[n, 3, m] X, int64[n, m] T) => (Y, Logs)`,
		`Y, Logs = SoftmaxCrossEntropyLoss<reduction="none">(X, T)`,
		`Logs = LogSoftmax<axis=1>(X) Y = Neg(Squeeze(GatherElements<axis=1>(Logs, Unsqueeze(T, [1])), [1]))`,
		`float[2, 3, 5] random, int64[2, 5] random(0, 2)`)
}
