package onnxfuzz

import (
	"fmt"
	"math"
	"math/rand/v2"
	"slices"
	"strings"

	"google.golang.org/protobuf/proto"
	"google.golang.org/protobuf/reflect/protopath"
	"google.golang.org/protobuf/reflect/protorange"
	"google.golang.org/protobuf/reflect/protoreflect"

	"github.com/opcc/opcc/internal/data/onnxpb"
	"github.com/opcc/opcc/internal/front/onnx/operator"
	"github.com/opcc/opcc/internal/testing/onnxref"
	"github.com/opcc/opcc/internal/testing/onnxtest"
	"github.com/opcc/opcc/tensor"
)

// mutant is a model that is being broken, with the arguments for its inputs.
type mutant struct {
	*onnxpb.Model
	*rand.Rand
	args []tensor.Tensor
}

func newMutant(m *onnxpb.Model, seed uint64) *mutant {
	return &mutant{Model: m, Rand: rand.New(rand.NewPCG(seed, 0))}
}

// mutate makes a few changes, and turns some constants into inputs, so that they are checked at run time.
func (m *mutant) mutate() {
	for range pick(m, 1, 1, 1, 2, 2, 3, 5) {
		pick(m, mutations...)(m)
	}
	share := m.Float64()
	m.makeInputs(func(k int) bool { return k == 0 && share > 0.1 || m.Float64() < share }, true)
	if m.IntN(20) == 0 {
		change(m, (*mutant).declaration)
	}
}

var mutations = slices.Concat(
	slices.Repeat([]func(*mutant){func(m *mutant) { change(m, (*mutant).tensor) }}, 10),
	slices.Repeat([]func(*mutant){func(m *mutant) { change(m, (*mutant).attribute) }}, 6),
	slices.Repeat([]func(*mutant){func(m *mutant) { change(m, (*mutant).node) }}, 3),
	[]func(*mutant){(*mutant).retype, (*mutant).retype, (*mutant).resize, (*mutant).resize, (*mutant).structure},
)

// parts returns the messages of one type in a model, at any depth.
func parts[M proto.Message](model *onnxpb.Model) (found []M) {
	_ = protorange.Options{Stable: true}.Range(model.ProtoReflect(), func(path protopath.Values) error {
		if message, ok := path.Index(-1).Value.Interface().(protoreflect.Message); ok {
			if part, ok := message.Interface().(M); ok {
				found = append(found, part)
			}
		}
		return nil
	}, nil)
	return found
}

// change applies a mutation to one message of its type, if the model has any.
func change[M proto.Message](m *mutant, mutation func(*mutant, M)) {
	if all := parts[M](m.Model); len(all) > 0 {
		mutation(m, pick(m, all...))
	}
}

func pick[T any](m *mutant, choices ...T) T { return choices[m.IntN(len(choices))] }

// edit replaces, drops or adds an item of a list, or empties it.
func edit[T any](m *mutant, list []T, item func() T) []T {
	list = slices.Clone(list)
	switch k, how := m.IntN(max(len(list), 1)), m.IntN(10); {
	case len(list) == 0 || how == 0:
		return slices.Insert(list, m.IntN(len(list)+1), item())
	case how == 1:
		return slices.Delete(list, k, k+1)
	case how == 2:
		return pick(m, nil, slices.Repeat(list, 2), slices.Repeat([]T{item()}, len(list)))
	default:
		list[k] = item()
		return list
	}
}

func (m *mutant) integer() int64 {
	if m.IntN(3) > 0 {
		return pick[int64](m, 0, 0, 1, 1, -1, -1, 2, -2, 3, -3, 4, 5, -5, 8, 9, 17)
	}
	return pick[int64](m, 1, 1, -1)*pick[int64](m, 300, 1<<16, 1<<20, 1<<24, math.MaxInt32, 1<<31, 1<<32, 1<<40, 1<<61, 1<<62, math.MaxInt64) - m.Int64N(2)
}

func (m *mutant) float() float32 {
	return float32(pick(m, 0, -1, 0.5, 1e-3, 1e-30, 1e4, 1e9, 1e18, 1e38, -1e38, math.Inf(1), math.Inf(-1), math.NaN(), float64(m.integer())))
}

var words = strings.Fields(`NOTSET SAME_UPPER SAME_LOWER VALID none add mul min max mean sum constant reflect edge wrap nearest linear
	cubic zeros border half_pixel align_corners tf_crop_and_resize ceil forward reverse bidirectional Relu Affine
	LEAF BRANCH_EQ PROBIT SOFTMAX_ZERO SIGMOID ( -> ,, ... aa->aa i,j->k`)

func (m *mutant) word() []byte {
	return []byte(pick(m, pick(m, words...), pick(m, words...), "", "%s\xff\n"))
}

