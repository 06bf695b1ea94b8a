package operator_test

import (
	"testing"

	"github.com/opcc/opcc/internal/testing/onnxtest"
)

func TestMicrosoftAttention(t *testing.T) {
	onnxtest.JudgeBy(t, microsoft+`(float[b, s, 3] X, int32[b, t] M, float[2, b, 2, p, 4] Past) => (Y, Present, Separate)
		<float[3, 24] W = random(-1, 1), float[24] B = random(-1, 1)>`,
		`Y, Present = com.microsoft.Attention<num_heads=2, unidirectional=1>(X, W, B, M, Past)
		q, k, v = Split<axis=2>(MatMul(X, W), [8, 8, 8])
		Separate = com.microsoft.MultiHeadAttention<num_heads=2, unidirectional=1>(q, k, v, B, M, , Gather(Past, 0), Gather(Past, 1))`,
		`all = Transpose<perm=[2, 0, 3, 1, 4]>(Reshape(Add(MatMul(X, W), B), [0, 0, 3, 2, 4]))
		Present = Concat<axis=3>(Past, Gather(all, [1, 2]))
		scores = Mul(MatMul(Gather(all, 0), Transpose<perm=[0, 1, 3, 2]>(Gather(Present, 0))), 0.5)
		visible = And(Cast<to=bool>(Unsqueeze(M, [1, 2])), bool[2, 4] {true, true, true, false, true, true, true, true})
		Y = Reshape(Transpose<perm=[0, 2, 1, 3]>(MatMul(Softmax(Where(visible, scores, -10000.0)), Gather(Present, 1))), [0, 0, 8])
		Separate = Identity(Y)`,
		`float[2, 2, 3] random, int32[2, 4] {1, 1, 1, 1, 0, 1, 1, 1}, float[2, 2, 2, 2, 4] random`)
}

// The queries are 0, so each gives the mean of the values that it sees.
func TestMultiHeadAttentionLayouts(t *testing.T) {
	onnxtest.Check(t, microsoft+`(float[b, t, 1] V, int32[m] M) => (Joined, Cached, PackedKV, PackedQKV) {
		q = Mul(V, 0.0)
		Joined = com.microsoft.MultiHeadAttention<num_heads=1>(q, V, V, , M)
		Cached = com.microsoft.MultiHeadAttention<num_heads=1>(q, Unsqueeze(V, [1]), Unsqueeze(V, [1]), [0.0, 7.0, 7.0], M)
		PackedKV = com.microsoft.MultiHeadAttention<num_heads=1>(q, Reshape(Concat<axis=2>(q, V), [0, 0, 1, 2, 1]), , [0.0, 7.0, 7.0], M)
		PackedQKV = com.microsoft.MultiHeadAttention<num_heads=1, unidirectional=1>(Reshape(Concat<axis=2>(q, q, V), [0, 0, 1, 3, 1]))
	}`,
		`float[1, 3, 1] {1, 3, 8}, int32[1] {2} => float[1, 3, 1] {2}, float[1, 3, 1] {2}, float[1, 3, 1] {9}, float[1, 3, 1] {1, 2, 4}`,
		`float[1, 3, 1] {1, 3, 8}, int32[2] {3, 1} => float[1, 3, 1] {5.5}, float[1, 3, 1] {5.5}, float[1, 3, 1] {12.5}, float[1, 3, 1] {1, 2, 4}`,
		`float[1, 3, 1] {0}, int32[3] {1} => error "1 or 2 values for each of 1 sequences"`)
}

func TestGroupQueryAttention(t *testing.T) {
	onnxtest.JudgeBy(t, microsoft+`(float[1, s, 16] X, float[1, 2, p, 2] PK, float[1, 2, p, 2] PV, float[1, 4, s, t] Bias) => (Y, Keys, Values)
		<float[5, 1] cos = random(-1, 1), float[5, 1] sin = random(-1, 1), float[4] sink = random>`,
		`Y, Keys, Values = com.microsoft.GroupQueryAttention<num_heads=4, kv_num_heads=2, do_rotary=1, softcap=2.0, scale=0.5>(
			X, , , PK, PV, int32[1] {3}, int32 {4}, cos, sin, , Bias, sink)`,
		`all = Transpose<perm=[0, 2, 1, 3]>(Reshape(X, [1, 2, 8, 2]))
		turned = Add(Mul(all, Gather(cos, [2, 3])), Mul(Mul(Gather<axis=3>(all, [1, 0]), [-1.0, 1.0]), Gather(sin, [2, 3])))
		Keys = Concat<axis=2>(PK, Gather<axis=1>(turned, [4, 5]))
		Values = Concat<axis=2>(PV, Gather<axis=1>(all, [6, 7]))
		scores = MatMul(Gather<axis=1>(turned, [0, 1, 2, 3]), Transpose<perm=[0, 1, 3, 2]>(Gather<axis=1>(Keys, [0, 0, 1, 1])))
		e = Mul(Exp(Add(Mul(Tanh(Div(scores, 4.0)), 2.0), Bias)), float[2, 4] {1, 1, 1, 0, 1, 1, 1, 1})
		weights = Div(e, Add(ReduceSum(e, [3]), Reshape(Exp(sink), [4, 1, 1])))
		Y = Reshape(Transpose<perm=[0, 2, 1, 3]>(MatMul(weights, Gather<axis=1>(Values, [0, 0, 1, 1]))), [1, 2, 8])`,
		`float[1, 2, 16] random, float[1, 2, 2, 2] random, float[1, 2, 2, 2] random, float[1, 4, 2, 4] random`)
}

