package opcode

import "slices"

var statistics = []Opcode{
	native("CM", "cm", "moment centralMoment", `x, w, k=None =>
		order = When(Given(k), k, w); weights = When(Given(k), w, 1); total = When(Given(k), sum(w), length(x));
		Check(order == 2 | order == 3 | order == 4, 'the order of a moment is 2, 3 or 4, not %v', order);
		sum(weights * (x - sum(weights * x) / total)^order) / total`,
		"The central moment of order k, over the total weight. With two operands, the second is the order."),
	native("COV", "cov", "cov", `x, y, w=None =>
		z = Shaped(y, nrow(x), ncol(x)); weights = When(Given(w), w, 1); total = When(Given(w), sum(w), length(x));
		joint = sum(weights * (x - sum(weights * x) / total) * (z - sum(weights * z) / total));
		ifelse(total == 1 & !isNaN(joint), 0, joint / (total - 1))`,
		"The covariance of two columns, over the total weight less 1."),

	cumulativeDistribution("CDF", "cdf", "cdf", `The chance that a draw is at most target, or above it. dist is "normal", "exp", "chisq", "f" or "t".`),
	cumulativeDistribution("INVCDF", "invcdf", "icdf", "The inverse of CDF, for either tail."),
	library("GROUPEDAGG", "groupedagg", "aggregate groupedAggregate", `target, groups, fn='sum', weights=1, ngroups=-1, order='' =>
		X = When(Surely(nrow(target) == 1) & !IsCell(groups), t(target), target);
		Routine(GROUPEDAGG(X, groups, fn, weights, ngroups, order), Result(X, ngroups, ncol(X)))`,
		`A row for each numbered group of rows. fn is "sum", "count", "mean", "variance", "centralmoment", "min" or "max".`),
	alias("MAPGROUPEDAGG", "mapgroupedagg", "GROUPEDAGG"),
	library("CTABLE", "ctable", "table", `A, B, weights=1, odim1=-1, odim2=None, outputEmptyBlocks=TRUE =>
		shifted = !Given(odim2) & !Surely(odim1 == -1) & !Named(odim1); w = When(shifted, 1, weights);
		rows = When(shifted, weights, odim1); cols = When(Given(odim2), odim2, When(shifted, odim1, -1));
		Routine(CTABLE(A, B, w, rows, cols), Result(0, rows, cols))`,
		"Counts, or adds weights, at the pairs of indices in A and B. With four operands, the last two are the sizes."),
	library("CTABLEEXPAND", "ctableexpand", "", "y, w=1 => CTABLE(seq(1, nrow(y)), y, w, nrow(y), -1)",
		"Puts a weight in each row, at the column that a label gives."),
	library("QSORT", "qsort", "", "x, w=1 => Routine(QSORT(x, w), Result(x, -1, 2))", "The sorted values beside their weights. The zeros share one row."),
	library("QPICK", "qpick", "", `X, p=None, type='VALUEPICK' => P = When(Given(p), p, Variant(type, VALUEPICK=p, MEDIAN=0, IQM=0));
		When(IsCell(P), Routine(QPICK(X, P, type), Result(X)), Routine(QPICK(X, P, type), Result(X, nrow(P), ncol(P))))`,
		`Reads quantiles off the result of QSORT, without interpolation, or the "MEDIAN" or the "IQM".`),
	library("RCM", "rcm", "rowClassMeet", "A, B => Routine(RCM(A, B), Result([A, B], nrow(A), ncol(A)), Result([A, B], nrow(A), ncol(A)))",
		"[C, N]: groups the cells of each row by their pair of classes, and gives each its group's number and size."),
}

func cumulativeDistribution(name, mnemonic, spelling, doc string) Opcode {
	return library(name, mnemonic, spelling, `target, dist, mean=0, sd=1, rate=1, df=0, df1=0, df2=0, lower.tail=TRUE =>
		X = Unstacked(target); Restacked(Routine(`+name+`(X, dist, mean, sd, rate, df, df1, df2, lower.tail), Like(X / 1)), target)`, doc)
}

// distribution returns the two built-ins of one distribution, such as pnorm and qnorm.
func distribution(upper, lower, dist, params, passed string) []Opcode {
	code := func(name string) string {
		return "target, " + params + ", lower.tail=TRUE => " + name + "(target, '" + dist + "', " + passed + ", lower.tail=lower.tail)"
	}
	return []Opcode{
		library("P"+upper, "", "p"+lower, code("CDF"), `CDF with dist="`+dist+`".`),
		library("Q"+upper, "", "q"+lower, code("INVCDF"), `INVCDF with dist="`+dist+`".`),
	}
}

// statisticalBuiltins are the statistics that have no opcode of their own.
var statisticalBuiltins = slices.Concat(
	distribution("NORM", "norm", "normal", "mean=0, sd=1", "mean=mean, sd=sd"),
	distribution("EXP", "exp", "exp", "rate=1", "rate=rate"),
	distribution("CHISQ", "chisq", "chisq", "df", "df=df"),
	distribution("F", "f", "f", "df1, df2", "df1=df1, df2=df2"),
	distribution("T", "t", "t", "df", "df=df"),
	[]Opcode{
		library("QUANTILE", "", "quantile", "x, w=None, p=None => When(Given(w) & Given(p), QPICK(QSORT(x, w), p), QPICK(QSORT(x), When(Given(w), w, p)))",
			"The ceil(p * n)-th least of n values, for each p. With two operands, the second is p. Any NaN gives NaN."),
		library("MEDIAN", "", "median", "x, w=1 => QPICK(QSORT(x, w), 'MEDIAN')", "The middle value, or the mean of the middle two."),
		library("IQM", "", "interQuartileMean", "x, w=1 => QPICK(QSORT(x, w), 'IQM')", "The mean of the middle half of the values."),
		library("TOPK", "", "topk", "x, k => n = min(as.integer(k), length(x)); Routine(TOPK(Unstacked(x), k), Result(x, n, 1), Result(0, n, 1))",
			"[V, I]: the k largest cells, or all if there are fewer, falling, and their places. NaN comes last, and the earlier of a tie first."),
		library("ROWTOPK", "", "rowTopk", `X, k => n = min(as.integer(k), ncol(X)); R = Unstacked(X);
			[V, I] = Routine(ROWTOPK(R, k), Result(R, nrow(R), n), Result(0, nrow(R), n)); [Restacked(V, X), Restacked(I, X)]`, "[V, I]: TOPK of each row, as a row, with the columns as places."),
	},
)
