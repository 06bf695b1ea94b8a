package compiler

import (
	"errors"
	"fmt"
	"slices"
	"unsafe"

	"github.com/opcc/opcc/internal/data/treetable"
	"github.com/opcc/opcc/internal/ir/graph"
	"github.com/opcc/opcc/internal/runtime/library"
	"github.com/opcc/opcc/tensor"
)

// checkRoutine returns an error unless a plan, which is not trusted, may call a routine of the library directly. A routine
// that leaves out Go's checks of bounds needs a case here.
func checkRoutine(routine string, args []*graph.Node, results int) error {
	switch {
	case library.Routines[routine] == nil || slices.Contains([]string{"PRINT", "PRINTF", "LOAD", "WRITE", "WRITE_STACK"}, routine):
		return fmt.Errorf("there is no routine %q to call", routine)
	case results > len(library.Results{}):
		return fmt.Errorf("a routine has at most %d results", len(library.Results{}))
	case routine == "WalkTrees" && !areSoundTrees(args):
		return errors.New("the tables of the trees must be constants, as opcc explain --ops prints them")
	}
	return nil
}

func areSoundTrees(args []*graph.Node) bool {
	isTable := func(i int, t tensor.Type) bool {
		return i < len(args) && args[i].Op == graph.Const && args[i].Type.Elem == t
	}
	if !isTable(1, tensor.Uint64) || !isTable(2, tensor.Uint32) || !isTable(3, tensor.Uint64) || args[2].Type.Cols.N != treetable.Columns {
		return false
	}
	keyColumns := len(args[3].Value.Bytes()) / int(unsafe.Sizeof(treetable.KeyColumn{}))
	return library.AreSoundTrees(tensor.Cells[uint64](args[1].Value), tensor.Cells[uint32](args[2].Value), keyColumns)
}