func (m *mutant) dataType() onnxpb.DataType {
	return pick[onnxpb.DataType](m, 1, 2, 3, 4, 5, 6, 7, 8, 9, 10, 11, 12, 13, 16, 21, 22)
}

// name returns that of some value, which may make a cycle or a duplicate, or leaves one out.
func (m *mutant) name() string {
	names := []string{"", "", "unknown"}
	for _, n := range parts[*onnxpb.Node](m.Model) {
		names = append(names, n.Output...)
	}
	return pick(m, names...)
}

func (m *mutant) attribute(a *onnxpb.Attribute) {
	switch {
	case m.IntN(30) == 0:
		a.Type = onnxpb.Attribute_Kind(m.IntN(16))
	case m.IntN(50) == 0:
		a.RefAttrName, a.T, a.G = pick(m, "", "axis"), nil, nil
	case a.Type == onnxpb.Attribute_TENSOR: // most are constants, so look for another
		change(m, func(m *mutant, other *onnxpb.Attribute) { m.attributeValue(other) })
	default:
		m.attributeValue(a)
	}
}

func (m *mutant) attributeValue(a *onnxpb.Attribute) {
	switch a.Type {
	case onnxpb.Attribute_INT:
		a.I = m.integer()
	case onnxpb.Attribute_FLOAT:
		a.F = m.float()
	case onnxpb.Attribute_STRING:
		a.S = m.word()
	case onnxpb.Attribute_INTS:
		a.Ints = edit(m, a.Ints, m.integer)
	case onnxpb.Attribute_FLOATS:
		a.Floats = edit(m, a.Floats, m.float)
	case onnxpb.Attribute_STRINGS:
		a.Strings = edit(m, a.Strings, m.word)
	}
}

func (m *mutant) node(n *onnxpb.Node) {
	switch m.IntN(6) {
	case 0, 1:
		n.Input = edit(m, n.Input, m.name)
	case 2:
		n.Output = edit(m, n.Output, m.name)
	case 3:
		o := pick(m, operator.All()...)
		n.Domain, n.OpType, n.Attribute = o.Domain, o.Name, pick(m, nil, n.Attribute)
	default:
		if len(n.Attribute) > 0 {
			n.Attribute = edit(m, n.Attribute, func() *onnxpb.Attribute { return proto.CloneOf(pick(m, n.Attribute...)) })
			n.Attribute = slices.DeleteFunc(n.Attribute, func(*onnxpb.Attribute) bool { return m.IntN(3) == 0 })
		}
	}
}

// tensor changes the cells, the shape or the type of a constant, which mostly stays well formed.
func (m *mutant) tensor(t *onnxpb.Tensor) {
	switch how := m.IntN(20); {
	case how == 0:
		t.Dims = edit(m, t.Dims, m.integer)
	case how == 1:
		t.DataType, t.RawData = onnxpb.DataType(m.IntN(30)), t.RawData[:m.IntN(len(t.RawData)+1)]
	case how < 4:
		rewrite(t, m.dataType(), t.Dims, nil)
	case how < 11:
		rewrite(t, t.DataType, edit(m, t.Dims, func() int64 { return pick[int64](m, 0, 1, 1, 2, 3, 5, 17) }), nil)
	default:
		rewrite(t, t.DataType, t.Dims, func(cells []float64) {
			for range pick(m, 1, 1, len(cells)) {
				cells[m.IntN(len(cells))] = pick(m, float64(m.integer()), float64(m.integer()), float64(m.float()))
			}
		})
	}
}

// rewrite gives a tensor another type and shape, and repeats its cells to fill that.
func rewrite(t *onnxpb.Tensor, to onnxpb.DataType, dims []int64, alter func([]float64)) {
	old, err := onnxref.Decode(t)
	count := 1.0
	for _, size := range dims {
		count *= float64(size)
	}
	like, unknown := onnxref.Decode(&onnxpb.Tensor{DataType: to, Dims: []int64{0}})
	if err != nil || unknown != nil || count > 1e4 || count < 0 {
		return
	}
	known, cells := append(old.Convert(tensor.Float64).Float64s(), 1), make([]float64, int(count))
	for k := range cells {
		cells[k] = known[k%max(len(known)-1, 1)]
	}
	if alter != nil && count > 0 {
		alter(cells)
	}
	converted := tensor.Shaped(cells, len(cells)).Convert(like.Type())
	*t = onnxpb.Tensor{Name: t.Name, DataType: to, Dims: dims, RawData: converted.Bytes()}
	for _, text := range tensor.Cells[string](converted) {
		t.StringData = append(t.StringData, []byte(text))
	}
}

// retype changes all constants of one type, so that they still agree.
func (m *mutant) retype() {
	change(m, func(m *mutant, chosen *onnxpb.Tensor) {
		from, to := chosen.DataType, pick(m, m.dataType(), onnxpb.DataType_DOUBLE, onnxpb.DataType_FLOAT16)
		for _, t := range parts[*onnxpb.Tensor](m.Model) {
			if t.DataType == from {
				rewrite(t, to, t.Dims, nil)
			}
		}
	})
}

