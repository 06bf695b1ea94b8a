// Command ratings predicts what users think of items that they have not rated, by factorising a sparse matrix.
//
//	go run ./examples/ratings
package main

import (
	"context"
	_ "embed"
	"fmt"
	"log"
	"math/rand/v2"

	"github.com/opcc/opcc/jit"
	"github.com/opcc/opcc/tensor"
)

//go:embed ratings.ir
var source string

const (
	users, items = 2000, 1000
	tastes       = 4   // the hidden numbers that describe a user or an item
	noise        = 0.1 // the standard deviation of what the tastes do not explain
)

func main() {
	fitted, predicted, err := factorise()
	if err != nil {
		log.Fatal(err)
	}
	fmt.Printf("error %.3f on the known ratings and %.3f on others; the noise is %v\n", fitted, predicted, noise)
}

func factorise() (fitted, predicted float64, err error) {
	known, held := survey(rand.New(rand.NewPCG(1, 2)))
	prog, err := jit.Compile("ratings.ir", source)
	if err != nil {
		return 0, 0, err
	}
	defer prog.Close()
	results, err := prog.Run(context.Background(), "factorise", known.matrix(), held.matrix())
	if err != nil {
		return 0, 0, err
	}
	return results[0].Float64(), results[1].Float64(), nil
}

// ratings is a sparse matrix with a row for each user.
type ratings struct {
	offsets, items []int
	stars          []float32
}

func (r *ratings) matrix() tensor.Tensor {
	return tensor.CSR(r.offsets, r.items, r.stars, users, items)
}

// survey makes up ratings for one pair of user and item in 20, and for another in 100 that are held back.
func survey(random *rand.Rand) (known, held *ratings) {
	profiles := make([][tastes]float64, users+items)
	for i := range profiles {
		for k := range tastes {
			profiles[i][k] = 0.3 + 1.2*random.Float64()
		}
	}
	known, held = &ratings{offsets: []int{0}}, &ratings{offsets: []int{0}}
	for user := range users {
		for item := range items {
			draw, to := random.IntN(100), known
			if draw > 5 {
				continue
			} else if draw == 5 {
				to = held
			}
			stars := noise * random.NormFloat64()
			for k, liking := range profiles[user] {
				stars += liking * profiles[users+item][k]
			}
			to.items, to.stars = append(to.items, item), append(to.stars, float32(stars))
		}
		known.offsets, held.offsets = append(known.offsets, len(known.items)), append(held.offsets, len(held.items))
	}
	return known, held
}
