package codegen

import (
	"bytes"
	"crypto/sha256"
	"io"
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

// maxEmbeddedBytes is the largest file that Go's compiler embeds.
const maxEmbeddedBytes = 2e9

// constants gathers the constant matrices, each once, as [rt.Embedded] reads them. They follow a header of
// [rt.WeightsHeaderBytes], whether they are embedded or in a file of weights.
type constants struct {
	matrices []constantMatrix
	names    map[constantKey]string
	byVar    map[*host.Var]string // spares hashing the cells again
}

// constantMatrix is the cells of one matrix, and their place in the file.
type constantMatrix struct {
	name          string
	elem          tensor.Type
	offset, count int
	cells         []byte
}

type constantKey struct {
	elem  tensor.Type
	cells [sha256.Size]byte
}

// constant returns the name of the variable that holds a constant matrix.
func (g *generator) constant(v *host.Var, hint string) string {
	c := &g.constants
	if c.names == nil {
		c.names, c.byVar = map[constantKey]string{}, map[*host.Var]string{}
	}
	if name, known := c.byVar[v]; known {
		return name
	}
	stored := storedCells(v.Const)
	key := constantKey{v.Elem, sha256.Sum256(stored)}
	if c.names[key] == "" {
		c.names[key] = g.globals.global(hint, "const")
		offset := (c.end() + vir.BlockAlign - 1) &^ (vir.BlockAlign - 1)
		c.matrices = append(c.matrices, constantMatrix{c.names[key], v.Elem, offset, v.Const.Rows() * v.Const.Cols(), stored})
	}
	c.byVar[v] = c.names[key]
	return c.names[key]
}

// end returns the size of the file so far.
func (c *constants) end() int {
	if len(c.matrices) == 0 {
		return rt.WeightsHeaderBytes
	}
	last := c.matrices[len(c.matrices)-1]
	return last.offset + len(last.cells)
}

// writeCells writes all that follows the header.
func (c *constants) writeCells(w io.Writer) error {
	var padding [vir.BlockAlign]byte
	at := rt.WeightsHeaderBytes
	for _, m := range c.matrices {
		for _, part := range [][]byte{padding[:m.offset-at], m.cells} {
			if _, err := w.Write(part); err != nil {
				return err
			}
		}
		at = m.offset + len(m.cells)
	}
	return nil
}

// in returns the expression that finds the matrix in the bytes of the file.
func (m constantMatrix) in(file jen.Code) *jen.Statement {
	return rtName("Embedded").Types(goType(m.elem)).Call(file, intLiteral(m.offset), intLiteral(m.count))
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
	c := &g.constants
	switch {
	case g.weightsPath != "":
		return g.writeWeights()
	case c.matrices == nil:
		return nil
	case c.end() > maxEmbeddedBytes:
		return status.Errorf(status.InvalidArguments, "the weights take %d bytes, but Go embeds at most 2 GB: use --weights", c.end())
	}
	var memory rt.Workspace
	if err := memory.CheckLimit(float64(c.end())); err != nil {
		return status.Errorf(status.OutOfMemory, "%s does not fit: %v", constantsFile, err)
	}
	data := make([]byte, rt.WeightsHeaderBytes, c.end())
	copy(data, header+"\n")
	file := bytes.NewBuffer(data)
	if err := c.writeCells(file); err != nil {
		return err
	}
	g.files = append(g.files, File{Name: constantsFile, Data: file.Bytes()})
	f := g.newFile("")
	f.Anon("embed")
	f.Comment("//go:embed " + constantsFile)
	f.Var().Id(constantsVar).Index().Byte() // the linker aligns bytes, but not strings
	f.Line()
	f.Var().DefsFunc(func(defs *jen.Group) {
		for _, m := range c.matrices {
			defs.Id(m.name).Op("=").Add(m.in(jen.Id(constantsVar)))
		}
	})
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
