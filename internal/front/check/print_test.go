package check

import (
	"testing"

	"github.com/stretchr/testify/require"
)

func requireRoundTrip(t *testing.T, text string) {
	t.Helper()
	program := mustCheck(t, text)
	printed := Print(program)
	for i, f := range mustCheck(t, printed).Funcs {
		require.Equal(t, program.Funcs[i].String(), f.String(), printed)
		require.Equal(t, program.Funcs[i].Doc, f.Doc)
	}
}

func TestPrintChecksBack(t *testing.T) {
	forEachFile(t, "plans", func(t *testing.T, _, text string) { requireRoundTrip(t, text) })
}

func TestPrintSpellsOpcodes(t *testing.T) {
	require.Equal(t, `const b = read("m.pt", key="fc2.bias")
const v0_const1 = F32(STRINGINIT("0.1 -0", 1, 2))

func f(X: f32[10, 2]) -> (s: f32[10]) {
  v4 = PLUS(X, b)
  v5 = MULT(v4, v0_const1) # Y
  v6 = DIV(v5, 3.0)
  v7 = UARKP(v6) # s
  s = v7
}
`, Print(mustCheck(t, `const b = read("m.pt", key="fc2.bias")
		func f(X: f32[10, 2]) -> (s: f32[10]) { Y = (X + b) * f32(matrix("0.1 -0", 1, 2)); s = rowSums(Y / 3) }`)))
}
