package main

import (
	"testing"

	"github.com/stretchr/testify/require"
)

func TestItLearnsDigitsThatItHasNotSeen(t *testing.T) {
	seen, unseen, err := experiment("../digits")
	require.NoError(t, err)
	require.GreaterOrEqual(t, seen, 0.99)
	require.GreaterOrEqual(t, unseen, 0.97)
}
