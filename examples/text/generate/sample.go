package main

import (
	"math"
	"math/rand/v2"
)

// sample draws a token from the softmax of scores / temperature, by the Gumbel-max trick. At 0 it takes the best.
func sample(scores []float32, temperature float64, random *rand.Rand) (token int) {
	best := math.Inf(-1)
	for i, score := range scores {
		noisy := float64(score)
		if temperature > 0 {
			noisy -= temperature * math.Log(random.ExpFloat64())
		}
		if noisy > best {
			best, token = noisy, i
		}
	}
	return token
}
