package operator_test

import (
	"fmt"
	"strconv"
	"strings"
	"testing"

	"github.com/opcc/opcc/internal/testing/onnxtest"
)

// unrolled spells out two steps of one direction, from the state H. A step makes H# from X# and H@.
func unrolled(step string) (text string) {
	for i, previous := range []string{"", "0"} {
		text += fmt.Sprintf("X%d = Gather(X, %[1]d) ", i) + strings.NewReplacer("#", strconv.Itoa(i), "@", previous).Replace(step)
	}
	return text + "Y = Unsqueeze(Concat<axis=0>(H0, H1), [1]) Last = Identity(H1) "
}

func TestLSTM(t *testing.T) {
	onnxtest.JudgeBy(t, `(float[s, n, 5] X, float[1, n, 3] H, float[1, n, 3] C) => (Y, Last, Memory)
		<float[1, 12, 5] W = random(-1, 1), float[1, 12, 3] R = random(-1, 1), float[1, 24] B = random, float[1, 9] P = random>`,
		`Y, Last, Memory = LSTM<hidden_size=3, clip=1.5>(X, W, R, B, , H, C, P)`,
		`Wb, Rb = Split<axis=1>(B, [12, 12])
		Pi, Po, Pf = Split<axis=1>(P, [3, 3, 3]) `+unrolled(`
			i#, o#, f#, c# = Split<axis=2>(Sum(MatMul(X#, Transpose<perm=[0, 2, 1]>(W)), MatMul(H@, Transpose<perm=[0, 2, 1]>(R)), Wb, Rb), [3, 3, 3, 3])
			kept# = Mul(Sigmoid(Clip(Add(f#, Mul(Pf, C@)), -1.5, 1.5)), C@)
			C# = Add(kept#, Mul(Sigmoid(Clip(Add(i#, Mul(Pi, C@)), -1.5, 1.5)), Tanh(Clip(c#, -1.5, 1.5))))
			H# = Mul(Sigmoid(Clip(Add(o#, Mul(Po, C#)), -1.5, 1.5)), Tanh(C#)) `)+`Memory = Identity(C1)`,
		`float[2, 3, 5] random, float[1, 3, 3] random, float[1, 3, 3] random`)

	// With one step and no weights, the gates are the biases: i = 0.25, o = 2, c = 3, and f = 1 - i rather than 9.
	onnxtest.Check(t, `(float[1, 1, 1] C) => (H, Memory) {
		unused, H, Memory = LSTM<input_forget=1, activations=["Relu", "Relu", "Affine"], activation_alpha=[10.0], activation_beta=[1.0]>(
			float[1, 1, 1] {0}, float[1, 4, 1] {0}, float[1, 4, 1] {0}, float[1, 8] {0.25, 2, 9, 3, 0, 0, 0, 0}, , , C)
	}`, `float[1, 1, 1] {4} => float[1, 1, 1] {77}, float[1, 1, 1] {3.75}`)
}

func TestGRU(t *testing.T) {
	for before, recurrence := range []string{`Add(MatMul(Mul(r#, H@), Rh), Rbh)`, `Mul(r#, Add(MatMul(H@, Rh), Rbh))`} {
		onnxtest.JudgeBy(t, `(float[s, n, 5] X, float[1, n, 3] H) => (Y, Last)
			<float[1, 9, 5] W = random(-1, 1), float[1, 9, 3] R = random(-1, 1), float[1, 18] B = random>`,
			fmt.Sprintf(`Y, Last = GRU<linear_before_reset=%d>(X, W, R, B, , H)`, before),
			`Wb, Rbz, Rbr, Rbh = Split<axis=1>(B, [9, 3, 3, 3])
			Rz, Rr, Rh = Split<axis=2>(Transpose<perm=[0, 2, 1]>(R), [3, 3, 3]) `+unrolled(`
				xz#, xr#, xh# = Split<axis=2>(Add(MatMul(X#, Transpose<perm=[0, 2, 1]>(W)), Wb), [3, 3, 3])
				z# = Sigmoid(Sum(xz#, MatMul(H@, Rz), Rbz))
				r# = Sigmoid(Sum(xr#, MatMul(H@, Rr), Rbr))
				H# = Add(Mul(Sub(1.0, z#), Tanh(Add(xh#, `+recurrence+`))), Mul(z#, H@)) `),
			`float[2, 3, 5] random, float[1, 3, 3] random`)
	}
}

// The layer is a running sum, which shows the order of the steps.
func TestRecurrentDirectionsAndLengths(t *testing.T) {
	const model = `(float[a, b, 1] X, int32[n] lengths, float[c, d, 1] H) => (Y, Last) {
		Y, Last = RNN<direction="bidirectional", activations=["Relu", "Relu"], layout=%d>(X, float[2, 1, 1] {1}, float[2, 1, 1] {1}, , lengths, H)
	}`
	onnxtest.Check(t, fmt.Sprintf(model, 0),
		`float[3, 2, 1] {1, 10, 2, 20, 3, 30}, int32[2] {3, 2}, float[2, 2, 1] {0, 0, 100, 200}
			=> float[3, 2, 2, 1] {1, 10, 106, 230, 3, 30, 105, 220, 6, 0, 103, 0}, float[2, 2, 1] {6, 30, 106, 230}`,
		`float[0, 1, 1] {}, int32[1] {0}, float[2, 1, 1] {5, 6} => float[0, 2, 1, 1] {}, float[2, 1, 1] {5, 6}`,
		`float[3, 1, 1] {1}, int32[1] {4}, float[2, 1, 1] {0} => error "length is not from 0 to 3"`,
		`float[3, 1, 1] {1}, int32[1] {3}, float[1, 1, 1] {0} => error "initial_h must have the shape [2, 1, 1]"`)
	onnxtest.Check(t, fmt.Sprintf(model, 1),
		`float[2, 3, 1] {1, 2, 3, 10, 20, 30}, int32[2] {3, 2}, float[2, 2, 1] {0, 100, 0, 200}
			=> float[2, 3, 2, 1] {1, 106, 3, 105, 6, 103, 10, 230, 30, 220, 0, 0}, float[2, 2, 1] {6, 106, 30, 230}`)
}

func TestRecurrentRefusals(t *testing.T) {
	for attributes, message := range map[string]string{
		`hidden_size=3`:                "W must have the shape [1, 9, 4]",
		`direction="up"`:               "forward, reverse, bidirectional",
		`activations=["Tanh"]`:         "must have 2 values",
		`activations=["Tanh", "Cube"]`: `the activation "Cube" is not supported`,
		`clip=-1.0`:                    "clip must be positive",
	} {
		onnxtest.Refused(t, `(float[s, n, 4] X) => (Y) { Y = GRU<`+attributes+`>(X, float[1, 6, 4] {0}, float[1, 6, 2] {0}) }`, message)
	}
}
