package federated

import (
	"context"
	"net"
	"runtime"
	"slices"
	"strings"

	"golang.org/x/sync/errgroup"

	"github.com/opcc/opcc/cmd/opcc/internal/blockfile"
	"github.com/opcc/opcc/cmd/opcc/internal/partition"
	"github.com/opcc/opcc/status"
)

// Site is a file at a worker, with the rows that it is said to have.
type Site struct {
	Address string // HOST:PORT/FILE
	Rows    int
}

// table is the rows of several sites, one after the other.
type table struct{ parts []part }

// part is a range of the rows of a worker's table.
type part struct {
	*session
	window
	rows int
}

// Open has each site read its file, and returns the table of all of them with a description of its one array.
func (c *Client) Open(ctx context.Context, sites []Site, read blockfile.Read) (partition.Table, partition.Array, error) {
	t, opened := &table{make([]part, len(sites))}, make([]*reply, len(sites))
	group, ctx := errgroup.WithContext(ctx)
	for i, site := range sites {
		group.Go(func() (err error) {
			t.parts[i], opened[i], err = c.open(ctx, site, read)
			return err
		})
	}
	if err := group.Wait(); err != nil {
		return nil, partition.Array{}, err
	}
	whole, named := partition.Array{Type: opened[0].Arrays[0].Type, Shape: []int{0, opened[0].Arrays[0].Shape[1]}}, 0
	for i, r := range opened {
		if opened[named].Columns == nil {
			named = i
		}
		if j := movedColumn(opened[named].Columns, r.Columns); j >= 0 {
			return nil, whole, status.Errorf(status.InvalidArguments, "column %d of %s is another column of %s; give them in the same order", j+1, sites[i].Address, sites[named].Address)
		}
		a := r.Arrays[0]
		if whole.Shape[0] += a.Shape[0]; !slices.Equal(a.Shape[1:], whole.Shape[1:]) {
			return nil, whole, status.Errorf(status.InvalidArguments, "%s has %d columns, but %s has %d", sites[i].Address, a.Shape[1], sites[0].Address, whole.Shape[1])
		}
	}
	return t.dropOnCleanup(), whole, nil
}

// movedColumn returns a column whose name the first site has elsewhere, or -1.
func movedColumn(first, own []uint32) int {
	for j, name := range own {
		if j < len(first) && first[j] != name && slices.Contains(first, name) {
			return j
		}
	}
	return -1
}

func (c *Client) open(ctx context.Context, site Site, read blockfile.Read) (p part, _ *reply, err error) {
	address, file, _ := strings.Cut(site.Address, "/")
	if _, _, err := net.SplitHostPort(address); err != nil || file == "" {
		return p, nil, status.Errorf(status.InvalidArguments, "an address is HOST:PORT/FILE, not %q", site.Address)
	}
	if p.session, err = c.session(address); err != nil {
		return p, nil, err
	}
	opened, err := p.call(ctx, request{Open: &openRequest{file, read}}, nil)
	switch {
	case err != nil:
		return p, nil, err
	case len(opened.Arrays) != 1 || len(opened.Arrays[0].Shape) != 2:
		return p, nil, status.Errorf(status.InvalidArguments, "%s is no matrix", site.Address)
	case opened.Arrays[0].Shape[0] != site.Rows:
		return p, nil, status.Errorf(status.InvalidArguments, "%s has %d rows, not the %d of its range", site.Address, opened.Arrays[0].Shape[0], site.Rows)
	}
	p.Table, p.rows = opened.Table, site.Rows
	return p, opened, nil
}

// dropOnCleanup has the workers drop their parts once t has been garbage collected. It returns t.
func (t *table) dropOnCleanup() *table {
	for _, p := range t.parts {
		runtime.AddCleanup(t, p.drop, p.Table)
	}
	return t
}

// within returns the parts of a range of the rows.
func (t *table) within(first, rows int) (parts []part) {
	for _, p := range t.parts {
		if from, to := max(first, 0), min(first+rows, p.rows); from < to {
			parts = append(parts, part{p.session, window{p.Table, from}, to - from})
		}
		first -= p.rows
	}
	return parts
}

// Sites returns how many rows of a tall value each site has, or nil if it is not federated.
func Sites(v *partition.Value) (rows []int) {
	if t, ok := v.Table().(*table); ok && partition.CanWrite(v) {
		for _, p := range t.within(v.First, v.Shape()[0]) {
			rows = append(rows, p.rows)
		}
	}
	return rows
}

// IsColocated implements [partition.Remote].
func (t *table) IsColocated(first int, other partition.Window, rows int) bool {
	u, ok := other.Table.(*table)
	return ok && slices.EqualFunc(t.within(first, rows), u.within(other.First, rows), func(p, q part) bool {
		return p.session == q.session && p.rows == q.rows
	})
}

// requests returns the part of a pass that each site runs.
func requests(p *partition.Pass) (parts []part, runs []*runRequest) {
	step, done := p.Print(), 0
	parts = p.Windows[0].Table.(*table).within(p.Windows[0].First, p.Rows)
	for _, at := range parts {
		own := p.Part(done, at.rows)
		run := &runRequest{Step: step, Args: partition.PackArgs(own.Args), Rows: at.rows}
		for _, w := range own.Windows {
			run.Windows = append(run.Windows, w.Table.(*table).within(w.First, at.rows)[0].window)
		}
		runs, done = append(runs, run), done+at.rows
	}
	return parts, runs
}

// ask sends each site its request, and returns each one's final reply. If more is not nil it gets the earlier replies, and
// the sites are asked one at a time so that their rows arrive in order.
func ask(ctx context.Context, parts []part, runs []*runRequest, more func(*reply) error) ([]*reply, error) {
	replies := make([]*reply, len(parts))
	group, ctx := errgroup.WithContext(ctx)
	if more != nil {
		group.SetLimit(1)
	}
	for i, at := range parts {
		group.Go(func() (err error) {
			if err = ctx.Err(); err == nil {
				replies[i], err = at.call(ctx, request{Run: runs[i]}, more)
			}
			return err
		})
	}
	return replies, group.Wait()
}

// Run implements [partition.Remote].
func (t *table) Run(ctx context.Context, p *partition.Pass) error {
	defer runtime.KeepAlive(p)
	add := func(r *reply) error {
		results, err := partition.Unpack(r.Results)
		if err != nil {
			return err
		}
		return p.Add(results)
	}
	var more func(*reply) error
	if p.GivesRows() {
		more = add
	}
	parts, runs := requests(p)
	replies, err := ask(ctx, parts, runs, more)
	for i := 0; i < len(replies) && err == nil; i++ {
		err = add(replies[i])
	}
	return err
}

// Keep implements [partition.Keeper].
func (t *table) Keep(ctx context.Context, p *partition.Pass) (partition.Table, error) {
	defer runtime.KeepAlive(p)
	parts, runs := requests(p)
	for _, run := range runs {
		run.Keep = true
	}
	replies, err := ask(ctx, parts, runs, nil)
	if err != nil {
		return nil, err
	}
	for i, r := range replies {
		parts[i].window = window{Table: r.Table}
	}
	return (&table{parts}).dropOnCleanup(), nil
}
