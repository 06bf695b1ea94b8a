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
	src, err := files.ReadFile(plan)
	if err != nil {
		return nil, err
	}
	prog, err := jit.Compile(plan, string(src), append(options, jit.Files(files))...)
	if err != nil {
		return nil, err
	}
	defer prog.Close()
	f, err := prog.Func("classify")
	if err != nil {
		return nil, err
	}
	frame := f.NewFrame()
	if err := frame.SetArg(0, images); err != nil {
		return nil, err
	}
	if err := f.Call(context.Background(), frame); err != nil {
		return nil, err
	}
	result, err := frame.Retval(0)
	return result.Float32s(), err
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
