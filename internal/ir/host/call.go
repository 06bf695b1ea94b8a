package host

import "github.com/opcc/opcc/internal/ir/graph"

// Output is one result of a routine. Any of its variables is nil if nothing needs it.
type Output struct {
	Value
	Slot Slot
	// NewRows and NewCols take the sizes that the routine chooses. The others are in Value already.
	NewRows, NewCols *Var
}

// NumOutputs returns the number of the routine's results, up to the last that is needed.
func (s *Call) NumOutputs() int {
	return (len(s.Results) + graph.ExtractsPerResult - 1) / graph.ExtractsPerResult
}

// Output returns the routine's result i.
func (s *Call) Output(i int) (o Output) {
	extracts := s.Results[i*graph.ExtractsPerResult:]
	if o.NewRows = extracts[graph.ExtractRows].Var; len(extracts) > graph.ExtractCols {
		o.NewCols = extracts[graph.ExtractCols].Var
	}
	if len(extracts) > graph.ExtractValue {
		o.Value, o.Slot = extracts[graph.ExtractValue], s.Slots[i*graph.ExtractsPerResult+graph.ExtractValue]
	}
	return o
}
