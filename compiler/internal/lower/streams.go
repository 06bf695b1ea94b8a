package lower

import (
	"github.com/opcc/opcc/internal/data/scalar"
	"github.com/opcc/opcc/internal/ir/vir"
	"github.com/opcc/opcc/internal/runtime/rt"
)

// A large input is read as several concurrent streams, to keep more loads in flight. The first stage processes a row
// of each stream together, and any later stages process one stream after another.

func (l *lowerer) isMultiStream() vir.Condition {
	return l.word(rt.StreamStrideWord).Is(vir.NotEqual, vir.N(0))
}

// flatStreams does all of a flat kernel's work if it is launched with several streams, and then leaves no cells for
// the ordinary loop.
func (l *lowerer) flatStreams() {
	left := l.IntVar(l.rows)
	l.IfUnlikely(l.isMultiStream(), func() {
		l.multiStreamPass().over(l.rows)
		l.SetInt(left, vir.N(0))
	})
	l.rows = l.Snapshot(left)
}

// rowStreams runs every stage over the block's rows in each stream, of which there may be only one.
func (l *lowerer) rowStreams() {
	first, stages := l.first, l.group.Stages
	l.IfElse(l.isMultiStream().Not(), func() { l.stages(stages[:1]) }, func() {
		l.Scope(func() {
			p := l.multiStreamPass()
			l.countDownFromPositive(l.rows, 1, func() { p.overRows(1) })
		})
	})
	if len(stages) == 1 {
		return
	}
	l.For(vir.N(0), l.streams(), vir.N(1), func(stream vir.Int) {
		l.first, l.scratchRow = l.IntAdd(first, l.IntMul(stream, l.word(rt.StreamStrideWord))), l.IntMul(stream, l.rows)
		l.stages(stages[1:])
	})
}

// streams returns how many streams the work is in.
func (l *lowerer) streams() vir.Int {
	if l.group.Launch.StreamBytes == nil {
		return vir.N(1)
	}
	return l.pick(l.isMultiStream(), vir.N(rt.Streams), vir.N(1))
}

func (l *lowerer) multiStreamPass() *pass {
	s := l.newSweep(l.group.Stages[0])
	for _, cur := range s.cursors {
		cur.pitch = l.IntMul(cur.stride, scalar.Choose(cur.padded, l.rows, l.word(rt.StreamStrideWord)))
	}
	p := s.newPass(rt.Streams, 1, false)
	p.multiStream = true
	return p
}
