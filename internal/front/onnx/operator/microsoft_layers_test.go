package operator_test

import (
	"testing"

	"github.com/opcc/opcc/internal/testing/onnxtest"
)

const microsoft = `<opset: 23, com.microsoft: 1> `

func TestMicrosoftActivations(t *testing.T) {
	onnxtest.JudgeBy(t, microsoft+`(float[b, s, 4] X) => (Plain, Biased, Fast, Quick, Halved, Added) <float[4] B = random>`,
		`Plain = com.microsoft.Gelu(X)
		Biased = com.microsoft.BiasGelu(X, B)
		Fast = com.microsoft.FastGelu(X, B)
		Quick = com.microsoft.QuickGelu(X)
		Halved = com.microsoft.BiasSplitGelu(X, B)
		Added = com.microsoft.BiasAdd(X, B, X)`,
		`Plain = Gelu(X)
		Biased = Gelu(Add(X, B))
		Fast = Gelu<approximate="tanh">(Add(X, B))
		Quick = Mul(X, Sigmoid(Mul(X, 1.702)))
		left, right = Split<axis=2>(Add(X, B), [2, 2])
		Halved = Mul(left, Gelu(right))
		Added = Sum(X, B, X)`,
		`float[2, 3, 4] random`)
}

func TestMicrosoftNormalisations(t *testing.T) {
	onnxtest.JudgeBy(t, microsoft+`(float[b, s, 6] X, float[s, 6] K) => (Skip, Mean, Inverse, Total, SkipRMS, RMS, Groups) <float[6] G = random, float[6] B = random>`,
		`Skip, Mean, Inverse, Total = com.microsoft.SkipLayerNormalization(X, K, G, B, G)
		SkipRMS = com.microsoft.SkipSimplifiedLayerNormalization<epsilon=0.5>(X, K, B, G)
		RMS = SimplifiedLayerNormalization(X, G)
		Groups = com.microsoft.GroupNorm<groups=2, activation=1>(X, G, B)`,
		`Total = Sum(X, K, G)
		Skip, Mean, Inverse = LayerNormalization<epsilon=1e-12>(Total, G, B)
		SkipRMS = RMSNormalization<epsilon=0.5>(Total, B)
		RMS = RMSNormalization(X, G)
		y = Transpose<perm=[0, 2, 1]>(GroupNormalization<num_groups=2>(Transpose<perm=[0, 2, 1]>(X), G, B))
		Groups = Mul(y, Sigmoid(y))`,
		`float[2, 3, 6] random, float[3, 6] random`)
}

func TestEmbedLayerNormalization(t *testing.T) {
	const header = microsoft + `(int32[b, s] I, int32[b, s] M) => (Y, Lengths, Quantised)
		<uint8[5, 4] W = random, uint8[3, 4] P = random, uint8[2, 4] S = random, uint8[4] G = random, uint8[4] B = random, uint8 z = {0}>`
	const floats = `w = Cast<to=float>(W) p = Cast<to=float>(P) e = Cast<to=float>(S) g = Cast<to=float>(G) o = Cast<to=float>(B) `
	const body = floats + `Y, Lengths = com.microsoft.EmbedLayerNormalization(I, M, w, p, e, g, o, M)
		Quantised = com.microsoft.QEmbedLayerNormalization(I, , W, P, , G, B, , 1.0, 2.0, , 1.0, 0.5, z, z, , uint8 {3}, z)`
	onnxtest.JudgeBy(t, header, body,
		floats+`Y = LayerNormalization<epsilon=1e-12>(Sum(Gather(w, I), Gather(p, [0, 1]), Gather(e, M)), g, o)
		Lengths = ReduceSum<keepdims=0>(M, [1])
		Quantised = LayerNormalization<epsilon=1e-12>(Add(Gather(w, I), Mul(Gather(p, [0, 1]), 2.0)), Sub(g, 3.0), Mul(o, 0.5))`,
		`int32[2, 2] {4, 0, 1, 3}, int32[2, 2] {1, 1, 1, 0}`)
	onnxtest.Check(t, header+"{"+body+"}",
		`int32[1, 1] {5}, int32[1, 1] {1} => error "input_ids is not from 0 to 4"`,
		`int32[1, 4] {0}, int32[1, 4] {1} => error "4 tokens, but embeddings for 3 positions"`)
}

func TestFusedProducts(t *testing.T) {
	onnxtest.JudgeBy(t, microsoft+`(float[3, 2, n] X) => (Product, Dense, Convolved) <float[2, 3] W = random, float[2, 2, 1] F = random, float[2] B = random>`,
		`Product = com.microsoft.FusedMatMul<alpha=0.5, transBatchA=1, transA=1, transB=1>(X, W)
		Dense = com.microsoft.FusedGemm<transA=1, activation="LeakyRelu", activation_alpha=0.25>(Gather(X, 0), W)
		Convolved = com.microsoft.FusedConv<activation="Clip", activation_params=[-1.0, 2.0]>(X, F, B, X)`,
		`Product = Mul(MatMul(Transpose<perm=[1, 2, 0]>(X), Transpose(W)), 0.5)
		Dense = LeakyRelu<alpha=0.25>(Gemm<transA=1>(Gather(X, 0), W))
		Convolved = Clip(Add(Conv(X, F, B), X), -1.0, 2.0)`,
		`float[3, 2, 5] random`)
}
