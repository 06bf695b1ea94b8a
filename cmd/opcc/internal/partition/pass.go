package partition

import (
	"slices"

	"github.com/opcc/opcc/tensor"
)

// Pass is a step with its arguments, to be run over some rows.
type Pass struct {
	*Step
	Rows    int
	Start   int      // the rows before it, if it is a part of another
	Windows []Window // where the rows start, in each table
	Args    []Arg
	Sinks   []Sink // by output; nil unless its join is Concat

	totals []accumulator
}

// Arg is an argument of a step.
type Arg struct {
	Kind          ArgKind
	Cells         tensor.Tensor
	Layout            // of one that is Cut
	Window, Array int // of one that is Stored
}

// ArgKind says what a block gets of an argument.
type ArgKind uint8

// The kinds.
const (
	Shared   ArgKind = iota // all its cells
	Cut                     // its part of the cells
	Stored                  // its rows of an array of a table
	Position                // the number of rows before it
)

// Reset forgets the sinks, and the results so far.
func (p *Pass) Reset() {
	p.Sinks, p.totals = make([]Sink, len(p.Outputs)), mapped(p.Outputs, func(o Output) accumulator { return accumulator{Output: o} })
}

// Part returns the same pass over a range of its rows, with no sinks and no results.
func (p *Pass) Part(first, rows int) *Pass {
	part := &Pass{Step: p.Step, Rows: rows, Start: p.Start + first, Args: slices.Clone(p.Args)}
	part.Windows = mapped(p.Windows, func(w Window) Window { return Window{w.Table, w.First + first} })
	for i, arg := range p.Args {
		switch arg.Kind {
		case Cut:
			part.Args[i].Cells = arg.cut(arg.Cells, p.Rows, first, rows)
		case Position:
			part.Args[i].Cells = tensor.Scalar(arg.Cells.Float64() + float64(first))
		}
	}
	part.Reset()
	return part
}

// TallResults reports for each result whether it is tall, rather than an aggregate.
func (s *Step) TallResults() (are []bool) {
	for _, o := range s.Outputs {
		are = append(are, slices.Repeat([]bool{o.Join == Concat}, min(o.Results, len(s.Func.Results)))...)
	}
	return are
}

// GivesRows reports whether some result is tall.
func (s *Step) GivesRows() bool { return slices.Contains(s.TallResults(), true) }

// Alone returns a copy of the results of one output, in the form that [Pass.Add] takes.
func (p *Pass) Alone(output int, own []tensor.Tensor) (results []tensor.Tensor) {
	for i, o := range p.Outputs {
		if i == output {
			results = append(results, mapped(own, clone)...)
		} else {
			results = append(results, make([]tensor.Tensor, o.Results)...)
		}
	}
	return results
}

// Add takes the results of the step on the next rows. An output whose results are zero Tensors is left as it is.
func (p *Pass) Add(results []tensor.Tensor) error {
	for i, o := range p.Outputs {
		own := results[:o.Results]
		switch results = results[o.Results:]; {
		case own[0].Type() == tensor.Invalid:
		case o.Join != Concat:
			p.totals[i].add(own)
		default:
			if err := p.Sinks[i].Write(own); err != nil {
				return err
			}
		}
	}
	return nil
}

// Totals returns the join of all that has been added, in the form that [Pass.Add] takes.
func (p *Pass) Totals() (results []tensor.Tensor) {
	for i, o := range p.Outputs {
		own := make([]tensor.Tensor, o.Results)
		copy(own, p.totals[i].results())
		results = append(results, own...)
	}
	return results
}
