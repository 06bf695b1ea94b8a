package explain

import (
	"fmt"
	"slices"
	"unicode/utf8"

	"github.com/opcc/opcc/internal/ir/fused"
	"github.com/opcc/opcc/internal/ir/graph"
)

// The measures of a drawing, in pixels. They agree with page.css.
const (
	charWidth  = 7
	textHeight = 15
	pillHeight = 22
	layerPitch = 40
	gap        = 12
	boxWidth   = 400
	lane       = 36 // beside the boxes, for the edges between them
	longestRow = (boxWidth - 2*gap) / charWidth
)

// drawing is the graph of one function, laid out downwards: a box for each step, and layers of nodes within it.
type drawing struct {
	Title         string
	Width, Height int
	Boxes         []box
	Edges         []edge
	Pills         []*nodeShape
	Captions      []caption

	*namer
	stored map[*graph.Node]*nodeShape // the values that earlier boxes have made
}

type box struct {
	Y, Width, Height int
	Kernel           bool
}

// nodeShape is a node, or a box's copy of a value from outside it.
type nodeShape struct {
	X, Y, Width int
	Label, Hint string
	Line        int
	Class       string
}

type edge struct {
	Path string
	Cut  bool // the value goes through memory
}

type caption struct {
	X, Y        int
	Text, Class string
}

func draw(f *fused.Func) *drawing {
	d := &drawing{Title: f.Name, Width: boxWidth + lane, Height: 1, namer: newNamer(f), stored: map[*graph.Node]*nodeShape{}}
	d.block(f.Body)
	return d
}

func (d *drawing) block(b *graph.Block) {
	for _, step := range d.f.Steps[b] {
		switch n := step.Node; {
		case step.Group != nil:
			d.kernel(Kernel{d.f, step.Group})
		case n.Op == graph.Library:
			pills := d.box("library call, "+place(n.Pos), []*graph.Node{n}, nil)
			d.stored[n] = pills[n]
		case n.Op.IsControl():
			for i, inner := range n.Blocks {
				d.caption([]string{operation(n), "else"}[i]+", "+place(n.Pos), "control")
				d.Height += gap
				d.block(inner)
			}
			d.caption("end of "+operation(n), "control")
			d.Height += gap
		}
	}
}

func (d *drawing) kernel(k Kernel) {
	var reasons []string
	for _, o := range k.stores() {
		reasons = append(reasons, fmt.Sprintf("stores %s, because %s", d.name(o.Node), o.Why))
	}
	pills := d.box(k.heading(), k.wholeNodes(), reasons)
	d.Boxes[len(d.Boxes)-1].Kernel = true
	for _, o := range k.stores() {
		pills[o.Node].Class, d.stored[o.Node] = "stored", pills[o.Node]
	}
}

// box draws nodes with their inputs, between a title and some notes.
func (d *drawing) box(title string, nodes []*graph.Node, notes []string) map[*graph.Node]*nodeShape {
	top, pills := d.Height, map[*graph.Node]*nodeShape{}
	d.Height += gap / 2
	d.caption(title, "title")
	d.Height += gap
	for _, n := range nodes {
		pills[n] = d.nodeShape(n, true)
	}
	for _, layer := range layers(nodes) {
		d.layer(layer, pills)
	}
	for _, n := range nodes {
		for _, arg := range drawnArgs(n) {
			d.Edges = append(d.Edges, edge{Path: innerEdge(pills[arg], pills[n])})
		}
	}
	d.Height -= gap / 2
	for _, note := range notes {
		d.caption(note, "why")
	}
	d.Boxes = append(d.Boxes, box{Y: top, Width: boxWidth, Height: d.Height + gap - top})
	d.Height += 3 * gap
	return pills
}

// caption writes a text, on as many lines as it needs.
func (d *drawing) caption(text, class string) {
	for rest := []rune(text); len(rest) > 0; {
		end := min(len(rest), longestRow)
		for at := end; end < len(rest) && at > 0; at-- {
			if rest[at-1] == ' ' {
				end = at
				break
			}
		}
		d.Height += textHeight
		d.Captions, rest = append(d.Captions, caption{gap, d.Height, string(rest[:end]), class}), rest[end:]
	}
}

