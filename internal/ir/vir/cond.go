package vir

// Cond is a comparison. On floating point only NotEqual holds for NaN.
type Cond uint8

// The comparisons.
const (
	Equal Cond = iota
	NotEqual
	Less
	GreaterEqual
	LessEqual
	Greater
)

var conds = [...]struct {
	symbol       string
	not, swapped Cond
}{
	Equal:        {"==", NotEqual, Equal},
	NotEqual:     {"!=", Equal, NotEqual},
	Less:         {"<", GreaterEqual, Greater},
	GreaterEqual: {">=", Less, LessEqual},
	LessEqual:    {"<=", Greater, GreaterEqual},
	Greater:      {">", LessEqual, Less},
}

// Not returns the opposite comparison of integers.
func (c Cond) Not() Cond { return conds[c].not }

// Swap returns the comparison that holds with the operands exchanged.
func (c Cond) Swap() Cond { return conds[c].swapped }

// Holds compares two integers.
func (c Cond) Holds(a, b int64) bool {
	return [...]bool{Equal: a == b, NotEqual: a != b, Less: a < b, GreaterEqual: a >= b, LessEqual: a <= b, Greater: a > b}[c]
}

func (c Cond) String() string { return conds[c].symbol }
