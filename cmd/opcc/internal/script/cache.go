package script

import (
	"errors"
	"slices"

	"github.com/opcc/opcc/compiler"
	"github.com/opcc/opcc/internal/front/trace"
	"github.com/opcc/opcc/jit"
	"github.com/opcc/opcc/status"
	"github.com/opcc/opcc/tensor"
)

const (
	// maxPrograms is how many compiled traces are kept before all are dropped.
	maxPrograms = 4096
	// precheckCells is the size above which a result's checks run before it is allocated: a bad index may be why it is large.
	precheckCells = 1 << 16
)

// cache holds the compiled traces.
type cache struct {
	byKey map[string][]*program
	count int
	key   []byte
}

// program is a compiled trace.
type program struct {
	*trace.Checked
	code    *jit.Program
	entry   *jit.Func
	results []jit.Param
	frame   *jit.Frame // kept from the second run on: a trace that runs only once should not keep its memory
	runs    int
}

func (c *cache) clear() {
	for _, programs := range c.byKey {
		for _, p := range programs {
			_ = p.code.Close() // at worst, the pages stay mapped
		}
	}
	c.byKey, c.count = map[string][]*program{}, 0
}

// program finds or compiles the program for the start of a trace.
func (in *interpreter) program(t *trace.Trace) (*program, error) {
	c := &in.cache
	c.key = t.AppendKey(c.key[:0])
	for _, p := range c.byKey[string(c.key)] {
		if p.Matches(t) {
			return p, nil
		}
	}
	if c.count == 0 || c.count == maxPrograms {
		c.clear()
	}
	compiled, checked, err := compiler.CompileTrace(t, compiler.Options{HostFiles: true, MemoryLimit: in.MemoryLimit, Context: in.ctx})
	if err != nil {
		return nil, err
	}
	own := []jit.Option{jit.HostFiles(), jit.Output(in.Output), jit.MemoryLimit(in.MemoryLimit)}
	code, err := jit.Load(compiled, slices.Concat(in.JIT, own)...)
	if err != nil {
		return nil, err
	}
	if in.Loaded != nil {
		in.Loaded(code.Backend())
	}
	p := &program{Checked: checked, code: code, entry: code.Funcs()[0], results: code.Funcs()[0].Results()}
	c.byKey[string(c.key)] = append(c.byKey[string(c.key)], p)
	c.count++
	in.stats.Compiled++
	return p, nil
}

// run executes a prefix of a trace, stores what it computes in the pending results, and returns the prefix's length.
func (in *interpreter) run(t *trace.Trace, results []*object) (steps int, err error) {
	p, err := in.program(t)
	if err != nil {
		return 0, err
	}
	if in.stats.Launched++; in.isTall(p, t) {
		return p.Steps, in.runTall(p, t, results)
	}
	if err = in.launch(p, t, results); errors.Is(err, status.OutOfMemory) && in.lendTallInputs(p) {
		for _, ref := range p.Results {
			in.heap.set(&results[ref].computed, value{})
		}
		p.frame, err = nil, in.runTall(p, t, results)
	}
	return p.Steps, err
}

func (in *interpreter) launch(p *program, t *trace.Trace, results []*object) error {
	frame := p.frame
	if frame == nil {
		if frame = p.entry.NewFrame(); p.runs > 0 {
			p.frame = frame
		}
	}
	p.runs++
	for i, source := range p.Sources[len(p.Func.Sizes):] {
		if err := frame.SetArg(i, t.Inputs[source.Input].Tensor); err != nil {
			return err
		}
	}
	if err := in.provideBuffers(p, t, frame, results); err != nil {
		return err
	}
	if err := p.entry.Call(in.ctx, frame); err != nil {
		return err
	}
	return in.collect(p, frame, results)
}

// provideBuffers allocates the results whose shapes are known before the call.
func (in *interpreter) provideBuffers(p *program, t *trace.Trace, frame *jit.Frame, results []*object) error {
	for i, ref := range p.Results {
		r := &p.Func.Results[i]
		if !r.Matrix || r.Open[0] || r.Open[1] || p.results[i].Sparse {
			continue
		}
		rows, cols := p.Size(t, r.Type.Rows), p.Size(t, r.Type.Cols)
		if min(rows, cols) < 0 || float64(rows)*float64(cols) > precheckCells {
			if err := p.Precheck(t); err != nil {
				return err
			}
		}
		var buffer tensor.Tensor
		if min(rows, cols) >= 0 {
			m, err := in.allocate(rows, cols)
			if err != nil {
				return r.Pos.Errorf(status.OutOfMemory, "%w", err)
			}
			results[ref].computed, buffer = m, m.tensor()
		}
		if err := frame.SetBuffer(i, buffer); err != nil {
			return err
		}
	}
	return nil
}

// collect takes the other results from the frame.
func (in *interpreter) collect(p *program, frame *jit.Frame, results []*object) error {
	for i, ref := range p.Results {
		outcome := &results[ref].computed
		if outcome.kind != unset {
			continue
		}
		t, err := frame.Retval(i)
		switch {
		case err != nil:
			return err
		case t.IsScalar():
			*outcome = scalarValue(&t)
		default:
			*outcome = in.importMatrix(t)
		}
	}
	return nil
}
