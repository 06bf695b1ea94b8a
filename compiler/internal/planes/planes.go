// Package planes is the pass that chooses the layout of images. It takes a graph in which each image is a row of a
// matrix. In the one that it returns, large images are tensors [images, channels, pixels] with a plane in each row. The
// memory is the same, but the rows of a kernel are then channels. So threads can divide one image, a value for each
// channel is a column that broadcasts, and a convolution shares its kernel with all the work on single planes after it:
// a bias, an activation, a residual, padding, pooling and a depthwise convolution.
//
// Small images stay as rows, since a whole network of them is one kernel that needs no call for each image.
package planes

import (
	"slices"

	"github.com/opcc/opcc/internal/ir/graph"
)

// The most cells in a small image, and the most multiplications in a small convolution of one. Less work than that is
// not worth dividing among threads.
const (
	smallCells           = 1 << 12
	smallMultiplications = 1 << 21
)

type pass struct {
	*graph.Builder
	// hasGradients says that the function has gradients of image operations. Those take rows, and share kernels with the
	// forward work.
	hasGradients bool
	uses         []int                // by old ID
	blocks       []*graph.Block       // by old ID
	planes       map[*graph.Node]bool // the new nodes that have a plane in each row
}

// Func returns a function with its large images as planes, or f itself if it has no images.
func Func(f *graph.Func) *graph.Func {
	p, images := pass{planes: map[*graph.Node]bool{}}, false
	f.Body.Walk(func(n *graph.Node) {
		images = images || n.Op.Has(graph.OnImages) || n.Spread() != nil
		p.hasGradients = p.hasGradients || n.Op == graph.ConvGradInput || n.Op == graph.ConvGradFilter || n.Op == graph.PoolGrad
	})
	if !images {
		return f
	}
	p.uses, p.blocks = f.Uses(), make([]*graph.Block, f.NumNodes)
	p.noteBlocks(f.Body)
	return graph.Rewrite(f, p.rule)
}

func (p *pass) noteBlocks(block *graph.Block) {
	for _, n := range block.Nodes {
		p.blocks[n.ID] = block
		for _, inner := range n.Blocks {
			p.noteBlocks(inner)
		}
	}
}

func (p *pass) rule(b *graph.Builder, old *graph.Node, args []*graph.Node) *graph.Node {
	p.Builder = b
	var n *graph.Node
	switch now := (&graph.Node{Args: args}); {
	case old.Op == graph.Conv:
		n = p.conv(old, now.Window())
	case old.Op == graph.Pad && isTensor(args[0]):
		n = p.pad(old, p.axesOf(args[0], now.Padding().Channels))
	case old.Op == graph.Pool && isTensor(args[0]):
		w := now.Window()
		n = b.Pool(old.Reducer, p.operand(old, p.axesOf(args[0], w.Channels), b.Volume(w.Sizes)), p.single(w))
	case isCellwise(old):
		if shape := p.shapeFor(old, args); shape != nil {
			n = p.cell(old, shape)
		}
	}
	if n == nil {
		return nil
	}
	p.planes[n] = true
	return b.Reshape(n, b.NewType(old.Type).Shape()...)
}

// isTensor reports whether a matrix of images is a reshaped tensor. Its kernel ends there, so rows would gain nothing.
func isTensor(n *graph.Node) bool { return n.Op == graph.Reshape && n.Args[0].Type.IsBatched() }

// planesOf returns the planes that a new node is, or is a reshape of, or else nil.
func (p *pass) planesOf(n *graph.Node) *graph.Node {
	x := n
	if n.Op == graph.Reshape {
		x = n.Args[0]
	}
	if !p.planes[x] || x.Type.Shape()[0] != n.Type.Shape()[0] {
		return nil
	}
	return x
}

// axesOf returns the axes before the pixels for a new matrix of images: the images, and then one for the channels, or
// two if the matrix comes from a convolution with groups.
func (p *pass) axesOf(x, channels *graph.Node) []graph.Size {
	if from := p.planesOf(x); from != nil {
		if axes := from.Type.Shape()[:from.Type.Rank()-1]; p.Product(axes[1:]...) == graph.SizeOf(channels) {
			return axes
		}
	}
	return []graph.Size{x.Type.Rows, graph.SizeOf(channels)}
}

