package partition

// maxLineage is the most operations that a tall value is recomputed by. One that a loop keeps updating is stored
// when it passes this, or each pass would take longer than the last.
const maxLineage = 128

// checkpoint cuts a lineage longer than maxLineage by materialising the value: as a new table if it can be streamed to
// one, or else in memory if it is small. Any other value is returned as it is.
func (e *Engine) checkpoint(v *Value) *Value {
	if !v.IsTall() || v.isCoded || e.dry {
		return v
	}
	length := 0
	eachPerBlock(v, func(*Value) { length++ })
	if length <= maxLineage {
		return v
	}
	_, isRemote := v.Table().(Remote)
	_, keeps := v.Table().(Keeper)
	switch {
	case CanWrite(v) && v.Shape()[0] == v.rows && (keeps || !isRemote):
		return e.Source(v.node.Name, Window{Table: e.keep(v)}, 0, Array{v.Type(), v.Shape()})
	case !keeps && v.bytes() < float64(e.Available())/4:
		whole := e.Whole(v, v.node)
		e.compute(whole)
		return whole
	}
	return v
}

// Keep stores a value for which [CanWrite] holds, and returns the table of that one array.
func (e *Engine) Keep(v *Value) (_ Table, err error) {
	defer catch(&err)
	return e.keep(v), nil
}

func (e *Engine) keep(v *Value) Table {
	e.compute(localOperands(v)...)
	spill := &Spill{Budget: e.Available() / 16}
	p := e.newPass([]*Value{{node: v.node, extent: v.extent, join: Concat, sink: spill, args: []operand{{v, v.Layout, true}}}})
	if keeper, ok := v.Table().(Keeper); ok {
		table, err := keeper.Keep(e.ctx, p)
		must(err)
		return table
	}
	p.Sinks[0] = spill
	must(e.Scan(p))
	return spill
}
