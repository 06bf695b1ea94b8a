// Package source holds source files and positions in them, which every IR carries, and makes errors that point at them.
package source

import (
	"fmt"
	"path"
	"strings"

	"github.com/opcc/opcc/status"
)

// File is the text of a plan or a script, or a listing of a model with a line for each input, node and output.
type File struct {
	Name string
	Text string
	// Nodes, in a model, says what each line lists.
	Nodes []Node
}

// NodesFile is the file of a generated package that lists a model's nodes, line for line. Its kernels' positions are in it.
const NodesFile = "nodes.txt"

// Node names a part of a model. Both names are the model's own, and may hold any character.
type Node struct {
	Operator string // such as "Conv"; or "input", "initializer" or "output"
	Name     string // of the node, or else of its first output
}

func (n Node) String() string { return fmt.Sprintf("%s %q", n.Operator, n.Name) }

// BaseName returns a file's name without its folder. It accepts both separators, so that output is the same on every host.
func BaseName(name string) string { return path.Base(strings.ReplaceAll(name, `\`, "/")) }

// Line returns the text of line n, counted from 1, without its line ending.
func (f *File) Line(n int) string {
	for line := range strings.Lines(f.Text) {
		if n--; n == 0 {
			return strings.TrimRight(line, "\r\n")
		}
	}
	return ""
}

// Pos is a position in a file. The zero Pos means that it is unknown.
type Pos struct {
	File         *File
	Line, Column int32 // from 1; a column counts characters
	// Inlined, at a plan's call of a model, is the part of that model.
	Inlined *Node
}

// InListing reports whether the line is one of a model's listing, rather than of a plan or a script.
func (p Pos) InListing() bool {
	return p.File != nil && p.Line >= 1 && int(p.Line) <= len(p.File.Nodes)
}

// Node returns the part of a model that p is in. It reports false if there is none.
func (p Pos) Node() (Node, bool) {
	switch {
	case p.Inlined != nil:
		return *p.Inlined, true
	case p.InListing():
		return p.File.Nodes[p.Line-1], true
	}
	return Node{}, false
}

func (p Pos) String() string {
	if p.File == nil {
		return "-"
	}
	return p.Within(p.File.Name)
}

// Within is [Pos.String] with another name for the file.
func (p Pos) Within(file string) string {
	if !p.InListing() {
		file += fmt.Sprintf(":%d:%d", p.Line, p.Column)
	}
	if node, ok := p.Node(); ok {
		return file + ": " + node.String()
	}
	return file
}

// Primitive returns the position as the location of an error, with the opcode that failed, if any.
func (p Pos) Primitive(opcode string) *status.Primitive {
	if p.File == nil {
		return &status.Primitive{Opcode: opcode}
	}
	at := &status.Primitive{Opcode: opcode, File: p.File.Name, Line: int(p.Line)}
	if node, ok := p.Node(); ok {
		at.Opcode, at.Node = node.Operator, node.Name
	}
	if !p.InListing() {
		at.Column, at.Source = int(p.Column), p.File.Line(at.Line)
	}
	return at
}

// Errorf returns an error that points at p.
func (p Pos) Errorf(code status.Status, format string, args ...any) *status.Error {
	err := status.Errorf(code, format, args...)
	err.Primitive = p.Primitive("")
	return err
}
