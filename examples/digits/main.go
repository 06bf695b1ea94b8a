// Command digits classifies 1,797 handwritten digits with three models that were trained in PyTorch.
//
//	go run ./examples/digits
package main

import (
	"context"
	"embed"
	"fmt"
	"log"
	"slices"

	"github.com/opcc/opcc/jit"
	"github.com/opcc/opcc/tensor"
)

//go:embed *.ir *.pt digits_x.npy digits_y.npy
var files embed.FS

func main() {
	images, err := tensor.ReadFile("digits_x.npy", tensor.FS(files))
	if err != nil {
		log.Fatal(err)
	}
	labels, err := tensor.ReadFile("digits_y.npy", tensor.FS(files))
	if err != nil {
		log.Fatal(err)
	}
	for _, plan := range []string{"digits.ir", "cnn.ir", "lstm.ir"} {
		probabilities, err := classify(plan, images)
		if err != nil {
			log.Fatal(err)
		}
		fmt.Printf("%-9s  %d of %d right\n", plan, countRight(probabilities, labels.Float64s()), labels.Rows())
	}
}

// classify returns ten probabilities for each image.
func classify(plan string, images tensor.Tensor, options ...jit.Option) ([]float32, error) {
	prog, err := jit.CompileFile(plan, append(options, jit.Files(files))...)
	if err != nil {
		return nil, err
	}
	defer prog.Close()
	results, err := prog.Run(context.Background(), "classify", images)
	if err != nil {
		return nil, err
	}
	return results[0].Float32s(), nil
}

func countRight(probabilities []float32, labels []float64) (right int) {
	for i, label := range labels {
		row := probabilities[10*i:][:10]
		if row[int(label)] == slices.Max(row) {
			right++
		}
	}
	return right
}
