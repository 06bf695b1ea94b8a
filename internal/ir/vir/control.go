package vir

// Condition is a comparison of two integers. It is evaluated at the branch that uses it, so it sees a variable's value
// at that point.
type Condition struct {
	a    Int
	cond Cond
	b    Int
}

// Always is a condition that always holds.
var Always = N(0).Is(Equal, N(0))

// Is returns the condition "x cond y".
func (x Int) Is(cond Cond, y Int) Condition { return Condition{x, cond, y} }

// Not returns the opposite condition.
func (t Condition) Not() Condition { return Condition{t.a, t.cond.Not(), t.b} }

// Known returns the outcome, if both sides are constants.
func (t Condition) Known() (holds, known bool) {
	return t.cond.Holds(t.a.value, t.b.value), t.a.reg == NoReg && t.b.reg == NoReg
}

func (b *Builder) branch(t Condition, to Label) {
	if t.a.reg == NoReg {
		t = Condition{t.b, t.cond.Swap(), t.a}
	}
	in := b.withOperand(Instr{Op: Branch, Cond: t.cond, Label: to, Args: [3]Reg{b.inReg(t.a)}}, t.b)
	b.emit(in)
}

func (b *Builder) bind(l Label) { b.emit(Instr{Op: Bind, Label: l}) }

// Scope runs body as a barrier to hoisting and to common subexpression elimination. That keeps one loop nest's
// invariants from holding registers during the next.
func (b *Builder) Scope(body func()) {
	b.inRegion(func(r *region) { r.hoistLimit, r.scope = len(b.nest), r.id }, body)
}

// If runs then when the condition holds.
func (b *Builder) If(t Condition, then func()) { b.IfElse(t, then, nil) }

// IfElse runs then when the condition holds, and otherwise, which may be nil, when it does not.
func (b *Builder) IfElse(t Condition, then, otherwise func()) {
	if holds, known := t.Known(); known {
		if holds {
			then()
		} else if otherwise != nil {
			otherwise()
		}
		return
	}
	skip := b.kernel.NewLabel()
	b.inRegion(func(*region) {}, func() {
		b.branch(t.Not(), skip)
		b.inRegion(func(*region) {}, then)
		if otherwise != nil {
			end := b.kernel.NewLabel()
			b.emit(Instr{Op: Jump, Label: end})
			b.bind(skip)
			b.inRegion(func(*region) {}, otherwise)
			skip = end
		}
		b.bind(skip)
	})
}

// IfAnyUnlikely runs body when any lane of any of the masks is set. The body is cold: it is placed out of line, and its
// values are the first to be spilled.
func (b *Builder) IfAnyUnlikely(m Mask, body func()) {
	some := m[:1]
	for i := 1; i < len(m); i++ {
		some = b.MaskOr(some, m[i:i+1])
	}
	skip := b.kernel.NewLabel()
	b.emit(Instr{Op: BranchNone, Args: [3]Reg{some[0]}, Label: skip})
	b.cold(body)
	b.bind(skip)
}

// IfUnlikely is [Builder.If] with a cold body, like that of [Builder.IfAnyUnlikely].
func (b *Builder) IfUnlikely(t Condition, body func()) {
	if _, known := t.Known(); known {
		b.If(t, body) // there is no branch, and regalloc needs one before cold code
	} else {
		b.If(t, func() { b.cold(body) })
	}
}

func (b *Builder) cold(body func()) {
	b.inRegion(func(r *region) { r.hoistLimit, r.scope, r.cold = len(b.nest), r.id, true }, body)
}

// DoWhile runs body, and again for as long as the condition that it returns holds.
func (b *Builder) DoWhile(body func() Condition) {
	top := b.kernel.NewLabel()
	b.inRegion(func(r *region) { r.depth++ }, func() {
		b.bind(top)
		b.branch(body(), top)
	})
}

// While runs body for as long as the condition, of a variable, holds.
func (b *Builder) While(t Condition, body func()) {
	b.If(t, func() {
		b.DoWhile(func() Condition {
			body()
			return t
		})
	})
}

// For runs body for i = from, from+step, ... while i < to. If that is known to be at most once, it emits no loop.
func (b *Builder) For(from, to, step Int, body func(i Int)) {
	if from.reg == NoReg && to.reg == NoReg && step.reg == NoReg && from.value+step.value >= to.value {
		b.If(from.Is(Less, to), func() { body(from) })
		return
	}
	b.If(from.Is(Less, to), func() {
		i := b.IntVar(from)
		b.DoWhile(func() Condition {
			body(i)
			b.Advance(i, step)
			return i.Is(Less, to)
		})
	})
}

// Poll accounts for about so many cycles of work, and lets the kernel yield to the Go scheduler.
func (b *Builder) Poll(cycles Int) {
	in := b.withOperand(Instr{Op: Poll}, cycles)
	in.Args[0], in.Args[1] = in.Args[1], NoReg
	b.emit(in)
}
