package operator_test

import (
	"testing"

	"github.com/opcc/opcc/internal/testing/onnxtest"
)

func TestAttention(t *testing.T) {
	onnxtest.JudgeBy(t, `<opset: 23> (float[b, s, 16] Q, float[b, s, 8] K, float[b, s, 6] V, float[b, 1, s, t] M, float[b, 2, p, 4] PK, float[b, 2, p, 3] PV)
		=> (Y, Keys, Values, S)`,
		`Y, Keys, Values, S = Attention<q_num_heads=4, kv_num_heads=2, softcap=2.0, qk_matmul_output_mode=2>(Q, K, V, M, PK, PV)`,
		`Keys = Concat<axis=2>(PK, Transpose<perm=[0, 2, 1, 3]>(Reshape(K, [0, 0, 2, 4])))
		Values = Concat<axis=2>(PV, Transpose<perm=[0, 2, 1, 3]>(Reshape(V, [0, 0, 2, 3])))
		scores = MatMul(Transpose<perm=[0, 2, 1, 3]>(Reshape(Q, [0, 0, 4, 4])), Transpose<perm=[0, 1, 3, 2]>(Gather<axis=1>(Keys, [0, 0, 1, 1])))
		S = Mul(Tanh(Div(Add(Mul(scores, 0.5), M), 2.0)), 2.0)
		Y = Reshape(Transpose<perm=[0, 2, 1, 3]>(MatMul(Softmax(S), Gather<axis=1>(Values, [0, 0, 1, 1]))), [0, 0, 12])`,
		`float[2, 3, 16] random, float[2, 3, 8] random, float[2, 3, 6] random, float[2, 1, 3, 5] random, float[2, 2, 2, 4] random, float[2, 2, 2, 3] random`,
		`float[1, 1, 16] random, float[1, 1, 8] random, float[1, 1, 6] random, float[1, 1, 1, 1] random, float[1, 2, 0, 4] {}, float[1, 2, 0, 3] {}`)
}

// With a scale of 0, a query gives the mean of the values that it sees.
func TestAttentionMasks(t *testing.T) {
	onnxtest.Check(t, `<opset: 24> (float[1, 1, s, 1] Q, float[1, 1, t, 1] V, bool[m] M, int64[1] L) => (Causal, Masked, Unpadded) {
		Causal = Attention<scale=0.0, is_causal=1>(Q, V, V)
		Masked = Attention<scale=0.0>(Q, V, V, M)
		Unpadded = Attention<scale=0.0>(Q, V, V, , , , L)
	}`,
		`float[1, 1, 2, 1] {1}, float[1, 1, 4, 1] {1, 3, 8, 100}, [false, true, true], [3]
			=> float[1, 1, 2, 1] {1, 2}, float[1, 1, 2, 1] {5.5}, float[1, 1, 2, 1] {4}`,
		`float[1, 1, 1, 1] {1}, float[1, 1, 1, 1] {1}, [true, true], [1] => error "longer than the 1 keys"`,
		`float[1, 1, 1, 1] {1}, float[1, 1, 1, 1] {1}, [true], [2] => error "nonpad_kv_seqlen is not from 0 to 1"`)
}

func TestAttentionRefusals(t *testing.T) {
	for call, message := range map[string]string{
		`<q_num_heads=3, kv_num_heads=2>(X, X, X)`:                          "the keys must have the shape",
		`<q_num_heads=3, kv_num_heads=2>(X, K, K)`:                          "3 heads of queries cannot share 2",
		`<q_num_heads=4, kv_num_heads=4>(X, X, X)`:                          "does not divide into 4 heads",
		`<kv_num_heads=1>(X, X, X)`:                                         "q_num_heads must be at least 1",
		`<q_num_heads=1, kv_num_heads=1>(X, X, X, , X)`:                     "must be given together",
		`<q_num_heads=1, kv_num_heads=1, qk_matmul_output_mode=4>(X, X, X)`: "must be from 0 to 3",
	} {
		onnxtest.Refused(t, `<opset: 23> (float[b, s, 6] X, float[b, s, 4] K) => (Y) { Y = Attention`+call+` }`, message)
	}
}

// Position 1 is a quarter turn, which takes (u, v) to (-v, u).
func TestRotaryEmbedding(t *testing.T) {
	onnxtest.Check(t, `<opset: 23, com.microsoft: 1> (float[b, s, 6] X, int64[b, s] P) => (Halves, Pairs, FromFirst)
		<float[2, 2] cos = {1, 1, 0, 0}, float[2, 2] sin = {0, 0, 1, 1}> {
		Halves = RotaryEmbedding<num_heads=1, rotary_embedding_dim=4>(X, cos, sin, P)
		Pairs = RotaryEmbedding<interleaved=1, rotary_embedding_dim=4>(Unsqueeze(X, [1]), cos, sin, P)
		FromFirst = com.microsoft.RotaryEmbedding(X, [0], float[2, 1] {1, 0}, float[2, 1] {0, 1})
	}`,
		`float[1, 2, 6] {1, 2, 3, 4, 5, 6, 1, 2, 3, 4, 5, 6}, int64[1, 2] {1, 0} => float[1, 2, 6] {-3, -4, 1, 2, 5, 6, 1, 2, 3, 4, 5, 6},
			float[1, 1, 2, 6] {-2, 1, -4, 3, 5, 6, 1, 2, 3, 4, 5, 6}, float[1, 2, 6] {1, 2, 3, 4, 5, 6, -2, 1, -4, 3, -6, 5}`,
		`float[1, 1, 6] {0}, int64[1, 1] {2} => error "a position is not from 0 to 1"`,
		`float[1, 1, 6] {0}, int64[1, 1] {-1} => error "a position is not from 0 to 1"`)
}

// The first query must see only the first value, and the second both.
func TestSoftcapLeavesMaskedKeysMasked(t *testing.T) {
	const inputs, want = "float[1, 1, 2, 1] {0}, float[1, 1, 2, 1] {1, 101}", " => float[1, 1, 2, 1] {1, 51}"
	onnxtest.Check(t, `(float[1, 1, s, 1] Q, float[1, 1, s, 1] V) => (Y) { Y = Attention<softcap=2.0, is_causal=1>(Q, Q, V) }`, inputs+want)
	onnxtest.Check(t, `(float[1, 1, s, 1] Q, float[1, 1, s, 1] V, bool[s, s] M) => (Y) { Y = Attention<softcap=2.0>(Q, Q, V, M) }`,
		inputs+", bool[2, 2] {1, 0, 1, 1}"+want)
	onnxtest.Check(t, `(float[1, 1, s, 1] Q, float[1, 1, s, 1] V, float[s, s] M) => (Y) { Y = Attention<softcap=2.0>(Q, Q, V, M) }`,
		inputs+", float[2, 2] {0, -inf, 0, 0}"+want, inputs+", float[2, 2] {0, -3.4e38, 0, 0}"+want, inputs+", float[2, 2] {0, -10000, 0, 0}"+want)
	onnxtest.Check(t, `(float[1, 1, s, 1] Q, float[1, 1, s, 1] V, int64[1] L) => (Y) { Y = Attention<softcap=2.0>(Q, Q, V, , , , L) }`,
		inputs+", int64[1] {1} => float[1, 1, 2, 1] {1, 1}")
}
