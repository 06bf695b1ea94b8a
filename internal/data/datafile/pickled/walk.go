package pickled

import (
	"cmp"
	"fmt"
	"strconv"

	"github.com/opcc/opcc/internal/data/datafile/array"
	"github.com/opcc/opcc/internal/data/pickle"
)

const (
	maxDepth   = 500
	maxNumbers = 1 << 12 // plain numbers that get a key
	// A value that is used twice is searched twice, as it has two keys. That could take exponential time, so a search gets
	// a number of steps for each byte of the pickle, within bounds. An array costs more, for the memory that it holds.
	stepsPerByte, minSteps, maxSteps = 16, 1 << 20, 1 << 26
	stepsPerArray                    = 64
	stepBytes                        = 16 // twice the memory that a step may hold, as the pickle takes the other half
)

// walker searches a pickle's value for arrays, and names each by the path to it.
type walker struct {
	entries []array.Entry
	limit   array.Limit
	key     []byte
	open    map[any]bool // the containers being searched, so that cycles end
	depth   int
	steps   int64 // left
	numbers int
	err     error
	// decoded holds the contents of calls that take time to decode, in case they are used again.
	decoded map[*pickle.Object]any
}

func newWalker(limit array.Limit) *walker {
	return &walker{limit: limit, open: map[any]bool{}, decoded: map[*pickle.Object]any{}}
}

func (w *walker) search(prefix string, root any, size int64) error {
	w.steps = minSteps + min(stepsPerByte*size, w.limit.Left()/stepBytes, maxSteps)
	w.child(prefix, root)
	return w.err
}

// spend takes steps from the budget, and reports whether the search goes on.
func (w *walker) spend(steps int) bool {
	if w.steps -= int64(steps); w.steps < 0 && w.err == nil {
		w.err = array.TooLarge("its values are too many, or refer to each other too often, to be listed")
	}
	w.err = cmp.Or(w.err, w.limit.Context.Err())
	return w.err == nil
}

// child searches v under the current key and name.
func (w *walker) child(name string, v any) {
	if !w.spend(1 + len(name)/stepsPerArray) {
		return
	}
	if w.depth > maxDepth {
		w.err = array.TooLarge("its values are nested deeper than the limit of %d", maxDepth)
		return
	}
	length := len(w.key)
	if length > 0 && name != "" {
		w.key = append(w.key, '.')
	}
	w.key, w.depth = append(w.key, name...), w.depth+1
	w.visit(v)
	w.key, w.depth = w.key[:length], w.depth-1
}

func (w *walker) visit(v any) {
	v = joblibArray(v)
	switch v.(type) {
	case *pickle.List, *pickle.Dict, *pickle.Object:
		if w.open[v] {
			return
		}
		w.open[v] = true
		defer delete(w.open, v)
	}
	switch v := v.(type) {
	case pickle.Tuple:
		w.items(v)
	case *pickle.List:
		w.items(v.Items)
	case *pickle.Dict:
		w.pairs(v.Pairs)
	case *pickle.Object:
		w.object(v)
	case namedNumber:
		if cells, ok := plainNumbers([]any{v.number}); ok {
			w.addNumber(array.Loaded(array.Array{Shape: array.Shape{}, Cells: cells}), nil)
		}
	case array.View:
		w.add(v.Entry(""))
	case *storage:
		w.add(v.whole().Entry(""))
	}
}

func (w *walker) items(items []any) {
	for i := 0; i < len(items) && w.err == nil; i++ {
		w.child(strconv.Itoa(i), items[i])
	}
}

// namedNumber is a number that is a value of a dict, such as a checkpoint's epoch.
type namedNumber struct{ number any }

func (w *walker) pairs(pairs []pickle.Pair) {
	for i := 0; i < len(pairs) && w.err == nil; i++ {
		v := pairs[i].Value
		switch v.(type) {
		case int64, float64:
			v = namedNumber{v}
		}
		w.child(keyText(pairs[i].Key, i), v)
	}
}

// keyText names an item of a dict by its key, or by its position if the key is not a short string or a number.
func keyText(key any, position int) string {
	switch key := key.(type) {
	case string:
		if len(key) <= pickle.MaxString {
			return key
		}
	case int64, float64, bool:
		return fmt.Sprint(key)
	}
	return "#" + strconv.Itoa(position)
}

func (w *walker) object(o *pickle.Object) {
	class, _ := o.Class.(pickle.Global)
	if w.torchObject(class, o) || w.numpyObject(class, o) || w.sciPyMatrix(o) || w.dataFrame(o) || w.module(o) {
		return
	}
	if class.Name == reconstructor {
		w.child("", o.Args.At(2)) // the contents, if the class derives from dict or list
	} else {
		w.items(o.Args)
	}
	w.items(o.Items)
	w.pairs(o.Pairs)
	if state, ok := o.State.(pickle.Tuple); ok && len(state) == 2 && isDict(state[1]) && (state[0] == nil || isDict(state[0])) {
		w.child("", state[0]) // the attributes, then those in __slots__
		w.child("", state[1])
	} else {
		w.child("", o.State)
	}
}

// reconstructor is the function by which protocols 0 and 1 make an instance, from its class, its base and its contents.
const reconstructor = "_reconstructor"

// classOf returns the class of an instance.
func classOf(o *pickle.Object) pickle.Global {
	class, _ := o.Class.(pickle.Global)
	if class.Name == reconstructor {
		class, _ = o.Args.At(0).(pickle.Global)
	}
	return class
}

func isDict(v any) bool {
	_, ok := v.(*pickle.Dict)
	return ok
}

// add lists an array under the current key.
func (w *walker) add(e array.Entry, err error) {
	if err != nil && len(w.key) > 0 {
		err = fmt.Errorf("%.200q: %w", w.key, err)
	}
	if w.err = cmp.Or(w.err, err); w.spend(stepsPerArray + len(w.key) + len(e.Shape)) {
		e.Key = string(w.key)
		w.entries = append(w.entries, e)
	}
}

// addNumber lets a number be read by its key, without listing it among the arrays.
func (w *walker) addNumber(e array.Entry, err error) {
	if w.numbers++; w.numbers <= maxNumbers {
		e.Unlisted = true
		w.add(e, err)
	}
}

// sizes converts a tuple of integers.
func sizes(v any) (array.Shape, bool) {
	if o, ok := v.(*pickle.Object); ok && o.Is("torch", "Size") {
		v = o.Args.At(0)
	}
	tuple, ok := v.(pickle.Tuple)
	shape := make(array.Shape, min(len(tuple), array.MaxRank+1))
	for i := range shape {
		n, isInt := tuple[i].(int64)
		shape[i], ok = int(n), ok && isInt && int64(int(n)) == n
	}
	return shape, ok
}
