package graph

import (
	"cmp"
	"math"
	"slices"

	"github.com/opcc/opcc/internal/data/scalar"
)

// sizeAlgebra recognises equal integers, such as t*d - (t-1)*d and d, by their form as polynomials.
// Nodes are still computed as they were written, since multiplying out could overflow.
type sizeAlgebra struct {
	forms map[*Node]polynomial
	nodes map[polynomial]*Node
}

// A larger polynomial counts as a variable, which bounds the work for a node.
const (
	maxTerms  = 6
	maxDegree = 4
)

// polynomial is a sum of terms, in the order of their factors. The unused ones are zero.
type polynomial [maxTerms]term

type term struct {
	factors     [maxDegree]int32 // the ID of each variable plus 1, in falling order
	coefficient int
}

func (p *polynomial) terms() []term {
	if n := slices.Index(p[:], term{}); n >= 0 {
		return p[:n]
	}
	return p[:]
}

func (p *polynomial) constant() (int, bool) {
	return p[0].coefficient, p[0].factors[0] == 0 && p[1] == term{}
}

func (s *sizeAlgebra) record(n *Node, p polynomial) {
	s.forms[n], s.nodes[p] = p, n
}

// form returns the polynomial of an integer scalar.
func (s *sizeAlgebra) form(n *Node) polynomial {
	if s.forms == nil {
		s.forms, s.nodes = map[*Node]polynomial{}, map[polynomial]*Node{}
	}
	if n.Op == Const {
		return polynomial{{coefficient: n.Value.Int()}}
	}
	p, ok := s.forms[n]
	if !ok {
		p = polynomial{{factors: [maxDegree]int32{int32(n.ID) + 1}, coefficient: 1}}
		s.nodes[p] = n
	}
	return p
}

// difference returns x - y, if that is a constant.
func (s *sizeAlgebra) difference(x, y *Node) (int, bool) {
	if p, ok := s.apply(Sub, []*Node{x, y}); ok {
		return p.constant()
	}
	return 0, false
}

// apply returns the polynomial that op gives, if there is one within the limits.
func (s *sizeAlgebra) apply(op Op, args []*Node) (polynomial, bool) {
	if op != Add && op != Sub && op != Mul && op != Neg {
		return polynomial{}, false
	}
	x, y := s.form(args[0]), s.form(args[len(args)-1])
	terms := make([]term, 0, maxTerms*maxTerms)
	scale := polynomial{{coefficient: -1}}
	switch op {
	case Add:
		terms, scale[0].coefficient = append(terms, x.terms()...), 1
	case Sub:
		terms = append(terms, x.terms()...)
	case Mul:
		scale = x
	}
	for _, a := range scale.terms() {
		for _, b := range y.terms() {
			product, ok := a.times(b)
			if !ok {
				return polynomial{}, false
			}
			terms = append(terms, product)
		}
	}
	return collect(terms)
}

func (a term) times(b term) (term, bool) {
	var factors [2 * maxDegree]int32
	copy(factors[:], a.factors[:])
	copy(factors[maxDegree:], b.factors[:])
	slices.Sort(factors[:])
	slices.Reverse(factors[:])
	product := term{factors: [maxDegree]int32(factors[:]), coefficient: scalar.MulInts(a.coefficient, b.coefficient)}
	return product, factors[maxDegree] == 0 && !isSaturated(product.coefficient)
}

func isSaturated(v int) bool { return v == math.MaxInt || v == math.MinInt }

// collect adds up like terms.
func collect(terms []term) (p polynomial, ok bool) {
	slices.SortFunc(terms, func(a, b term) int {
		return cmp.Or(slices.Compare(a.factors[:], b.factors[:]), cmp.Compare(a.coefficient, b.coefficient))
	})
	n := 0
	for i, t := range terms {
		switch {
		case isSaturated(t.coefficient):
			return p, false
		case i+1 < len(terms) && terms[i+1].factors == t.factors:
			terms[i+1].coefficient = scalar.AddInts(terms[i+1].coefficient, t.coefficient)
		case t.coefficient == 0:
		case n == maxTerms:
			return p, false
		default:
			p[n] = t
			n++
		}
	}
	return p, true
}

// variable returns the node that a factor stands for.
func (s *sizeAlgebra) variable(factor int32) *Node {
	return s.nodes[polynomial{{factors: [maxDegree]int32{factor}, coefficient: 1}}]
}

// ProvesAtMost reports whether x <= y follows, for integers, from the variables that nonNegative holds for.
func (b *Builder) ProvesAtMost(x, y *Node, nonNegative func(variable *Node) bool) bool {
	slack, ok := b.sizes.apply(Sub, []*Node{y, x})
	return ok && !slices.ContainsFunc(slack.terms(), func(t term) bool {
		return t.coefficient < 0 || slices.ContainsFunc(t.factors[:], func(factor int32) bool {
			return factor != 0 && !nonNegative(b.sizes.variable(factor))
		})
	})
}

// ExactQuotient returns the integer q for which x = q * y whatever their variables are. It returns nil if it finds none,
// and looks only where y is one term.
func (b *Builder) ExactQuotient(x, y *Node) *Node {
	dividend, divisor := b.sizes.form(x), b.sizes.form(y)
	if len(divisor.terms()) != 1 {
		return nil
	}
	quotient, by := b.Int(0), divisor[0]
	for _, t := range dividend.terms() {
		factors := t.factors[:]
		for _, factor := range by.factors {
			if i := slices.Index(factors, factor); factor != 0 && i < 0 {
				return nil
			} else if factor != 0 {
				factors = slices.Delete(factors, i, i+1)
			}
		}
		if t.coefficient%by.coefficient != 0 {
			return nil
		}
		product := b.Int(scalar.DivInts(t.coefficient, by.coefficient))
		for _, factor := range factors {
			if factor != 0 {
				product = b.Cell(Mul, b.sizes.variable(factor), product)
			}
		}
		quotient = b.Cell(Add, product, quotient)
	}
	return quotient
}
