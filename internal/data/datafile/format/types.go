package format

import (
	"cmp"
	"strings"

	"github.com/opcc/opcc/internal/data/datafile/array"
)

// settleType sets the type to read as from the ValueType, unless the caller has named one.
func (o *Options) settleType() {
	byValueType := map[string]array.DType{"double": array.Float64, "int": array.Int64, "boolean": array.Float64, "string": array.Text}
	o.As = cmp.Or(o.As, byValueType[o.ValueType])
}

// conform gives an array that was loaded the type and the rank that the options ask for.
func (o Options) conform(a array.Array, limit array.Limit) (_ array.Array, err error) {
	if _, isText := a.Cells.(string); isText {
		return a, nil
	} else if o.As == array.Text {
		return a, array.Invalid(`value_type="string" needs data_type="scalar" and a text file`)
	}
	if a, err = a.As(o.As, limit); err != nil {
		return a, err
	}
	if o.Nonzeros != nil && a.Nonzeros() != *o.Nonzeros {
		return a, array.Invalid("it has %d cells other than zero, not the %d that nnz= gives", a.Nonzeros(), *o.Nonzeros)
	}
	switch rows, cols := a.Shape.Matrix(); {
	case o.DataType == "scalar" && (rows != 1 || cols != 1):
		return a, array.Invalid("it is a %d x %d matrix, not a scalar", rows, cols)
	case o.DataType == "scalar":
		a = a.Scalar()
	case o.DataType == "matrix" || o.Script:
		a.Shape = array.Shape{rows, cols}
	}
	switch isScalar := len(a.Shape) == 0; {
	case o.ValueType == "boolean" && isScalar:
		a.Cells = []bool{a.Nonzeros() > 0}
	case o.ValueType == "boolean":
		return a, array.Invalid(`value_type="boolean" needs data_type="scalar"`)
	case o.ValueType == "int" && !isScalar: // a plan's matrices are floats
		return a.As(array.Lossless, limit)
	}
	return a, nil
}

// typeName returns the spelling that read takes for a type in a .mtd file, where SystemDS has several.
func typeName(name string) string {
	switch name = strings.ToLower(name); name {
	case "fp64", "fp32":
		return "double"
	case "integer", "int64", "int32":
		return "int"
	}
	return name
}