// resize changes one size wherever it is, so that the shapes may still agree.
func (m *mutant) resize() {
	from, to := 1+m.Int64N(4), pick[int64](m, 0, 0, 1, 2, 7)
	for _, t := range parts[*onnxpb.Tensor](m.Model) {
		dims := slices.Clone(t.Dims)
		for k := range dims {
			if dims[k] == from && t.DataType != onnxpb.DataType_INT64 {
				dims[k] = to
			}
		}
		rewrite(t, t.DataType, dims, nil)
	}
}

func (m *mutant) structure() {
	switch m.IntN(6) {
	case 0, 1:
		change(m, func(m *mutant, o *onnxpb.Opset) { o.Version = pick(m, m.Int64N(28), m.Int64N(28), m.integer()) })
	case 2:
		change(m, func(m *mutant, g *onnxpb.Graph) {
			list := pick(m, &g.Input, &g.Output)
			*list = edit(m, *list, func() *onnxpb.ValueInfo { return &onnxpb.ValueInfo{Name: m.name()} })
		})
	case 3:
		change(m, func(m *mutant, g *onnxpb.Graph) {
			m.Shuffle(len(g.Node), func(i, j int) { g.Node[i], g.Node[j] = g.Node[j], g.Node[i] })
		})
	case 4:
		m.nest(pick(m, 1, 2, 12, 40, 300))
	default:
		m.callFunction(m.IntN(2) == 0)
	}
}

// nest moves the graph into so many branches or loops.
func (m *mutant) nest(depth int) {
	form := pick(m, `If<then_branch = () => () {}, else_branch = () => (x) { x = Identity(1.0) }>(true)`, `Loop<body = (i, c) => (c) {}>(1)`)
	for range depth {
		outer := onnxtest.Parse("() => (Y) { Y = " + form + " }").Graph
		inner := outer.Node[1].Attribute[0].G
		inner.Node, inner.Output = m.Graph.Node, append(inner.Output, m.Graph.Output[:min(len(m.Graph.Output), 1)]...)
		m.Graph = outer
	}
}

// callFunction moves a node into a function, which may call itself.
func (m *mutant) callFunction(recursive bool) {
	change(m, func(m *mutant, n *onnxpb.Node) {
		body := proto.CloneOf(n)
		n.Domain, n.OpType, n.Attribute = "local", "Mutant", nil
		m.Functions = append(m.Functions, &onnxpb.Function{
			Domain: n.Domain, Name: n.OpType, Input: n.Input, Output: n.Output, Node: []*onnxpb.Node{body},
		})
		if recursive {
			body.Domain, body.OpType = n.Domain, n.OpType
		}
	})
}

func (m *mutant) declaration(v *onnxpb.ValueInfo) {
	switch t := v.GetType().GetTensorType(); {
	case t.GetShape() == nil:
		v.Type = &onnxpb.Type{TensorType: &onnxpb.TensorType{ElemType: m.dataType()}}
	case m.IntN(8) == 0:
		v.Name, t.Shape = pick(m, v.Name, m.name()), pick(m, t.Shape, nil)
	default:
		t.Shape.Dim = edit(m, t.Shape.Dim, func() *onnxpb.Dimension { return &onnxpb.Dimension{DimValue: new(m.integer())} })
	}
}

// makeInputs turns some of the main graph's Constant nodes, which are numbered from 0, into inputs.
func (m *mutant) makeInputs(chosen func(k int) bool, dynamic bool) {
	k, share := -1, pick(m, 0, 0.3, 1)
	m.Graph.Node = slices.DeleteFunc(m.Graph.Node, func(n *onnxpb.Node) bool {
		if n.OpType != "Constant" || len(n.Attribute) != 1 || n.Attribute[0].T == nil || len(n.Output) != 1 {
			return false
		}
		t := n.Attribute[0].T
		arg, err := onnxref.Decode(t)
		if k++; err != nil || !chosen(k) {
			return false
		}
		shape := &onnxpb.Shape{}
		for _, size := range t.Dims {
			d := &onnxpb.Dimension{DimValue: &size}
			if isList := t.DataType == onnxpb.DataType_INT64 && len(t.Dims) == 1; dynamic && m.Float64() < share && (!isList || m.IntN(8) == 0) {
				d = &onnxpb.Dimension{DimParam: pick(m, "", fmt.Sprint("n", size))}
			}
			shape.Dim = append(shape.Dim, d)
		}
		typ := &onnxpb.Type{TensorType: &onnxpb.TensorType{ElemType: t.DataType, Shape: shape}}
		m.Graph.Input, m.args = append(m.Graph.Input, &onnxpb.ValueInfo{Name: n.Output[0], Type: typ}), append(m.args, arg)
		return true
	})
}
