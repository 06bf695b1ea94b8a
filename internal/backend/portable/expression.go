package portable

import (
	"math"
	"strconv"

	"github.com/dave/jennifer/jen"

	"github.com/opcc/opcc/internal/ir/vir"
)

// goOperators gives the Go operator, or the built-in function, of the operations that are no more than that.
var goOperators = [...]string{
	vir.IntAdd: "+", vir.IntSub: "-", vir.IntMul: "*", vir.IntAnd: "&", vir.IntShl: "<<", vir.IntShr: ">>",
	vir.IntMin: "min", vir.IntMax: "max",
	vir.Add: "+", vir.Sub: "-", vir.Mul: "*", vir.Div: "/", vir.Min: "min", vir.Max: "max",
	vir.And: "&", vir.Or: "|", vir.Xor: "^", vir.AndNot: "&^",
	vir.BitsAdd: "+", vir.BitsSub: "-", vir.BitsMul: "*", vir.BitsShl: "<<", vir.BitsShr: ">>",
	vir.BitsEqual: "==", vir.MaskAnd: "&&", vir.MaskOr: "||", vir.MaskAndNot: "&& !",
}

var roundingNames = [...]string{vir.ToEven: "RoundToEven", vir.Down: "Floor", vir.Up: "Ceil", vir.ToZero: "Trunc"}

// value returns an instruction's result, in the type of its register.
func (p *printer) value(in *vir.Instr) *jen.Statement {
	want := p.types[in.Dst]
	switch in.Op {
	case vir.Move:
		return p.read(in.Args[0], want)
	case vir.Const:
		return p.constant(uint64(in.Imm), want)
	case vir.TableVec:
		return p.constant(p.kernel.Tables[in.Imm][0], want)
	case vir.ScalarArg, vir.Broadcast, vir.Load:
		return p.memory(p.typeName(max(want, asFloat)), in.Mem)
	}
	switch p.kernel.Classes[in.Dst] {
	case vir.IntClass:
		return p.intValue(in)
	case vir.MaskClass:
		return p.maskValue(in)
	}
	return p.convert(p.vectorValue(in), vectorType(in.Op), want)
}

// isInfix reports whether the outermost operation of an instruction's value is a binary operator.
func (p *printer) isInfix(in *vir.Instr) bool {
	switch in.Op {
	case vir.IntMin, vir.IntMax, vir.Min, vir.Max, vir.Mul, vir.Div:
		return false
	}
	converted := p.kernel.Classes[in.Dst] == vir.VecClass && p.types[in.Dst] != vectorType(in.Op)
	return int(in.Op) < len(goOperators) && goOperators[in.Op] != "" && !converted
}

func (p *printer) intValue(in *vir.Instr) *jen.Statement {
	switch in.Op {
	case vir.IntConst:
		return jen.Int64().Call(decimal(in.Imm))
	case vir.TableAddr:
		return jen.Int64().Call(jen.Uintptr().Call(jen.Qual("unsafe", "Pointer").Call(jen.Op("&").Id(p.table(in.Imm)))))
	case vir.IntArg, vir.IntLoad:
		if in.Op == vir.IntLoad && in.Imm < 8 {
			return jen.Int64().Call(p.memory(unsigned(in), in.Mem))
		}
		return p.memory("int64", in.Mem)
	case vir.IntMin, vir.IntMax:
		return jen.Id(goOperators[in.Op]).Call(p.id(in.Args[0]), p.id(in.Args[1]))
	}
	return p.id(in.Args[0]).Op(goOperators[in.Op]).Add(p.secondInt(in))
}

func (p *printer) secondInt(in *vir.Instr) *jen.Statement {
	if in.Args[1] == vir.NoReg {
		return decimal(in.Imm)
	}
	return p.id(in.Args[1])
}

func (p *printer) maskValue(in *vir.Instr) *jen.Statement {
	a, b := p.read(in.Args[0], vectorType(in.Op)), p.read(in.Args[1], vectorType(in.Op))
	switch {
	case in.Op == vir.Compare:
		return a.Op(in.Cond.String()).Add(b)
	case in.Op == vir.BitsGreater:
		return jen.Id(p.sized("int")).Call(a).Op(">").Id(p.sized("int")).Call(b)
	case in.Args[0] == in.Args[1] && (in.Op == vir.MaskAnd || in.Op == vir.MaskOr):
		return a // go vet objects to "m || m"
	}
	return a.Op(goOperators[in.Op]).Add(b)
}

