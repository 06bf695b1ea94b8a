package compiler

import (
	"testing"
	"time"

	"github.com/stretchr/testify/require"

	"github.com/opcc/opcc/internal/front/check"
	"github.com/opcc/opcc/internal/front/syntax"
	"github.com/opcc/opcc/status"
)

func TestEndlessConstantEndsWithoutADeadline(t *testing.T) {
	file, err := syntax.Parse("plan.ir", "func f() -> (y: f64) { y = 1; while (y > 0) y = y + 1 }\nconst c = f()", syntax.Plan)
	require.NoError(t, err)
	b := newBudget(Options{})
	b.time = time.Millisecond
	_, err = check.Plan(file, b.checking())
	require.ErrorIs(t, err, status.OutOfMemory)
	require.ErrorContains(t, err, "plan.ir:2:7: computing the constants is past the limit")
	require.Negative(t, b.time)
}
