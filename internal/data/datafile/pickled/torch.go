package pickled

import (
	"cmp"
	"math"
	"slices"
	"strings"

	"github.com/opcc/opcc/internal/data/datafile/array"
	"github.com/opcc/opcc/internal/data/pickle"
)

// storage is a torch.Storage.
type storage struct {
	dtype     array.DType
	cellSize  int64 // 0 if the type is unknown
	first     int64 // the cell at which it starts in bytes; early versions saved views of storages
	bytes     array.Storage
	bigEndian bool
}

var storageTypes = [...]struct {
	class    string
	dtype    array.DType
	cellSize int64
}{
	{"Half", "float16", 2}, {"BFloat16", "bfloat16", 2}, {"Float", "float32", 4}, {"Double", "float64", 8},
	{"Char", "int8", 1}, {"Short", "int16", 2}, {"Int", "int32", 4}, {"Long", "int64", 8},
	{"Byte", "uint8", 1}, {"Untyped", "uint8", 1}, {"Bool", "bool", 1},
	{"ComplexFloat", "complex64", 8}, {"ComplexDouble", "complex128", 16},
	{"QInt8", "qint8", 1}, {"QUInt8", "quint8", 1}, {"QInt32", "qint32", 4},
}

// parseStorageID reads the persistent id ("storage", class, key, device, cells[, view]).
func parseStorageID(id any) (s *storage, key string, ok bool) {
	fields, _ := id.(pickle.Tuple)
	kind, _ := fields.At(0).(string)
	class, _ := fields.At(1).(pickle.Global)
	key, ok = fields.At(2).(string)
	s = &storage{dtype: "unknown"}
	for _, t := range storageTypes {
		if t.class == strings.TrimSuffix(class.Name, "Storage") {
			s.dtype, s.cellSize = t.dtype, t.cellSize
		}
	}
	view, _ := fields.At(5).(pickle.Tuple)
	s.first, _ = view.At(1).(int64)
	return s, key, ok && kind == "storage"
}

func (s *storage) whole() array.View {
	cells := s.bytes.Size() / max(s.cellSize, 1)
	return array.View{Storage: s.bytes, DType: s.dtype, BigEndian: s.bigEndian, Shape: array.Shape{int(min(cells, math.MaxInt))}}
}

// torchObject lists what one of PyTorch's constructors makes, and reports whether class is one.
func (w *walker) torchObject(class pickle.Global, o *pickle.Object) bool {
	if class.Module != "torch" && !strings.HasPrefix(class.Module, "torch.") {
		return false
	}
	switch class.Name {
	case "_rebuild_tensor", "_rebuild_tensor_v2", "_rebuild_tensor_v3", "_rebuild_qtensor":
		w.add(entryOf(w.tensor(o)))
	case "_rebuild_sparse_tensor":
		w.add(w.sparseTensor(o.Args))
	case "_rebuild_from_type", "_rebuild_from_type_v2": // a subclass, or a tensor with attributes
		args, _ := o.Args.At(2).(pickle.Tuple)
		w.child("", &pickle.Object{Class: o.Args.At(0), Args: args})
	case "_rebuild_parameter", "_rebuild_parameter_with_state", "Parameter",
		"_rebuild_device_tensor_from_cpu_tensor", "_rebuild_device_tensor_from_numpy", "_rebuild_xla_tensor",
		"build_tensorlist", "restore_type_tag":
		w.child("", o.Args.At(0))
	default:
		return false
	}
	return true
}

// tensor reads the arguments (storage, offset, shape, strides, requires_grad, hooks[, dtype][, metadata]).
func (w *walker) tensor(v any) (array.View, error) {
	damaged := func() (array.View, error) {
		return array.View{}, array.Invalid("the description of a tensor is damaged")
	}
	o, ok := v.(*pickle.Object)
	if !ok {
		return damaged()
	}
	s, err := w.storage(o.Args.At(0))
	if err != nil {
		return array.View{}, err
	}
	offset, hasOffset := o.Args.At(1).(int64)
	shape, hasShape := sizes(o.Args.At(2))
	strides, hasStrides := sizes(o.Args.At(3))
	if s == nil || !hasOffset || !hasShape || !hasStrides {
		return damaged()
	}
	if min(offset, s.first) < 0 || max(offset, s.first) > math.MaxInt64/32 {
		return array.View{}, array.Invalid("the offset %d is outside its storage", offset)
	}
	view := s.whole()
	if dtype, ok := o.Args.At(6).(pickle.Global); ok {
		view.DType = array.DType(dtype.Name)
	}
	if flags, ok := o.Args[len(o.Args)-1].(*pickle.Dict); ok && w.spend(len(flags.Pairs)) && flags.Get("neg") != nil {
		view.DType = "negated " + view.DType // its cells are stored with the other sign
	}
	view.Start, view.Shape, view.Strides = (s.first+offset)*int64(view.DType.Size()), shape, strides
	return view, nil
}

