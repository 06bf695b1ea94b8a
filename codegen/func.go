package codegen

import (
	"slices"
	"strings"

	"github.com/dave/jennifer/jen"

	"github.com/opcc/opcc/internal/ir/host"
)

// printer prints one function.
type printer struct {
	*host.Func
	g            *generator
	name         string
	kernels      []*kernel // by group
	locals       scope
	vars         []variable                 // by ID
	shapes       map[*host.Var]*host.Assign // those not yet printed
	passed       map[*host.Var]bool         // the sizes that are parameters in Go
	sizeSources  map[*host.Var]sizeSource   // by size name
	uses         []int                      // by node ID
	zeros        []jen.Code                 // what is returned with an error
	hasWorkspace bool                       // the function has acquired the workspace w
	failure      string                     // the variable for the error, if failures jump to one return statement
	joiner       string                     // the variable that joins strings, once one is needed
	prologue     *jen.Statement             // where the joiner is declared
	dictionary   string                     // the variable that holds the function's strings, if it needs them
	jumps        bool                       // some failure jumps to the shared return
	split        *splitter                  // nil unless the function is printed in parts
}

// variable is what is known of a variable while its function is printed.
type variable struct {
	name   string
	read   bool
	inline *host.Assign // its value, if that is written in its place
	// after is a placeholder behind its declaration, which becomes "_ = name" if nothing reads it.
	after *jen.Statement
}

func (g *generator) writeFunc(f *jen.File, name string, s *host.Func) error {
	kernels := make([]*kernel, len(s.Fused.Groups))
	for i, group := range s.Fused.Groups {
		var err error
		if kernels[i], err = g.kernelOf(s.Fused.Name, group); err != nil {
			return err
		}
	}
	write := func(f *jen.File, split *splitter) *printer {
		p := &printer{
			Func: s, g: g, name: name, kernels: kernels, locals: scope{}, vars: make([]variable, len(s.Vars)),
			shapes: map[*host.Var]*host.Assign{}, uses: s.Fused.Uses(), split: split,
		}
		p.write(f)
		return p
	}
	if length(s.Body) > g.maxPart {
		g.writeInParts(f, write)
	} else {
		write(f, nil)
	}
	return nil
}

func (p *printer) write(f *jen.File) {
	if p.Fused.IsModel {
		p.writeRun(f)
	} else {
		p.writeExported(f)
	}
	p.writeDictionary(f)
	for _, v := range p.vars {
		if v.after != nil && !v.read {
			v.after.Id("_").Op("=").Id(v.name)
		}
	}
}

// writeExported prints a function of a plan.
func (p *printer) writeExported(f *jen.File) {
	p.indexSizes()
	p.document(f)
	params, buffers := p.params()
	f.Func().Id(p.name).Params(params...).Params(p.resultTypes()...).BlockFunc(func(body *jen.Group) {
		p.withFailure(body, func(body *jen.Group) {
			p.begin(body)
			p.bindSizes(body)
			p.checkLengths(body)
			p.checkSparse(body)
			p.acquireIfNeeded(body)
			p.convertParams(body)
			p.stmts(body, p.Body)
			p.convertResults(body)
			p.finish(body, buffers)
		})
	}).Line()
}

// begin prints what comes before all else in a function.
func (p *printer) begin(body *jen.Group) {
	p.prologue = body.Null()
	p.checkWeights(body)
	p.declareFrame(body)
}

const (
	// maxZeros is the most zero values that each return of an error spells out. With more results the failures share
	// one return, or the code would grow with the square of their number.
	maxZeros  = 8
	failLabel = "fail"
)

// withFailure prints the body, and after it the return that its failures share, if they do.
func (p *printer) withFailure(outer *jen.Group, write func(body *jen.Group)) {
	if len(p.zeros) <= maxZeros {
		write(outer)
		return
	}
	p.failure = p.locals.local("failure")
	declaration := outer.Null()
	outer.BlockFunc(write) // a goto may not jump over a declaration in its label's block
	if p.jumps {
		declaration.Var().Id(p.failure).Error()
		outer.Id(failLabel).Op(":").Line().Return(append(p.zeros, jen.Id(p.failure))...)
	}
}

// join returns the expression that joins two strings.
func (p *printer) join(head, tail jen.Code) *jen.Statement {
	if p.joiner == "" {
		p.joiner = p.locals.local("joiner")
		if p.split == nil {
			p.prologue.Var().Id(p.joiner).Add(rtName("Joiner"))
		}
	}
	joiner := jen.Id(p.joiner)
	if p.split != nil {
		joiner = jen.Id(p.split.frame).Dot(p.joiner)
	}
	return joiner.Dot("Join").Call(head, tail)
}

