package codegen

import (
	"github.com/dave/jennifer/jen"

	"github.com/opcc/opcc/internal/ir/host"
	"github.com/opcc/opcc/internal/ir/source"
)

// Go's compiler takes time that grows with the square of a function's length, so a long host program is printed as
// several Go functions, its parts. A variable that more than one of them mentions is a field of a struct, the frame,
// which lies on the exported function's stack.

// limits bound what one Go function holds.
type limits struct {
	// maxPart is the most statements in a part, apart from the branches of an If that it holds alone.
	maxPart int
	// maxInlineLaunches is the most launches that a function spells out. That saves a call each, which only a small
	// function notices, but takes Go's compiler several times as long as a call of the kernel's launcher.
	maxInlineLaunches int
}

var defaultLimits = limits{maxPart: 48, maxInlineLaunches: 8}

// splitter is the state of a function that is printed in parts. It is printed twice, first only to find the frame.
type splitter struct {
	file  *jen.File
	frame string // the variable
	typ   string // the frame's type
	isDry bool

	current, count int         // parts count from 1; 0 is the exported function
	firstPart      map[int]int // by variable, the first part that mentions it
	inFrame        map[int]bool
}

func length(list []host.Stmt) (n int) {
	host.Walk(list, func(host.Stmt) { n++ })
	return n
}

// mention records that the current part uses a variable, and reports whether that is in the frame.
func (s *splitter) mention(v *host.Var) bool {
	if s == nil || v.Const != nil {
		return false
	}
	if first, known := s.firstPart[v.ID]; !known {
		s.firstPart[v.ID] = s.current
	} else if first != s.current {
		s.inFrame[v.ID] = true
	}
	return s.inFrame[v.ID]
}

// writeInParts prints a long function, its parts and its frame.
func (g *generator) writeInParts(f *jen.File, write func(*jen.File, *splitter) *printer) {
	split := &splitter{file: jen.NewFile(g.pkg), isDry: true, firstPart: map[int]int{}, inFrame: map[int]bool{}}
	p := write(split.file, split)
	split.file, split.typ, split.isDry, split.count = f, g.globals.global(p.Fused.Name, "frame"), false, 0
	p = write(f, split)
	f.Type().Id(split.typ).StructFunc(func(fields *jen.Group) {
		for _, v := range p.Vars {
			if split.inFrame[v.ID] {
				fields.Id(p.nameOf(v)).Add(typeOf(v))
			}
		}
		if p.joiner != "" {
			fields.Id(p.joiner).Add(rtName("Joiner"))
		}
	}).Line()
}

// declareFrame starts the exported function, once its parameters have their names.
func (p *printer) declareFrame(body *jen.Group) {
	if p.split == nil {
		return
	}
	p.split.frame = p.locals.local("frame")
	body.Var().Id(p.split.frame).Id(p.split.typ)
	for _, v := range p.Vars {
		if p.vars[v.ID].name != "" {
			p.saveInFrame(body, v)
		}
	}
}

// saveInFrame follows the declaration of a variable. If that belongs in the frame, only the field is used from here on.
func (p *printer) saveInFrame(body *jen.Group, v *host.Var) (saved bool) {
	if saved = p.split.mention(v); saved {
		body.Add(p.place(v)).Op("=").Id(p.nameOf(v))
	}
	return saved
}

// place returns a variable as it is read or set after its declaration.
func (p *printer) place(v *host.Var) *jen.Statement {
	if p.split.mention(v) {
		return jen.Id(p.split.frame).Dot(p.nameOf(v))
	}
	return jen.Id(p.nameOf(v))
}

// stmts prints a list of statements, in parts if it is long.
func (p *printer) stmts(body *jen.Group, list []host.Stmt) {
	if length(list) <= p.g.maxPart {
		p.sequence(body, list)
	} else {
		p.parts(body, list)
	}
}

func (p *printer) parts(body *jen.Group, list []host.Stmt) {
	start, size := 0, 0
	for i := range list {
		next := length(list[i : i+1])
		if i > start && size+next > p.g.maxPart {
			p.part(body, list[start:i])
			start, size = i, 0
		}
		size += next
	}
	p.part(body, list[start:])
}

// part prints statements as a function of their own, and its call.
func (p *printer) part(caller *jen.Group, list []host.Stmt) {
	s, name := p.split, "part"
	if !s.isDry {
		name = p.g.globals.global(p.Fused.Name, name)
	}
	frame := jen.Id(s.frame)
	if s.current == 0 {
		frame = jen.Op("&").Add(frame)
	}
	caller.Add(p.checked(jen.Id(name).Call(jen.Id("w"), frame), source.Pos{}))

	outer, zeros, failure := s.current, p.zeros, p.failure
	s.count++
	s.current, p.zeros, p.failure = s.count, nil, ""
	s.file.Comment("//go:noinline")
	s.file.Func().Id(name).Params(workspaceParam(), jen.Id(s.frame).Op("*").Id(s.typ)).Error().BlockFunc(func(body *jen.Group) {
		p.sequence(body, list)
		body.Return(jen.Nil())
	}).Line()
	s.current, p.zeros, p.failure = outer, zeros, failure
}

func workspaceParam() *jen.Statement { return jen.Id("w").Op("*").Add(rtName("Workspace")) }
