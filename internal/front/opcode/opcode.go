// Package opcode is the front end's table of opcodes, which defines each in terms of the graph's primitives.
// Package check expands those definitions, and "opcc ops" and the manual list the rows.
//
// A row's code is its parameters and its definition, as in "x, y=None => s = x * x; s + 1". The definition is in
// the plan language, and its last expression is the result, or a [list] of several. A default of None makes a
// parameter optional, and a last parameter such as "rest..." takes the remaining arguments as a list.
// Besides other opcodes, a definition may call the checker's intrinsics, whose names are in CamelCase: one for each
// primitive of package graph, and a few that choose at compile time, such as When and Variant.
//
// A row calls a Go routine by Routine(OPCODE(operands), results...). The routine of that opcode takes the operands in
// order, and each result is described by Like(x) or Result(type, rows, cols), with -1 for a size that depends on the data.
package opcode

import (
	"cmp"
	"maps"
	"regexp"
	"slices"
	"strings"
	"sync"
)

// Opcode is one row of the table.
type Opcode struct {
	Name     string
	Mnemonic string // empty for a built-in that SystemDS has no opcode for
	Family   string
	SameAs   string // the opcode that an alias stands for
	Doc      string

	spellings string // separated by spaces
	code      string
	support   Support
	parsed    *parsed
}

// Support says how far opcc implements an opcode.
type Support string

// The kinds of support.
const (
	Native  Support = "native"  // compiled
	Library Support = "library" // run by a Go routine
	Script  Support = "script"  // run by the interpreter of scripts, and not in a plan
	Alias   Support = "alias"   // another name for an opcode that works
	NoOp    Support = "no-op"   // accepted, and changes nothing
)

func native(name, mnemonic, spellings, code, doc string) Opcode {
	return Opcode{Name: name, Mnemonic: mnemonic, spellings: spellings, code: code, Doc: doc, support: Native}
}

func library(name, mnemonic, spellings, code, doc string) Opcode {
	return Opcode{Name: name, Mnemonic: mnemonic, spellings: spellings, code: code, Doc: doc, support: Library}
}

// inScripts returns a row that has parameters alone.
func inScripts(name, mnemonic, spellings, params, doc string) Opcode {
	return Opcode{Name: name, Mnemonic: mnemonic, spellings: spellings, code: params + " => AsWritten()", Doc: doc, support: Script}
}

func noOp(name, mnemonic, spellings, code, doc string) Opcode {
	return Opcode{Name: name, Mnemonic: mnemonic, spellings: spellings, code: code, Doc: doc, support: NoOp}
}

func alias(name, mnemonic, sameAs string) Opcode {
	return Opcode{Name: name, Mnemonic: mnemonic, SameAs: sameAs, support: Alias}
}

// Spellings returns the operators and function names that DML writes for the opcode.
func (o *Opcode) Spellings() []string { return strings.Fields(o.spellings) }

// Support returns how the opcode is implemented.
func (o *Opcode) Support() Support { return o.support }

// IsForScripts reports whether the opcode, or the one that it is another name for, works only in scripts.
func (o *Opcode) IsForScripts() bool { return Lookup(cmp.Or(o.SameAs, o.Name))[0].support == Script }

// Operands returns the parameter list for users. A parameter that may be left out, but has no default to show, is
// in square brackets.
func (o *Opcode) Operands() string { return hiddenDefault().ReplaceAllString(o.params(), "[$1]") }

var hiddenDefault = sync.OnceValue(func() *regexp.Regexp { return regexp.MustCompile(`([\w.]+)=(None|When\(.*\))`) })

func (o *Opcode) params() string {
	params, _, _ := strings.Cut(o.code, "=>")
	return strings.TrimSpace(params)
}

// families lists the table. Where opcodes share a spelling, a call means the first that takes its arguments.
var families = []struct {
	name string
	rows []Opcode
}{
	{"builtin", builtins},
	{"aggregate", aggregates},
	{"cell", cells},
	{"matmul", products},
	{"quaternary", quaternaries},
	{"cumulative", cumulatives},
	{"index", indexing},
	{"reorg", reorganising},
	{"generate", generators},
	{"dnn", layers},
	{"stats", statistics},
	{"linalg", linearAlgebra},
	{"signal", signals},
	{"control", controls},
	{"variable", variables},
	{"io", inputOutput},
	{"placement", placements},
	{"frame", frames},
	{"transform", transforms},
	{"compress", compression},
	{"service", services},
}

type index struct {
	rows   []*Opcode
	byName map[string][]*Opcode // by name and by spelling
}

var table = sync.OnceValue(func() index {
	t := index{byName: make(map[string][]*Opcode, 600)}
	for _, family := range families {
		definitions := make([]parsed, len(family.rows))
		for i := range family.rows {
			o := &family.rows[i]
			o.Family, o.parsed = family.name, &definitions[i]
			t.rows = append(t.rows, o)
			t.byName[o.Name] = t.rows[len(t.rows)-1 : len(t.rows) : len(t.rows)]
			for s := range strings.FieldsSeq(o.spellings) {
				t.byName[s] = append(t.byName[s], o)
			}
		}
	}
	for _, o := range t.rows {
		if o.support == Alias && o.Doc == "" {
			o.code, o.Doc = t.byName[o.SameAs][0].code, "Another name for "+o.SameAs+"."
		}
	}
	return t
})

// All returns SystemDS's opcodes, family by family.
func All() []*Opcode { return slices.Clone(table().rows[len(builtins):]) }

// Builtins returns the rows for the functions that have no opcode of their own in SystemDS.
func Builtins() []*Opcode { return slices.Clone(table().rows[:len(builtins)]) }

// Lookup returns the row that has the name, or those that have the spelling. The caller must not change the slice.
func Lookup(name string) []*Opcode { return table().byName[name] }

// Find is [Lookup] that also takes a mnemonic.
func Find(name string) []*Opcode {
	if found := Lookup(name); found != nil || name == "" {
		return found
	}
	return slices.DeleteFunc(All(), func(o *Opcode) bool { return o.Mnemonic != name })
}

// Names returns every name and spelling, in no order.
func Names() []string { return slices.Collect(maps.Keys(table().byName)) }
