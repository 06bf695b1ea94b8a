package main

import (
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/opcc/opcc/internal/testing/plantest"
)

func TestItLearnsDigitsThatItHasNotSeen(t *testing.T) {
	plantest.NeedSpeed(t)
	seen, unseen, err := experiment("../digits")
	require.NoError(t, err)
	require.GreaterOrEqual(t, seen, 0.99)
	require.GreaterOrEqual(t, unseen, 0.97)
}
