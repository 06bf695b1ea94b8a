package codegen

// InPartsOf prints even short functions as long ones are, with so many statements to a part.
func InPartsOf(statements int) Option {
	return func(g *generator) { g.limits = limits{maxPart: statements} }
}
