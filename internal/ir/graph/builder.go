package graph

import (
	"encoding/binary"
	"math"
	"slices"

	"github.com/opcc/opcc/internal/ir/source"
	"github.com/opcc/opcc/tensor"
)

// Builder makes the nodes of one function. It infers their types, folds what is exact, and returns an earlier node
// in place of an equal one, so a method may give a node of any op. It trusts its caller: [Verify] finds misuse.
type Builder struct {
	// Pos and Opcode are given to each new node.
	Pos    source.Pos
	Opcode string

	scopes []scope // the open blocks, outermost first
	depths []int32 // by ID, the index in scopes of the node's block
	known  map[key]*Node
	sizes  sizeAlgebra
	mapped []*Node // in a Rewrite, the new node for each old ID
}

// scope is an open block, with the keys to forget when it closes.
type scope struct {
	block *Block
	keys  []key
}

// key is equal for nodes that have the same value.
type key struct {
	args [3]*Node
	typ  Type
	bits uint64 // an axis, an index or a constant
	text string // a constant, or the IDs of further arguments
	op   Op
}

// NewBuilder returns a builder with the function's body open.
func NewBuilder() *Builder {
	return &Builder{scopes: []scope{{block: &Block{}}}, known: map[key]*Node{}}
}

// Len returns the number of nodes made so far.
func (b *Builder) Len() int { return len(b.depths) }

// Finish sets the body of f and returns f. It drops the nodes that neither the results, the effects nor the
// declarations of f need, and numbers the others in order, constants first. The builder must not be used again.
func (b *Builder) Finish(f *Func, results ...*Node) *Func {
	f.Body, f.NumNodes = b.scopes[0].block, b.Len()
	f.Body.Results = results
	prune(f)
	return f
}

func (b *Builder) depth() int { return len(b.scopes) - 1 }

// create makes a node that belongs to the open block at depth.
func (b *Builder) create(n Node, depth int) *Node {
	n.ID, n.Pos, n.Opcode = b.Len(), b.Pos, b.Opcode
	b.depths = append(b.depths, int32(depth))
	if block := b.scopes[depth].block; n.Op == Param {
		n.Index = len(block.Params)
		block.Params = append(block.Params, &n)
	} else {
		block.Nodes = append(block.Nodes, &n)
	}
	return &n
}

// intern returns the node that has key k, which it makes from n if there is none.
func (b *Builder) intern(k key, n Node, depth int) *Node {
	if found := b.known[k]; found != nil {
		return found
	}
	made := b.create(n, depth)
	b.known[k] = made
	if depth > 0 {
		b.scopes[depth].keys = append(b.scopes[depth].keys, k)
	}
	return made
}

// pure returns the node for op in the innermost block.
func (b *Builder) pure(op Op, t Type, args ...*Node) *Node {
	return b.intern(keyOf(op, t, args), Node{Op: op, Type: t, Args: slices.Clone(args)}, b.depth())
}

// shared is like pure, for a node whose Reducer or Text is part of its identity.
func (b *Builder) shared(n Node) *Node {
	k := keyOf(n.Op, n.Type, n.Args)
	k.bits, k.text, n.Args = uint64(n.Reducer), n.Text+" "+k.text, slices.Clone(n.Args)
	return b.intern(k, n, b.depth())
}

func keyOf(op Op, t Type, args []*Node) key {
	k := key{op: op, typ: t}
	var others []byte
	for _, arg := range args[copy(k.args[:], args):] {
		others = binary.AppendUvarint(others, uint64(arg.ID))
	}
	k.text = string(others)
	if op.Has(commutes) && t.Elem != tensor.String && args[0].ID > args[1].ID {
		k.args[0], k.args[1] = args[1], args[0]
	}
	return k
}

// Param adds a parameter to the innermost block.
func (b *Builder) Param(t Type) *Node { return b.create(Node{Op: Param, Type: t}, b.depth()) }

// Const returns a constant, in the function's body. A 1 x 1 matrix becomes a scalar. The cells of any other matrix
// are neither copied nor read, so each call gives a new node.
func (b *Builder) Const(v tensor.Tensor) *Node {
	t := TypeOf(v)
	if !t.IsScalar() {
		return b.create(Node{Op: Const, Type: t, Value: v}, 0)
	}
	k := key{op: Const, typ: t}
	switch t.Elem {
	case tensor.String:
		k.text = v.Text()
	case tensor.Int:
		k.bits, v = uint64(v.Int()), tensor.Scalar(v.Int())
	case tensor.Float32, tensor.Float64, tensor.Bool:
		k.bits, v = math.Float64bits(v.Float64()), tensor.Scalar(v.Float64()).Convert(t.Elem)
	default:
		k.bits = WordOf(v)
		v = FromWord(t.Elem, k.bits)
	}
	return b.intern(k, Node{Op: Const, Type: t, Value: v}, 0)
}

// Int returns an integer constant.
func (b *Builder) Int(v int) *Node { return b.Const(tensor.Scalar(v)) }

// Number returns v as a constant of the given type.
func (b *Builder) Number(elem tensor.Type, v float64) *Node {
	return b.Const(tensor.Scalar(v).Convert(elem))
}

