package onnxtest

import (
	"encoding/binary"
	"math"
	"math/rand/v2"
	"strconv"
	"strings"

	"github.com/opcc/opcc/internal/data/onnxpb"
	"github.com/opcc/opcc/internal/testing/onnxref"
	"github.com/opcc/opcc/tensor"
)

// Tensor returns the tensor of a text such as "float[2] {1, 2}".
func Tensor(text string) tensor.Tensor {
	p := newParser(text)
	t := p.value()
	p.expect("")
	return t
}

// Tensors is [Tensor] for a list with commas.
func Tensors(text string) []tensor.Tensor {
	p := newParser(text)
	list := p.values()
	p.expect("")
	return list
}

func (p *parser) value() tensor.Tensor {
	t, err := onnxref.Decode(p.tensor())
	if err != nil {
		p.failf("%v", err)
	}
	return t
}

func (p *parser) values() (list []tensor.Tensor) {
	for more := p.peek(0) != "" && p.peek(0) != "=>"; more; more = p.accept(",") {
		list = append(list, p.value())
	}
	return list
}

func (p *parser) tensor() *onnxpb.Tensor {
	if p.typeAhead() {
		return p.cells(p.typ())
	}
	t := &onnxpb.Tensor{DataType: onnxpb.DataType_INT64}
	if p.floatsAhead() {
		t.DataType = onnxpb.DataType_FLOAT
	} else if token := p.peek(0) + p.peek(1); strings.Contains(token, "true") || strings.Contains(token, "false") {
		t.DataType = onnxpb.DataType_BOOL
	}
	if p.peek(0) != "[" {
		p.store(t, 0, p.next())
		return t
	}
	t.Dims = []int64{0}
	p.list("[]", func() {
		p.store(t, int(t.Dims[0]), p.next())
		t.Dims[0]++
	})
	return t
}

// cells reads the cells of a tensor of the given type.
func (p *parser) cells(typ *onnxpb.Type) *onnxpb.Tensor {
	t, count := &onnxpb.Tensor{DataType: typ.GetTensorType().GetElemType()}, 1
	for _, d := range typ.GetTensorType().GetShape().GetDim() {
		t.Dims, count = append(t.Dims, d.GetDimValue()), count*int(d.GetDimValue())
	}
	var tokens []string
	if p.accept("random") {
		tokens = p.random(t.DataType, count)
	} else {
		p.list("{}", func() { tokens = append(tokens, p.next()) })
	}
	if len(tokens) != count && len(tokens) != 1 {
		p.failf("%d cells for the shape %v", len(tokens), t.Dims)
	}
	for k := range count {
		p.store(t, k, tokens[k%len(tokens)])
	}
	return t
}

// random returns cells that every float type holds exactly, unless the bounds are large.
func (p *parser) random(typ onnxpb.DataType, count int) []string {
	low, high, steps := -7.0, 7.0, 1.0
	switch name := typ.String(); {
	case name == "BOOL":
		low, high = 0, 1
	case name[0] == 'U':
		low = 0
	case name[0] != 'I':
		low, high, steps = -2, 2, 64
	}
	p.randoms++
	seed := p.randoms
	if p.accept("(") {
		low = p.float()
		p.expect(",")
		if high = p.float(); p.accept(",") {
			seed = uint64(p.integer())
		}
		p.expect(")")
	}
	source := rand.New(rand.NewPCG(seed, uint64(count)))
	tokens := make([]string, count)
	for k := range tokens {
		tokens[k] = strconv.FormatFloat(low+float64(source.IntN(int((high-low)*steps)+1))/steps, 'f', -1, 64)
	}
	return tokens
}

// store appends cell k of a tensor.
func (p *parser) store(t *onnxpb.Tensor, k int, token string) {
	if t.DataType == onnxpb.DataType_STRING {
		t.StringData = append(t.StringData, []byte(newParser(token).name()))
		return
	}
	bits, err := bitsOf(t.DataType, token)
	switch width := onnxref.Bits(t.DataType); {
	case err != nil || width == 0:
		p.failf("%s is not a cell of type %v", token, t.DataType)
	case width == 4 && k%2 == 1:
		t.RawData[k/2] |= byte(bits << 4)
	case width == 4:
		t.RawData = append(t.RawData, byte(bits&15))
	default:
		t.RawData = binary.LittleEndian.AppendUint64(t.RawData, bits)[:(k+1)*width/8]
	}
}

func bitsOf(typ onnxpb.DataType, token string) (uint64, error) {
	x, err := strconv.ParseFloat(token, 64)
	switch typ {
	case onnxpb.DataType_DOUBLE:
		return math.Float64bits(x), err
	case onnxpb.DataType_FLOAT:
		return uint64(math.Float32bits(float32(x))), err
	case onnxpb.DataType_FLOAT16:
		return uint64(tensor.ToF16(x)), err
	case onnxpb.DataType_BFLOAT16:
		return uint64(tensor.ToBF16(x)), err
	case onnxpb.DataType_UINT64:
		return strconv.ParseUint(token, 10, 64)
	case onnxpb.DataType_BOOL:
		return strconv.ParseUint(strings.NewReplacer("true", "1", "false", "0").Replace(token), 10, 1)
	}
	n, err := strconv.ParseInt(token, 10, 64)
	return uint64(n), err
}
