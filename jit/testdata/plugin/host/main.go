// Host opens a plugin and compiles its first formula in the order that its argument names, and then checks that the
// runtime knows the kernel.
package main

import (
	"context"
	"fmt"
	"log"
	"os"
	"plugin"
	"runtime"
	"strconv"
	"strings"
	"sync"

	"github.com/opcc/opcc/jit"
	"github.com/opcc/opcc/tensor"
)

func must[T any](v T, err error) T {
	if err != nil {
		log.Fatal(err)
	}
	return v
}

func main() {
	var prog *jit.Program
	compile := func() { prog = must(jit.CompileExpr("x + 1", "x: f32[n]", jit.Name("pricing"), jit.PerfMap())) }
	open := func() { must(plugin.Open(os.Args[2])) }
	switch os.Args[1] {
	case "before":
		compile()
		open()
	case "after":
		open()
		compile()
	case "during":
		// The plugin's C constructor writes to one pipe once its module is linked, and then waits for the other.
		var opening sync.WaitGroup
		opening.Go(open)
		must(os.ReadFile("linked"))
		compile()
		must(0, os.WriteFile("compiled", nil, 0o666))
		opening.Wait()
	}
	runtime.GC()
	results := must(prog.Funcs()[0].Run(context.Background(), tensor.Of([]float32{1, 2}, 2, 1)))

	perfMap := fmt.Sprintf("/tmp/perf-%d.map", os.Getpid())
	defer os.Remove(perfMap)
	entry := must(strconv.ParseUint(strings.Fields(string(must(os.ReadFile(perfMap))))[0], 16, 64))
	fmt.Println(results[0].Float32s(), runtime.FuncForPC(uintptr(entry)).Name())
}
