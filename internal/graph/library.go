package graph

// A Library node has these Picks for each result of its routine. Only a size that depends on the data is picked.
const (
	PickRows = iota
	PickCols
	PickValue
	PicksPerResult
)
