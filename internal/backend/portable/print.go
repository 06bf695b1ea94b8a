package portable

import (
	"embed"
	"fmt"
	"strconv"
	"strings"

	"github.com/dave/jennifer/jen"

	"github.com/opcc/opcc/internal/ir/vir"
)

// Support holds the one Go file that printed kernels need in their package. Its package clause reads
// "package portable", and every name that it declares starts with "lane" and a capital.
//
//go:embed lanes.go
var Support embed.FS

// Print returns a kernel for [vir.Go] as the Go function "func name(block *uint64)", after the variables nameTable0,
// nameTable1, ... that hold its tables. The function gives the interpreter's bits, needs [Support] and Go 1.21, and
// takes a block of k.BlockBytes. It never yields, since Go code can be preempted.
//
// If plan is not empty, line directives report each statement at its line of that file. They hold to the end of
// the Go file, so only other kernels should follow.
func Print(name string, k *vir.Kernel, plan string) *jen.Statement {
	if strconv.Quote(plan) != `"`+plan+`"` || strings.Contains(plan, "*/") {
		plan = "" // a directive has no escapes
	}
	p := &printer{name: name, kernel: k, plan: plan, nested: nestedValues(k)}
	p.inferTypes()
	code := jen.Null()
	for i, table := range k.Tables {
		code.Var().Id(p.table(int64(i))).Op("=").Index(jen.Op("...")).Id(p.typeName(asBits)).ValuesFunc(func(g *jen.Group) {
			for _, bits := range table {
				g.Add(hex(bits))
			}
		}).Line().Line()
	}
	return code.Func().Add(p.position(firstLine(k))).Id(name).Params(jen.Id("block").Op("*").Uint64()).BlockFunc(func(g *jen.Group) {
		p.declare(g)
		for i := range k.Code {
			switch in := &k.Code[i]; {
			case in.Op == vir.Bind && p.reached[in.Label]:
				g.Add(label(in)).Op(":")
			case in.Op != vir.Bind && !isHint(in.Op) && p.nested[in.Dst] == nil:
				g.Add(p.position(in.Line), p.statement(in))
			}
		}
		g.Add(p.position(k.Line)).Return()
	}).Line()
}

// goType is how Go holds a register. A vector is a float or its bits, whichever spares conversions.
type goType uint8

const (
	unread goType = iota
	asInt
	asBool
	asFloat
	asBits
)

type printer struct {
	name, plan string
	kernel     *vir.Kernel
	types      []goType     // by register
	reached    []bool       // by label
	nested     []*vir.Instr // by register; see nestedValues
	named      bool         // a directive has named the plan
}

// inferTypes types each register as its first reader wants it, and finds the labels in use: Go refuses unused names.
func (p *printer) inferTypes() {
	k := p.kernel
	p.types, p.reached = make([]goType, len(k.Classes)), make([]bool, k.Labels+1)
	for i := len(k.Code) - 1; i >= 0; i-- {
		in := &k.Code[i]
		if isHint(in.Op) {
			continue
		}
		if in.Op.Jumps() {
			p.reached[in.Label] = true
		}
		for _, r := range in.Uses() {
			p.types[*r] = [...]goType{vir.IntClass: asInt, vir.MaskClass: asBool, vir.VecClass: vectorType(in.Op)}[k.Classes[*r]]
		}
	}
	p.types[vir.Block] = unread
}

// vectorType returns the type in which an operation takes and gives vectors.
func vectorType(op vir.Op) goType {
	switch op {
	case vir.And, vir.Or, vir.Xor, vir.AndNot, vir.BitsAdd, vir.BitsSub, vir.BitsShl, vir.BitsShr, vir.BitsGreater, vir.Splat,
		vir.BitsMul, vir.DotBytes, vir.BitsEqual, vir.LoadSigned, vir.LoadUnsigned, vir.StoreUnsigned:
		return asBits
	}
	return asFloat
}