// The queries are 0, so each gives the mean of the last two values. What a cache holds past its end is never used.
func TestGroupQueryAttentionCache(t *testing.T) {
	onnxtest.Check(t, microsoft+`(float[b, s, 1] V, float[b, 1, p, 1] Past, int32[b] last, int32 total) => (Y, Present) {
		Y, keys, Present = com.microsoft.GroupQueryAttention<num_heads=1, kv_num_heads=1, local_window_size=2>(Mul(V, 0.0), V, V, Past, Past, last, total)
	}`,
		`float[2, 3, 1] {1, 3, 9, 10, 30, 77}, float[2, 1, 0, 1] {}, int32[2] {2, 1}, int32 {3}
			=> float[2, 3, 1] {1, 2, 6, 10, 20, 20}, float[2, 1, 3, 1] {1, 3, 9, 10, 30, 77}`,
		`float[2, 1, 1] {5, 50}, float[2, 1, 3, 1] {1, 3, 9, 10, 30, nan}, int32[2] {3, 2}, int32 {4}
			=> float[2, 1, 1] {7, 40}, float[2, 1, 4, 1] {1, 3, 9, 5, 10, 30, 50, 0}`,
		`float[1, 2, 1] {3, 9}, float[1, 1, 4, 1] {1, nan, nan, nan}, int32[1] {2}, int32 {3} => float[1, 2, 1] {2, 6}, float[1, 1, 4, 1] {1, 3, 9, 0}`,
		`float[1, 1, 1] {0}, float[1, 1, 2, 1] {0}, int32[1] {3}, int32 {3} => error "seqlens_k is not from 0 to 2"`,
		`float[1, 1, 1] {0}, float[1, 1, 2, 1] {0}, int32[1] {-1}, int32 {3} => error "seqlens_k is not from 0 to 2"`,
		`float[1, 1, 1] {0}, float[1, 1, 2, 1] {0}, int32[1] {8}, int32 {9} => error "too short for 8 past tokens"`,
		`float[1, 2, 1] {0}, float[1, 1, 2, 1] {0}, int32[1] {0}, int32 {1} => error "there are 2 new tokens"`)
}

// With the scores 0 and log(3), the weights are 1 and 3, over their sum and another 1 if the softmax is smooth.
func TestMicrosoftAttentionScores(t *testing.T) {
	onnxtest.Check(t, microsoft+`(float[1, s, 1] Q, float[1, s, 1] K) => (Before, After, Masked, Lone) {
		y1, k1, v1, Before = com.microsoft.GroupQueryAttention<num_heads=1, kv_num_heads=1, qk_output=1>(Q, K, K, , , [1], 2)
		y2, k2, v2, After = com.microsoft.GroupQueryAttention<num_heads=1, kv_num_heads=1, qk_output=2, smooth_softmax=1>(Q, K, K, , , [1], 2)
		y3, k3, v3, Masked = com.microsoft.MultiHeadAttention<num_heads=1, mask_filter_value=-2.0>(Q, K, K, , int32[1, 2] {0, 1})
		Lone = com.microsoft.MultiHeadAttention<num_heads=1, unidirectional=1>(float[1, 1, 1] {1}, K, float[1, 2, 1] {0, 4})
	}`, `float[1, 2, 1] {1}, float[1, 2, 1] {0, 1.0986123} => float[1, 1, 2, 2] {0, 0, 0, 1.0986123}, float[1, 1, 2, 2] {0.5, 0, 0.2, 0.6},
		float[1, 1, 2, 2] {-2, 1.0986123, -2, 1.0986123}, float[1, 1, 1] {3}`)
}

func TestMicrosoftAttentionRefusals(t *testing.T) {
	for call, message := range map[string]string{
		`Attention<num_heads=1, do_rotary=1>(X, W)`:                                          "do_rotary is not supported",
		`Attention<num_heads=1, past_present_share_buffer=1>(X, W)`:                          "past_present_share_buffer is not supported",
		`Attention<num_heads=1, qkv_hidden_sizes=[2, 2, 3]>(X, W)`:                           "does not divide into parts",
		`Attention<num_heads=1>(X, W, , int32[1, 1, 4, 4] {1})`:                              "a mask of rank 4 is not supported",
		`MultiHeadAttention<num_heads=1>(X, X, X, , , , , , , int32[1] {0})`:                 "cache_indirection is not supported",
		`MultiHeadAttention<num_heads=1>(X)`:                                                 "must have rank 5",
		`RotaryEmbedding<scale=2.0>(X, [0], W, W)`:                                           "a scale other than 1 is not supported",
		`GroupQueryAttention<num_heads=1, kv_num_heads=1, do_rotary=1>(X, X, X, , , [2], 3)`: "needs cos_cache and sin_cache",
	} {
		onnxtest.Refused(t, microsoft+`(float[1, 3, 2] X, float[2, 6] W) => (Y) { Y = com.microsoft.`+call+` }`, message)
	}
}
