// Package library is the part of the runtime that implements, in Go, the opcodes that are not compiled to kernels:
// linear algebra, sorting, distributions, files and the like. [Run] gives a routine its operands and takes its results.
//
// The JIT imports it, and a generated package takes the declarations that its routines reach. So the files in
// [Source] must need no Go newer than 1.22.
//
// A routine's comment lists its arguments and its results. It reads an argument and writes a result in the element
// type that suits it, and [Run] converts. It fails by a panic, which Run returns as an error.
package library

import "embed"

// Source holds the files from which a generated package takes its routines.
//
//go:embed arguments.go bits.go call.go distinct.go distribution.go factor.go file.go fourier.go grouped.go
//go:embed operand.go order.go panels.go printf.go quantile.go random.go reorg.go results.go solve.go sort.go table.go
//go:embed codes.go text.go topk.go types.go
//go:embed eigen.go fisher.go householder.go leastsquares.go parallel.go rotations.go svd.go
//go:embed boxes.go dft.go ngrams.go regions.go scatter.go strings.go unique.go
//go:embed estimators.go tokens.go trees.go trees_row.go
var Source embed.FS

// Routines holds each routine under the opcode whose operands it takes. One that only ONNX's operators call is under its
// own name.
var Routines = map[string]func(*Call){
	"SOLVE": Solve, "INVERSE": Inverse, "DET": Det, "LU": LU,
	"CHOLESKY": Cholesky, "QR": QR, "EIGEN": Eigen, "SQRT_MATRIX_JAVA": SquareRoot, "SVD": SVD,
	"FFT": Fourier, "IFFT": InverseFourier, "FFT_LINEARIZED": RowFourier, "IFFT_LINEARIZED": InverseRowFourier,
	"STFT": ShortFourier, "CDF": Probability, "INVCDF": Percentile,
	"CTABLE": Table, "GROUPEDAGG": Grouped, "RCM": ClassMeet, "QSORT": Weigh, "QPICK": Quantile,
	"UACD": CountDistinct, "UNIQUE": Unique, "SORT": Order, "TOPK": TopK, "ROWTOPK": RowTopK,
	"ROLL": Roll, "DIAG": Diagonal, "RMEMPTY": RemoveEmpty, "PMM": Scatter, "REXPAND": OneHot,
	"RANDOM": Random, "SAMPLE": Sample, "TIME": Time,
	"BITWAND": BitAnd, "BITWOR": BitOr, "BITWXOR": BitXor, "BITWSHIFTL": ShiftLeft, "BITWSHIFTR": ShiftRight,
	"PRINT": Print, "PRINTF": PrintFormatted, "TOSTRING": ToString, "LOAD": Read, "WRITE": Write,
	"TOSTRING_STACK": ToString, "WRITE_STACK": Write, "CODES": Codes, "STRING_OF": StringOf,

	"ScatterRows": ScatterRows, "NonZero": NonZero, "UniqueRows": UniqueRows, "RowDets": RowDets, "DFT": DFT,
	"SuppressBoxes": SuppressBoxes, "AlignRegions": AlignRegions, "PoolRegions": PoolRegions,
	"Reinterpret": Reinterpret, "Multinomial": Multinomial, "CountNgrams": CountNgrams,
	"JoinStrings": JoinStrings, "ChangeCase": ChangeCase, "MatchStrings": MatchStrings, "ContainsStrings": ContainsStrings,
	"RankStrings": RankStrings, "SplitStrings": SplitStrings, "FormatNumbers": FormatNumbers, "ParseNumbers": ParseNumbers,
	"WalkTrees": WalkTrees, "FindKeys": FindKeys, "Probit": Probit, "CoupleClasses": CoupleClasses,
	"Tokenize": Tokenize, "MurmurHash": MurmurHash,
}
