package partition

import (
	"bytes"
	"context"
	"flag"
	"os"
	"strconv"
	"testing"

	"github.com/opcc/opcc/compiler"
	"github.com/opcc/opcc/internal/data/scalar"
	"github.com/opcc/opcc/internal/ir/graph"
	"github.com/opcc/opcc/internal/testing/testenv"
	"github.com/opcc/opcc/tensor"
)

func TestMain(m *testing.M) {
	compiler.Verify = true
	checks := scalar.Choose(testenv.Long(), 1000, scalar.Choose(testenv.Emulated(), 3, 12))
	for name, value := range map[string]string{"rapid.seed": "1", "rapid.checks": strconv.Itoa(checks), "rapid.nofailfile": "true"} {
		if err := flag.Set(name, value); err != nil {
			panic(err)
		}
	}
	os.Exit(m.Run())
}

// route is a way to run passes.
type route string

const (
	streamed route = "streamed"
	scanned  route = "printed, and scanned as on Spark"
	recalled route = "printed, and divided again as by a worker"
)

var routes = []route{streamed, scanned, recalled}

// remote has each third of its rows run by another engine, through messages.
type remote struct {
	route
	Reader
}

func (r *remote) IsColocated(_ int, other Window, _ int) bool {
	_, ok := other.Table.(*remote)
	return ok
}

func (r *remote) Run(ctx context.Context, p *Pass) error {
	printed := p.Print()
	var wire bytes.Buffer
	var received PrintedStep
	if err := Encode(&wire, printed); err != nil {
		return err
	} else if err := Decode(&wire, &received); err != nil {
		return err
	}
	for first, each := 0, (p.Rows+2)/3; first < p.Rows; first += each {
		if err := r.runPart(ctx, &received, p.Part(first, min(each, p.Rows-first)), p); err != nil {
			return FaultOf(err).Err(printed)
		}
	}
	return nil
}

func (r *remote) runPart(ctx context.Context, step *PrintedStep, part, whole *Pass) (err error) {
	e := NewEngine(ctx, Options{})
	defer e.Close()
	e.mostRows = 2
	if part.Step, err = e.Check(step); err != nil {
		return err
	}
	if part.Args, err = UnpackArgs(PackArgs(part.Args)); err != nil {
		return err
	}
	for i, w := range part.Windows {
		part.Windows[i].Table = w.Table.(*remote).Reader
	}
	if r.route == scanned {
		part.Sinks = whole.Sinks
		if err := e.Scan(part); err != nil {
			return err
		}
		return whole.Add(part.Totals())
	}
	args := make([]*Value, len(part.Args))
	for i, arg := range part.Args {
		if args[i] = Local(arg.Cells); arg.Kind == Stored {
			shape := shapeOf(part.Func.Params[i].Type)
			shape[0] = part.Rows
			args[i] = e.Source("", part.Windows[arg.Window], arg.Array, Array{part.Func.Params[i].Elem(), shape})
		}
	}
	results, err := collectAll(e, part.Func, args)
	if err != nil {
		return err
	}
	return whole.Add(results)
}

func collectAll(e *Engine, f *graph.Func, args []*Value) ([]tensor.Tensor, error) {
	values, err := e.Call(f, args)
	if err != nil {
		return nil, err
	}
	values = mapped(values, func(v *Value) *Value { return e.Whole(v, &graph.Node{}) })
	if err := e.Finish(values...); err != nil {
		return nil, err
	}
	return mapped(values, func(v *Value) tensor.Tensor { return v.Cells().Reshape(v.Shape()...) }), nil
}

// call calls a function, with blocks of a few rows. Each argument that isTable picks, or by default each dense one, is a table.
func (r route) call(ctx context.Context, o Options, f *graph.Func, args []tensor.Tensor, isTable func(i int) bool) ([]tensor.Tensor, error) {
	e := NewEngine(ctx, o)
	defer e.Close()
	e.mostRows = 3
	values := mapped(args, Local)
	for i, t := range args {
		if t.IsScalar() || t.IsSparse() || isTable != nil && !isTable(i) {
			continue
		}
		var table Table = InMemory(t)
		if r != streamed {
			table = &remote{r, InMemory(t)}
		}
		values[i] = e.Source(f.Params[i].Name, Window{Table: table}, 0, Array{t.Type(), t.Shape()})
	}
	return collectAll(e, f, values)
}
