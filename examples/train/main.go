// Command train teaches a small network to read handwritten digits, starting from random weights.
//
//	go run ./examples/train
package main

import (
	"context"
	_ "embed"
	"flag"
	"fmt"
	"log"
	"path/filepath"

	"github.com/opcc/opcc/jit"
	"github.com/opcc/opcc/tensor"
)

//go:embed train.ir
var source string

func main() {
	data := flag.String("data", "examples/digits", "the `folder` that holds digits_x.npy and digits_y.npy")
	flag.Parse()
	seen, unseen, err := experiment(*data)
	if err != nil {
		log.Fatal(err)
	}
	fmt.Printf("%.1f%% right of the images that it trained on, %.1f%% of the others\n", 100*seen, 100*unseen)
}

// experiment returns the accuracy on the training images and on those held out.
func experiment(folder string) (seen, unseen float64, err error) {
	var args []tensor.Tensor
	for _, name := range []string{"digits_x.npy", "digits_y.npy"} {
		array, err := tensor.ReadFile(filepath.Join(folder, name))
		if err != nil {
			return 0, 0, err
		}
		args = append(args, array.Convert(tensor.Float32))
	}
	prog, err := jit.Compile("train.ir", source)
	if err != nil {
		return 0, 0, err
	}
	defer prog.Close()
	results, err := prog.Run(context.Background(), "experiment", args...)
	if err != nil {
		return 0, 0, err
	}
	return results[0].Float64(), results[1].Float64(), nil
}
