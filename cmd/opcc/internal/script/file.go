package script

import (
	"errors"
	"path/filepath"
	"slices"

	"github.com/opcc/opcc/cmd/opcc/internal/blockfile"
	"github.com/opcc/opcc/cmd/opcc/internal/frame"
	"github.com/opcc/opcc/cmd/opcc/internal/framefile"
	"github.com/opcc/opcc/cmd/opcc/internal/spark"
	"github.com/opcc/opcc/internal/data/datafile"
	"github.com/opcc/opcc/internal/data/scalar"
	"github.com/opcc/opcc/internal/front/syntax"
	"github.com/opcc/opcc/status"
	"github.com/opcc/opcc/tensor"
)

// applyRead loads a matrix, or a scalar or a frame if the call or the .mtd file says so.
func applyRead(in *interpreter, x *expr, args []value) value {
	in.flush() // the file may be one that is still to be written
	a := in.bindArguments(x, append(slices.Clone(paramsOf("LOAD")), schemaParam), args)
	if a.given["data_type"] && a.text("data_type") == "frame" || !a.given["data_type"] && framefile.IsFrame(a.text("path")) {
		return a.readFrame()
	}
	path, o := a.fileOptions()
	if o.Exact {
		in.fail("a script's matrices are f64, so read takes no exact=TRUE")
	}
	var array datafile.Array
	store, sample, err := in.stores().Choose(in.ctx, path, o, in.heap.liveBytes, func(o datafile.Options) (err error) {
		array, err = framefile.ReadArray(&in.files, path, o)
		return err
	})
	if in.must(err); sample != nil {
		o.As = tensor.Float64
		return in.openTable(store, sample, blockfile.Read{Options: o})
	}
	if array.Tensor.IsScalar() {
		return scalarValue(&array.Tensor)
	}
	isShared := array.Tensor.IsSparse() || array.Key != "" // with the cache of files, perhaps
	return scalar.Choose(isShared, in.importMatrix, in.adoptMatrix)(array.Tensor.Convert(tensor.Float64))
}

var schemaParam = &syntax.Param{Name: "schema", Default: &syntax.StringLit{}}

func (a arguments) readFrame() value {
	var schema []frame.Type
	if v := a.values["schema"]; len(v) != 1 || v[0].kind != text {
		schema = a.schema()
	} else if types, err := framefile.ParseSchema(v[0].text); err == nil {
		schema = types
	} else {
		a.check(err)
	}
	for _, name := range []string{"schema", "data_type", "value_type"} { // SystemDS ignores the last, for a frame
		delete(a.given, name)
	}
	path, o := a.fileOptions()
	f, err := framefile.Read(path, framefile.Options{Options: o, Schema: schema})
	if errors.Is(err, status.OutOfMemory) || err == nil && a.checkMemory(float64(f.Bytes())) != nil || a.Spark != nil && spark.IsURL(path) {
		if stored, ok := a.storedFrame(path, o, schema); ok {
			return stored
		}
	}
	a.must(err)
	return a.newFrame(f)
}

// applyWrite saves a matrix, a frame or a scalar. A string is written as it is, whatever the format.
func applyWrite(in *interpreter, x *expr, args []value) value {
	if in.flush(); x.site.Results > 0 {
		in.fail("%s has no result", x.call().Name)
	}
	a := in.bindArguments(x, paramsOf("WRITE"), args)
	data := a.one("X")
	if delete(a.given, "X"); data.kind == list {
		in.fail("%s needs a matrix or a scalar, not a list", a.callee)
	} else if data.kind == storedFrame {
		in.fail("%s cannot take %s", a.callee, data.describe())
	}
	path, o := a.fileOptions()
	if data.kind == text && o.Key == "" || o.Format == "" && filepath.Ext(path) == "" {
		o.Format = "text"
	}
	in.files.Close() // Windows cannot replace a file that is open
	if data.kind == tall && in.writeTall(data.lazy, path, o) {
		return value{}
	}
	var err error
	switch in.force(data); {
	case data.kind == dataFrame:
		err = framefile.Write(path, framefile.Options{Options: o}, data.table)
	case framefile.IsColumnar(path, o):
		o.DataType = "matrix"
		err = framefile.Write(path, framefile.Options{Options: o}, in.toFrame(data))
	default:
		err = datafile.Write(path, o, data.tensor())
	}
	in.must(err)
	return value{}
}

// fileOptions returns the path of read or write, and the options that its other arguments give.
func (a arguments) fileOptions() (path string, o datafile.Options) {
	named := map[string]tensor.Tensor{}
	for name := range a.given {
		if items := a.values[name]; name == "naStrings" && a.isList[name] {
			texts := make([]tensor.Tensor, len(items))
			for k := range texts {
				texts[k] = a.scalar(&items[k], name).tensor()
			}
			named[name] = tensor.Scalar(datafile.JoinList(texts))
		} else if name != "path" {
			named[name] = a.scalar(a.one(name), a.callee).tensor()
		}
	}
	o, err := datafile.ParseOptions(named)
	if err != nil {
		a.fail("%s: %v", a.callee, err)
	}
	return a.text("path"), a.withDefaults(o)
}

func (in *interpreter) withDefaults(o datafile.Options) datafile.Options {
	o.Script, o.MaxBytes, o.Context = true, int64(in.MemoryLimit), in.ctx
	return o
}
