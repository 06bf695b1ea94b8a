package syntax

// Calls visits each call in the statements, those in arguments and in inner blocks included.
func Calls(stmts []Stmt, visit func(*Call)) {
	for _, s := range stmts {
		switch s := s.(type) {
		case *Assign:
			CallsIn(visit, s.Target, s.Value)
		case *MultiAssign:
			CallsIn(visit, s.Targets...)
			CallsIn(visit, s.Call)
		case *CallStmt:
			CallsIn(visit, s.Call)
		case *If:
			CallsIn(visit, s.Cond)
			Calls(s.Then, visit)
			Calls(s.Else, visit)
		case *While:
			CallsIn(visit, s.Cond)
			Calls(s.Body, visit)
		case *For:
			CallsIn(visit, s.From, s.To, s.Step)
			Calls(s.Body, visit)
		}
	}
}

// CallsIn is [Calls] for expressions, any of which may be nil.
func CallsIn(visit func(*Call), exprs ...Expr) {
	for _, x := range exprs {
		switch x := x.(type) {
		case *Unary:
			CallsIn(visit, x.X)
		case *Binary:
			CallsIn(visit, x.X, x.Y)
		case *Index:
			CallsIn(visit, x.X)
			for _, r := range x.Subscripts() {
				CallsIn(visit, r.From, r.To)
			}
		case *ListLit:
			CallsIn(visit, x.Elems...)
		case *Call:
			visit(x)
			for _, arg := range x.Args {
				CallsIn(visit, arg.Value)
			}
		}
	}
}
