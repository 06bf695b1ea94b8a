package measure

import (
	"cmp"
	"fmt"
	"maps"
	"slices"

	"github.com/opcc/opcc/internal/data/scalar"
	"github.com/opcc/opcc/internal/ir/graph"
	"github.com/opcc/opcc/tensor"
)

// The lengths that a model's dynamic axes get.
const (
	defaultLength = 128
	defaultImage  = 224
)

// CompleteModel is [Complete] for a model, whose types do not say which sizes go together. It returns the first
// arguments that try accepts: a batch of one, with sequences of 128 and images of 224 x 224; then the same with empty
// caches; then with 1 for the sizes that the first input lacks, such as the batch of a state; then with 1 for all.
func CompleteModel(f *graph.Func, given []tensor.Tensor, try func([]tensor.Tensor) error) ([]tensor.Tensor, error) {
	if !slices.ContainsFunc(given, isMissing) {
		return given, nil
	}
	usual, emptyCaches, oneState, ones := map[string]int{}, map[string]int{}, map[string]int{}, map[string]int{}
	for i, name := range f.Sizes {
		if use := useOf(f, graph.Size{Node: f.Body.Params[i]}, given); !use.isGiven {
			usual[name], ones[name] = use.length(), 1
			emptyCaches[name], oneState[name] = scalar.Choose(use.isCache, 0, use.length()), scalar.Choose(use.inFirst, use.length(), 1)
		}
	}
	var first error
	for _, sizes := range slices.CompactFunc([]map[string]int{usual, emptyCaches, oneState, ones}, maps.Equal) {
		args := slices.Clone(given)
		err := Complete(f, args, sizes)
		if err == nil {
			err = try(args)
		}
		if err == nil {
			return args, nil
		}
		first = cmp.Or(first, err)
	}
	return nil, fmt.Errorf("%w\nThe inputs were made up; give the model's own with --in, or their sizes with --size", first)
}

func isMissing(arg tensor.Tensor) bool { return arg.Type() == tensor.Invalid }

// sizeUse is what the inputs that have a size suggest of it.
type sizeUse struct {
	isGiven bool // by an argument
	inFirst bool // the first input has it
	isBatch bool // it is the first of several axes, or the length of a table's columns
	isImage bool // it is one of two dynamic axes that are neighbours among four
	isCache bool // it is within inputs of floats alone, of rank 4 or more, as the past of a decoder is
}

func useOf(f *graph.Func, size graph.Size, given []tensor.Tensor) sizeUse {
	use, vectors := sizeUse{isCache: true}, 0
	for i, p := range f.Params {
		shape := p.Type.Shape()[:p.Rank()]
		axis := slices.Index(shape, size)
		if axis < 0 {
			continue
		}
		isDynamic := func(k int) bool { return k > 0 && k < len(shape) && !shape[k].Known() }
		if len(shape) == 1 {
			vectors++
		}
		use.isGiven = use.isGiven || !isMissing(given[i])
		use.inFirst = use.inFirst || i == 0
		use.isBatch = use.isBatch || axis == 0 && (len(shape) > 1 || vectors > 1)
		use.isImage = use.isImage || len(shape) == 4 && (isDynamic(axis-1) || isDynamic(axis+1))
		use.isCache = use.isCache && p.Elem().IsFloat() && len(shape) >= 4 && axis > 0
	}
	return use
}

func (use sizeUse) length() int {
	switch {
	case use.isBatch:
		return 1
	case use.isImage:
		return defaultImage
	}
	return defaultLength
}
