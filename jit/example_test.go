package jit_test

import (
	"context"
	"errors"
	"fmt"
	"log"
	"testing/fstest"

	"github.com/opcc/opcc/compiler"
	"github.com/opcc/opcc/jit"
	"github.com/opcc/opcc/status"
	"github.com/opcc/opcc/tensor"
)

func check(err error) {
	if err != nil {
		log.Fatal(err)
	}
}

func Example() {
	prog, err := jit.Compile("softmax.ir", `
func softmax(X: f32[n, d]) -> (P: f32[n, d]) {
  E = exp(X - rowMaxs(X))
  P = E / rowSums(E)
}`)
	check(err)
	defer prog.Close()

	results, err := prog.Run(context.Background(), "softmax", tensor.Of([]float32{1, 2, 3, 5, 5, 5}, 2, 3))
	check(err)
	p := results[0]
	fmt.Printf("%d x %d: %.3f\n", p.Rows(), p.Cols(), p.Float32s())
	// Output: 2 x 3: [0.090 0.245 0.665 0.333 0.333 0.333]
}

func ExampleCompileExpr() {
	prog, err := jit.CompileExpr("sum(max(price - cost, 0))", "price: f64[n], cost: f64", jit.Threads(1), jit.MemoryLimit(64<<20))
	check(err)
	defer prog.Close()
	formula := prog.Funcs()[0]

	profit, err := formula.Run(context.Background(), tensor.Of([]float64{8, 12, 15}, 3, 1), tensor.Scalar(10.0))
	check(err)
	fmt.Println(profit[0])
	// Output: 7
}

func ExampleFrame_Run() {
	prog, err := jit.CompileExpr("rbind(x, sum(x))", "x: f32[n]")
	check(err)
	defer prog.Close()

	frame, x := prog.Funcs()[0].NewFrame(), tensor.Of([]float32{1}, 1, 1)
	for range 4 {
		results, err := frame.Run(context.Background(), x)
		check(err)
		x = results[0] // as a decoder passes its cache back
	}
	fmt.Println(x.Float32s())
	// Output: [1 1 2 4 8]
}

func ExampleFrame_SetBuffer() {
	prog, err := jit.CompileExpr("2 * x + 1", "x: f32[n]")
	check(err)
	defer prog.Close()
	step := prog.Funcs()[0]

	x := []float32{0, 1, 2}
	frame := step.NewFrame()
	check(frame.SetArg(0, tensor.Of(x, 3, 1)))
	check(frame.SetBuffer(0, tensor.Of(x, 3, 1))) // in place
	for range 2 {
		check(step.Call(context.Background(), frame))
		fmt.Println(x)
	}

	check(frame.SetBuffer(0, tensor.Of(x[:2], 2, 1)))
	fmt.Println(errors.Is(step.Call(context.Background(), frame), status.InvalidArguments))
	// Output:
	// [1 3 5]
	// [3 7 11]
	// true
}

func ExampleMemoryLimit() {
	prog, err := jit.CompileExpr("x %*% t(x)", "x: f64[n]", jit.MemoryLimit(1<<20))
	check(err)
	defer prog.Close()
	outer := prog.Funcs()[0]

	frame := outer.NewFrame()
	check(frame.SetArg(0, tensor.Of(make([]float64, 1000), 1000, 1)))
	err = outer.Call(context.Background(), frame)
	fmt.Println(errors.Is(err, status.OutOfMemory))
	// Output: true
}

func ExampleFiles() {
	files := fstest.MapFS{"model/weights.csv": {Data: []byte("1,2\n3,4\n")}}
	prog, err := jit.Compile("model/layer.ir", `
const W = read("weights.csv")
func layer(X: f64[n, 2]) -> (Y: f64[n, 2]) { Y = X %*% W }`, jit.Files(files))
	check(err)
	defer prog.Close()

	for _, p := range prog.Funcs()[0].Params() {
		fmt.Println(p.Name, p.Decl)
	}
	// Output: X f64[n, 2]
}

func ExampleLoad() {
	compiled, err := compiler.Compile("half.ir", "func half(x: f64) -> (y: f64) { y = x / 2 }", compiler.Options{})
	if err != nil {
		log.Fatal(err)
	}
	prog, err := jit.Load(compiled) // codegen.Generate could write the same program as a package
	if err != nil {
		log.Fatal(err)
	}
	defer prog.Close()
	fmt.Println(prog.Funcs()[0].Run(context.Background(), tensor.Scalar(3.0)))
	// Output: [1.5] <nil>
}
