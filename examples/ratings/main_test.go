package main

import (
	"testing"

	"github.com/stretchr/testify/require"
)

func TestPredictionsComeCloseToTheNoise(t *testing.T) {
	fitted, predicted, err := factorise()
	require.NoError(t, err)
	require.Less(t, fitted, noise)
	require.InDelta(t, noise, predicted, noise/4)
}