// document writes the plan's comment, and its signature, which says what the slices hold.
func (p *printer) document(f *jen.File) {
	doc := strings.TrimSpace(p.Fused.Doc)
	if doc == "" {
		doc = p.name + " computes a function of the plan."
	}
	for line := range strings.Lines(doc) {
		f.Comment(comment(strings.TrimRight(line, "\r\n")))
	}
	list := func(ports []host.Port) string {
		var decls []string
		for _, port := range ports {
			decls = append(decls, port.Name+": "+port.Text)
		}
		return "(" + strings.Join(decls, ", ") + ")"
	}
	f.Comment("//")
	f.Comment(comment("\tfunc " + p.Fused.Name + list(p.Params) + " -> " + list(p.Results)))
}

// buffer is a slice that the caller gives for a result.
type buffer struct {
	name string
	of   *host.Var
	port host.Port
}

// params returns the parameter list, and the slices of the results among it.
func (p *printer) params() (list []jen.Code, buffers []buffer) {
	var vars []*host.Var
	var names []string
	add := func(name string, v *host.Var) string {
		vars, names = append(vars, v), append(names, p.locals.param(name))
		return names[len(names)-1]
	}
	for _, r := range p.Results {
		for name, v := range parts(r) {
			if r.Matrix {
				buffers = append(buffers, buffer{add(name, v), v, r})
			}
			if r.IsBuffer() {
				p.vars[v.ID].name = buffers[len(buffers)-1].name
			}
		}
	}
	for _, param := range p.Params {
		for name, v := range parts(param) {
			p.vars[v.ID].name = add(name, v)
		}
	}
	for _, size := range p.Sizes {
		if p.passed[size] {
			p.vars[size.ID].name = add(size.Name, size)
		}
	}
	for i, v := range vars {
		param := jen.Id(names[i])
		if i+1 == len(vars) || vars[i+1].Elem != v.Elem || vars[i+1].Matrix != v.Matrix {
			param.Add(typeOf(v))
		}
		list = append(list, param)
	}
	return list, buffers
}

func typeOf(v *host.Var) *jen.Statement {
	if v.Matrix {
		return jen.Index().Add(goType(v.Elem))
	}
	return goType(v.Elem)
}

// acquireIfNeeded acquires a workspace for the whole call, if it has matrices of its own, or calls parts or launchers.
func (p *printer) acquireIfNeeded(body *jen.Group) {
	p.hasWorkspace = p.convertsInWorkspace() || p.split != nil || p.usesLaunchers()
	host.Walk(p.Body, func(s host.Stmt) {
		switch s.(type) {
		case *host.Alloc, *host.Clone, *host.Call, *host.CheckAllOverlaps:
			p.hasWorkspace = true
		}
	})
	if p.hasWorkspace {
		p.acquire(body)
	}
}

func (p *printer) acquire(body *jen.Group) {
	body.Id("w").Op(":=").Add(rtName("Acquire")).Call(jen.Lit(p.Slots))
	body.Defer().Add(rtName("Release")).Call(jen.Id("w"))
}

// returned lists what the function returns before its error: open results with their open sizes, then scalars.
func (p *printer) returned() (vars []*host.Var) {
	var scalars []*host.Var
	for _, r := range p.Results {
		switch {
		case !r.Matrix:
			scalars = append(scalars, r.Var)
		case r.IsOpen():
			for _, v := range parts(r) {
				vars = append(vars, v)
			}
			for i, size := range r.Shape() {
				if r.Open[i] {
					vars = append(vars, size)
				}
			}
		}
	}
	return append(vars, scalars...)
}

func (p *printer) resultTypes() (list []jen.Code) {
	for _, v := range p.returned() {
		list, p.zeros = append(list, typeOf(v)), append(p.zeros, zeroOf(v))
	}
	return append(list, jen.Error())
}

// finish delivers the open results, and returns.
func (p *printer) finish(body *jen.Group, buffers []buffer) {
	for _, port := range slices.Concat(p.Results, p.Params) {
		if port.IsBuffer() {
			body.Add(rtName("KeepAlive")).Call(p.read(port.Var))
		}
	}
	p.keepSparse(body)
	open := p.deliver(body, buffers)
	body.ReturnFunc(func(list *jen.Group) {
		for _, v := range p.returned() {
			if v.Matrix {
				list.Id(open[0])
				open = open[1:]
			} else {
				list.Add(p.read(v))
			}
		}
		list.Nil()
	})
}
