package onnx_test

import (
	"fmt"
	"testing"

	"github.com/opcc/opcc/internal/testing/onnxtest"
)

func TestNodesOutOfOrder(t *testing.T) {
	onnxtest.Check(t, `(float X, bool C) => (Y) {
		Y = If<then_branch = () => (T) { T = Neg(A) }, else_branch = () => (E) { E = Abs(A) }>(C)
		A = Add(B, B)
		B = Neg(X) }`,
		"2.0, true => 4.0")
}

func TestUnsupportedOperatorsAreListedAtOnce(t *testing.T) {
	onnxtest.Refused(t, `<opset: 13, example: 1> (float X) => (Y) {
		[one] A = Frobnicate(X)  B = Frobnicate(A)  [two] C = example.Thing(B)  [three] Y = Gelu(C) }`, `has operators that are not supported:
  Frobnicate, at the node "one" and 1 more
  example.Thing, at the node "two"
  Gelu in opset 13 (20 to 26 are supported), at the node "three"`)
}

func TestMalformedGraphs(t *testing.T) {
	for nodes, message := range map[string]string{
		"[a] A = Neg(Y)  Y = Neg(A)":             `Neg "a": the graph has a cycle`,
		"Y = Neg(X)  [b] Y = Abs(X)":             `Abs "b": the value "Y" is defined twice`,
		"[c] Y = Neg(W)":                         `Neg "c": nothing gives the value "W"`,
		"[d] Y = Softmax<axes=1>(X)":             `Softmax "d": it has no attribute "axes" in version 24; did you mean axis?`,
		"Y = Softmax<axis=2>(X)":                 "f32[n, 3] has no axis 2",
		"Y = Softmax<axis=1.5>(X)":               "the attribute axis must be INT, not FLOAT",
		"Y = Add(X, 1)":                          "the element types do not agree: f32[n, 3] and i64",
		"Y = Add(X)":                             "the input B is missing",
		"Y, Z = Neg(X)":                          "it cannot give 2 outputs",
		"Y = MatMul(X, float[2, 2] {1})":         "f32[n, 3] and f32[2, 2] cannot be multiplied",
		"Y = Expand(1.0, [99999999, 999999999])": "past the limit of 2^48 cells",
	} {
		onnxtest.Refused(t, "(float[n, 3] X) => (Y) {"+nodes+"}", message)
	}
}

func TestLimitsOfFunctions(t *testing.T) {
	const main = "(float X) => (Y) { Y = local.F0(X) }\n"
	onnxtest.Refused(t, main+"local.F0(A) => (B) { B = local.F1(A) }\nlocal.F1(A) => (B) { B = local.F0(A) }", `the function "F0" calls itself`)
	chain := func(length int, body string) string {
		text := main
		for i := range length {
			text += fmt.Sprintf("local.F%d(A) => (B) { B = "+body+" }\n", i, i+1)
		}
		return text + fmt.Sprintf("local.F%d(A) => (B) { B = Neg(A) }", length)
	}
	onnxtest.Refused(t, chain(60, "local.F%[2]d(local.F%[2]d(A))"), "past the limit of 500000 nodes")
	onnxtest.Refused(t, chain(100, "local.F%d(A)"), "nest more than 100 deep")
	onnxtest.Check(t, chain(99, "local.F%d(A)"), "1.0 => -1.0")
}
