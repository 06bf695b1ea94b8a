// Command filter takes a whistle out of a tone with a low-pass filter.
//
//	go run ./examples/filter
package main

import (
	"context"
	_ "embed"
	"fmt"
	"log"
	"math"

	"github.com/opcc/opcc/jit"
	"github.com/opcc/opcc/tensor"
)

//go:embed filter.ir
var source string

// In Hz.
const sampleRate, tone, cutoff, whistle = 8000.0, 440.0, 1000.0, 3000.0

func main() {
	signal := make([]float64, sampleRate+100) // a second is left after the filter
	for i := range signal {
		turn := 2 * math.Pi * float64(i) / sampleRate
		signal[i] = math.Sin(tone*turn) + math.Sin(whistle*turn)
	}
	prog, err := jit.Compile("filter.ir", source)
	if err != nil {
		log.Fatal(err)
	}
	left, err := prog.Run(context.Background(), "clean", tensor.Of(signal, len(signal), 1),
		tensor.Scalar(cutoff/sampleRate), tensor.Scalar(tone/sampleRate), tensor.Scalar(whistle/sampleRate))
	if err != nil {
		log.Fatal(err)
	}
	fmt.Printf("%4v Hz: amplitude 1.00 before, %.2f after\n", tone, left[0].Float64())
	fmt.Printf("%4v Hz: amplitude 1.00 before, %.2f after\n", whistle, left[1].Float64())
}
