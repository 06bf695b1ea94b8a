package onnxref

import (
	"slices"
)

func init() {
	define(map[string]func(*node) *Value{
		"Transpose": func(n *node) *Value {
			reversed := span(0, n.in[0].rank())
			slices.Reverse(reversed)
			return transpose(n.in[0], n.ints("perm", reversed))
		},
		"Expand": func(n *node) *Value {
			return generate(n.in[0].Type, broadcast(n.in[0].Shape, n.in[1].Ints()), n.in[0].stretched)
		},
		"Tile": func(n *node) *Value {
			x, times := n.in[0], n.in[1].Ints()
			need(len(times) == x.rank(), "the rank is wrong")
			shape := mapped(span(0, x.rank()), func(k int) int { return x.Shape[k] * times[k] })
			return x.moved(shape, func(k, i int) int { return i % x.Shape[k] })
		},
		"Concat": func(n *node) *Value { return concat(n.in, n.axis(0)) },
		"Slice":  slice, "Split": split, "Pad": pad, "Trilu": trilu,
		"DepthToSpace": depthToSpace, "SpaceToDepth": spaceToDepth,
	})
}

// moved returns the value whose index i along each axis k reads index from(k, i).
func (v *Value) moved(shape []int, from func(k, i int) int) *Value {
	return generate(v.Type, shape, func(at []int) cell {
		for k, i := range at {
			at[k] = from(k, i)
		}
		return v.at(at...)
	})
}

func transpose(x *Value, order []int) *Value {
	need(slices.Equal(slices.Sorted(slices.Values(order)), span(0, x.rank())), "the axes are no permutation")
	return generate(x.Type, mapped(order, func(k int) int { return x.Shape[k] }), func(at []int) cell {
		return x.at(mapped(span(0, x.rank()), func(k int) int { return at[slices.Index(order, k)] })...)
	})
}

func concat(parts []*Value, axis int) *Value {
	first, total := parts[0], 0
	for _, part := range parts {
		need(part.Type == first.Type && slices.Equal(with(part.Shape, axis, 0), with(first.Shape, axis, 0)), "the parts differ")
		total += part.Shape[axis]
	}
	return generate(first.Type, with(first.Shape, axis, total), func(at []int) cell {
		k := 0
		for ; at[axis] >= parts[k].Shape[axis]; k++ {
			at[axis] -= parts[k].Shape[axis]
		}
		return parts[k].at(at...)
	})
}

// part returns the cells at start, start+step and so on along an axis.
func (v *Value) part(axis, start, step, length int) *Value {
	return generate(v.Type, with(v.Shape, axis, length), func(at []int) cell {
		return v.at(with(at, axis, start+at[axis]*step)...)
	})
}

func slice(n *node) *Value {
	x, starts, ends := n.in[0], n.list("starts", 1, nil), n.list("ends", 2, nil)
	steps := n.list("steps", 4, ones(len(starts)))
	for k, axis := range withinAll(n.list("axes", 3, span(0, len(starts))), x.rank()) {
		size, step, length := x.Shape[axis], steps[k], 0
		start, end := clamp(starts[k], size, 0, size), clamp(ends[k], size, 0, size)
		if need(step != 0, "a step is 0"); step < 0 {
			start, end = clamp(starts[k], size, 0, size-1), clamp(ends[k], size, -1, size-1)
		}
		if step > 0 && end > start {
			length = (end-start-1)/step + 1
		} else if step < 0 && end < start {
			length = (end-start+1)/step + 1
		}
		x = x.part(axis, start, step, length)
	}
	return x
}

func split(n *node) *Value {
	x, axis, parts := n.in[0], n.axis(0), len(n.Output)
	size, lengths := x.Shape[axis], n.list("split", 1, nil)
	if lengths == nil {
		need(n.opset >= 18 || size%parts == 0, "the parts are not equal")
		each := (size + parts - 1) / parts
		lengths = append(slices.Repeat([]int{each}, parts-1), size-each*(parts-1))
	}
	start := 0
	results := mapped(lengths, func(length int) *Value {
		start += length
		return x.part(axis, start-length, 1, length)
	})
	need(start == size && len(results) == parts, "the parts do not fit")
	return n.also(results...)
}

func pad(n *node) *Value {
	x, pads, mode := n.in[0], n.list("pads", 1, nil), n.text("mode", "constant")
	fill := unknown(x.Type).like(n.float("value", 0))
	if n.input(2) != nil {
		fill = n.in[2].only()
	}
	axes := withinAll(n.list("axes", 3, span(0, x.rank())), x.rank())
	need(len(pads) == 2*len(axes), "the number of pads is wrong")
	for k, axis := range axes {
		before, after := pads[k], pads[len(axes)+k]
		cropped := x.part(axis, max(-before, 0), 1, x.Shape[axis]+min(before, 0)+min(after, 0))
		size := cropped.Shape[axis]
		need(mode == "constant" || size > 0 || max(before, after) <= 0, "there is nothing to repeat")
		x = generate(x.Type, with(x.Shape, axis, x.Shape[axis]+before+after), func(at []int) cell {
			switch i := at[axis] - max(before, 0); {
			case mode == "edge":
				at[axis] = min(max(i, 0), size-1)
			case mode == "wrap":
				at[axis] = (i%size + size) % size
			case mode == "reflect":
				period := max(2*size-2, 1)
				i = (i%period + period) % period
				at[axis] = min(i, period-i)
			case i < 0 || i >= size:
				return fill
			default:
				at[axis] = i
			}
			return cropped.at(at...)
		})
	}
	return x
}

func trilu(n *node) *Value {
	x, diagonal, upper := n.in[0], 0, n.int("upper", 1) != 0
	if need(x.rank() >= 2, "the rank is too low"); n.input(1) != nil {
		diagonal = n.in[1].only().int()
	}
	return generate(x.Type, x.Shape, func(at []int) cell {
		if above := at[len(at)-1] - at[len(at)-2]; above == diagonal || above > diagonal == upper {
			return x.at(at...)
		}
		return integer(x.Type, 0)
	})
}

func depthToSpace(n *node) *Value {
	x, b := n.in[0], n.int("blocksize", 0)
	need(x.rank() == 4 && x.Shape[1]%(b*b) == 0, "the blocks do not fit")
	batch, c, h, w := x.Shape[0], x.Shape[1]/(b*b), x.Shape[2], x.Shape[3]
	if n.text("mode", "DCR") == "DCR" {
		return transpose(x.reshaped(batch, b, b, c, h, w), []int{0, 3, 4, 1, 5, 2}).reshaped(batch, c, h*b, w*b)
	}
	return transpose(x.reshaped(batch, c, b, b, h, w), []int{0, 1, 4, 2, 5, 3}).reshaped(batch, c, h*b, w*b)
}

func spaceToDepth(n *node) *Value {
	x, b := n.in[0], n.int("blocksize", 0)
	need(x.rank() == 4 && x.Shape[2]%b == 0 && x.Shape[3]%b == 0, "the blocks do not fit")
	batch, c, h, w := x.Shape[0], x.Shape[1], x.Shape[2]/b, x.Shape[3]/b
	return transpose(x.reshaped(batch, c, h, b, w, b), []int{0, 3, 5, 1, 2, 4}).reshaped(batch, c*b*b, h, w)
}