func (p *printer) vectorValue(in *vir.Instr) *jen.Statement {
	t := vectorType(in.Op)
	a, b, c := p.read(in.Args[0], t), p.read(in.Args[1], t), p.read(in.Args[2], t)
	switch in.Op {
	case vir.Splat:
		return jen.Id(p.typeName(t)).Call(a)
	case vir.LoadWiden:
		return jen.Float64().Call(p.memory("float32", in.Mem))
	case vir.LoadUnsigned:
		return jen.Id(p.typeName(t)).Call(p.memory(unsigned(in), in.Mem))
	case vir.LoadSigned:
		return jen.Id(p.typeName(t)).Call(p.memory(unsigned(in)[1:], in.Mem))
	case vir.IntToFloat:
		return jen.Float32().Call(jen.Int32().Call(p.read(in.Args[0], asBits)))
	case vir.FloatToInt:
		return p.convert(jen.Uint32().Call(jen.Int32().Call(a)), asBits, t)
	case vir.Add, vir.Sub, vir.And, vir.Or, vir.Xor, vir.AndNot, vir.BitsAdd, vir.BitsSub, vir.BitsMul:
		return a.Op(goOperators[in.Op]).Add(b)
	case vir.Mul, vir.Div: // the conversion forbids fusing it into an addition; a division may become a multiplication
		return jen.Id(p.typeName(t)).Call(a.Op(goOperators[in.Op]).Add(b))
	case vir.BitsShl, vir.BitsShr:
		return a.Op(goOperators[in.Op]).Add(decimal(in.Imm))
	case vir.Min, vir.Max:
		return jen.Id(goOperators[in.Op]).Call(a, b)
	case vir.Sqrt:
		return p.viaFloat64("Sqrt", a)
	case vir.Round:
		return p.viaFloat64(roundingNames[in.Imm], a)
	case vir.MulAdd:
		return p.fma().Call(a, b, c)
	case vir.NegMulAdd:
		return p.fma().Call(jen.Op("-").Add(a), b, c)
	case vir.DotBytes:
		return jen.Id("laneDot").Call(a, b, c)
	case vir.Select:
		return jen.Id("lanePick").Call(a, b, c)
	}
	panic("portable: plain Go has no " + in.Op.String())
}

func (p *printer) fma() *jen.Statement {
	if p.kernel.Elem == vir.F32 {
		return jen.Id("laneFMA32")
	}
	return jen.Qual("math", "FMA")
}

func (p *printer) viaFloat64(function string, x *jen.Statement) *jen.Statement {
	if p.kernel.Elem == vir.F32 {
		return jen.Float32().Call(jen.Qual("math", function).Call(jen.Float64().Call(x)))
	}
	return jen.Qual("math", function).Call(x)
}

func (p *printer) constant(bits uint64, want goType) *jen.Statement {
	x := p.kernel.Elem.ValueOf(bits)
	switch {
	case want == asBits:
		return hex(bits)
	case math.IsNaN(x) || math.IsInf(x, 0) || x == 0 && math.Signbit(x): // Go has no such constants
		return p.convert(hex(bits), asBits, asFloat)
	}
	return jen.Id(strconv.FormatFloat(x, 'e', -1, 8*p.kernel.Elem.Size()))
}

// read returns a register: a vector in the given type, any other in its own.
func (p *printer) read(r vir.Reg, want goType) *jen.Statement {
	return p.convert(p.id(r), p.types[r], want)
}

func (p *printer) convert(x *jen.Statement, from, to goType) *jen.Statement {
	switch {
	case from == asFloat && to == asBits:
		return jen.Qual("math", p.sized("Float")+"bits").Call(x)
	case from == asBits && to == asFloat:
		return jen.Qual("math", p.sized("Float")+"frombits").Call(x)
	}
	return x
}

// memory returns the variable of a type at an address. The block stays a pointer, since it may be on a stack that moves.
func (p *printer) memory(typeName string, at vir.Addr) *jen.Statement {
	var terms []jen.Code
	for _, r := range []vir.Reg{at.Base, at.Index} {
		if r != vir.NoReg && r != vir.Block {
			terms = append(terms, p.id(r))
		}
	}
	if at.Disp != 0 || terms == nil {
		terms = append(terms, decimal(int64(at.Disp)))
	}
	sum := jen.Custom(jen.Options{Separator: "+"}, terms...)
	pointer := jen.Id("laneAt").Call(sum)
	if at.Base == vir.Block {
		pointer = jen.Qual("unsafe", "Add").Call(jen.Qual("unsafe", "Pointer").Call(jen.Id("block")), sum)
	}
	return jen.Op("*").Parens(jen.Op("*").Id(typeName)).Call(pointer)
}
