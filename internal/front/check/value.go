package check

import "github.com/opcc/opcc/internal/front/infer"

// value is what an expression gives. Without a node, it is a list that exists at compile time only, or unusable.
type value struct {
	infer.Value

	isList bool // the items are the entries of a list that the plan made
	items  []value
	label  string // the name of an argument
	errMsg string // why a variable cannot be used
}

func plainValue(v infer.Value) value { return value{Value: v} }

// operands returns values that are neither lists nor named arguments.
func (c *checker) operands(values ...value) []infer.Value {
	operands := make([]infer.Value, len(values))
	for i, v := range values {
		if v.Node == nil {
			c.Fail("%s needs a matrix, not a list", c.Subject())
		} else if v.label != "" {
			c.Fail("%s has no parameter %s", c.Subject(), v.label)
		}
		operands[i] = v.Value
	}
	return operands
}

// text returns the value of a constant string.
func (c *checker) text(v infer.Value) string {
	if !v.IsString() || !v.IsConst() {
		c.Fail("%s needs a constant string here, not %s", c.Subject(), v)
	}
	c.Spend(len(v.Node.Value.Text()) / bytesPerStep)
	return v.Node.Value.Text()
}
