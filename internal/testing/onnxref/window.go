package onnxref

import (
	"math"
	"slices"
	"strings"

	"github.com/opcc/opcc/tensor"
)

func init() {
	global := func(f reducer) func(*node) *Value {
		return func(n *node) *Value { return reduce(n.in[0], span(2, n.in[0].rank()), f) }
	}
	define(map[string]func(*node) *Value{
		"Conv": conv, "ConvTranspose": convTranspose, "MaxPool": maxPool, "AveragePool": averagePool,
		"GlobalAveragePool": global(mean), "GlobalMaxPool": global(maximum),
	})
}

// window says how a kernel slides over the spatial axes of an image.
type window struct {
	kernel, strides, dilations []int
	before, after              []int // the padding
	out                        []int // the number of places
}

func (n *node) geometry(kernel []int) window {
	rank := len(kernel)
	need(rank > 0 && n.in[0].rank() == rank+2, "the rank is wrong")
	pads := n.ints("pads", make([]int, 2*rank))
	return window{kernel, n.ints("strides", ones(rank)), n.ints("dilations", ones(rank)), pads[:rank], pads[rank:], make([]int, rank)}
}

func (w window) extent(k int) int { return (w.kernel[k]-1)*w.dilations[k] + 1 }

// share divides the padding of an axis. The odd cell goes at the end for SAME_UPPER.
func (w window) share(k, total int, mode string) {
	if w.before[k] = total - total>>1; mode == "SAME_UPPER" {
		w.before[k] = total >> 1
	}
	w.after[k] = total - w.before[k]
}

func (n *node) window(kernel []int) window {
	w, mode := n.geometry(kernel), n.text("auto_pad", "NOTSET")
	for k, size := range n.in[0].Shape[2:] {
		stride := w.strides[k]
		if strings.HasPrefix(mode, "SAME") {
			w.share(k, max(((size+stride-1)/stride-1)*stride+w.extent(k)-size, 0), mode)
		}
		room := size + w.before[k] + w.after[k] - w.extent(k)
		need(room >= 0 && size > 0, "the kernel is larger than the image")
		w.out[k] = room/stride + 1
		if n.flag("ceil_mode") && mode == "NOTSET" && room%stride != 0 && w.out[k]*stride < size+w.before[k] {
			w.out[k]++
		}
	}
	return w
}

// source returns the place that a tap of the kernel reads for an output place.
func (w window) source(place, tap []int) []int {
	return mapped(span(0, len(tap)), func(k int) int { return place[k]*w.strides[k] + tap[k]*w.dilations[k] - w.before[k] })
}

func inside(at, shape []int) bool {
	for k, i := range at {
		if i < 0 || i >= shape[k] {
			return false
		}
	}
	return true
}

func (n *node) bias(channel int) []cell {
	if n.input(2) == nil {
		return nil
	}
	return []cell{n.in[2].at(channel)}
}

func conv(n *node) *Value {
	x, filters, groups := n.in[0], n.in[1], n.int("group", 1)
	w, depth := n.window(filters.Shape[2:]), filters.Shape[1]
	need(depth*groups == x.Shape[1] && filters.Shape[0]%groups == 0, "the channels do not fit")
	return generate(x.Type, slices.Concat(x.Shape[:1], filters.Shape[:1], w.out), func(at []int) cell {
		terms, group := n.bias(at[1]), at[1]/(filters.Shape[0]/groups)
		for tap := range indices(filters.Shape[1:]) {
			pixel := integer(x.Type, 0)
			if from := w.source(at[2:], tap[1:]); inside(from, x.Shape[2:]) {
				pixel = x.at(append([]int{at[0], group*depth + tap[0]}, from...)...)
			}
			terms = append(terms, mul(pixel, filters.at(slices.Concat(at[1:2], tap)...)))
		}
		return sum(x.Type, terms)
	})
}

func convTranspose(n *node) *Value {
	x, filters, groups := n.in[0], n.in[1], n.int("group", 1)
	w, mode := n.geometry(filters.Shape[2:]), n.text("auto_pad", "NOTSET")
	need(filters.Shape[0] == x.Shape[1] && x.Shape[1]%groups == 0, "the channels do not fit")
	for k, size := range x.Shape[2:] {
		full := w.strides[k]*(size-1) + n.ints("output_padding", make([]int, len(w.out)))[k] + w.extent(k)
		if wanted := n.ints("output_shape", nil); wanted != nil {
			w.share(k, full-wanted[k], mode)
		} else if strings.HasPrefix(mode, "SAME") {
			need(full >= size*w.strides[k], "the specification does not say where a negative padding goes")
			w.share(k, full-size*w.strides[k], mode)
		}
		w.out[k] = full - w.before[k] - w.after[k]
		need(size > 0 && w.out[k] > 0, "an image is empty")
	}
	out := &Value{Shape: slices.Concat([]int{x.Shape[0], filters.Shape[1] * groups}, w.out)}
	terms := make([][]cell, count(out.Shape))
	for at := range indices(x.Shape) {
		for tap := range indices(filters.Shape[1:]) {
			if to := w.source(at[2:], tap[1:]); inside(to, w.out) {
				k := out.offset(append([]int{at[0], at[1]/(x.Shape[1]/groups)*filters.Shape[1] + tap[0]}, to...))
				terms[k] = append(terms[k], mul(x.at(at...), filters.at(slices.Concat(at[1:2], tap)...)))
			}
		}
	}
	return generate(x.Type, out.Shape, func(at []int) cell { return sum(x.Type, append(n.bias(at[1]), terms[out.offset(at)]...)) })
}

// pool calls f for each window, with the indices of its cells and the number of its taps in the padding.
func (n *node) pool(typ tensor.Type, f func(cells []cell, at [][]int, padding int) cell) *Value {
	x, w := n.in[0], n.window(n.ints("kernel_shape", nil))
	return generate(typ, slices.Concat(x.Shape[:2], w.out), func(at []int) cell {
		var sources [][]int
		padding := 0
		for tap := range indices(w.kernel) {
			from := w.source(at[2:], tap)
			if inside(from, x.Shape[2:]) {
				sources = append(sources, slices.Concat(at[:2], from))
			} else if !slices.ContainsFunc(span(0, len(from)), func(k int) bool { return from[k] >= x.Shape[2+k]+w.after[k] }) {
				padding++
			}
		}
		if len(sources) == 0 {
			return unknown(typ)
		}
		return f(mapped(sources, func(at []int) cell { return x.at(at...) }), sources, padding)
	})
}

func averagePool(n *node) *Value {
	typ := n.in[0].Type
	return n.pool(typ, func(cells []cell, _ [][]int, padding int) cell {
		y := mean(typ, append(cells, slices.Repeat([]cell{integer(typ, 0)}, padding*n.int("count_include_pad", 0))...))
		return y.blurred(y.working(), 1, math.Abs(y.f))
	})
}

func maxPool(n *node) *Value {
	x := n.in[0]
	y := n.pool(x.Type, func(cells []cell, _ [][]int, _ int) cell { return maximum(x.Type, cells) })
	if len(n.Output) == 1 || n.flag("storage_order") {
		return y
	}
	return n.also(y,
		n.pool(tensor.Int64, func(cells []cell, at [][]int, _ int) cell {
			if first := ranked(cells, 0, true); !first.isUnknown() && finite(cells[first.int()].f) {
				return index(x.offset(at[first.int()]))
			}
			return unknown(tensor.Int64)
		}))
}
