package script

import (
	"path/filepath"

	"github.com/opcc/opcc/internal/data/datafile"
	"github.com/opcc/opcc/internal/front/syntax"
	"github.com/opcc/opcc/status"
	"github.com/opcc/opcc/tensor"
)

// applyRead loads a matrix, or a scalar if the call or the .mtd file says so.
func applyRead(in *interpreter, x *expr, args []value) value {
	in.flush() // the file may be one that is still to be written
	named := in.fileArguments(x, "LOAD", args)
	if named["data_type"].Text() == "frame" {
		in.failWith(status.Unimplemented, "frames are not implemented")
	}
	path, o := in.fileOptions(x, named)
	if o.Exact {
		in.fail("a script's matrices are f64, so read takes no exact=TRUE")
	}
	a, err := in.files.Read(path, o)
	if err != nil {
		in.failWith(statusOf(err), "%w", err)
	}
	if a.Tensor.IsScalar() {
		return scalarValue(&a.Tensor)
	}
	return in.importMatrix(a.Tensor.Convert(tensor.Float64))
}

// applyWrite saves a matrix or a scalar. A string is written as it is, whatever the format.
func applyWrite(in *interpreter, x *expr, args []value) value {
	if in.flush(); x.site.Results > 0 {
		in.fail("%s has no result", x.call().Name)
	}
	named := in.fileArguments(x, "WRITE", args)
	data := named["X"]
	delete(named, "X")
	path, o := in.fileOptions(x, named)
	if data.Type() == tensor.String && o.Key == "" || o.Format == "" && filepath.Ext(path) == "" {
		o.Format = "text"
	}
	in.files.Close() // Windows cannot replace a file that is open
	if err := datafile.Write(path, o, data); err != nil {
		in.failWith(statusOf(err), "%w", err)
	}
	return value{}
}

// fileArguments returns the arguments of read or write by the names of an opcode's parameters.
func (in *interpreter) fileArguments(x *expr, opcodeName string, args []value) map[string]tensor.Tensor {
	call, params, named := x.call(), paramsOf(opcodeName), map[string]tensor.Tensor{}
	in.forceAll(args)
	for i, place := range in.bindPositions(call.Name, params, call.Labels()) {
		name := params[place].Name
		switch items, isList := call.Args[i].Value.(*syntax.ListLit); {
		case isList && name == "naStrings": // whose items are operands of their own
			texts := make([]tensor.Tensor, len(items.Elems))
			for k := range texts {
				if _, nested := items.Elems[k].(*syntax.ListLit); nested {
					in.fail("naStrings takes no list in its list")
				}
				texts[k] = in.scalar(&args[k], name).tensor()
			}
			named[name], args = tensor.Scalar(datafile.JoinList(texts)), args[len(texts):]
		case isList:
			in.fail("%s takes no [...] as %s", call.Name, name)
		case name == "X" && args[0].kind == list:
			in.fail("%s needs a matrix or a scalar, not a list", call.Name)
		case name == "X":
			named[name], args = args[0].tensor(), args[1:]
		default:
			named[name], args = in.scalar(&args[0], call.Name).tensor(), args[1:]
		}
	}
	return named
}

func (in *interpreter) fileOptions(x *expr, named map[string]tensor.Tensor) (path string, o datafile.Options) {
	path = named["path"].Convert(tensor.String).Text()
	delete(named, "path")
	o, err := datafile.ParseOptions(named)
	if err != nil {
		in.fail("%s: %v", x.call().Name, err)
	}
	o.Script, o.MaxBytes, o.Context = true, int64(in.MemoryLimit), in.ctx
	return path, o
}
