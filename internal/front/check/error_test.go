package check

import (
	"flag"
	"fmt"
	"os"
	"strings"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/opcc/opcc/status"
)

var update = flag.Bool("update", false, "rewrite the expected errors in testdata")

// TestErrors checks the plans in each file, which lines of --- separate, against the .txt file beside it.
func TestErrors(t *testing.T) {
	forEachFile(t, "errors", func(t *testing.T, path, text string) {
		var got strings.Builder
		for plan := range strings.SplitSeq(text, "---\n") {
			_, err := checkText(plan, Options{Read: readZeros})
			var errMsg *status.Error
			require.ErrorAs(t, err, &errMsg, plan)
			fmt.Fprintf(&got, "%v\n%v\n\n", errMsg.Status, errMsg)
		}
		path = strings.TrimSuffix(path, ".ir") + ".txt"
		if *update {
			require.NoError(t, os.WriteFile(path, []byte(got.String()), 0o644))
		}
		want, err := os.ReadFile(path)
		require.NoError(t, err)
		require.Equal(t, strings.ReplaceAll(string(want), "\r\n", "\n"), got.String(), "if the change is meant, run with -update")
	})
}

func TestLimits(t *testing.T) {
	calls, joins := "func f0(x: f64) -> (y: f64) { y = x }\n", "const s0 = 'ab'\n"
	for i := 1; i < 60; i++ {
		calls += fmt.Sprintf("func f%d(x: f64) -> (y: f64) { y = f%d(f%[2]d(x)) }\n", i, i-1)
		joins += fmt.Sprintf("const s%d = s%d + s%[2]d\n", i, i-1)
	}
	opts := Options{MaxNodes: 2000, MaxConstBytes: 1 << 20, Evaluate: mustNotRun(t)}
	for _, text := range []string{calls, joins} {
		_, err := checkText(text, opts)
		require.ErrorIs(t, err, status.OutOfMemory)
	}
}

func TestNoFileAccessByDefault(t *testing.T) {
	_, err := checkText(`const W = read("w.npy")`, Options{})
	require.ErrorContains(t, err, "no access to files")
}

func TestAnUnknownOptionOfReadShowsNoOtherOpcode(t *testing.T) {
	_, err := checkText(`func f() -> (y: f64[?, ?]) { y = read("y.csv", headr=TRUE) }`, Options{})
	require.ErrorContains(t, err, ": read has no parameter headr; did you mean header?")
}
