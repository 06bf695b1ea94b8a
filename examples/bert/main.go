// Command bert embeds four sentences with a tiny BERT encoder, and compares the vectors with PyTorch's.
//
//	go run ./examples/bert
package main

import (
	"context"
	"embed"
	"fmt"
	"log"
	"math"

	"github.com/opcc/opcc/jit"
	"github.com/opcc/opcc/tensor"
)

//go:embed bert.ir
var source string

//go:embed *.safetensors
var files embed.FS

func main() {
	ids, mask, want := batch("ids", tensor.Int), batch("mask", tensor.Float32), batch("embeddings", tensor.Float32)
	got, err := encode(ids, mask)
	if err != nil {
		log.Fatal(err)
	}
	for i := range got.Rows() {
		difference := 0.0
		for j := range got.Cols() {
			difference = max(difference, math.Abs(got.At(i, j)-want.At(i, j)))
		}
		fmt.Printf("sentence %d: %6.3f ..., within %.0e of PyTorch\n", i+1, got.Float32s()[i*got.Cols():][:4], difference)
	}
}

// encode returns a vector for each row of token ids.
func encode(ids, mask tensor.Tensor, options ...jit.Option) (tensor.Tensor, error) {
	prog, err := jit.Compile("bert.ir", source, append(options, jit.Files(files))...)
	if err != nil {
		return tensor.Tensor{}, err
	}
	defer prog.Close()
	results, err := prog.Run(context.Background(), "embed", ids, mask)
	if err != nil {
		return tensor.Tensor{}, err
	}
	return results[0], nil
}

// batch returns one of the arrays that make_model.py saved.
func batch(key string, elem tensor.Type) tensor.Tensor {
	array, err := tensor.ReadFile("batch.safetensors", tensor.FS(files), tensor.Key(key), tensor.As(elem))
	if err != nil {
		log.Fatal(err)
	}
	return array
}
