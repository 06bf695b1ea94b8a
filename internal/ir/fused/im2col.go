package fused

import "github.com/opcc/opcc/internal/ir/graph"

// Im2colTile is the part of an image that a convolution unfolds at a time: the windows of Channels channels, for
// Lines lines of the result. It is a matrix with a row for each pixel of a window.
//
// The fields are integer scalars. Go code computes them, since it must size the scratch memory before the kernel runs.
type Im2colTile struct {
	Channels, Lines *graph.Node
	Rows, Stride    *graph.Node // of the matrix, in cells
}

// Args returns the arguments that a convolution takes after its window, once it has been given the tile.
func (t Im2colTile) Args() []*graph.Node { return []*graph.Node{t.Channels, t.Lines, t.Rows, t.Stride} }

// TileOf returns the tile that a convolution has been given.
func TileOf(n *graph.Node) Im2colTile {
	args := n.Args[len(n.Args)-len(Im2colTile{}.Args()):]
	return Im2colTile{args[0], args[1], args[2], args[3]}
}
