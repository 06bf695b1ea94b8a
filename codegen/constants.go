package codegen

import (
	"crypto/sha256"
	"math"
	"slices"
	"strconv"

	"github.com/dave/jennifer/jen"
	"golang.org/x/sys/cpu"

	"github.com/opcc/opcc/internal/ir/graph"
	"github.com/opcc/opcc/internal/ir/host"
	"github.com/opcc/opcc/internal/ir/vir"
	"github.com/opcc/opcc/internal/runtime/rt"
	"github.com/opcc/opcc/status"
	"github.com/opcc/opcc/tensor"
)

const (
	constantsFile = "constants.bin"
	embedderFile  = "constants.go"
	constantsVar  = "embedded_constants"
)

// constants gathers the constant matrices, each once, as [rt.Embedded] reads them.
type constants struct {
	parts []constantPart
	size  int // of the file so far
	names map[constantKey]string
	decls []jen.Code
}

// constantPart is the cells of one matrix, and their place in the file.
type constantPart struct {
	offset int
	cells  []byte
}

type constantKey struct {
	elem  tensor.Type
	cells [sha256.Size]byte
}

// constant returns the name of the variable that holds a constant matrix.
func (g *generator) constant(v *host.Var) string {
	c := &g.constants
	if c.names == nil {
		c.size, c.names = len(header)+1, map[constantKey]string{}
	}
	stored := storedCells(v.Const)
	key := constantKey{v.Elem, sha256.Sum256(stored)}
	if name, known := c.names[key]; known {
		return name
	}
	name, offset := g.globals.global(v.Name, "const"), (c.size+vir.BlockAlign-1)&^(vir.BlockAlign-1)
	c.names[key], c.parts, c.size = name, append(c.parts, constantPart{offset, stored}), offset+len(stored)
	cells := rtName("Embedded").Types(goType(v.Elem)).Call(jen.Id(constantsVar), jen.Lit(offset), jen.Lit(v.Const.Rows()*v.Const.Cols()))
	c.decls = append(c.decls, jen.Id(name).Op("=").Add(cells))
	return name
}

// storedCells returns the cells as they are embedded: little-endian, and with 8 bytes for an int.
// That is usually the tensor's own memory.
func storedCells(t *tensor.Tensor) []byte {
	stored := *t
	if t.Type() == tensor.Int {
		stored = t.Convert(tensor.Int64)
	}
	cells := stored.Bytes()
	if cpu.IsBigEndian {
		cells = slices.Clone(cells)
		for cell := range slices.Chunk(cells, stored.Type().Size()) {
			slices.Reverse(cell)
		}
	}
	return cells
}

func (g *generator) writeConstants() error {
	if g.constants.names == nil {
		return nil
	}
	var memory rt.Workspace
	if err := memory.CheckLimit(float64(g.constants.size)); err != nil {
		return status.Errorf(status.OutOfMemory, "%s does not fit: %v", constantsFile, err)
	}
	data := make([]byte, g.constants.size)
	copy(data, header+"\n")
	for _, part := range g.constants.parts {
		copy(data[part.offset:], part.cells)
	}
	g.files = append(g.files, File{constantsFile, data})
	f := g.newFile("")
	f.Anon("embed")
	f.Comment("//go:embed " + constantsFile)
	f.Var().Id(constantsVar).Index().Byte() // the linker aligns bytes, but not strings
	f.Line()
	f.Var().Defs(g.constants.decls...)
	return g.add(embedderFile, f)
}

// literal returns a constant scalar as an expression of its type.
func literal(t *tensor.Tensor) *jen.Statement {
	switch t.Type() {
	case tensor.String:
		return jen.Lit(t.Text())
	case tensor.Bool:
		return jen.Lit(t.Bool())
	case tensor.Int:
		return intLiteral(t.Int())
	case tensor.Float32, tensor.Float64:
	default:
		if word := graph.WordOf(*t); t.Type() == tensor.Uint64 {
			return jen.Uint64().Call(jen.Id(strconv.FormatUint(word, 10)))
		}
		return goType(t.Type()).Call(jen.Id(strconv.FormatInt(int64(graph.WordOf(*t)), 10)))
	}
	var number *jen.Statement
	switch x := t.Float64(); {
	case math.IsNaN(x):
		number = jen.Qual("math", "NaN").Call()
	case math.IsInf(x, 0):
		number = jen.Qual("math", "Inf").Call(jen.Lit(int(math.Copysign(1, x))))
	case x == 0 && math.Signbit(x):
		number = jen.Qual("math", "Copysign").Call(jen.Lit(0), jen.Lit(-1))
	case t.Type() == tensor.Float32:
		number = jen.Id(strconv.FormatFloat(x, 'g', -1, 32))
	default:
		number = jen.Id(strconv.FormatFloat(x, 'g', -1, 64))
	}
	return goType(t.Type()).Call(number)
}

// intLiteral returns n as an expression that compiles where int has 32 bits too.
func intLiteral(n int) *jen.Statement {
	if int(int32(n)) != n {
		return scalarName("ClampInt").Call(jen.Lit(n))
	}
	return jen.Lit(n)
}

func goType(t tensor.Type) *jen.Statement {
	return jen.Id([...]string{
		tensor.Float32: "float32", tensor.Float64: "float64", tensor.Int: "int", tensor.Bool: "bool", tensor.String: "string",
		tensor.Float16: "uint16", tensor.BFloat16: "uint16", tensor.Int8: "int8", tensor.Uint8: "uint8", tensor.Int16: "int16",
		tensor.Uint16: "uint16", tensor.Int32: "int32", tensor.Uint32: "uint32", tensor.Int64: "int64", tensor.Uint64: "uint64",
		tensor.Int4: "byte", tensor.Uint4: "byte",
	}[t])
}
