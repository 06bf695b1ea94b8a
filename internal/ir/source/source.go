// Package source holds source files and positions in them, which every IR carries, and makes errors that point at them.
package source

import (
	"fmt"
	"path"
	"strings"

	"github.com/opcc/opcc/status"
)

// File is the text of a plan or a script.
type File struct {
	Name string
	Text string
}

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
}

func (p Pos) String() string {
	if p.File == nil {
		return "-"
	}
	return fmt.Sprintf("%s:%d:%d", p.File.Name, p.Line, p.Column)
}

// Primitive returns the position as the location of an error, with the opcode that failed, if any.
func (p Pos) Primitive(opcode string) *status.Primitive {
	if p.File == nil {
		return &status.Primitive{Opcode: opcode}
	}
	line := int(p.Line)
	return &status.Primitive{Opcode: opcode, File: p.File.Name, Line: line, Column: int(p.Column), Source: p.File.Line(line)}
}

// Errorf returns an error that points at p.
func (p Pos) Errorf(code status.Status, format string, args ...any) *status.Error {
	err := status.Errorf(code, format, args...)
	err.Primitive = p.Primitive("")
	return err
}
