package onnxtest

import (
	"fmt"
	"slices"
	"strings"

	"google.golang.org/protobuf/proto"

	"github.com/opcc/opcc/internal/data/onnxpb"
)

// DefaultOpset is the version of the default domain in a text that names none.
const DefaultOpset = 24

// Parse returns the model of a text. It panics if the text is malformed, but does not check what the model means.
func Parse(text string) *onnxpb.Model {
	p := newParser(text)
	m := &onnxpb.Model{IrVersion: 10, OpsetImport: p.opsets()}
	m.Graph = p.graph()
	for !p.accept("") {
		m.Functions = append(m.Functions, p.function())
	}
	m.OpsetImport = withDomains(m.OpsetImport, []*onnxpb.Opset{{Version: DefaultOpset}})
	for _, domain := range p.domains {
		implied := &onnxpb.Opset{Domain: domain, Version: 1}
		if domain == "ai.onnx.ml" {
			implied.Version = 3
		}
		m.OpsetImport = withDomains(m.OpsetImport, []*onnxpb.Opset{implied})
	}
	for _, f := range m.Functions {
		f.OpsetImport = withDomains(f.OpsetImport, m.OpsetImport)
	}
	return m
}

// Bytes returns the file of the model that a text describes.
func Bytes(text string) []byte { return Marshal(Parse(text)) }

// Marshal returns the file of a model or a tensor.
func Marshal(m proto.Message) []byte {
	file, err := proto.Marshal(m)
	if err != nil {
		panic(err)
	}
	return file
}

// withDomains adds the opsets of the domains that are missing.
func withDomains(opsets, more []*onnxpb.Opset) []*onnxpb.Opset {
	for _, o := range more {
		if !slices.ContainsFunc(opsets, func(known *onnxpb.Opset) bool { return known.Domain == o.Domain }) {
			opsets = append(opsets, proto.CloneOf(o))
		}
	}
	return opsets
}

func (p *parser) opsets() (opsets []*onnxpb.Opset) {
	if p.peek(0) == "<" {
		p.list("<>", func() {
			domain := p.name()
			if p.expect(":"); domain == "opset" {
				domain = ""
			}
			opsets = append(opsets, &onnxpb.Opset{Domain: domain, Version: p.integer()})
		})
	}
	return opsets
}

func (p *parser) graph() *onnxpb.Graph {
	g := &onnxpb.Graph{Name: "graph"}
	if p.peek(0) != "(" {
		g.Name = p.name()
	}
	initialize := func(v *onnxpb.ValueInfo) {
		t := p.cells(v.Type)
		t.Name = v.Name
		g.Initializer = append(g.Initializer, t)
	}
	p.list("()", func() {
		v := p.valueInfo()
		if g.Input = append(g.Input, v); p.accept("=") {
			initialize(v)
		}
	})
	p.expect("=>")
	p.list("()", func() { g.Output = append(g.Output, p.valueInfo()) })
	if p.peek(0) == "<" {
		p.list("<>", func() {
			v := p.valueInfo()
			p.expect("=")
			initialize(v)
		})
	}
	g.Node = p.nodes()
	return g
}

func (p *parser) function() *onnxpb.Function {
	f := &onnxpb.Function{OpsetImport: p.opsets()}
	f.Domain, f.Name, f.Overload = p.operator()
	if p.peek(0) == "<" {
		p.list("<>", func() {
			if p.peek(1) == "," || p.peek(1) == ">" {
				f.Attribute = append(f.Attribute, p.name())
			} else {
				f.AttributeProto = append(f.AttributeProto, p.attribute())
			}
		})
	}
	p.list("()", func() { f.Input = append(f.Input, p.name()) })
	p.expect("=>")
	p.list("()", func() { f.Output = append(f.Output, p.name()) })
	f.Node = p.nodes()
	return f
}

func (p *parser) operator() (domain, name, overload string) {
	name = p.name()
	if dot := strings.LastIndex(name, "."); dot >= 0 {
		domain, name = name[:dot], name[dot+1:]
		p.domains = append(p.domains, domain)
	}
	if p.accept(":") {
		overload = p.name()
	}
	return domain, name, overload
}

func (p *parser) nodes() (nodes []*onnxpb.Node) {
	for p.expect("{"); !p.accept("}"); p.accept(";") {
		n := &onnxpb.Node{}
		if p.accept("[") {
			n.Name = p.name()
			p.expect("]")
		}
		for more := true; more; more = p.accept(",") {
			name := ""
			if p.peek(0) != "," && p.peek(0) != "=" {
				name = p.name()
			}
			n.Output = append(n.Output, name)
		}
		p.expect("=")
		p.call(n, &nodes)
	}
	return nodes
}

// call reads the operator, the attributes and the inputs of a node, and appends it after the nodes nested in it.
func (p *parser) call(n *onnxpb.Node, nodes *[]*onnxpb.Node) {
	n.Domain, n.OpType, n.Overload = p.operator()
	attributes := func() {
		if p.peek(0) == "<" {
			p.list("<>", func() { n.Attribute = append(n.Attribute, p.attribute()) })
		}
	}
	attributes()
	p.list("()", func() { n.Input = append(n.Input, p.input(nodes)) })
	attributes()
	*nodes = append(*nodes, n)
}

