package main

import (
	"bytes"
	"fmt"
	"io"
	"runtime/pprof"
	"strings"

	"github.com/opcc/opcc/cmd/opcc/internal/explain"
	"github.com/opcc/opcc/cmd/opcc/internal/measure"
	"github.com/opcc/opcc/compiler"
	"github.com/opcc/opcc/internal/ir/vir"
	"github.com/opcc/opcc/jit"
	"github.com/opcc/opcc/marks"
	"github.com/opcc/opcc/status"
)

// profiled runs work, under the CPU profiler if that is wanted, and returns the profile.
func profiled(wanted bool, work func() error) ([]byte, error) {
	if !wanted {
		return nil, work()
	}
	var profile bytes.Buffer
	if err := pprof.StartCPUProfile(&profile); err != nil {
		return nil, err
	}
	err := work()
	pprof.StopCPUProfile()
	return profile.Bytes(), err
}

// writeProfile prints the plan with each line's share of the samples, then how they divide between the phases.
func writeProfile(w io.Writer, prog *compiler.Program, backend jit.Backend, data []byte) error {
	target := vir.Named(backend.ISA).OnHost()
	switch {
	case target == vir.Go:
		return status.Errorf(status.Unimplemented, "--profile needs machine code, but the kernels were interpreted")
	case !backend.Registered:
		return status.Errorf(status.Unimplemented, "--profile cannot see into the kernels: %s", backend.Reason)
	}
	samples, err := measure.ParseProfile(data, prog.Graph.File)
	if err != nil {
		return err
	}
	if samples.Total == 0 {
		_, err := fmt.Fprintln(w, "\n0 samples: give a longer --time")
		return err
	}
	frames := map[string]marks.Frame{}
	for _, k := range explain.Kernels(prog) {
		code, err := k.Assemble(target)
		if err != nil {
			return err
		}
		frames[k.Symbol()] = code.Frame
	}
	share := func(n int64) string { return fmt.Sprintf("%.1f%%", 100*float64(n)/float64(samples.Total)) }
	fmt.Fprintln(w)
	number := 0
	for line := range strings.Lines(prog.Graph.File.Text) {
		number++
		var heat string
		if n := samples.ByLine[number]; n > 0 {
			heat = share(n)
		}
		fmt.Fprintln(w, strings.TrimRight(fmt.Sprintf("%6s %4d  %s", heat, number, line), " \r\n"))
	}
	phases := samples.ByPhase(frames)
	_, err = fmt.Fprintf(w, "\n%d samples: prologue %s, body %s, epilogue %s, outside kernels %s\n", samples.Total,
		share(phases[marks.Prologue]), share(phases[marks.Body]), share(phases[marks.Epilogue]), share(phases[marks.Outside]))
	return err
}
