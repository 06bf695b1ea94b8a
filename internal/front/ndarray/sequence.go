package ndarray

import (
	"slices"

	"github.com/opcc/opcc/internal/ir/graph"
	"github.com/opcc/opcc/status"
	"github.com/opcc/opcc/tensor"
)

// Sequence is a list of arrays with one element type. It costs nothing at run time while its length and the positions in
// it are known. Otherwise it is packed in two arrays, and its items must have one rank.
type Sequence struct {
	b     *Builder
	elem  tensor.Type
	items []Array

	cells Array // of all items that it has ever had, in a row; absent unless it is packed
	table Array // i64 with a row for each item: where its cells start, and its sizes
	rank  int   // of the packed items, or -1 while there have been none
}

// Sequence returns a list of arrays of elements t.
func (b *Builder) Sequence(t tensor.Type, items ...Array) *Sequence {
	for _, x := range items {
		b.Scalar(t, 0).Like(x)
	}
	return &Sequence{b: b, elem: t, items: items}
}

// Len returns the number of items.
func (s *Sequence) Len() Int {
	if s.cells.Exists() {
		return s.table.Dim(0)
	}
	return s.b.Int(len(s.items))
}

// Pack returns two arrays that hold the sequence, to pass it through control flow, and the rank of its items, which is
// -1 if it has had none.
func (s *Sequence) Pack() (cells, table Array, rank int) {
	if s.cells.Exists() {
		return s.cells, s.table, s.rank
	}
	packed := s.b.Unpack(s.b.Full(s.elem, 0, 0), s.b.Full(tensor.Int64, 0, 0, 1+graph.MaxRank), -1)
	for _, x := range s.items {
		packed = packed.Insert(packed.Len(), x)
	}
	return packed.Pack()
}

// Unpack is the inverse of [Sequence.Pack].
func (b *Builder) Unpack(cells, table Array, rank int) *Sequence {
	return &Sequence{b: b, elem: cells.elem, cells: cells, table: table, rank: rank}
}

// position checks one that may count back from the end, and that may be past the last item by some room.
func (s *Sequence) position(i Int, room int) Int {
	s.b.Require(i.AtLeast(s.Len().Neg()).And(i.Less(s.Len().Add(room))), "a sequence of %v has no position %v", s.Len(), i)
	return i.Less(0).Choose(i.Add(s.Len()), i)
}

// At returns an item.
func (s *Sequence) At(i Int) Array {
	i = s.position(i, 0)
	if k, known := i.Const(); known && !s.cells.Exists() {
		return s.items[k]
	}
	cells, table, rank := s.Pack()
	if rank < 0 {
		s.b.FailWith(status.Unimplemented, "a sequence is read before the rank of its items is known")
	}
	row := table.At(0, i).Ints("the sequence")
	return cells.Slice(0, row[0], s.b.Product(row[1:][:rank]...)).Reshape(row[1:][:rank])
}

// Insert returns the sequence with x at a position.
func (s *Sequence) Insert(i Int, x Array) *Sequence {
	b := s.b
	i = s.position(i, 1)
	if k, known := i.Const(); known && !s.cells.Exists() {
		b.Spend(len(s.items))
		return b.Sequence(s.elem, slices.Concat(s.items[:k], []Array{x}, s.items[k:])...)
	}
	cells, table, rank := s.Pack()
	if rank >= 0 && rank != x.rank {
		b.FailWith(status.Unimplemented, "a sequence that changes at run time cannot hold %v beside items of rank %v", x, rank)
	}
	row := b.Vector(b.Ints(cells.Count(), x.Shape(), make([]int, graph.MaxRank-x.rank))).Unsqueeze(0)
	return b.Unpack(Concat(0, cells, x.Flat()), Concat(0, table.Slice(0, 0, i), row, table.Crop(0, i, 0)), x.rank)
}

// Erase returns the sequence without an item.
func (s *Sequence) Erase(i Int) *Sequence {
	i = s.position(i, 0)
	if k, known := i.Const(); known && !s.cells.Exists() {
		s.b.Spend(len(s.items))
		return s.b.Sequence(s.elem, slices.Concat(s.items[:k], s.items[k+1:])...)
	}
	cells, table, rank := s.Pack()
	return s.b.Unpack(cells, Concat(0, table.Slice(0, 0, i), table.Crop(0, i.Add(1), 0)), rank)
}

// maxUnrolled is the most items that [Builder.Collect] builds one by one.
const maxUnrolled = 256

// Collect returns sequences of count items, of which a function gives one for each.
func (b *Builder) Collect(count Int, items func(i Int) []Array) []*Sequence {
	b.open() // a block that is thrown away, to learn the types
	samples := items(b.Size(b.g.Param(graph.Scalar(tensor.Int))))
	b.close()
	sequences := make([]*Sequence, len(samples))
	var packed []Array
	for k, x := range samples {
		sequences[k] = b.Sequence(x.elem)
		cells, table, _ := sequences[k].Pack()
		packed = append(packed, cells, table)
	}
	if n, known := count.Const(); known && n <= maxUnrolled {
		for i := range n {
			for k, x := range items(b.Int(i)) {
				sequences[k].items = append(sequences[k].items, x)
			}
		}
		return sequences
	}
	packed, _ = b.Loop(count, b.Bool(true), packed, func(i Int, carried []Array) (next Iteration) {
		for k, x := range items(i) {
			s := b.Unpack(carried[2*k], carried[2*k+1], x.rank)
			cells, table, _ := s.Insert(s.Len(), x).Pack()
			next.Carried = append(next.Carried, cells, table)
		}
		return next
	})
	for k, x := range samples {
		sequences[k] = b.Unpack(packed[2*k], packed[2*k+1], x.rank)
	}
	return sequences
}

// Concat joins the items along an axis, which is a new one if stack is set.
func (s *Sequence) Concat(axis int, stack bool) Array {
	b := s.b
	b.Require(s.Len().AtLeast(1), "the sequence is empty")
	item := func(i Int) Array {
		if stack {
			return s.At(i).Unsqueeze(axis)
		}
		return s.At(i)
	}
	if !s.cells.Exists() {
		parts := make([]Array, len(s.items))
		for i := range parts {
			parts[i] = item(b.Int(i))
		}
		return Concat(axis, parts...)
	}
	// With the axis in front, each item is appended in place.
	first := item(b.Int(0)).MoveAxis(axis, 0)
	rest := first.Shape()[1:]
	joined, _ := b.Loop(s.Len().Sub(1), b.Bool(true), []Array{first.Merge(1, first.rank)}, func(i Int, carried []Array) Iteration {
		x := item(i.Add(1)).MoveAxis(axis, 0)
		return Iteration{Carried: []Array{Concat(0, carried[0], x.Conform("each item", x.Dim(0), rest).Merge(1, x.rank))}}
	})
	return joined[0].Reshape(joined[0].Dim(0), rest).MoveAxis(0, axis)
}
