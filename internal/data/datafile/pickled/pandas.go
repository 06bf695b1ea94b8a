package pickled

import (
	"strings"

	"github.com/opcc/opcc/internal/data/datafile/array"
	"github.com/opcc/opcc/internal/data/pickle"
)

// dataFrame lists a pandas.DataFrame as what cannot be read, and reports whether o is one. The arrays inside it hold
// its columns as rows, grouped by type, so any of them would pass for the table and be wrong.
func (w *walker) dataFrame(o *pickle.Object) bool {
	class := classOf(o)
	if library, _, _ := strings.Cut(class.Module, "."); library != "pandas" || class.Name != "DataFrame" {
		return false
	}
	w.add(array.Unreadable("DataFrame", array.Unsupported("it is a pandas DataFrame; save the result of its to_numpy(), or use to_csv()")), nil)
	return true
}
