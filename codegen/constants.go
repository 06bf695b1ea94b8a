package codegen

import (
	"crypto/sha256"
	"math"
	"slices"
	"strconv"

	"github.com/dave/jennifer/jen"
	"golang.org/x/sys/cpu"

	"github.com/opcc/opcc/internal/data/scalar"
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
	data  []byte
	names map[constantKey]string
	decls []jen.Code
	err   error // says that they do not fit in memory
}

type constantKey struct {
	elem  tensor.Type
	cells [sha256.Size]byte
}

// constant returns the name of the variable that holds a constant matrix.
func (g *generator) constant(v *host.Var) string {
	c := &g.constants
	if c.data == nil {
		c.data, c.names = []byte(header+"\n"), map[constantKey]string{}
	}
	if c.err == nil {
		c.err = c.reserve(vir.BlockAlign + storedBytes(v.Const))
	}
	if c.err != nil {
		return "_"
	}
	end := len(c.data)
	c.data = append(c.data, make([]byte, -end&(vir.BlockAlign-1))...)
	offset := len(c.data)
	c.data = appendCells(c.data, v.Const)
	key := constantKey{v.Elem, sha256.Sum256(c.data[offset:])}
	if name, known := c.names[key]; known {
		c.data = c.data[:end]
		return name
	}
	name := g.globals.global(v.Name, "const")
	c.names[key] = name
	cells := rtName("Embedded").Types(goType(v.Elem)).Call(jen.Id(constantsVar), jen.Lit(offset), jen.Lit(v.Const.Rows()*v.Const.Cols()))
	c.decls = append(c.decls, jen.Id(name).Op("=").Add(cells))
	return name
}

// reserve makes room for the given number of further bytes.
func (c *constants) reserve(bytes int) error {
	needed := len(c.data) + bytes
	if needed <= cap(c.data) {
		return nil
	}
	var memory rt.Workspace
	if err := memory.CheckLimit(float64(needed)); err != nil {
		return status.Errorf(status.OutOfMemory, "%s does not fit: %v", constantsFile, err)
	}
	spare := memory.Headroom(0, float64(needed), float64(len(c.data)/2))
	c.data = append(make([]byte, 0, needed+int(spare)), c.data...)
	return nil
}

// storedSize returns the bytes of an embedded cell.
func storedSize(t tensor.Type) int { return scalar.Choose(t == tensor.Int, 8, t.Size()) }

func storedBytes(t *tensor.Tensor) int {
	return len(t.Bytes()) / t.Type().Size() * storedSize(t.Type())
}

func appendCells(data []byte, t *tensor.Tensor) []byte {
	cells := t.Bytes()
	if t.Type() == tensor.Int {
		cells = t.Convert(tensor.Int64).Bytes()
	}
	start := len(data)
	if data = append(data, cells...); cpu.IsBigEndian {
		for cell := range slices.Chunk(data[start:], storedSize(t.Type())) {
			slices.Reverse(cell)
		}
	}
	return data
}

func (g *generator) writeConstants() error {
	if g.constants.data == nil {
		return nil
	}
	g.files = append(g.files, File{constantsFile, g.constants.data})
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
	}[t])
}
