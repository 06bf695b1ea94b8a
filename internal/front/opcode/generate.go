package opcode

var generators = []Opcode{
	native("SEQUENCE", "seq", "seq", "from, to, incr=1 => Sequence(from, to, incr)",
		"A column of evenly spaced numbers, which is empty if incr leads away from the end."),
	native("STRINGINIT", "sinit", "matrix", "text, rows, cols => Parse(text, rows, cols)", "A matrix from the numbers in a constant string, in row order."),

	library("RANDOM", "rand", "rand Rand", `rows=1, cols=1, min=0, max=1, sparsity=1, pdf='uniform', seed=-1, lambda=1 =>
		When(Surely(min == max & sparsity == 1 & pdf == 'uniform' & lambda == 1), Untyped(Broadcast(min, rows, cols)),
			Routine(RANDOM(rows, cols, min, max, sparsity, pdf, seed, lambda), Result(0, rows, cols), effect=!Surely(seed != -1)))`,
		`Draws that are "uniform", "normal" or "poisson", each kept with the chance sparsity. A seed gives the same numbers on every machine.`),
	library("SAMPLE", "sample", "sample", `range, size, replace=FALSE, seed=None =>
		shifted = !IsBool(replace) & !Given(seed) & !Named(replace); start = When(Given(seed), seed, When(shifted, replace, -1));
		Routine(SAMPLE(range, size, When(shifted, FALSE, replace), start), Result(0, size, 1), effect=!Surely(start != -1))`,
		"Draws a column of whole numbers from 1 to range. replace may be left out before a seed."),
	library("TIME", "time", "time", " => Routine(TIME(), Result('int'), effect=TRUE)", "Reads a clock that counts nanoseconds."),
}