// single returns a window over one channel.
func (p *pass) single(w graph.Window) graph.Window {
	one := p.Int(1)
	w.Channels, w.Groups = one, graph.Groups{Count: one, Channels: one, Filters: one}
	return w
}

func with(axes []graph.Size, more ...graph.Size) []graph.Size { return slices.Concat(axes, more) }

// operand returns the images of an old node as planes.
func (p *pass) operand(old *graph.Node, axes []graph.Size, pixels *graph.Node) *graph.Node {
	return p.asPlanes(old, old.Args[0], with(axes, graph.SizeOf(pixels)))
}

// asPlanes returns an old node under a shape of planes. Work that only user needs is done again in that shape, so that no
// reshape comes between their kernels.
func (p *pass) asPlanes(user, old *graph.Node, shape []graph.Size) *graph.Node {
	if p.planesOf(p.New(old)) == nil && p.uses[old.ID] == 1 && p.blocks[old.ID] == p.blocks[user.ID] {
		pos, opcode := p.Pos, p.Opcode
		defer func() { p.Pos, p.Opcode = pos, opcode }()
		p.Pos, p.Opcode = old.Pos, old.Opcode
		switch axes := shape[:len(shape)-1]; {
		case old.Op == graph.Reshape && p.NewType(old.Args[0].Type).Shape()[0] == shape[0]:
			return p.asPlanes(old, old.Args[0], shape)
		case old.Op == graph.Pad && graph.SizeOf(p.New(old.Padding().Channels)) == p.Product(axes[1:]...):
			return p.Reshape(p.pad(old, axes), shape...)
		case isCellwise(old):
			if n := p.cell(old, shape); n != nil {
				return n
			}
		}
	}
	return p.Reshape(p.New(old), shape...)
}

func (p *pass) pad(old *graph.Node, axes []graph.Size) *graph.Node {
	f := old.Padding()
	for axis := range f.Sizes {
		f.Sizes[axis], f.Before[axis], f.After[axis] = p.New(f.Sizes[axis]), p.New(f.Before[axis]), p.New(f.After[axis])
	}
	f.Channels = p.Int(1)
	return p.Pad(p.operand(old, axes, p.Volume(f.Sizes)), p.New(old.Args[1]), f)
}

// staysRows reports whether images of so many cells, which a new node holds or gives rise to, are better left as rows.
func (p *pass) staysRows(x *graph.Node, cells graph.Size) bool {
	return !isTensor(x) && (p.hasGradients || cells.Known() && cells.N <= smallCells)
}

// conv returns a convolution as planes, or nil if it is to stay as it is.
func (p *pass) conv(old *graph.Node, w graph.Window) *graph.Node {
	x, filters, one := p.New(old.Args[0]), p.New(old.Args[1]), p.Int(1)
	groups, each, taps := graph.SizeOf(w.Groups.Count), graph.SizeOf(w.Groups.Filters), filters.Type.Cols
	pixels := p.Volume(w.Sizes)
	if groups != graph.One && w.Groups.Channels == one {
		axes := p.axesOf(x, w.Channels)
		x = p.operand(old, axes, pixels)
		if each != graph.One { // several filters read each plane
			x = p.Broadcast(p.Reshape(x, x.Type.Shape()[0], groups, graph.One, x.Type.Cols), axes[0], groups, each, x.Type.Cols)
			axes = []graph.Size{axes[0], groups, each}
		}
		return p.Depthwise(x, p.Reshape(filters, with(axes[1:], taps)...), p.single(w))
	}
	cells := p.NewType(old.Type).Cols
	if work := p.Product(cells, taps); p.staysRows(x, cells) && (p.hasGradients || work.Known() && work.N <= smallMultiplications) {
		return nil
	}
	axes := []graph.Size{x.Type.Rows}
	if groups != graph.One {
		axes, filters = append(axes, groups), p.Reshape(filters, groups, each, taps)
	}
	x = p.operand(old, append(axes, graph.SizeOf(w.Groups.Channels)), pixels)
	if w.Taps == p.Uniform(1) && w.Stride == p.Uniform(1) && pixels != one && x.Type.Rows == taps && filters.Op != graph.Transpose {
		return p.MatMul(filters, x) // the image is its own im2col matrix
	}
	w.Channels, w.Groups.Count = w.Groups.Channels, one
	if n := p.convBands(x, filters, w); n != nil {
		return n
	}
	return p.ConvPlanes(x, filters, w)
}
