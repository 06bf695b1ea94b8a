// Command algorithms fits a regression, a classifier and some clusters to data that it makes from a seed.
//
//	go run ./examples/algorithms
package main

import (
	"context"
	_ "embed"
	"fmt"
	"log"
	"math"
	"math/rand/v2"

	"github.com/opcc/opcc/jit"
	"github.com/opcc/opcc/tensor"
)

//go:embed algorithms.ir
var source string

const rows = 20_000

// truth is what the data is made from.
var (
	weights = []float64{2, -1, 0.5}
	centres = []float64{0, 0, 0, 6, 6, 0, -6, 0, 6}
)

func main() {
	random, cols := rand.New(rand.NewPCG(1, 2)), len(weights)
	var features, scores, labels, points []float64
	for i := range rows {
		score := 0.0
		for j, w := range weights {
			x := random.NormFloat64()
			features, points, score = append(features, x), append(points, centres[i%3*cols+j]+x), score+w*x
		}
		scores, labels = append(scores, score+random.NormFloat64()/10), append(labels, math.Floor(random.Float64()+1/(1+math.Exp(-score))))
	}

	prog, err := jit.Compile("algorithms.ir", source)
	if err != nil {
		log.Fatal(err)
	}
	x := tensor.Of(features, rows, cols)
	show(prog, "ridge", x, tensor.Of(scores, rows, 1), tensor.Scalar(10), tensor.Scalar(0.01))
	show(prog, "logistic", x, tensor.Of(labels, rows, 1), tensor.Scalar(100), tensor.Scalar(4.0))
	show(prog, "kmeans", tensor.Of(points, rows, cols), tensor.Of(points[:3*cols], 3, cols), tensor.Scalar(10))
}

// show calls a function, and prints its result to the nearest half.
func show(prog *jit.Program, name string, args ...tensor.Tensor) {
	results, err := prog.Run(context.Background(), name, args...)
	if err != nil {
		log.Fatal(err)
	}
	fmt.Print(name, ":")
	for _, x := range results[0].Float64s() {
		fmt.Print(" ", math.Round(2*x)/2+0) // adding 0 turns -0 into 0
	}
	fmt.Println()
}
