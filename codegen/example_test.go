package codegen_test

import (
	"fmt"
	"log"

	"github.com/opcc/opcc/codegen"
	"github.com/opcc/opcc/compiler"
)

func ExampleGenerate() {
	prog, err := compiler.Compile("dot.ir", "func dot(x: f32[n], y: f32[n]) -> (s: f32) { s = sum(x * y) }", compiler.Options{})
	if err != nil {
		log.Fatal(err)
	}
	files, err := codegen.Generate(prog, "dot")
	if err != nil {
		log.Fatal(err)
	}
	for _, f := range files { // codegen.Write(ctx, dir, files) puts them in a folder
		fmt.Println(f.Name)
	}
	// Output:
	// plan.go
	// kernels.go
	// kernels_other.go
	// kernels_amd64.go
	// kernels_amd64.s
	// kernels_arm64.go
	// kernels_arm64.s
	// marks.go
	// support.go
	// support_linux.go
	// support_darwin.go
	// support_windows.go
	// support_other.go
}
