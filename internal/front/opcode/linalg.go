package opcode

const squareA = "A => n = nrow(A); S = Shaped(A, n, n); "

var linearAlgebra = []Opcode{
	library("SOLVE", "solve", "solve", "A, b => Routine(SOLVE(AsMatrix(A), Shaped(b, nrow(A), ncol(b))), Result([A, b], ncol(A), ncol(b)))",
		"Solves a system of linear equations: by least squares if it has no solution, and with the least norm if it has many."),
	library("INVERSE", "inverse", "inv inverse", squareA+"Routine(INVERSE(S), Like(S))", "Inverts a square matrix. A singular one is an error."),
	library("CHOLESKY", "cholesky", "cholesky", squareA+"Routine(CHOLESKY(S), Like(S))", "The lower Cholesky factor of a positive definite matrix."),
	library("DET", "det", "det", squareA+"Routine(DET(S), Result(S))", "The determinant, which is 0 for a singular matrix."),
	library("SQRT_MATRIX_JAVA", "sqrt_matrix_java", "sqrtMatrixJava", squareA+"Routine(SQRT_MATRIX_JAVA(S), Like(S))",
		"The matrix square root of a positive definite matrix."),
	library("QR", "qr", "qr", "A => M = AsMatrix(A); Routine(QR(M), Like(M), Like(M))", "[H, R]: the QR factorisation, with Householder vectors in place of Q."),
	library("LU", "lu", "lu", squareA+"Routine(LU(S), Like(S), Like(S), Like(S))", "[P, L, U]: the factors of P %*% A. A singular matrix is an error."),
	library("EIGEN", "eigen", "eigen", squareA+"Routine(EIGEN(S), Result(S, n, 1), Like(S))",
		"[w, V]: the eigenvalues, least first, and the eigenvectors of a symmetric matrix. Any other is an error."),
	library("SVD", "svd", "svd", "A => p = min(nrow(A), ncol(A)); Routine(SVD(A), Result(A, nrow(A), p), Result(A, p, p), Result(A, ncol(A), p))",
		"[U, S, V]: the thin singular value decomposition."),
}

func fourier(name, mnemonic, doc string) Opcode {
	const part = "Result([Re, Im], nrow(Re), ncol(Re))"
	return library(name, mnemonic, mnemonic, "Re, Im=0 => Routine("+name+"(Re, Im), "+part+", "+part+")", doc)
}

var signals = []Opcode{
	fourier("FFT", "fft", "[Re, Im]: the Fourier transform along both axes, whose sizes are powers of two."),
	fourier("IFFT", "ifft", "Undoes FFT."),
	fourier("FFT_LINEARIZED", "fft_linearized", "[Re, Im]: the Fourier transform of each row, whose length is a power of two."),
	fourier("IFFT_LINEARIZED", "ifft_linearized", "Undoes FFT_LINEARIZED."),
	library("STFT", "stft", "stft", `Re, Im=0, window=None, overlap=None =>
		im = When(Given(overlap), Im, 0); length = When(Given(overlap), window, Im); shared = When(Given(overlap), overlap, window);
		step = max(int(length) - int(shared), 1); cols = max(ncol(Re) - int(shared) + step - 1, 0) %/% step * max(int(length), 0);
		Routine(STFT(Re, im, length, shared), Result([Re, im], nrow(Re), cols), Result([Re, im], nrow(Re), cols))`,
		"[Re, Im]: the Fourier transforms of overlapping windows in each row, side by side. Im may be left out."),
}
