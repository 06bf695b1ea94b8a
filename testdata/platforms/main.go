// Command app fails unless the generated packages of the digits give the expected probabilities. It imports nothing of opcc.
//
//	app IMAGES.npy EXPECTED.npy WEIGHTS
package main

import (
	"bytes"
	"context"
	"encoding/binary"
	"fmt"
	"log"
	"math"
	"os"
	"runtime"

	"app/digits"
	"app/embedded"
	"app/mapped"
)

func main() {
	images, want := readFloats(os.Args[1]), readFloats(os.Args[2])
	got := make([]float32, len(want))
	check("the plan", digits.Classify(got, images), got, want)

	ctx, shape := context.Background(), []int{len(images) / 64, 64}
	var out embedded.Outputs
	err := embedded.Run(ctx, &embedded.Inputs{Image: embedded.Tensor[float32]{Data: images, Shape: shape}}, &out)
	check("the model", err, out.Probabilities.Data, want)

	var mappedOut mapped.Outputs
	if err = mapped.LoadWeights(os.Args[3]); err == nil {
		err = mapped.Run(ctx, &mapped.Inputs{Image: mapped.Tensor[float32]{Data: images, Shape: shape}}, &mappedOut)
	}
	check("the model with a file of weights", err, mappedOut.Probabilities.Data, want)
}

func check(name string, err error, got, want []float32) {
	if err != nil || len(got) != len(want) {
		log.Fatalf("%s gave %d probabilities and the error %v", name, len(got), err)
	}
	for i := range want {
		if !(math.Abs(float64(got[i]-want[i])) < 1e-5) {
			log.Fatalf("%s: probability %d is %v, not %v", name, i, got[i], want[i])
		}
	}
	fmt.Println(name+":", len(want), "probabilities are right on", runtime.GOARCH)
}

// readFloats returns the cells of a .npy file of float32, whose header ends with the first line.
func readFloats(path string) []float32 {
	data, err := os.ReadFile(path)
	if err != nil {
		log.Fatal(err)
	}
	_, data, _ = bytes.Cut(data, []byte("\n"))
	cells := make([]float32, len(data)/4)
	if err := binary.Read(bytes.NewReader(data), binary.LittleEndian, cells); err != nil {
		log.Fatal(err)
	}
	return cells
}
