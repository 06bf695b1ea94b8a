package main

import (
	"encoding/json"
	"fmt"
	"os/exec"
	"path/filepath"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/opcc/opcc/compiler"
	"github.com/opcc/opcc/internal/testing/gentest"
	"github.com/opcc/opcc/internal/testing/plantest"
	"github.com/opcc/opcc/internal/testing/testenv"
	"github.com/opcc/opcc/jit"
	"github.com/opcc/opcc/tensor"
)

var ids, mask, want = batch("ids", tensor.Int), batch("mask", tensor.Float32), batch("embeddings", tensor.Float32)

func requireClose(t *testing.T, want, got []float32) {
	require.Len(t, got, len(want))
	require.InDeltaSlice(t, want, got, 5e-6)
}

func TestJIT(t *testing.T) {
	for _, e := range plantest.Native() {
		got, err := encode(ids, mask, jit.ISA(e.Target.Name))
		require.NoError(t, err)
		requireClose(t, want.Float32s(), got.Float32s())
	}
}

func TestPaddingChangesNothing(t *testing.T) {
	for row, length := range []int{19, 7, 1, 12} {
		start := row * ids.Cols()
		got, err := encode(tensor.Of(ids.Ints()[start:][:length], 1, length), tensor.Of(mask.Float32s()[start:][:length], 1, length))
		require.NoError(t, err)
		requireClose(t, want.Float32s()[row*want.Cols():][:want.Cols()], got.Float32s())
	}
}

func TestCommandLine(t *testing.T) {
	if testenv.Emulated() {
		t.Skip("the command would not run under the emulator")
	}
	out := filepath.Join(t.TempDir(), "e.npy")
	output, err := exec.Command("go", "run", "../../cmd/opcc", "run", "bert.ir",
		"--in", "ids=batch.safetensors:ids", "--in", "mask=batch.safetensors:mask", "--out", "embeddings="+out).CombinedOutput()
	require.NoError(t, err, "%s", output)
	got, err := tensor.ReadFile(out)
	require.NoError(t, err)
	requireClose(t, want.Float32s(), got.Float32s())
}

const driver = `package main

import (
	"encoding/json"
	"os"

	"user/bert"
)

func main() {
	embeddings := make([]float32, %d)
	if err := bert.Embed(embeddings, %#v, %#v, %d, %d); err != nil {
		panic(err)
	}
	json.NewEncoder(os.Stdout).Encode(embeddings)
}
`

func TestGeneratedPackage(t *testing.T) {
	prog, err := compiler.Compile("bert.ir", source, compiler.Options{Files: files})
	require.NoError(t, err)
	module := gentest.New(t)
	module.Generate("bert", prog)
	module.WriteFile("main.go", fmt.Sprintf(driver, len(want.Float32s()), ids.Ints(), mask.Float32s(), ids.Rows(), ids.Cols()))
	var got []float32
	require.NoError(t, json.Unmarshal([]byte(module.Run(module.Build())), &got))
	requireClose(t, want.Float32s(), got)
}
