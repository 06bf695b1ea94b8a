package operator

import "github.com/opcc/opcc/tensor"

// Input describes an input of an operator, for a plan that calls it.
type Input struct {
	Name     string
	Variadic bool
	class    string
}

// Signature returns the inputs and the names of the attributes that an operator has in its last version.
func (o *Operator) Signature() (inputs []Input, attributes []string) {
	for _, p := range inVersion(o.inputs, o.Until) {
		inputs = append(inputs, Input{p.name, p.variadic, p.class})
	}
	for _, p := range inVersion(o.attributes, o.Until) {
		attributes = append(attributes, p.name)
	}
	return inputs, attributes
}

// Takes reports whether the input may have an element type.
func (in Input) Takes(t tensor.Type) bool {
	class, isTensor := classes[in.class[0]]
	return !isTensor || class.has(t)
}

// SharesType reports whether two inputs must have the same element type.
func (in Input) SharesType(other Input) bool {
	_, isTensor := classes[in.class[0]]
	return isTensor && in.class == other.class && in.class != "L"
}
