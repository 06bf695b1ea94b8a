package fused

// Cost estimates the work of a sweep on one vector of cells, or of rows, in additions.
func (s *Stage) Cost() int {
	cost := 0
	for _, n := range s.Nodes {
		vectors := 1
		if s.Kind == NarrowSweep && !s.Finishes(n) {
			vectors = Width(n).N
		}
		cost += vectors * n.Op.Cost()
	}
	return cost
}

// LightCost is the highest cost at which a stage is still bound by memory bandwidth.
const LightCost = 12
