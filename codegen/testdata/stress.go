// Command stress puts the package of stress_test.go under load, for as long as DURATION says.
package main

import (
	"context"
	"fmt"
	"log"
	"os"
	"time"

	"user/driver"
	"user/encoder"
)

func newCaller() driver.Caller {
	var out encoder.Outputs
	return func(ctx context.Context, in driver.Input) ([]float32, error) {
		err := encoder.Run(ctx, &encoder.Inputs{IDs: encoder.Tensor[int64]{Data: in.IDs, Shape: []int{in.Batch, in.Length}}}, &out)
		return out.Y.Data, err
	}
}

func main() {
	duration, err := time.ParseDuration(os.Getenv("DURATION"))
	if err != nil {
		log.Fatal(err)
	}
	encoder.SetThreads(1)
	newOutputs := func(ctx context.Context, in driver.Input) ([]float32, error) { return newCaller()(ctx, in) }
	if err := driver.LongInput(newOutputs); err != nil {
		log.Fatal(err)
	}
	encoder.SetThreads(4)
	report, err := driver.Stress(duration, newCaller)
	if err != nil {
		log.Fatalf("%v: %+v", err, report)
	}
	fmt.Printf("%+v", report)
}
