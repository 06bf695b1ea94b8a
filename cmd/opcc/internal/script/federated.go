package script

import (
	"slices"
	"strings"

	"github.com/opcc/opcc/cmd/opcc/internal/blockfile"
	"github.com/opcc/opcc/cmd/opcc/internal/federated"
	"github.com/opcc/opcc/internal/data/datafile"
	"github.com/opcc/opcc/status"
	"github.com/opcc/opcc/tensor"
)

// openFederated opens the files at some workers as one matrix or frame.
func openFederated(a arguments) value {
	a.flush() // so that no worker is asked what an earlier error would have prevented
	sites, cols := a.sites()
	if a.Workers == nil {
		a.fail("%s is turned off here", a.callee)
	}
	open := func(how *blockfile.FrameRead) value {
		read := blockfile.Read{Options: datafile.Options{Script: true}, Frame: how}
		if how == nil {
			read.As = tensor.Float64
		}
		table, array, err := a.Workers.Open(a.ctx, sites, read)
		if a.must(err); how == nil && array.Shape[1] != cols {
			a.fail("%s has %d columns, not the %d of its range", sites[0].Address, array.Shape[1], cols)
		}
		return a.source(sites[0].Address, table, array)
	}
	switch kind := strings.ToLower(a.text("type")); kind {
	case "matrix":
		return open(nil)
	case "frame":
		rows := 0
		for _, site := range sites {
			rows += site.Rows
		}
		return value{kind: storedFrame, object: &object{refCount: 1, rows: rows, cols: cols, open: open}}
	default:
		a.fail(`%s takes "matrix" or "frame" as type, not %q`, a.callee, kind)
		return value{}
	}
}

// sites returns the addresses in the order of their rows, and the number of columns. Each has two entries of ranges:
// its first row and column, counted from 0, and those past its last.
func (a arguments) sites() (sites []federated.Site, cols int) {
	addresses, corners := a.ofKind("addresses", list, "a list").items, a.ofKind("ranges", list, "a list").items
	if len(addresses) == 0 || len(corners) != 2*len(addresses) || slices.ContainsFunc(corners, func(v value) bool { return v.kind != list || len(v.items) != 2 }) {
		a.fail("%s needs two ranges for each address, as in ranges=list(list(0, 0), list(rows, cols))", a.callee)
	}
	bound := func(corner, axis int) int { return a.number(&corners[corner].items[axis], "a range").int() }
	order := make([]int, len(addresses))
	for i := range order {
		order[i] = i
	}
	slices.SortStableFunc(order, func(i, j int) int { return bound(2*i, 0) - bound(2*j, 0) })
	next, cols := 0, bound(1, 1)
	for _, i := range order {
		address, from, to := a.scalar(&addresses[i], "an address").String(), bound(2*i, 0), bound(2*i+1, 0)
		if bound(2*i, 1) != 0 || bound(2*i+1, 1) != cols {
			a.failWith(status.Unimplemented, "each worker must have whole rows, but %s has the columns from %d to %d", address, bound(2*i, 1), bound(2*i+1, 1))
		}
		if from != next || to <= from {
			a.fail("the range of %s has the rows from %d to %d, but must start at %d and have some", address, from, to, next)
		}
		sites, next = append(sites, federated.Site{Address: address, Rows: to - from}), to
	}
	return sites, cols
}