// declare declares every register first, since a goto may not pass a declaration.
func (p *printer) declare(g *jen.Group) {
	const perLine = 16
	var names [asBits + 1][]jen.Code
	for r, t := range p.types {
		if p.nested[r] == nil {
			names[t] = append(names[t], p.id(vir.Reg(r)))
		}
	}
	for t := asInt; t <= asBits; t++ {
		for i := 0; i < len(names[t]); i += perLine {
			g.Var().List(names[t][i:min(i+perLine, len(names[t]))]...).Id(p.typeName(t))
		}
	}
}

func (p *printer) statement(in *vir.Instr) *jen.Statement {
	jump := func() *jen.Statement { return p.position(in.Line).Goto().Add(label(in)) }
	switch in.Op {
	case vir.Jump:
		return jen.Goto().Add(label(in))
	case vir.Branch:
		return jen.If(p.id(in.Args[0]).Op(in.Cond.String()).Add(p.secondInt(in))).Block(jump())
	case vir.BranchNone:
		return jen.If(jen.Op("!").Add(p.id(in.Args[0]))).Block(jump())
	case vir.IntStore:
		if in.Imm < 8 {
			return p.memory(unsigned(in), in.Mem).Op("=").Id(unsigned(in)).Call(p.id(in.Args[0]))
		}
		return p.memory("int64", in.Mem).Op("=").Add(p.id(in.Args[0]))
	case vir.Store, vir.StoreFirst:
		return p.memory(p.typeName(p.types[in.Args[0]]), in.Mem).Op("=").Add(p.id(in.Args[0]))
	case vir.StoreUnsigned:
		return p.memory(unsigned(in), in.Mem).Op("=").Id(unsigned(in)).Call(p.read(in.Args[0], asBits))
	case vir.StoreNarrow:
		return p.memory("float32", in.Mem).Op("=").Float32().Call(p.read(in.Args[0], asFloat))
	}
	return p.id(in.Dst).Op("=").Add(p.value(in))
}

// firstLine returns the least of the kernel's lines, since pprof lists none before a function's own.
func firstLine(k *vir.Kernel) int32 {
	first := k.Line
	for i := range k.Code {
		if line := k.Code[i].Line; 0 < line && line < first {
			first = line
		}
	}
	return first
}

// position returns a directive that puts what follows at a line of the plan, or at the kernel's own if that is 0.
func (p *printer) position(line int32) *jen.Statement {
	if line <= 0 {
		line = p.kernel.Line
	}
	if p.plan == "" || line <= 0 {
		return jen.Null()
	}
	// With a column, a name that ends in a colon and digits is still read as a name, and no name means the last one.
	name := p.plan
	if p.named {
		name = ""
	}
	p.named = true
	return jen.Comment(fmt.Sprintf("/*line %s:%d:1*/", name, line))
}

// id returns a register's variable, or else its value, as an operand.
func (p *printer) id(r vir.Reg) *jen.Statement {
	if in := p.nested[r]; in != nil {
		if p.isInfix(in) {
			return jen.Parens(p.value(in))
		}
		return p.value(in)
	}
	if p.types[r] == unread {
		return jen.Id("_")
	}
	return jen.Id(string("?imvv"[p.types[r]]) + strconv.Itoa(int(r)))
}

func (p *printer) table(i int64) string { return p.name + "Table" + strconv.FormatInt(i, 10) }

// sized appends the bits of an element to a name, as in "float32".
func (p *printer) sized(name string) string { return name + strconv.Itoa(8*p.kernel.Elem.Size()) }

func (p *printer) typeName(t goType) string {
	return [...]string{unread: "int64", asInt: "int64", asBool: "bool", asFloat: p.sized("float"), asBits: p.sized("uint")}[t]
}

// unsigned names the type of the integer that an instruction reads or writes.
func unsigned(in *vir.Instr) string { return "uint" + strconv.FormatInt(8*in.Imm, 10) }

func hex(bits uint64) *jen.Statement { return jen.Id("0x" + strconv.FormatUint(bits, 16)) }

func decimal(n int64) *jen.Statement { return jen.Id(strconv.FormatInt(n, 10)) }

func label(in *vir.Instr) *jen.Statement { return jen.Id("L" + strconv.Itoa(int(in.Label))) }

// isHint reports whether an operation means nothing in Go.
func isHint(op vir.Op) bool { return op == vir.Poll || op == vir.Prefetch || op == vir.PrefetchFar }
