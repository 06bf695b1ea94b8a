package reference

import (
	"fmt"
	"math"
	"os"
	"strings"
	"testing"

	"github.com/stretchr/testify/require"
)

func TestBuiltins(t *testing.T) {
	operands, err := os.ReadFile("testdata/operands.ir")
	require.NoError(t, err)
	cases, err := os.ReadFile("testdata/cases.txt")
	require.NoError(t, err)
	for line := range strings.Lines(string(cases)) {
		statement, numbers, isCase := strings.Cut(line, " => ")
		if !isCase || line[0] == '#' {
			continue
		}
		if statement[0] != '[' {
			statement = "R = " + statement
		}
		t.Run(statement, func(t *testing.T) {
			want := parseNumbers(t, numbers)
			got := eval(t, fmt.Sprintf("%s\nfunc f() -> (R: f64[%v, %v]) { %s }", operands, want[0], want[1], statement))[0]
			require.Equal(t, len(got.Cells), got.Decided())
			for i, w := range want[2:] {
				if !identical(w, got.Cells[i]) {
					require.InDelta(t, w, got.Cells[i], 1e-11*min(1+math.Abs(w), 1e6), "cell %d", i)
				}
			}
		})
	}
}