// storage returns a tensor's storage, or nil. pickle.dump, unlike torch.save, embeds each as a legacy file of its own.
func (w *walker) storage(v any) (*storage, error) {
	o, ok := v.(*pickle.Object)
	if ok && o.Is("torch.storage", "_load_from_bytes") {
		if _, done := w.decoded[o]; !done {
			loaded, err := w.embedded(o.Args.At(0))
			if err != nil {
				return nil, err
			}
			w.decoded[o] = loaded
		}
		v = w.decoded[o]
	}
	s, _ := v.(*storage)
	return s, nil
}

func (w *walker) embedded(v any) (any, error) {
	stored, err := w.bytes(v)
	if err != nil {
		return nil, err
	}
	file, ok := stored.(array.Section)
	if !ok {
		if file, err = array.InMemory(stored, w.limit); err != nil {
			return nil, err
		}
		w.limit = w.limit.Holding(file.Size())
	}
	loaded, size, err := loadStream(file, array.Limit{})
	w.spend(int(min(size, maxSteps)))
	return loaded, err
}

// sparseTensor reads (layout, (indices, values, shape)) for COO, or (layout, (offsets, indices, values, shape)).
func (w *walker) sparseTensor(args pickle.Tuple) (array.Entry, error) {
	layout, _ := args.At(0).(*pickle.Object)
	parts, _ := args.At(1).(pickle.Tuple)
	if layout == nil {
		return array.Entry{}, array.Invalid("the description of a sparse tensor is damaged")
	}
	name, _ := layout.Args.At(0).(string)
	if name == "torch.sparse_coo" {
		parts = pickle.Tuple{parts.At(0), parts.At(0), parts.At(1), parts.At(2)}
	}
	first, err1 := w.tensor(parts.At(0))
	second, err2 := w.tensor(parts.At(1))
	values, err3 := w.tensor(parts.At(2))
	shape, ok := sizes(parts.At(3))
	if err := cmp.Or(err1, err2, err3); err != nil || !ok || slices.ContainsFunc(shape, func(n int) bool { return n < 0 }) {
		return array.Entry{}, cmp.Or(err, array.Invalid("the shape of a sparse tensor is damaged"))
	}
	s := array.SparseView{Shape: shape, Rows: first, Cols: second, Values: values}
	switch {
	case name == "torch.sparse_csr":
		s.RowOffsets = true
	case name == "torch.sparse_csc":
		s.Rows, s.Cols, s.ColOffsets = second, first, true
	case len(first.Shape) == 2 && len(first.Strides) == 2 && first.Shape[0] == 2: // the rows, then the columns
		s.Rows.Shape, s.Rows.Strides = first.Shape[1:], first.Strides[1:]
		s.Cols = s.Rows
		s.Cols.Start += int64(first.Strides[0]) * int64(first.DType.Size())
	}
	return s.Entry(""), nil
}

// module lists a torch.nn.Module under the keys of its state_dict, and reports whether o is one.
func (w *walker) module(o *pickle.Object) bool {
	state, ok := o.State.(*pickle.Dict)
	if !ok || !w.spend(len(state.Pairs)) || state.Get("_modules") == nil || state.Get("_parameters") == nil {
		return false
	}
	w.child("", state.Get("_parameters"))
	if buffers, ok := state.Get("_buffers").(*pickle.Dict); ok {
		transient := map[string]bool{}
		if names, ok := state.Get("_non_persistent_buffers_set").(*pickle.List); ok && w.spend(len(names.Items)) {
			for i, name := range names.Items {
				transient[keyText(name, i)] = true
			}
		}
		for i, buffer := range buffers.Pairs {
			if name := keyText(buffer.Key, i); w.spend(1) && !transient[name] {
				w.child(name, buffer.Value)
			}
		}
	}
	w.child("", state.Get("_modules"))
	return true
}
