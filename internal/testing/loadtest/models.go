package loadtest

import (
	"fmt"
	"strings"
)

// stack returns a model of so many layers between a head and a tail. In the weights and the nodes of a layer, $i is its
// number from 1, and $h the number before. In the tail, $i is the last.
func stack(layers int, signature, weights, head, layerWeights, layer, tail string) string {
	numbered := func(text string, i int) string {
		return strings.NewReplacer("$i", fmt.Sprint(i), "$h", fmt.Sprint(i-1)).Replace(text)
	}
	var allWeights, nodes strings.Builder
	for i := 1; i <= layers; i++ {
		allWeights.WriteString(", " + numbered(layerWeights, i))
		nodes.WriteString(numbered(layer, i) + "\n")
	}
	return fmt.Sprintf("%s <%s%s> {\n%s\n%s%s\n}", signature, weights, &allWeights, head, &nodes, numbered(tail, layers))
}

// Encoder returns a transformer over the tokens 0 to 99. Like an export, it computes its shapes anew in each layer.
func Encoder(layers int) string {
	return stack(layers, "(int64[batch, length] ids) => (Y)",
		"float[100, 64] table = random",
		"x0 = Gather(table, ids)",
		`float[64, 64] wq$i = random(-0.2, 0.2), float[64, 64] wk$i = random(-0.2, 0.2), float[64, 64] wv$i = random(-0.1, 0.1),
		float[64, 256] up$i = random(-0.1, 0.1), float[256, 64] down$i = random(-0.05, 0.05), float[64] gain$i = random(0.5, 1)`,
		`heads$i = Concat<axis=0>(Slice(Shape(x$h), [0], [2]), [4, 16])
		q$i = Transpose<perm=[0, 2, 1, 3]>(Reshape(MatMul(x$h, wq$i), heads$i))
		k$i = Transpose<perm=[0, 2, 3, 1]>(Reshape(MatMul(x$h, wk$i), heads$i))
		v$i = Transpose<perm=[0, 2, 1, 3]>(Reshape(MatMul(x$h, wv$i), heads$i))
		p$i = Softmax(Div(MatMul(q$i, k$i), 4.0))
		a$i = Add(x$h, Reshape(Transpose<perm=[0, 2, 1, 3]>(MatMul(p$i, v$i)), Shape(x$h)))
		x$i = LayerNormalization(Add(a$i, MatMul(Relu(MatMul(a$i, up$i)), down$i)), gain$i)`,
		"Y = Identity(x$i)")
}

// Model is a family of models, of any depth, whose one input has a dynamic batch and length.
type Model struct {
	Name string
	Text func(layers int) string
	// Input is the text of an input, with verbs for the batch and the length.
	Input string
	// Attends says that the work, though not the memory, grows with the square of the length.
	Attends bool
}

const (
	sequences = "float[%d, %d, 32] random"
	images    = "float[%d, 3, %d, 16] random"
	weight    = "float[32, 32] w$i = random(-0.2, 0.2)"
)

// Models has the ways in which models spell their layers.
var Models = []Model{
	{"encoder", Encoder, "int64[%d, %d] random(0, 99)", true},
	{"Attention", overSequences(weight, "x$i = Attention<is_causal=1, q_num_heads=2, kv_num_heads=2>(MatMul(x$h, w$i), x$h, x$h)"), sequences, true},
	{"MultiHeadAttention", overSequences(weight, "x$i = com.microsoft.MultiHeadAttention<num_heads=2, unidirectional=1>(MatMul(x$h, w$i), x$h, x$h)"), sequences, true},
	{"GroupQueryAttention", overSequences("float[32, 16] w$i = random(-0.2, 0.2)", `
		n$i = Cast<to=int32>(Gather(Shape(x$h), 1))
		last$i = Expand(Sub(n$i, int32 {1}), Slice(Shape(x$h), [0], [1]))
		k$i = MatMul(x$h, w$i)
		x$i = com.microsoft.GroupQueryAttention<num_heads=4, kv_num_heads=2, local_window_size=50>(x$h, k$i, k$i, , , last$i, n$i)`), sequences, true},
	{"quantised", overSequences("int8[32, 32] w$i = random", `
		q$i, s$i, z$i = DynamicQuantizeLinear(x$h)
		x$i = Add(x$h, Relu(Mul(Cast<to=float>(MatMulInteger(q$i, w$i, z$i)), Mul(s$i, 0.01))))`), sequences, false},
	// PyTorch exports squeeze(0) as an If whose branches differ in rank.
	{"squeeze", overSequences(weight, `
		y$i = Reshape(Tanh(MatMul(x$h, w$i)), Concat<axis=0>([-1], Shape(x$h)))
		x$i = Transpose<perm=[0, 1, 2]>(If<
			then_branch = () => (a$i) { a$i = Squeeze(y$i, [0]) },
			else_branch = () => (b$i) { b$i = Identity(y$i) }>(Equal(Gather(Shape(y$i), 0), 1)))`), sequences, false},
	{"LSTM", overSequences("float[1, 128, 32] w$i = random(-0.2, 0.2), float[1, 128, 32] r$i = random(-0.2, 0.2)",
		"x$i = Squeeze(LSTM<hidden_size=32, layout=1>(x$h, w$i, r$i), [2])"), sequences, false},
	{"scan", overSequences(weight, `
		last$i, all$i = Loop<body = (int64 t$i, bool go$i, float[?, 32] h$i) => (more$i, next$i, out$i) {
			more$i = Identity(go$i)
			next$i = Tanh(Add(MatMul(h$i, w$i), Gather<axis=1>(x$h, t$i)))
			out$i = Identity(next$i)
		}>(Gather(Shape(x$h), 1), true, Gather<axis=1>(x$h, 0))
		x$i = Transpose<perm=[1, 0, 2]>(all$i)`), sequences, false},
	{"sequence", overSequences(weight, `
		all$i = Loop<body = (int64 t$i, bool go$i, seq(float[?, 32]) s$i) => (more$i, next$i) {
			more$i = Identity(go$i)
			next$i = SequenceInsert(s$i, Tanh(MatMul(Gather<axis=1>(x$h, t$i), w$i)))
		}>(Gather(Shape(x$h), 1), true, SequenceEmpty())
		x$i = ConcatFromSequence<axis=1, new_axis=1>(all$i)`), sequences, false},
	{"ResNet", overImages("x$i = Add(x$h, Relu(Conv<pads=[1, 1, 1, 1]>(x$h, w$i, b$i)))"), images, false},
	{"U-Net", overImages("x$i = Add(x$h, Resize(Conv<pads=[1, 1, 1, 1], strides=[2, 2]>(x$h, w$i, b$i), , [1.0, 1.0, 2.0, 2.0]))"), images, false},
}

func overSequences(weights, layer string) func(int) string {
	return func(layers int) string {
		return stack(layers, "(float[batch, length, 32] X) => (Y)", "float[32] scale = random", "x0 = Mul(X, scale)",
			weights, layer, "Y = ReduceMean(x$i, [1])")
	}
}

func overImages(layer string) func(int) string {
	return func(layers int) string {
		return stack(layers, "(float[batch, 3, length, 16] X) => (Y)", "float[32, 3, 3, 3] stem = random", "x0 = Conv<pads=[1, 1, 1, 1]>(X, stem)",
			"float[32, 32, 3, 3] w$i = random(-0.02, 0.02), float[32] b$i = random", layer, "Y = GlobalAveragePool(x$i)")
	}
}
