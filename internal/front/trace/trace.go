// Package trace is the input of the compiler when it runs a script: a sequence of recorded matrix operations.
// It also gives the key under which a compiled trace is cached, and the guards that a later trace must pass to reuse it.
//
// A script declares no shapes, so a trace is specialised on its inputs. The key records of each size and each
// integer only its value if it is a constant, or else which others it equals. That decides all broadcasting, and stays
// the same while the sizes in a loop change.
package trace

import (
	"encoding/binary"
	"math"
	"slices"

	"github.com/opcc/opcc/internal/front/syntax"
	"github.com/opcc/opcc/tensor"
)

// Site is one operation in the text of a script.
type Site struct {
	ID      int         // unique in a run of a script
	Expr    syntax.Expr // over operands named "0", "1" and so on
	Results int         // how many the script takes; 0 for a call on its own
}

// Ref is a result of a step, counted through all the steps of a trace, or the complement of an input's index.
type Ref int

// Step applies a site.
type Step struct {
	Site     *Site
	Operands []Ref
}

// Input is a scalar or a matrix of f64.
type Input struct {
	tensor.Tensor
	Literal bool // it is a literal in the script, so it is the same every time
}

// Trace is a list of steps. Its inputs are in the order of their first use.
type Trace struct {
	Inputs []Input
	Steps  []Step
	Wanted []bool // for each result, whether it is live after the trace
	Exact  bool   // every size and scalar is a constant

	classes []Class
}

// Class is an equivalence class: the sizes and integers of a trace that have the same value.
type Class struct {
	Value    int
	Constant bool
}

// Class returns the class of a size or an integer, with its number. It is valid after [Trace.AppendKey].
func (t *Trace) Class(value int) (Class, int) {
	i := t.classify(value, false)
	return t.classes[i], i
}

func (t *Trace) classify(value int, constant bool) int {
	i := slices.IndexFunc(t.classes, func(c Class) bool { return c.Value == value })
	if i < 0 {
		i, t.classes = len(t.classes), append(t.classes, Class{value, constant || t.Exact})
	}
	return i
}

// IsConstant reports whether an input that is neither a matrix nor an integer is compiled in.
func (t *Trace) IsConstant(in *Input) bool {
	return in.Literal || t.Exact || in.Type() != tensor.Float64
}

// AppendKey appends bytes that are the same for traces with the same steps and the same kinds of input.
func (t *Trace) AppendKey(key []byte) []byte {
	t.classes = append(t.classes[:0], Class{1, true})
	for i := range t.Inputs {
		if in := &t.Inputs[i]; in.Literal && in.Type() == tensor.Int {
			t.classify(in.Int(), true)
		}
	}
	key = appendInt(key, len(t.Steps))
	for _, s := range t.Steps {
		key = appendInt(key, s.Site.ID)
		for _, operand := range s.Operands {
			key = appendInt(key, int(operand))
		}
	}
	for _, wanted := range t.Wanted {
		key = appendBool(key, wanted)
	}
	for i := range t.Inputs {
		key = t.appendKind(key, &t.Inputs[i])
	}
	return key
}

func (t *Trace) appendKind(key []byte, in *Input) []byte {
	key = appendBool(append(key, byte(in.Type())), in.IsScalar())
	switch {
	case !in.IsScalar():
		return t.appendClass(t.appendClass(appendBool(key, in.IsSparse()), in.Rows()), in.Cols())
	case in.Type() == tensor.Int:
		return t.appendClass(key, in.Int())
	case in.Type() == tensor.String:
		return append(appendInt(key, len(in.Text())), in.Text()...)
	case t.IsConstant(in):
		return binary.LittleEndian.AppendUint64(appendBool(key, true), math.Float64bits(in.Float64()))
	}
	return appendBool(key, false)
}

func (t *Trace) appendClass(key []byte, value int) []byte {
	class, number := t.Class(value)
	if class.Constant {
		number = value
	}
	return appendInt(appendBool(key, class.Constant), number)
}

func appendInt(key []byte, n int) []byte { return binary.AppendVarint(key, int64(n)) }

func appendBool(key []byte, b bool) []byte {
	if b {
		return append(key, 1)
	}
	return append(key, 0)
}

// FirstStep returns the first step alone as an exact trace, with its key.
func (t *Trace) FirstStep() (*Trace, string) {
	first, inputs := t.Steps[0], 0
	for _, operand := range first.Operands {
		inputs = max(inputs, int(^operand)+1)
	}
	exact := &Trace{Inputs: t.Inputs[:inputs], Steps: t.Steps[:1], Wanted: slices.Repeat([]bool{true}, first.Site.Results), Exact: true}
	return exact, string(exact.AppendKey(nil))
}
