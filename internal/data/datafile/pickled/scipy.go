package pickled

import (
	"cmp"
	"slices"
	"strings"

	"github.com/opcc/opcc/internal/data/datafile/array"
	"github.com/opcc/opcc/internal/data/pickle"
)

// sciPyMatrix lists one of SciPy's sparse matrices or arrays, and reports whether o is one.
func (w *walker) sciPyMatrix(o *pickle.Object) bool {
	class := classOf(o)
	form, kind, _ := strings.Cut(class.Name, "_")
	if !strings.HasPrefix(class.Module, "scipy.sparse") || kind != "matrix" && kind != "array" {
		return false
	}
	state, ok := o.State.(*pickle.Dict)
	switch {
	case form != "csr" && form != "csc" && form != "coo":
		refusal := array.Unsupported("it is a sparse matrix in SciPy's %.40q form; save the result of tocsr() instead", form)
		w.add(array.Unreadable(array.DType(class.Name), refusal), nil)
	case !ok:
		w.add(array.Entry{}, array.Invalid("the description of a sparse matrix is damaged"))
	case w.spend(len(state.Pairs)):
		w.add(w.sciPyEntry(form, state))
	}
	return true
}

func (w *walker) sciPyEntry(form string, state *pickle.Dict) (array.Entry, error) {
	shape, ok := sizes(state.Get("_shape"))
	if !ok || slices.ContainsFunc(shape, func(n int) bool { return n < 0 }) {
		return array.Entry{}, array.Invalid("the shape of a sparse matrix is damaged")
	}
	s := array.SparseView{Shape: shape, RowOffsets: form == "csr", ColOffsets: form == "csc"}
	var rows, cols any
	switch coords, _ := state.Get("coords").(pickle.Tuple); {
	case s.RowOffsets:
		rows, cols = state.Get("indptr"), state.Get("indices")
	case s.ColOffsets:
		rows, cols = state.Get("indices"), state.Get("indptr")
	case len(coords) > 0:
		rows, cols = coords[0], coords[len(coords)-1]
	default: // before SciPy 1.13
		rows, cols = state.Get("row"), state.Get("col")
	}
	var badRows, badCols, badValues error
	s.Rows, badRows = w.numpyView(rows)
	s.Cols, badCols = w.numpyView(cols)
	s.Values, badValues = w.numpyView(state.Get("data"))
	return s.Entry(""), cmp.Or(badRows, badCols, badValues)
}
