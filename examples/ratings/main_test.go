package main

import (
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/opcc/opcc/internal/testing/plantest"
)

func TestPredictionsComeCloseToTheNoise(t *testing.T) {
	plantest.NeedSpeed(t)
	fitted, predicted, err := factorise()
	require.NoError(t, err)
	require.Less(t, fitted, noise)
	require.InDelta(t, noise, predicted, noise/4)
}
