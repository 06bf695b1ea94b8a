package operator

import (
	"cmp"
	"math"
	"slices"
	"strings"

	"github.com/opcc/opcc/internal/front/ndarray"
	"github.com/opcc/opcc/tensor"
)

// encoders map categories to other values. A string is its code here, so they all compare numbers.
var encoders = []row{
	{"CategoryMapper", 1, "X:T", "cats_int64s! cats_strings! default_int64 default_string", func(c *Call) array {
		return c.mapNames(c.listAttr("cats_strings"), c.listAttr("cats_int64s"))
	}},
	{"LabelEncoder", 1, "X:T", "classes_strings default_int64 default_string", func(c *Call) array {
		names := c.stringsAttr("classes_strings")
		numbers := make([]int64, len(names))
		for i := range numbers {
			numbers[i] = int64(i)
		}
		return c.mapNames(ndarray.List(c.Builder, names), ndarray.List(c.Builder, numbers))
	}},
	{"LabelEncoder", 2, "X:T", "keys_floats keys_int64s keys_strings keys_tensor@4- values_floats values_int64s values_strings values_tensor@4- " +
		"default_float default_int64 default_string default_tensor@4-", func(c *Call) array {
		oneOf := func(prefix string) array {
			return c.oneListOf(prefix+"_floats", prefix+"_int64s", prefix+"_strings", prefix+"_tensor")
		}
		return c.mapKeys(oneOf("keys"), oneOf("values"), c.Version >= 4)
	}},
	{"OneHotEncoder", 1, "X:T", "cats_int64s cats_strings zeros", encodeOneHot},
}

// listAttr returns a list of any kind, or the cells of a tensor.
func (c *Call) listAttr(name string) (list array) {
	switch {
	case strings.HasSuffix(name, "_floats"):
		list = ndarray.List(c.Builder, c.floatsAttr(name))
	case strings.HasSuffix(name, "_strings"):
		list = ndarray.List(c.Builder, c.stringsAttr(name))
	case strings.HasSuffix(name, "_tensor"):
		list = c.Const(c.tensorAttr(name)).Flat()
	default:
		list = ndarray.List(c.Builder, c.int64sAttr(name))
	}
	count, _ := list.Count().Const()
	c.Spend(count)
	return list
}

// oneListOf is [Call.listAttr] for whichever of some attributes is given. An empty one gives way to any other.
func (c *Call) oneListOf(names ...string) (list array) {
	for _, name := range names {
		if !c.has(name) {
			continue
		}
		switch other := c.listAttr(name); {
		case !list.Exists() || list.Count().Is(0):
			list = other
		case !other.Count().Is(0):
			c.Fail("it can have only one of the attributes %v", strings.Join(names, ", "))
		}
	}
	if !list.Exists() {
		c.Fail("it needs one of the attributes %v", strings.Join(names, ", "))
	}
	return list
}

// mapNames maps strings to their numbers, or numbers to their strings.
func (c *Call) mapNames(names, numbers array) array {
	if c.in(0).Elem() == tensor.String {
		return c.mapKeys(names, numbers, true)
	}
	return c.mapKeys(numbers, names, true)
}

// mapKeys returns the value of each cell of the input, or the default. Of equal keys the first or the last one counts.
func (c *Call) mapKeys(keys, values array, last bool) array {
	c.Require(keys.Count().Equal(values.Count()), "it has %v keys, but %v values", keys.Count(), values.Count())
	var otherwise array
	switch t := values.Elem(); {
	case c.has("default_tensor"):
		otherwise = values.Like(c.listAttr("default_tensor").Item("the attribute default_tensor"))
	case t == tensor.String:
		otherwise = c.Const(tensor.Scalar(c.stringAttr("default_string", "_Unused")))
	case t.IsFloat():
		otherwise = c.Scalar(t, c.floatAttr("default_float", float32(math.Copysign(0, -1))))
	default:
		otherwise = c.exactIntAttr("default_int64", -1).Cast(t)
	}
	found, order := c.findKeys(c.in(0), keys, last)
	return ndarray.Concat(0, values, otherwise.Flat()).Take(0, order).Take(0, found)
}

// findKeys returns the position of each cell of x in a list of indices of the constant keys. That list ends with the
// number of keys, for a cell that is none of them.
func (c *Call) findKeys(x, keys array, last bool) (positions, order array) {
	if x.Elem() != keys.Elem() {
		c.Fail("the input is %v, but the keys are %v", x, keys.Elem())
	}
	cells, _ := keys.Constant()
	var sorted array
	if keys.Elem().IsFloat() {
		sorted, order = sortKeys(c, cells.Convert(tensor.Float64).Float64s(), last)
	} else {
		sorted, order = sortKeys(c, tensor.Cells[int64](cells.Convert(tensor.Int64)), last)
	}
	if x = x.As(ndarray.Stored(x.Elem())).Widened(); x.Elem() != tensor.Int32 && !x.Elem().IsFloat() {
		x = x.Cast(tensor.Int64)
	}
	return x.Map("FindKeys", tensor.Int32, sorted.Cast(x.Elem())), order
}

func sortKeys[T int64 | float64](c *Call, keys []T, last bool) (sorted, order array) {
	indices := make([]int64, len(keys))
	for i := range indices {
		indices[i] = int64(i)
	}
	if last {
		slices.Reverse(indices)
	}
	slices.SortStableFunc(indices, func(i, j int64) int { return cmp.Compare(keys[i], keys[j]) })
	cells := make([]T, len(keys))
	for i, index := range indices {
		cells[i] = keys[index]
	}
	return ndarray.List(c.Builder, cells), ndarray.List(c.Builder, append(indices, int64(len(keys))))
}

func encodeOneHot(c *Call) array {
	x, categories := c.in(0).Unsqueeze(-1), c.oneListOf("cats_int64s", "cats_strings")
	var hot array
	switch {
	case (x.Elem() == tensor.String) != (categories.Elem() == tensor.String):
		c.Fail("the input is %v, but the categories are %v", c.in(0), categories.Elem())
	case x.Elem() == tensor.String:
		hot = x.Equal(categories)
	case x.Elem().IsFloat():
		hot = x.Cast(tensor.Int64).Equal(categories).And(x.IsNaN().Not())
	default:
		hot = x.Cast(tensor.Int64).Equal(categories)
	}
	// Of equal categories, the last one counts.
	cells, _ := categories.Constant()
	keys, seen := tensor.Cells[int64](cells.Convert(tensor.Int64)), map[int64]bool{}
	counts := make([]bool, len(keys))
	for i, key := range slices.Backward(keys) {
		counts[i], seen[key] = !seen[key], true
	}
	if len(seen) < len(keys) {
		hot = hot.And(ndarray.List(c.Builder, counts))
	}
	if c.intAttr("zeros", 1) == 0 {
		c.Require(hot.Cast(tensor.Float32).Sum(-1).Equal(1).All(), "the input has an unknown category, and the attribute zeros is 0")
	}
	return hot.Cast(tensor.Float32)
}
