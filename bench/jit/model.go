package main

import (
	"context"
	"encoding/json"
	"fmt"
	"os"
	"path/filepath"
	"regexp"
	"strconv"
	"strings"
	"time"

	"github.com/opcc/opcc/jit"
	"github.com/opcc/opcc/tensor"
)

// memory returns a field of the process's status, in bytes.
func memory(field string) float64 {
	match := regexp.MustCompile(field + `:\s*(\d+) kB`).FindSubmatch(must(os.ReadFile("/proc/self/status")))
	return 1024 * must(strconv.ParseFloat(string(match[1]), 64))
}

// measureModel measures the case in a folder, as onnx_peer.py does for onnxruntime.
func measureModel(folder string) {
	inputs := map[string]tensor.Tensor{}
	for _, file := range must(os.ReadDir(folder)) {
		if name, isInput := strings.CutSuffix(file.Name(), ".npy"); isInput {
			inputs[name] = must(tensor.ReadFile(filepath.Join(folder, file.Name()), tensor.Exact()))
		}
	}
	before, start := memory("VmRSS"), time.Now()
	f := must(must(jit.CompileFile(filepath.Join(folder, "model.onnx"))).Func("run"))
	frame := f.NewFrame()
	for i, p := range f.Params() {
		check(frame.SetArg(i, inputs[p.Name]))
	}
	call := func() { check(f.Call(context.Background(), frame)) }
	call()
	first := time.Since(start)
	peak := memory("VmHWM") - before
	check(json.NewEncoder(os.Stdout).Encode(map[string]float64{"call": best(call), "first": float64(first), "peak": peak}))
	for i := range f.Results() {
		check(tensor.WriteFile(fmt.Sprintf("%d.npy", i), must(frame.Retval(i))))
	}
}
