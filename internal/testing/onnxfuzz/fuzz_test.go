package onnxfuzz

import (
	"context"
	"errors"
	"fmt"
	"regexp"
	"runtime/metrics"
	"slices"
	"testing"
	"time"

	"github.com/stretchr/testify/require"
	"google.golang.org/protobuf/encoding/prototext"

	"github.com/opcc/opcc/compiler"
	"github.com/opcc/opcc/internal/testing/guard"
	"github.com/opcc/opcc/internal/testing/onnxtest"
	"github.com/opcc/opcc/internal/testing/plantest"
	"github.com/opcc/opcc/internal/testing/testenv"
	"github.com/opcc/opcc/jit"
	"github.com/opcc/opcc/status"
	"github.com/opcc/opcc/tensor"
)

const (
	memoryLimit = 16 << 20
	// maxAllocated counts garbage too, so it is far above the limit.
	maxAllocated = 1 << 30
	// runTime stops a model that is valid but slow, such as a loop without an end.
	runTime = 100 * time.Millisecond
	// patience is for compiling, and for a call to notice that it is stopped, on a busy machine.
	patience = 20 * time.Second
)

var (
	crashPattern = regexp.MustCompile(`panic|runtime error|\bfault|wrote to its input|%!`)
	// placePattern matches the errors that name a part of the model, or that are about the whole of it.
	placePattern = regexp.MustCompile(`(?s)^fuzz\.onnx(: \S+ "| has operators that are not supported.* at the node "|: (its?|the model|decoding) )|^run: argument `)
)

// try compiles and calls a model. It returns why that is refused, and the fault in the way that it is, if any.
// Without arguments, it passes zeros.
func try(t *testing.T, file []byte, args []tensor.Tensor) (refusal, fault error) {
	start, allocated := time.Now(), []metrics.Sample{{Name: "/gc/heap/allocs:bytes"}}
	metrics.Read(allocated)
	before := allocated[0].Value.Uint64()
	refusal = compileAndCall(t, file, args)
	metrics.Read(allocated)
	_, isStatus := errors.AsType[*status.Error](refusal)
	switch bytes := allocated[0].Value.Uint64() - before; {
	case time.Since(start) > patience:
		return refusal, fmt.Errorf("it takes %v", time.Since(start))
	case bytes > maxAllocated:
		return refusal, fmt.Errorf("it allocates %d MB", bytes>>20)
	case refusal == nil:
		return nil, nil
	case !isStatus || crashPattern.MatchString(refusal.Error()):
		return refusal, fmt.Errorf("it crashes: %w", refusal)
	case !placePattern.MatchString(refusal.Error()):
		return refusal, fmt.Errorf("the error has no place: %w", refusal)
	}
	return refusal, nil
}

func compileAndCall(t *testing.T, file []byte, args []tensor.Tensor) error {
	compiling, cancel := context.WithTimeout(t.Context(), patience)
	defer cancel()
	compiled, err := compiler.CompileModel("fuzz.onnx", file, compiler.Options{MemoryLimit: memoryLimit, Threads: 1, Context: compiling})
	if err != nil {
		return err
	}
	prog, err := jit.Load(compiled, jit.MemoryLimit(memoryLimit), jit.Threads(1))
	if err != nil {
		return err
	}
	defer prog.Close()
	f := prog.Funcs()[0]
	frame := f.NewFrame()
	for i, p := range f.Params() {
		arg := zeros(p)
		if i < len(args) {
			arg = args[i]
		} else if arg.Type() == tensor.Invalid {
			return nil
		}
		if err := frame.SetArg(i, arg); err != nil {
			return err
		}
	}
	running, cancel := context.WithTimeout((&plantest.Fence{Side: guard.Sides[len(file)%2]}).Context(), runTime)
	defer cancel()
	if err = f.Call(running, frame); errors.Is(err, context.DeadlineExceeded) {
		return nil
	}
	return err
}

// zeros returns an argument with the size 2 wherever that is dynamic, or none if it would be large.
func zeros(p jit.Param) tensor.Tensor {
	shape, cells := slices.Clone(p.Shape), 1.0
	for k := range shape {
		if shape[k] < 0 {
			shape[k] = 2
		}
		cells *= float64(shape[k])
	}
	if cells > 1e5 {
		return tensor.Tensor{}
	}
	return tensor.Shaped(make([]int8, int(cells)), shape...).Convert(p.Type)
}

func TestMutatedModels(t *testing.T) {
	rounds := 6
	if testenv.Long() {
		rounds = 1000
	} else if testenv.Emulated() {
		rounds = 1
	}
	for i := range rounds * len(seeds()) {
		m := newMutant(onnxtest.Parse(seeds()[i%len(seeds())]), uint64(i))
		m.mutate()
		if _, fault := try(t, onnxtest.Marshal(m.Model), m.args); fault != nil {
			t.Fatalf("mutant %d: %v\n%s\nwith %v", i, fault, prototext.Format(m.Model), m.args)
		}
	}
}

// FuzzModel changes the bytes of a file. Run it with go test -fuzz Model.
func FuzzModel(f *testing.F) {
	for i, seed := range seeds() {
		m := newMutant(onnxtest.Parse(seed), uint64(i))
		m.makeInputs(func(k int) bool { return k == 0 }, true)
		f.Add(onnxtest.Marshal(m.Model))
	}
	f.Fuzz(func(t *testing.T, file []byte) {
		_, fault := try(t, file, nil)
		require.NoError(t, fault)
	})
}
