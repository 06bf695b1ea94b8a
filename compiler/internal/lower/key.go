package lower

import (
	"crypto/sha256"
	varint "encoding/binary"
	"math"
	"reflect"
	"slices"

	"github.com/opcc/opcc/internal/data/scalar"
	"github.com/opcc/opcc/internal/ir/fused"
	"github.com/opcc/opcc/internal/ir/graph"
	"github.com/opcc/opcc/internal/ir/source"
)

// Key identifies a kernel. Groups with one key have the same launch configuration, and [Group] gives them the same code
// for every instruction set, at the same lines of a plan, or at nodes of the same operators in a model.
type Key [sha256.Size]byte

// KeyOf hashes all that lowering may read of a group. It leaves out names, and how the group's inputs were computed.
// It uses reflection, so that a new field of a group or a node cannot be left out.
func KeyOf(g *fused.Group) Key {
	e := &encoder{group: g, numbers: map[any]int{}, computed: computedBy(g)}
	e.position(g.Pos)
	e.value(reflect.ValueOf(g).Elem())
	for i := 0; i < len(e.nodes); i++ { // a node may add others
		e.node(e.nodes[i])
	}
	return sha256.Sum256(e.data)
}

// ignoredFields lists, by type, the fields that do not affect the code, or that the encoder writes in another form.
var ignoredFields = map[reflect.Type][]string{
	reflect.TypeFor[fused.Group]():   {"Index", "Pos"},
	reflect.TypeFor[fused.Loops]():   {"Locals"},
	reflect.TypeFor[fused.Operand](): {"Why"},
	reflect.TypeFor[graph.Node]():    {"ID", "Value", "Pos", "Opcode", "Name"},
}

// encoder writes a group as bytes. A pointer is written as a number that follows the order of first appearance.
type encoder struct {
	group    *fused.Group
	computed map[*graph.Node]bool
	data     []byte
	numbers  map[any]int
	nodes    []*graph.Node   // those that have a number
	byNode   []reflect.Value // the group's maps whose keys are nodes; an entry is written with its node
}

func (e *encoder) int(n int64) { e.data = varint.AppendVarint(e.data, n) }

func (e *encoder) bool(b bool) bool {
	e.data = append(e.data, scalar.Choose[byte](b, 1, 0))
	return b
}

func (e *encoder) string(s string) {
	e.int(int64(len(s)))
	e.data = append(e.data, s...)
}

// position writes what a profile of a shared kernel must get right for every group. A model has no loop over its layers,
// but nodes for each, so there it is only the operator.
func (e *encoder) position(pos source.Pos) {
	if node, inModel := pos.Node(); e.bool(inModel) {
		e.string(node.Operator)
	}
	if !e.bool(pos.InListing()) {
		e.int(int64(pos.Line))
	}
}

func (e *encoder) value(v reflect.Value) {
	switch kind := v.Kind(); {
	case v.CanInt():
		e.int(v.Int())
	case v.CanUint():
		e.int(int64(v.Uint()))
	case v.CanFloat():
		e.int(int64(math.Float64bits(v.Float())))
	case kind == reflect.Bool:
		e.bool(v.Bool())
	case kind == reflect.String:
		e.string(v.String())
	case kind == reflect.Slice && e.bool(v.IsNil()): // a nil formula is not an empty one
	case kind == reflect.Slice || kind == reflect.Array:
		e.int(int64(v.Len()))
		for i := range v.Len() {
			e.value(v.Index(i))
		}
	case kind == reflect.Pointer:
		e.pointer(v)
	case kind == reflect.Map && v.Type().Key() == reflect.TypeFor[*graph.Node]():
		e.byNode = append(e.byNode, v)
	case v.Type() == reflect.TypeFor[graph.Batch]():
		e.value(reflect.ValueOf(v.Interface().(graph.Batch).Sizes()))
	case kind == reflect.Struct:
		ignored := ignoredFields[v.Type()]
		for i := range v.NumField() {
			if ignored == nil || !slices.Contains(ignored, v.Type().Field(i).Name) {
				e.value(v.Field(i))
			}
		}
	default:
		panic("lower: a key cannot hold a " + v.Type().String())
	}
}

func (e *encoder) pointer(v reflect.Value) {
	if e.bool(v.IsNil()) {
		return
	}
	pointer := v.Interface()
	n, isNode := pointer.(*graph.Node)
	if isNode {
		e.bool(e.group.Local(n) == n)
		n = e.group.Local(n)
		pointer = n
	}
	number, seen := e.numbers[pointer]
	if !seen {
		number = len(e.numbers)
		e.numbers[pointer] = number
	}
	e.int(int64(number))
	switch {
	case seen:
	case isNode:
		e.nodes = append(e.nodes, n)
	default:
		e.value(v.Elem())
	}
}

func (e *encoder) node(n *graph.Node) {
	if e.bool(e.computed[n]) {
		e.position(n.Pos)
		e.value(reflect.ValueOf(n).Elem())
		e.bool(hasNonPositiveExponent(n)) // which may follow from nodes outside the group
	} else {
		e.value(reflect.ValueOf(n.Type))
		if e.bool(n.Op == graph.Transpose || n.Op == graph.Convert) { // a product may read through it
			e.int(int64(n.Op))
			e.value(reflect.ValueOf(n.Args))
		}
	}
	if e.bool(n.IsScalarConst()) {
		e.int(int64(math.Float64bits(n.Value.Float64())))
		if !n.Type.IsFloat() {
			e.int(int64(n.Value.Int()))
		}
	}
	for _, m := range e.byNode {
		if entry := m.MapIndex(reflect.ValueOf(n)); e.bool(entry.IsValid()) {
			e.value(entry)
		}
	}
}
