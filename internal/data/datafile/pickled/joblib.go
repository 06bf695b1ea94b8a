package pickled

import (
	"strconv"
	"strings"

	"github.com/opcc/opcc/internal/data/datafile/array"
	"github.com/opcc/opcc/internal/data/pickle"
)

// maxAttributes is far more than joblib gives the description of an array. It bounds the time to look them up.
const maxAttributes = 64

// joblibArray returns what [readJoblibArray] has found for v, or else v itself.
func joblibArray(v any) any {
	if o, ok := v.(*pickle.Object); ok && isJoblibArray(o) {
		return o.Args.At(0)
	}
	return v
}

// isJoblibArray also knows the copy of joblib that scikit-learn once had.
func isJoblibArray(o *pickle.Object) bool {
	class, _ := o.Class.(pickle.Global)
	return class.Name == "NumpyArrayWrapper" && strings.HasSuffix(class.Module, "joblib.numpy_pickle")
}

// readJoblibArray finds the cells that joblib writes into the pickle right after the description of an array.
// It leaves a view of them, or the pickled array if they are objects, as the description's argument.
func readJoblibArray(o *pickle.Object, rest *pickle.Loader) error {
	if !isJoblibArray(o) {
		return nil
	}
	state, ok := o.State.(*pickle.Dict)
	if !ok || len(state.Pairs) > maxAttributes {
		return array.Invalid("the description of a joblib array is damaged")
	}
	view, err := describeArray(state.Get("dtype"), state.Get("shape"))
	if err != nil {
		return err
	}
	cellSize, hasObjects := cellLayout(state.Get("dtype").(*pickle.Object))
	if hasObjects {
		objects, err := rest.Load()
		o.Args = pickle.Tuple{objects}
		return err
	}
	start := rest.Offset
	if state.Get("numpy_array_alignment_bytes") != nil {
		var padding [1]byte
		if _, err := rest.File.ReadAt(padding[:], start); err != nil {
			return array.Damaged(err)
		}
		start += 1 + int64(padding[0])
	}
	cells, err := view.Shape.Cells()
	if err != nil {
		return err
	}
	if left := rest.File.Size() - start; left < 0 || cellSize < 0 || cellSize > left/int64(max(cells, 1)) && cells > 0 {
		return array.Invalid("the file is cut short or damaged: %s of shape %v reaches past its end", view.DType, view.Shape)
	}
	if order, _ := state.Get("order").(string); order == "F" {
		view.Strides = array.ColumnMajor(view.Shape)
	}
	view.Storage = array.NewSection(rest.File, start, int64(cells)*cellSize)
	o.Args, rest.Offset = pickle.Tuple{view}, start+view.Storage.Size()
	return nil
}

// cellLayout returns the bytes in a cell of any NumPy type, and whether it refers to Python objects.
func cellLayout(dtype *pickle.Object) (size int64, hasObjects bool) {
	code, _ := dtype.Args.At(0).(string)
	state, _ := dtype.State.(pickle.Tuple) // version, byte order, subarray, names, fields, size, alignment, flags
	if size, _ = state.At(5).(int64); size < 0 && code != "" {
		size, _ = strconv.ParseInt(code[1:], 10, 64) // a type of fixed size has it in its code, as in f8
	}
	flags, _ := state.At(7).(int64)
	return size, flags&1 != 0
}
