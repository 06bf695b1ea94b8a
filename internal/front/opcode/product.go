package opcode

var products = []Opcode{
	native("MMULT", "ba+*", "%*%", "A, B => MatMul(A, B)", "The matrix product."),
	native("TSMM", "tsmm", "", "X, type='LEFT' => Variant(type, LEFT=t(X) %*% X, RIGHT=X %*% t(X))",
		"Multiplies X by its transpose, which stands on the LEFT or on the RIGHT."),
	native("MMCHAIN", "mmchain", "", `X, v, w=None, type=When(Given(w), 'XtwXv', 'XtXv') =>
		p = X %*% v; t(X) %*% Variant(type, XtXv=Without(w, p), XtwXv=w * p, XtXvy=p - w)`,
		"Multiplies v by X and then by t(X). In between, XtwXv scales by w and XtXvy subtracts it."),
	alias("MAPMM", "mapmm", "MMULT"),
	alias("CPMM", "cpmm", "MMULT"),
	alias("RMM", "rmm", "MMULT"),
	alias("PMAPMM", "pmapmm", "MMULT"),
	{Name: "ZIPMM", Mnemonic: "zipmm", SameAs: "MMULT", support: Alias, code: "X, Y => t(X) %*% Y", Doc: "MMULT with its left operand transposed."},
	alias("MAPMMCHAIN", "mapmmchain", "MMCHAIN"),
	alias("TSMM2", "tsmm2", "TSMM"),

	library("PMM", "pmm", "", "p, X, rows => Routine(PMM(p, X, rows), Result(X, rows, ncol(X)))",
		"Moves each row to the place that the column p gives, or drops it for a 0."),
}

// In these, P is the product of the factors U and t(V), and a weight of 0 gives 0 even where P is not finite.
var quaternaries = []Opcode{
	native("WSLOSS", "wsloss", "", `X, U, V, W=None, type=When(Given(W), 'POST', 'NONE') => P = U %*% t(V);
		sum(Variant(type, NONE=Without(W, (X - P)^2), POST=ifelse(W != 0, W * (X - P)^2, 0),
			POST_NZ=Without(W, ifelse(X != 0, (X - P)^2, 0)), PRE=(X - ifelse(W != 0, W * P, 0))^2))`,
		"The squared error of U %*% t(V) against X. POST weights the errors, PRE the product, and POST_NZ skips the zeros of X."),
	native("WSIGMOID", "wsigmoid", "", `W, U, V, type='BASIC' => P = U %*% t(V);
		ifelse(W != 0, W * Variant(type, BASIC=sigmoid(P), MINUS=sigmoid(-P),
			LOG=min(P, 0) - log1p(exp(-abs(P))), LOG_MINUS=min(-P, 0) - log1p(exp(-abs(P)))), 0)`,
		"W times the sigmoid of U %*% t(V). MINUS negates the product, and LOG takes the sigmoid's logarithm."),
	native("WDIVMM", "wdivmm", "", `W, U, V, X=None, type='MULT_BASIC' => P = U %*% t(V);
		Variant(type, MULT_BASIC=Without(X, ifelse(W != 0, W * P, 0)),
			DIV_LEFT=Without(X, t(ifelse(W != 0, W / P, 0)) %*% U), DIV_RIGHT=Without(X, ifelse(W != 0, W / P, 0) %*% V),
			DIV_LEFT_EPS=t(ifelse(W != 0, W / (P + X), 0)) %*% U, DIV_RIGHT_EPS=ifelse(W != 0, W / (P + X), 0) %*% V,
			MULT_LEFT=Without(X, t(ifelse(W != 0, W * P, 0)) %*% U), MULT_RIGHT=Without(X, ifelse(W != 0, W * P, 0) %*% V),
			MULT_MINUS_LEFT=Without(X, t(ifelse(W != 0, P - W, 0)) %*% U), MULT_MINUS_RIGHT=Without(X, ifelse(W != 0, P - W, 0) %*% V),
			MULT_MINUS_4_LEFT=t(ifelse(W != 0, W * (P - X), 0)) %*% U, MULT_MINUS_4_RIGHT=ifelse(W != 0, W * (P - X), 0) %*% V)`,
		"Combines W with U %*% t(V), then multiplies by U (LEFT) or V (RIGHT). In the EPS variants X is the epsilon."),
	native("WCEMM", "wcemm", "", `X, U, V, eps=None, type=When(Given(eps), 'BASIC_EPS', 'BASIC') => P = U %*% t(V);
		sum(ifelse(X != 0, X * log(Variant(type, BASIC=Without(eps, P), BASIC_EPS=P + eps)), 0))`,
		"Adds up X times the logarithm of U %*% t(V), skipping the zeros of X."),
	native("WUMM", "wumm", "", "W, U, V, f, type='MULT' => Q = Apply(f, U %*% t(V)); ifelse(W != 0, Variant(type, MULT=W * Q, DIV=W / Q), 0)",
		"Multiplies or divides W by the function named f of U %*% t(V)."),
	alias("WEIGHTEDSQUAREDLOSS", "mapwsloss", "WSLOSS"),
	alias("WEIGHTEDSQUAREDLOSSR", "redwsloss", "WSLOSS"),
	alias("WEIGHTEDSIGMOID", "mapwsigmoid", "WSIGMOID"),
	alias("WEIGHTEDSIGMOIDR", "redwsigmoid", "WSIGMOID"),
	alias("WEIGHTEDDIVMM", "mapwdivmm", "WDIVMM"),
	alias("WEIGHTEDDIVMMR", "redwdivmm", "WDIVMM"),
	alias("WEIGHTEDCROSSENTROPY", "mapwcemm", "WCEMM"),
	alias("WEIGHTEDCROSSENTROPYR", "redwcemm", "WCEMM"),
	alias("WEIGHTEDUNARYMM", "mapwumm", "WUMM"),
	alias("WEIGHTEDUNARYMMR", "redwumm", "WUMM"),
}
