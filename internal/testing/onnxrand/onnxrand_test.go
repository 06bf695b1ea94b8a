package onnxrand_test

import (
	"flag"
	"os"
	"strconv"
	"testing"

	"pgregory.net/rapid"

	"github.com/opcc/opcc/internal/testing/onnxrand"
	"github.com/opcc/opcc/internal/testing/onnxtest"
	"github.com/opcc/opcc/internal/testing/plantest"
	"github.com/opcc/opcc/internal/testing/testenv"
)

// TestMain seeds the random models. -rapid.seed and -rapid.checks ask for others, or more.
func TestMain(m *testing.M) {
	checks := 40
	if testenv.Long() {
		checks = 400
	} else if testenv.Emulated() {
		checks = 10
	}
	for name, value := range map[string]string{"rapid.seed": "1", "rapid.checks": strconv.Itoa(checks), "rapid.nofailfile": "true"} {
		if err := flag.Set(name, value); err != nil {
			panic(err)
		}
	}
	os.Exit(m.Run())
}

var familySets = map[string]onnxrand.Family{
	"cells":   onnxrand.Cells,
	"reduces": onnxrand.Cells | onnxrand.Reduces,
	"layers":  onnxrand.Cells | onnxrand.Layers,
	"moves":   onnxrand.Moves,
	"indices": onnxrand.Moves | onnxrand.Indices,
	"control": onnxrand.Cells | onnxrand.Moves | onnxrand.Control,
	"blocks":  onnxrand.Blocks | onnxrand.Cells,
	"all":     onnxrand.All,
	"large":   onnxrand.All | onnxrand.Large,
	"network": onnxrand.Blocks | onnxrand.Layers | onnxrand.Large,
}

func TestRandomModelsMatchTheEvaluator(t *testing.T) {
	for name, families := range familySets {
		t.Run(name, func(t *testing.T) {
			if t.Parallel(); families&onnxrand.Large != 0 && !testenv.Long() {
				t.Skip("set OPCC_LONG=1")
			}
			rapid.Check(t, func(t *rapid.T) {
				c, engines := onnxrand.Generator(families).Draw(t, "case"), plantest.Engines()
				if !testenv.Long() {
					engines = []plantest.Engine{rapid.SampledFrom(engines).Draw(t, "engine")}
				}
				onnxtest.JudgeOn(t, engines, c.Model, c.Calls...)
			})
		})
	}
}
