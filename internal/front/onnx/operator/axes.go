package operator

import (
	"slices"

	"github.com/opcc/opcc/internal/front/ndarray"
)

// Axes may be inputs, which are known at run time alone. So the operators that take them make a choice for each axis,
// which costs nothing when they are constants.

// axisList is axes of some rank that have been checked, and count from 0.
type axisList struct {
	c    *Call
	rank int
	axes []integer
}

// axesOf checks axes, which may count back from the end. Nil stands for the first count axes.
func (c *Call) axesOf(list []integer, rank, count int) axisList {
	if list == nil {
		for axis := range min(count, rank+1) {
			list = append(list, c.Int(axis))
		}
	}
	c.Require(c.Bool(len(list) <= rank), "a tensor of rank %v does not have %v axes", rank, len(list))
	l := axisList{c: c, rank: rank}
	for _, given := range list {
		c.Require(given.AtLeast(-rank).And(given.Less(rank)), "a tensor of rank %v has no axis %v", rank, given)
		axis := given.Less(0).Choose(given.Add(rank), given)
		for _, earlier := range l.axes {
			c.Require(axis.Equal(earlier).Not(), "the axis %v is given twice", given)
		}
		l.axes = append(l.axes, axis)
	}
	return l
}

// has returns whether an axis is listed.
func (l axisList) has(axis int) ndarray.Bool {
	listed := l.c.Bool(false)
	for _, x := range l.axes {
		listed = listed.Or(x.Equal(axis))
	}
	return listed
}

// pick returns, of values that go with the axes, that for one axis, or otherwise if that is not listed.
func (l axisList) pick(name string, values []integer, axis int, otherwise any) integer {
	if len(values) != len(l.axes) {
		l.c.Fail("%v must have %v values, not %v", name, len(l.axes), len(values))
	}
	picked := l.c.Int(otherwise)
	for i, x := range l.axes {
		picked = x.Equal(axis).Choose(values[i], picked)
	}
	return picked
}

// known returns the axes, if all are constants.
func (l axisList) known() (axes []int, ok bool) {
	for _, x := range l.axes {
		axis, known := x.Const()
		if axes = append(axes, axis); !known {
			return nil, false
		}
	}
	return axes, true
}

// others returns, for each axis, its position among those that are not listed, or -1.
func (l axisList) others() []integer {
	positions, count := make([]integer, l.rank), l.c.Int(0)
	for axis := range positions {
		positions[axis], count = l.has(axis).Choose(-1, count), count.Add(l.has(axis).Choose(0, 1))
	}
	return positions
}

// squeeze drops the listed axes of x.
func (l axisList) squeeze(x array) array {
	if axes, known := l.known(); known {
		return x.Squeeze(axes...)
	}
	shape := slices.Repeat(l.c.Ints(1), l.rank-len(l.axes))
	for axis, position := range l.others() {
		l.c.Require(l.has(axis).Not().Or(x.Dim(axis).Equal(1)), "axis %v of %v must have the size 1", axis, x)
		for i := range shape {
			shape[i] = position.Equal(i).Choose(x.Dim(axis), shape[i])
		}
	}
	return x.Reshape(shape)
}

// unsqueeze gives x the listed axes.
func (l axisList) unsqueeze(x array) array {
	shape := slices.Repeat(l.c.Ints(1), l.rank)
	for axis, position := range l.others() {
		for i, size := range x.Shape() {
			shape[axis] = position.Equal(i).Choose(size, shape[axis])
		}
	}
	return x.Reshape(shape)
}

// each applies a function along every listed axis in turn.
func (l axisList) each(x array, f func(x array, axis int) array) array {
	for axis := range l.rank {
		x = x.When(l.has(axis), func(x array) array { return f(x, axis) })
	}
	return x
}

// boundary checks a position between the axes of x, which may be after the last.
func (c *Call) boundary(x array, axis int) int {
	if axis == x.Rank() {
		return axis
	}
	return x.Axis(axis)
}