// layers puts each node below its arguments, and each input just above its first user.
func layers(nodes []*graph.Node) (layers [][]*graph.Node) {
	depth := map[*graph.Node]int{}
	place := func(n *graph.Node, at int) {
		for len(layers) <= at {
			layers = append(layers, nil)
		}
		depth[n], layers[at] = at, append(layers[at], n)
	}
	for _, n := range nodes {
		at := 1
		for _, arg := range drawnArgs(n) {
			at = max(at, depth[arg]+1)
		}
		for _, arg := range drawnArgs(n) {
			if _, placed := depth[arg]; !placed {
				place(arg, at-1)
			}
		}
		place(n, at)
	}
	return layers
}

// layer centres the shapes of some nodes on as many rows as they need. A node that has no shape yet is an input.
func (d *drawing) layer(nodes []*graph.Node, pills map[*graph.Node]*nodeShape) {
	for _, n := range nodes {
		if pills[n] == nil {
			pills[n] = d.nodeShape(n, false)
		}
	}
	for len(nodes) > 0 {
		count, width := 1, pills[nodes[0]].Width
		for ; count < len(nodes) && width+pills[nodes[count]].Width+3*gap <= boxWidth; count++ {
			width += gap + pills[nodes[count]].Width
		}
		x := (boxWidth - width) / 2
		for _, n := range nodes[:count] {
			p := pills[n]
			p.X, p.Y, x = x, d.Height, x+p.Width+gap
			d.Pills = append(d.Pills, p)
			if from := d.origin(n); from != nil && p.Class == "input" {
				d.Edges = append(d.Edges, edge{crossEdge(from, p), true})
			}
		}
		nodes, d.Height = nodes[count:], d.Height+layerPitch
	}
}

func (d *drawing) nodeShape(n *graph.Node, member bool) *nodeShape {
	const longestLabel = 32
	p := &nodeShape{Label: d.name(n), Hint: d.value(n), Line: int(n.Pos.Line), Class: "input"}
	switch {
	case member && n.Name != "":
		p.Label, p.Class = d.name(n)+" = "+operation(n), "node"
	case member:
		p.Label, p.Class = operation(n), "node"
	case n.Op == graph.Const && n.Type.IsScalar():
		p.Label, p.Line = n.Value.Text(), 0
	}
	if member && n.Opcode != "" {
		p.Hint += ", from " + n.Opcode
	}
	if label := []rune(p.Label); len(label) > longestLabel { // a model's names differ at their ends
		p.Label = "…" + string(label[len(label)-longestLabel+1:])
	}
	p.Width = utf8.RuneCountInString(p.Label)*charWidth + gap
	return p
}

// innerEdge returns the curve between two nodes of a box. One that skips layers bows to the left, around them.
func innerEdge(from, to *nodeShape) string {
	x0, y0, x1, y1 := from.X+from.Width/2, from.Y+pillHeight, to.X+to.Width/2, to.Y
	if skipped := (y1 - y0) / layerPitch; skipped > 0 {
		side := max(min(from.X, to.X)-min(40+10*skipped, 110), 0)
		return fmt.Sprintf("M%d %dC%d %d %d %d %d %d", from.X, y0-pillHeight/2, side, y0, side, y1, to.X, y1+pillHeight/2)
	}
	return fmt.Sprintf("M%d %dL%d %d", x0, y0, x1, y1)
}

// crossEdge returns the path from a stored value to its copy in a later box, along one of the tracks in the lane.
func crossEdge(from, to *nodeShape) string {
	const tracks, turn = 7, 6
	track := boxWidth + turn + (from.Y/layerPitch+from.X)%tracks*(lane-2*turn)/(tracks-1)
	return fmt.Sprintf("M%d %dv%dH%dV%dH%dv%d", from.X+from.Width/2, from.Y+pillHeight, turn, track, to.Y-turn, to.X+to.Width/2, turn)
}

// drawnArgs leaves out the integers that describe a window or a range of columns.
func drawnArgs(n *graph.Node) []*graph.Node {
	if !n.Op.IsRowwise() {
		return n.Args
	}
	return slices.DeleteFunc(slices.Clone(n.Args), func(arg *graph.Node) bool {
		return !arg.Type.IsFloat() && (arg.Type.IsScalar() || !arg.Type.FitsKernels())
	})
}

// origin returns the drawn node that stores a value, or the matrix that it is read from in place.
func (d *drawing) origin(n *graph.Node) *nodeShape {
	if d.stored[n] == nil && (n.Op == graph.Transpose || n.Op == graph.Reshape || n.Op == graph.View || n.Op == graph.Extract) {
		return d.origin(n.Args[0])
	}
	return d.stored[n]
}
