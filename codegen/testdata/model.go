// Command model calls the packages of model_test.go.
package main

import (
	"context"
	"errors"
	"fmt"
	"reflect"
	"testing"
	"time"

	"user/decoder"
	"user/ports"
)

type floats = decoder.Tensor[float32]

var ctx = context.Background()

func token(x float32) floats { return floats{Data: []float32{x, -x}, Shape: []int{2, 1}} }

func start() decoder.Inputs {
	return decoder.Inputs{Past0: floats{Shape: []int{2, 0}}, TokenIDs: token(1)}
}

// feedBack gives each call the last one's output, in an out that still holds it and has room for the next.
func feedBack() {
	in, out := start(), decoder.Outputs{Present0: floats{Data: make([]float32, 100), Shape: make([]int, 2)}}
	for step := 1; step <= 3; step++ {
		in.TokenIDs = token(float32(step))
		err := decoder.Run(ctx, &in, &out)
		fmt.Println(in.Past0, out, err)
		in.Past0 = out.Present0
	}
}

// swap has two tensors take turns, which seldom allocates.
func swap() {
	const steps = 500
	var in decoder.Inputs
	allocations := testing.AllocsPerRun(1, func() {
		var out decoder.Outputs
		in = start()
		for step := 0; step < steps; step++ {
			in.TokenIDs.Data[0] = float32(step)
			if err := decoder.Run(ctx, &in, &out); err != nil {
				panic(err)
			}
			in.Past0, out.Present0 = out.Present0, in.Past0
		}
	})
	fmt.Println(in.Past0.Shape, in.Past0.Data[steps-2:steps+2], allocations < steps/10)
}

func share() {
	in, cells, sizes := start(), make([]float32, 10), make([]int, 2)
	out := decoder.Outputs{Present0: floats{Data: cells[:0], Shape: sizes}, Sum: floats{Data: cells[1:1], Shape: sizes}}
	in.Past0 = token(5)
	fmt.Println(decoder.Run(ctx, &in, &out), out, &out.Present0.Data[0] == &cells[0])
}

func misfit() {
	for _, past := range []floats{
		{},
		{Data: []float32{1}, Shape: []int{2, 1}},
		{Data: []float32{1, 2}, Shape: []int{-2, -1}},
		{Shape: []int{1 << 16, 1 << 16}},
		{Shape: []int{3, 0}},
	} {
		in, out := start(), decoder.Outputs{}
		in.Past0 = past
		err := decoder.Run(ctx, &in, &out)
		fmt.Println(err.(interface{ Status() string }).Status(), err, reflect.ValueOf(out).IsZero())
	}
	fmt.Println(decoder.Run(ctx, nil, nil))
}

func kinds() {
	in := ports.Inputs{
		X:     ports.Tensor[int64]{Data: []int64{2}},
		Index: ports.Tensor[int64]{Data: []int64{1}, Shape: []int{1}},
		Text:  ports.Tensor[string]{Data: []string{"a", "b"}, Shape: []int{2}},
		Small: ports.Tensor[byte]{Data: []byte{0x21, 0x0f}, Shape: []int{3}},
	}
	var out ports.Outputs
	fmt.Println(ports.Run(ctx, &in, &out), out)
	in.Index.Data[0] = 2
	fmt.Println(ports.Run(ctx, &in, &out))

	in.Index.Data[0], in.X.Data[0] = 1, 1<<30
	brief, cancel := context.WithTimeout(ctx, time.Millisecond)
	defer cancel()
	fmt.Println(errors.Is(ports.Run(brief, &in, &out), context.DeadlineExceeded))
}

func main() {
	feedBack()
	swap()
	share()
	misfit()
	kinds()
}