func (p *parser) input(nodes *[]*onnxpb.Node) string {
	token := p.peek(0)
	isConstant := isNumber(token) || token == "[" || token == "true" || token == "false" || p.typeAhead()
	switch {
	case token == "," || token == ")":
		return ""
	case !isConstant && p.peek(1) != "(" && p.peek(1) != "<":
		return p.name()
	}
	p.names++
	n := &onnxpb.Node{Output: []string{fmt.Sprint("_", p.names)}}
	if isConstant {
		n.OpType, n.Attribute = "Constant", []*onnxpb.Attribute{{Name: "value", Type: onnxpb.Attribute_TENSOR, T: p.tensor()}}
		*nodes = append(*nodes, n)
	} else {
		p.call(n, nodes)
	}
	return n.Output[0]
}

func (p *parser) attribute() *onnxpb.Attribute {
	a := &onnxpb.Attribute{Name: p.name()}
	if p.accept(":") {
		a.Type = onnxpb.Attribute_Kind(onnxpb.Attribute_Kind_value[strings.ToUpper(p.name())])
	}
	if p.expect("="); p.accept("@") {
		a.RefAttrName = p.name()
		return a
	}
	if a.Type == onnxpb.Attribute_UNDEFINED {
		a.Type = p.kindAhead()
	}
	switch a.Type {
	case onnxpb.Attribute_INT:
		if p.typeAhead() {
			a.I = int64(dataType(p.next()))
		} else {
			a.I = p.integer()
		}
	case onnxpb.Attribute_FLOAT:
		a.F = float32(p.float())
	case onnxpb.Attribute_STRING:
		a.S = []byte(p.name())
	case onnxpb.Attribute_INTS:
		p.list("[]", func() { a.Ints = append(a.Ints, p.integer()) })
	case onnxpb.Attribute_FLOATS:
		p.list("[]", func() { a.Floats = append(a.Floats, float32(p.float())) })
	case onnxpb.Attribute_STRINGS:
		p.list("[]", func() { a.Strings = append(a.Strings, []byte(p.name())) })
	case onnxpb.Attribute_TENSOR:
		a.T = p.tensor()
	case onnxpb.Attribute_GRAPH:
		a.G = p.graph()
	case onnxpb.Attribute_TYPE_PROTO:
		a.Tp = p.typ()
	default:
		p.failf("no syntax for an attribute of kind %v", a.Type)
	}
	return a
}

func (p *parser) kindAhead() onnxpb.Attribute_Kind {
	switch token := p.peek(0); {
	case token == "[" && strings.HasPrefix(p.peek(1), `"`):
		return onnxpb.Attribute_STRINGS
	case token == "[" && p.floatsAhead():
		return onnxpb.Attribute_FLOATS
	case token == "[":
		return onnxpb.Attribute_INTS
	case token == "(" || p.peek(1) == "(":
		return onnxpb.Attribute_GRAPH
	case isFloat(token):
		return onnxpb.Attribute_FLOAT
	case isNumber(token) || p.typeAhead() && (p.peek(1) == "," || p.peek(1) == ">"):
		return onnxpb.Attribute_INT
	case p.typeAhead():
		return onnxpb.Attribute_TENSOR
	}
	return onnxpb.Attribute_STRING
}

func (p *parser) valueInfo() *onnxpb.ValueInfo {
	v := &onnxpb.ValueInfo{}
	if p.typeAhead() || p.peek(1) == "(" {
		v.Type = p.typ()
	}
	v.Name = p.name()
	return v
}

// dataType returns the element type that a word in lower case names, if any.
func dataType(word string) onnxpb.DataType {
	if word != strings.ToLower(word) {
		return onnxpb.DataType_UNDEFINED
	}
	return onnxpb.DataType(onnxpb.DataType_value[strings.ToUpper(word)])
}

func (p *parser) typeAhead() bool { return dataType(p.peek(0)) != onnxpb.DataType_UNDEFINED }

func (p *parser) typ() *onnxpb.Type {
	t := &onnxpb.Type{}
	switch {
	case p.accept("seq"):
		p.list("()", func() { t.SequenceType = &onnxpb.ContainerType{ElemType: p.typ()} })
	case p.accept("optional"):
		p.list("()", func() { t.OptionalType = &onnxpb.ContainerType{ElemType: p.typ()} })
	case p.accept("map"):
		p.list("()", func() {
			key := dataType(p.next())
			p.expect(",")
			t.MapType = &onnxpb.MapType{KeyType: key, ValueType: p.typ()}
		})
	case p.typeAhead():
		t.TensorType = &onnxpb.TensorType{ElemType: dataType(p.next()), Shape: p.shape()}
	default:
		p.failf("expected a type")
	}
	return t
}

func (p *parser) shape() *onnxpb.Shape {
	s := &onnxpb.Shape{}
	if p.peek(0) != "[" {
		return s
	}
	p.list("[]", func() {
		d := &onnxpb.Dimension{}
		if isNumber(p.peek(0)) {
			d.DimValue = new(p.integer())
		} else if !p.accept("?") {
			d.DimParam = p.name()
		}
		s.Dim = append(s.Dim, d)
	})
	if s.Dim == nil {
		return nil
	}
	return s
}
