// This program uses the package that is generated from sample.ir.
package main

import (
	"errors"
	"fmt"
	"runtime"
	"sync"
	"testing"

	"user/sample"
)

// kind has the one method by which a generated error knows a status.
type kind string

func (k kind) Error() string  { return string(k) }
func (k kind) Status() string { return string(k) }

func ones(n int) []float32 {
	x := make([]float32, n)
	for i := range x {
		x[i] = 1
	}
	return x
}

func main() {
	values()
	failures()
	steadyState()
	first := sample.Marks()[0]
	fmt.Println(first.Func, first.ISA, first.Symbol, first.Marks[0].ID, len(first.Marks))
}

func values() {
	for _, n := range []int{0, 768, 1 << 20} {
		fmt.Println(sample.Dot(ones(n), ones(n)))
	}
	p := []float32{1, 2, 3, 5, 5, 5}
	err := sample.SoftMax(p, p, 2, 3)
	fmt.Printf("%.3f %v\n", p, err)

	y, v := make([]float64, 4), make([]float64, 4)
	fmt.Println(sample.Project(y, v, []float64{1, 0, 1, 1}), y, v)
	x := []float64{0, 1, 2, 3, 4, 5}
	fmt.Println(sample.Flip(x, x, 2, 3), x)
	fmt.Println(sample.Centre(y, []float64{1, 0, 0, 2}, 2, 2), y)
	fmt.Println(sample.Names(y[:2], x[:2], 2, 1, 10, 100, 1000, true), y[:2])

	root := []float32{0}
	fmt.Println(sample.Scalars(root, 2, x, []float32{-4}))
	fmt.Println(root)
	fmt.Println(sample.Grow(nil, x[:3]))
}

func failures() {
	x := make([]float64, 8)
	_, err := sample.Dot(ones(2), ones(3))
	fmt.Println(errors.Is(err, kind("InvalidArguments")), errors.Is(err, kind("OutOfMemory")), err)
	fmt.Println(sample.Project(x[:2], x[4:], make([]float64, 3)))
	fmt.Println(sample.Flip(x[:4], x[2:6], 2, 2))
	fmt.Println(sample.Flip(nil, nil, -1, 0))
	fmt.Println(sample.Flip(nil, nil, 1<<16, 1<<16))
	err = sample.Centre(nil, nil, 0, 1<<30)
	fmt.Println(err.(interface{ Status() string }).Status())
}

func steadyState() {
	sample.SetThreads(2)
	x, p, c := ones(1<<16), ones(1<<16), make([]float64, 64)
	calls := func(p []float32, c []float64) {
		_, err := sample.Dot(x[:768], x[:768])
		if err := errors.Join(err, sample.SoftMax(p, x, 256, 256), sample.Centre(c, c, 8, 8)); err != nil || p[1000] != 1.0/256 {
			panic(err)
		}
	}
	var running sync.WaitGroup
	for i := 0; i < 4; i++ {
		running.Add(1)
		go func() {
			defer running.Done()
			calls(ones(len(p)), make([]float64, len(c)))
		}()
	}
	running.Wait()
	runtime.GC()
	fmt.Println("allocations:", testing.AllocsPerRun(20, func() { calls(p, c) }))
}
