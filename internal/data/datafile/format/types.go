package format

import (
	"cmp"
	"strings"

	"github.com/opcc/opcc/internal/data/datafile/array"
	"github.com/opcc/opcc/internal/data/elem"
)

// settleType sets the type to read as from the ValueType, unless the caller has named one.
func (o *Options) settleType() {
	byValueType := map[string]elem.Type{"double": elem.Float64, "int": elem.Int, "boolean": elem.Float64, "string": elem.String}
	o.As = cmp.Or(o.As, byValueType[o.ValueType])
}

// typeFor returns the type to read an array as.
func (o Options) typeFor(info array.Info) elem.Type {
	switch stored := info.DType.Type(); {
	case o.As != array.Lossless || !o.Exact:
		return o.As
	case !info.Sparse:
		return stored
	case stored.IsFloat():
		return array.Lossless
	}
	return elem.Int
}

// conform gives an array that was loaded a type, and the rank that the options ask for.
func (o Options) conform(a array.Array, as elem.Type, limit array.Limit) (_ array.Array, err error) {
	if as == elem.String && a.Cells.Type != as {
		return a, array.Invalid(`value_type="string" needs data_type="scalar" and a text file`)
	} else if a.Cells.Type == elem.String && len(a.Shape) == 0 {
		return a, nil
	}
	if a, err = a.As(as, limit); err != nil {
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
		a.Cells = elem.SliceOf([]bool{a.Nonzeros() > 0})
	case o.ValueType == "boolean":
		return a, array.Invalid(`value_type="boolean" needs data_type="scalar"`)
	case o.Exact && len(a.Shape) > elem.MaxRank:
		return a, array.Unsupported("it has %d dimensions, and a tensor at most %d; read it as a matrix, without exact=TRUE", len(a.Shape), elem.MaxRank)
	case o.ValueType == "int" && !isScalar && as == elem.Int && !o.Exact: // a plan's matrices are floats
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