// Size returns a size as an integer scalar. It is the inverse of [SizeOf].
func (b *Builder) Size(s Size) *Node {
	if s.Known() {
		return b.Int(s.N)
	}
	return s.Node
}

// Aggregate reduces the cells of x along an axis. A reduction to a scalar always has the axis AllCells.
func (b *Builder) Aggregate(op Op, axis Axis, x *Node) *Node {
	if axis == AllCells {
		x = b.Flatten(x)
	}
	t := aggregateType(axis, x.Type)
	if t == x.Type {
		return x
	}
	if t.IsScalar() {
		axis = AllCells
	}
	k := key{op: op, args: [3]*Node{x}, bits: uint64(axis)}
	return b.intern(k, Node{Op: op, Type: t, Args: []*Node{x}, Axis: axis}, b.depth())
}

func aggregateType(axis Axis, t Type) Type {
	if axis != EachRow {
		t.Rows = One
	}
	if axis != EachColumn {
		t.Cols = One
	}
	return t
}

// MatMul returns the matrix product. With an inner size of One, that is cell-wise work.
func (b *Builder) MatMul(x, y *Node) *Node {
	if x.Type.Cols == One {
		return b.Cell(Mul, x, y)
	}
	return b.pure(MatMul, productType(x.Type, y.Type), x, y)
}

// productType broadcasts the batch axes.
func productType(x, y Type) Type {
	return Type{Elem: x.Elem, Rows: x.Rows, Cols: y.Cols, Batch: x.Batch.Broadcast(y.Batch)}
}

// Transpose returns x, transposed.
func (b *Builder) Transpose(x *Node) *Node {
	switch {
	case x.Type.Rows == One && x.Type.Cols == One:
		return x
	case x.Op == Transpose:
		return x.Args[0]
	}
	return b.pure(Transpose, x.Type.WithMatrix(x.Type.Cols, x.Type.Rows), x)
}

// Transposed is [Builder.Transpose], but leaves a row or a column in its memory, as fusion needs.
func (b *Builder) Transposed(x *Node) *Node {
	if t := x.Type; t.Rows == One || t.Cols == One {
		return b.Reshape(x, t.WithMatrix(t.Cols, t.Rows).Shape()...)
	}
	return b.Transpose(x)
}

// Reshape returns x under another shape, which the caller has proved or checked to hold as many cells.
func (b *Builder) Reshape(x *Node, sizes ...Size) *Node {
	t := Shaped(x.Type.Elem, sizes...)
	if x.Op == Reshape && t != x.Type {
		x = x.Args[0]
	}
	if t == x.Type {
		return x
	}
	return b.pure(Reshape, t, x)
}

// Check makes the function fail unless the Bool holds is true. The message is a format for the scalars in values.
// It returns nil if holds is known to be true, and the earlier Check if there is one.
func (b *Builder) Check(holds *Node, message string, values ...*Node) *Node {
	if holds.Op == Const && holds.Value.Bool() {
		return nil
	}
	n := Node{Op: Check, Args: append([]*Node{holds}, values...), Text: message, Effect: true}
	return b.intern(key{op: Check, args: [3]*Node{holds}}, n, b.depth())
}

// Holds reports whether a Bool is known to be true here: it is that constant, or has been checked. FALSE never holds,
// even past a Check of it, since constants are folded with no regard to Checks.
func (b *Builder) Holds(truth *Node) bool {
	if truth.Op == Const {
		return truth.Value.Bool()
	}
	return b.known[key{op: Check, args: [3]*Node{truth}}] != nil
}

// The Extracts of a Library node, for each result of its routine. A size is extracted only if it depends on the data.
const (
	ExtractRows = iota
	ExtractCols
	ExtractValue
	ExtractsPerResult
)

// ScatterRows names the routine that replaces the listed rows of a matrix. Its result may take that matrix's memory.
const ScatterRows = "ScatterRows"

// IsUpdate reports whether n is its first argument with some cells replaced, and can be computed in place.
func (n *Node) IsUpdate() bool {
	return n.Op == UpdateSlice || n.Op == Library && n.Text == ScatterRows && len(n.Args) > 0
}

// Library calls a routine. The type is zero if the routine has no result, or several.
func (b *Builder) Library(routine string, t Type, effect bool, args ...*Node) *Node {
	return b.create(Node{Op: Library, Type: t, Text: routine, Args: slices.Clone(args), Effect: effect}, b.depth())
}

// Extract returns result i of x, which has the type t.
func (b *Builder) Extract(x *Node, i int, t Type) *Node {
	k := key{op: Extract, args: [3]*Node{x}, bits: uint64(i)}
	return b.intern(k, Node{Op: Extract, Type: t, Args: []*Node{x}, Index: i}, b.depth())
}

// Watch returns a new node that holds the value of x. Nothing is folded through it, and no other node equals it.
// If x is result i of an opcode that has a derivative of its own, that derivative needs the values in saved.
func (b *Builder) Watch(x *Node, opcode string, i int, saved ...*Node) *Node {
	return b.create(Node{Op: Watch, Type: x.Type, Args: append([]*Node{x}, saved...), Text: opcode, Index: i}, b.depth())
}
