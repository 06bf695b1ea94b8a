package onnxtest_test

import (
	"testing"

	"github.com/stretchr/testify/assert"

	"github.com/opcc/opcc/internal/testing/onnxtest"
)

func TestCheckAndJudge(t *testing.T) {
	const model = `(float[n, 2] X, int64 i) => (Y, N) { Y = Gather(Relu(X), i) N = Size(X) }`
	onnxtest.Check(t, model,
		`float[2, 2] {1, 2, -3, 4}, -1 => float[2] {0, 4}, 4`,
		`float[1, 2] {1, 2}, 1 => error "Gather"`)
	onnxtest.Judge(t, model, `float[5, 2] random, 3`)
	onnxtest.Refused(t, `(float X) => (Y) { Y = Nothing(X) }`, "Nothing")
}

func TestClose(t *testing.T) {
	for pair, passes := range map[string]bool{
		`[1.0, nan, inf], [1.00001, nan, inf]`: true, `float16 {1}, float16 {1.001}`: true,
		`1.0, 1.0001`: false, `1.0, [1.0]`: false, `1.0, double {1}`: false, `1.0, inf`: false, `nan, 1.0`: false,
		`9007199254740993, 9007199254740992`: false, `string {"a"}, string {"b"}`: false,
	} {
		list := onnxtest.Tensors(pair)
		assert.Equal(t, passes, onnxtest.Close(list[0], list[1]) == nil, pair)
	}
}
