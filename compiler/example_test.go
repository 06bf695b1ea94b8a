package compiler_test

import (
	"errors"
	"fmt"
	"log"

	"github.com/opcc/opcc/compiler"
	"github.com/opcc/opcc/status"
)

func ExampleCompile() {
	_, err := compiler.Compile("add.ir", "func add(x: f32[3], y: f32[4]) -> (z: f32[3]) {\n  z = x + y\n}", compiler.Options{})
	fmt.Println(errors.Is(err, status.InvalidArguments))
	fmt.Println(err)
	// Output:
	// true
	// add.ir:2:9: the shapes do not agree in +: f32[3, 1] and f32[4, 1]
	//   z = x + y
	//         ^
}

func ExampleProgram_Kernels() {
	const plan = `func softmax(X: f32[n, d]) -> (P: f32[n, d]) {
		E = exp(X - rowMaxs(X))
		P = E / rowSums(E)
	}`
	prog, err := compiler.Compile("softmax.ir", plan, compiler.Options{})
	if err != nil {
		log.Fatal(err)
	}
	kernels, err := prog.Kernels("neon")
	if err != nil {
		log.Fatal(err)
	}
	for _, k := range kernels {
		marks := k.Frame.Marks()
		fmt.Printf("%s.%s has a frame of %d bytes and %d marks\n", k.Func, k.Name, k.Frame.Size, len(marks))
		fmt.Println("the last ends the code:", marks[len(marks)-1].Offset == len(k.Code))
	}
	// Output:
	// softmax.row0 has a frame of 16 bytes and 6 marks
	// the last ends the code: true
}
