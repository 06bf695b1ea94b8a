// Package operator is the table of ONNX's operators. An operator is one row, with a definition over the arrays of
// package ndarray. It has several rows where a version changes its meaning.
package operator

import (
	"cmp"
	"slices"
	"sync"

	"github.com/opcc/opcc/internal/front/ndarray"
)

// The types that definitions work with.
type (
	array   = ndarray.Array
	integer = ndarray.Int
)

// row is an operator as the tables spell it. It holds from its version until the next row of that name.
//
// The inputs are in order, each as name:class. A ? after the name makes it optional, and ... repeats it. The classes
// are in [classes]. Inputs of one class have the same element type, unless digits after it tell them apart. An attribute
// that must be given ends in !. Either may end in @first- or @-last, for the versions that have it.
type row struct {
	name       string
	since      int
	inputs     string
	attributes string
	// define returns the first output, and gives any others to [Call.Output].
	define func(*Call) array
}

// Domain is a set of operators, with the versions of it that are supported.
type Domain struct {
	Name        string
	First, Last int
}

// domains lists the tables.
func domains() map[Domain][][]row {
	return map[Domain][][]row{
		{"", 1, 26}: {
			arithmetic, functions, activations, constants, shapes, indexing, reductions, images, normalisations,
			control, sequences,
			bitwise, selection, scatters, random, signals, text, resizing, sampling,
			recurrent, transformers, einsum, losses, quantisation,
		},
		{"com.microsoft", 1, 1}: {microsoftLayers, microsoftAttention, microsoftQuantisation, microsoftQLinear, pipelines},
		{"ai.onnx.ml", 1, 5}:    {features, encoders, estimators, supportVectors, ensembles},
	}
}

// Operator is one meaning of an operator.
type Operator struct {
	Domain, Name string // the default domain is ""
	Since, Until int    // the first and the last version of the domain

	inputs, attributes []parameter
	define             func(*Call) array
}

// All returns the operators, in the order of their domains, names and versions. The caller must not change them.
var All = sync.OnceValue(func() []*Operator {
	var all []*Operator
	for domain, tables := range domains() {
		for _, r := range slices.Concat(tables...) {
			all = append(all, &Operator{
				Domain: domain.Name, Name: r.name, Since: max(r.since, domain.First), Until: domain.Last,
				inputs: parseParameters(r.inputs), attributes: parseParameters(r.attributes), define: r.define,
			})
		}
	}
	slices.SortFunc(all, func(a, b *Operator) int { return cmp.Or(a.compare(b.Domain, b.Name), a.Since-b.Since) })
	for i, o := range all[1:] {
		if o.compare(all[i].Domain, all[i].Name) == 0 {
			all[i].Until = o.Since - 1
		}
	}
	return all
})

func (o *Operator) compare(domain, name string) int {
	return cmp.Or(cmp.Compare(o.Domain, domain), cmp.Compare(o.Name, name))
}

// Versions returns the meanings of an operator, oldest first, or none if it is not supported.
func Versions(domain, name string) []*Operator {
	all := All()
	first, _ := slices.BinarySearchFunc(all, name, func(o *Operator, name string) int { return o.compare(domain, name) })
	end := first
	for end < len(all) && all[end].compare(domain, name) == 0 {
		end++
	}
	return all[first:end]
}

// Lookup returns what an operator means in a version of its domain, or nil.
func Lookup(domain, name string, version int) *Operator {
	for _, o := range Versions(domain, name) {
		if o.Since <= version && version <= o.Until {
			return o
		}
	}
	return nil
}
