// Command search finds, among 20,000 vectors, those that are most like a blend of two of them. It then answers a batch
// of such queries from indexes of 32, 16 and 8 bits.
//
//	go run ./examples/search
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

//go:embed search.ir
var source string

const count, width, batch = 20_000, 128, 3

func main() {
	prog, err := jit.Compile("search.ir", source)
	if err != nil {
		log.Fatal(err)
	}
	vectors, queries := makeUp(count, width, batch)
	cosines, rows, err := search(prog, vectors, queries.Float32s()[:width], 3)
	if err != nil {
		log.Fatal(err)
	}
	for i, row := range rows {
		fmt.Printf("vector %5d: cosine %.2f\n", row, cosines[i])
	}
	for _, bits := range []string{"32", "16", "8"} {
		cosines, rows, err := searchIndex(prog, bits, vectors, queries, 2)
		if err != nil {
			log.Fatal(err)
		}
		fmt.Printf("%2s bits: vectors %v, cosines %.4f\n", bits, rows, cosines)
	}
}

func search(prog *jit.Program, vectors tensor.Tensor, query []float32, k int) (cosines []float32, rows []int, err error) {
	results, err := prog.Run(context.Background(), "search", vectors, tensor.Of(query, len(query), 1), tensor.Scalar(k))
	if err != nil {
		return nil, nil, err
	}
	return results[0].Float32s(), results[1].Ints(), nil
}

// searchIndex builds an index, and returns k answers to each query.
func searchIndex(prog *jit.Program, bits string, vectors, queries tensor.Tensor, k int) (cosines []float32, rows []int, err error) {
	index, err := prog.Run(context.Background(), "index"+bits, vectors)
	if err != nil {
		return nil, nil, err
	}
	results, err := prog.Run(context.Background(), "search"+bits, append(index, queries, tensor.Scalar(k))...)
	if err != nil {
		return nil, nil, err
	}
	return results[0].Float32s(), results[1].Ints(), nil
}

// makeUp returns random vectors, and queries. The first is two parts the 42nd vector and one part the 7,000th, the
// second blends the two after those, and so on.
func makeUp(count, width, batch int) (vectors, queries tensor.Tensor) {
	random := rand.New(rand.NewPCG(1, 2))
	x, q := make([]float32, count*width), make([]float32, batch*width)
	for i := range x {
		x[i] = float32(random.NormFloat64())
	}
	for i := range q {
		q[i] = 2*x[41*width+i] + x[6999*width+i]
	}
	return tensor.Of(x, count, width), tensor.Of(q, batch, width)
}
