package script

import (
	"context"
	"errors"
	"fmt"
	"math/rand/v2"
	"regexp"
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/opcc/opcc/internal/front/opcode"
	"github.com/opcc/opcc/internal/testing/testenv"
	"github.com/opcc/opcc/status"
)

// mayTouchFiles matches every name of a built-in that does, and the quotes in which one could be disguised.
var mayTouchFiles = regexp.MustCompile("(?i)write|read|load|rblk|source|`")

// misbehaviour returns nil if a script runs in time and lets go of all its values, or if it is refused with a place.
func misbehaviour(ctx context.Context, text string, patience time.Duration) error {
	ctx, cancel := context.WithTimeout(ctx, patience)
	defer cancel()
	stats, err := Run(ctx, "s.dml", setting+text, Options{MemoryLimit: 1 << 20})
	if err == nil && stats.HeldBytes != 0 {
		return fmt.Errorf("%d bytes are still held", stats.HeldBytes)
	}
	if errMsg, ok := errors.AsType[*status.Error](err); ok && errMsg.Status != status.RuntimeError && errMsg.Primitive != nil {
		return nil
	}
	return err
}

func FuzzScript(f *testing.F) {
	for _, c := range meanings {
		f.Add(c.text)
	}
	f.Fuzz(func(t *testing.T, text string) {
		if mayTouchFiles.MatchString(text) {
			t.Skip()
		}
		if err := misbehaviour(t.Context(), text, 200*time.Millisecond); !errors.Is(err, context.DeadlineExceeded) {
			require.NoError(t, err)
		}
	})
}

// oddOperands are values of every kind, most of which a built-in does not expect.
var oddOperands = []string{
	"X", "t(X)", "X[, 1]", "X[1, ]", "X[, 1:2]", "X[1, 1]", "-X", "X / 0", "X[, 1:2] * NaN", "X * 1e18",
	"matrix(0, 0, 0)", "matrix(0, 0, 2)", "matrix(0, 2, 0)", "matrix(0, 0, 1)", "diag(seq(1, 1024))",
	"0", "1", "2", "-1", "0.5", "1e18", "9223372036854775807", "NaN", "Inf", "TRUE", "''", "'rows'", "'r'", "'t'", "list()", "list(X, 1)",
}

func TestBuiltinsTakeOrRefuseAnyOperands(t *testing.T) {
	if !testenv.Long() {
		t.Skip("takes most of a minute; set OPCC_LONG=1")
	}
	r := rand.New(rand.NewPCG(1, 2))
	for _, name := range append(opcode.Names(), "ppred", "range", "interQuantile") {
		for range 150 {
			args := make([]string, 1+r.IntN(2)+r.IntN(2)*r.IntN(4))
			for i := range args {
				args[i] = oddOperands[r.IntN(len(oddOperands))]
			}
			targets := []string{"A", "A", "A", "[A, B]", "[A, B, C]"}[r.IntN(5)]
			text := fmt.Sprintf("%s = %s(%s); while (FALSE) {}; print(toString(A))", targets, name, strings.Join(args, ", "))
			if !mayTouchFiles.MatchString(text) {
				assert.NoError(t, misbehaviour(t.Context(), text, 5*time.Second), text)
			}
		}
	}
}
