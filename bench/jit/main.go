// Command jit times one function of a plan in opcc's JIT, for compare.py:
//
//	jit call|compile PLAN FUNC SHAPE...
//
// It reads the arguments from the files 0, 1, ..., writes the result to the file out, and prints nanoseconds.
//
//	jit model CASE
//
// measures an ONNX model, writes its outputs to 0.npy, 1.npy, ..., and prints the figures as JSON.
package main

import (
	"context"
	"fmt"
	"log"
	"os"
	"regexp"
	"strconv"
	"strings"
	"time"
	"unsafe"

	"github.com/opcc/opcc/jit"
	"github.com/opcc/opcc/tensor"
)

func must[T any](value T, err error) T {
	check(err)
	return value
}

func check(err error) {
	if err != nil {
		log.Fatal(err)
	}
}

func cast[To, From any](s []From) []To {
	bytes := uintptr(len(s)) * unsafe.Sizeof(s[0])
	return unsafe.Slice((*To)(unsafe.Pointer(&s[0])), bytes/unsafe.Sizeof(*new(To)))
}

func argument(i int, p jit.Param, shape string) tensor.Tensor {
	raw := must(os.ReadFile(strconv.Itoa(i)))
	first, second, matrix := strings.Cut(shape, "x")
	rows, cols := must(strconv.Atoi(first)), 1
	if matrix {
		cols = must(strconv.Atoi(second))
	} else if p.Rows == 1 {
		rows, cols = cols, rows
	}
	if p.Type == tensor.Float32 {
		return tensor.Of(cast[float32](raw), rows, cols)
	}
	return tensor.Of(cast[float64](raw), rows, cols)
}

// best returns the nanoseconds of one run, in the best of some batches.
func best(run func()) float64 {
	least := float64(time.Hour)
	for reps, batches := 1, 0; batches < 7; {
		start := time.Now()
		for range reps {
			run()
		}
		if elapsed := time.Since(start); elapsed < 10*time.Millisecond {
			reps *= 2
		} else {
			least = min(least, float64(elapsed)/float64(reps))
			batches++
		}
	}
	return least
}

// alone returns a plan of one function and those that it calls.
func alone(plan, name string) string {
	functions := regexp.MustCompile(`(?ms)^func (\w+)\(.*?^}\n`).FindAllStringSubmatch(plan, -1)
	var text string
	for i := len(functions) - 1; i >= 0; i-- {
		if f := functions[i]; f[1] == name || strings.Contains(text, " "+f[1]+"(") {
			text = f[0] + text
		}
	}
	return text
}

func main() {
	if os.Args[1] == "model" {
		measureModel(os.Args[2])
		return
	}
	mode, path, name, shapes := os.Args[1], os.Args[2], os.Args[3], os.Args[4:]
	plan := string(must(os.ReadFile(path)))
	f := must(must(jit.Compile(path, plan, jit.HostFiles())).Func(name))
	frame := f.NewFrame()
	for i, p := range f.Params() {
		check(frame.SetArg(i, argument(i, p, shapes[i])))
	}
	call := func() { check(f.Call(context.Background(), frame)) }
	if call(); mode == "compile" {
		plan = alone(plan, name)
		call = func() {
			prog := must(jit.Compile(path, plan))
			must(prog.Func(name))
			check(prog.Close())
		}
	}
	fmt.Println(best(call))
	if result := must(frame.Retval(0)); result.Type() == tensor.Float32 {
		check(os.WriteFile("out", cast[byte](result.Float32s()), 0o644))
	} else {
		check(os.WriteFile("out", cast[byte](result.Float64s()), 0o644))
	}
}
