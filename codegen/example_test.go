package codegen_test

import (
	"context"
	"errors"
	"fmt"
	"io/fs"
	"log"
	"os"
	"path/filepath"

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

func generateDot() []codegen.File {
	prog, err := compiler.Compile("dot.ir", "func dot(x: f32[n], y: f32[n]) -> (s: f32) { s = sum(x * y) }", compiler.Options{})
	if err != nil {
		log.Fatal(err)
	}
	files, err := codegen.Generate(prog, "dot")
	if err != nil {
		log.Fatal(err)
	}
	return files
}

func ExampleWrite() {
	dir, err := os.MkdirTemp("", "dot")
	if err != nil {
		log.Fatal(err)
	}
	defer os.RemoveAll(dir)

	fmt.Println(codegen.Write(context.Background(), dir, generateDot()))
	fmt.Println(fs.Glob(os.DirFS(dir), "*.s"))
	// Output:
	// <nil>
	// [kernels_amd64.s kernels_arm64.s] <nil>
}

func ExampleStale() {
	dir, err := os.MkdirTemp("", "dot")
	if err != nil {
		log.Fatal(err)
	}
	defer os.RemoveAll(dir)

	files := generateDot()
	if err := errors.Join(codegen.Write(context.Background(), dir, files), os.Remove(filepath.Join(dir, "marks.go"))); err != nil {
		fmt.Println(err)
	}
	fmt.Println(codegen.Stale(dir, files))
	// Output: [marks.go] <nil>
}
