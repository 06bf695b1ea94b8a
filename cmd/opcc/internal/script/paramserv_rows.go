package script

import (
	"math/rand/v2"
	"slices"

	"github.com/opcc/opcc/cmd/opcc/internal/federated"
	"github.com/opcc/opcc/cmd/opcc/internal/partition"
	"github.com/opcc/opcc/tensor"
)

// worker is a worker of paramserv, with its share of the rows.
type worker struct {
	fork
	features, labels parcel
	first, rows      int   // its range, of the rows or of the order
	order            []int // of all rows; nil for their own
	batchRows        int
	ownBatches       int // that its rows make
	batches          int // of an epoch, which may be more or fewer
	restarts         bool
	weight           float64
}

// share returns a matrix as a parcel without a copy. A tall one is brought into memory if it fits and is not federated.
func (a arguments) share(name string) parcel {
	v := a.one(name)
	if v.isStored() && partition.CanWrite(v.lazy) && (federated.Sites(v.lazy) != nil || v.rows*v.cols*cellBytes > a.tallEngine().Available()/2) {
		return parcel{kind: tall, lazy: v.lazy}
	}
	return parcel{kind: matrix, cells: a.matrix(name)}
}

// workers divides the rows: among the sites that have them, or else among k threads.
func (a arguments) workers(threads int) []*worker {
	like := worker{features: a.share("features"), labels: a.share("labels"), batchRows: a.atLeast("batchsize", 1), weight: 1}
	rows := a.one("features").rows
	if labelled := a.one("labels").rows; rows != labelled || rows == 0 {
		a.fail("%s needs a label for each of some rows, not %d for %d", a.callee, labelled, rows)
	}
	for _, p := range []parcel{like.features, like.labels} {
		if p.kind == tall && federated.Sites(p.lazy) != nil {
			return a.federatedWorkers(like, federated.Sites(p.lazy))
		}
	}
	if a.given["k"] {
		threads = a.atLeast("k", 1)
	}
	return a.localWorkers(like, rows, min(threads, rows))
}

func (a arguments) localWorkers(like worker, rows, count int) (workers []*worker) {
	scheme := a.choice("scheme", 4, "DISJOINT_CONTIGUOUS", "DISJOINT_ROUND_ROBIN", "DISJOINT_RANDOM", "OVERLAP_RESHUFFLE")
	seed := uint64(a.int("seed"))
	if a.int("seed") == -1 {
		seed = rand.Uint64()
	}
	if scheme != "DISJOINT_CONTIGUOUS" {
		like.features, like.labels = parcel{kind: matrix, cells: a.matrix("features").Dense()}, parcel{kind: matrix, cells: a.matrix("labels").Dense()}
	}
	random, each := rand.New(rand.NewPCG(seed, 0)), (rows+count-1)/count
	if scheme == "DISJOINT_RANDOM" {
		like.order = random.Perm(rows)
	}
	for i := range count {
		w := like
		switch w.first, w.rows = i*each, min(each, rows-i*each); scheme {
		case "DISJOINT_ROUND_ROBIN":
			for row := i; row < rows; row += count {
				w.order = append(w.order, row)
			}
			w.first, w.rows = 0, len(w.order)
		case "OVERLAP_RESHUFFLE":
			w.first, w.rows, w.order = 0, rows, random.Perm(rows)
		}
		if w.ownBatches = batchesIn(w.rows, w.batchRows); w.rows > 0 {
			w.batches, workers = w.ownBatches, append(workers, &w)
		}
	}
	return workers
}

func batchesIn(rows, each int) int { return (rows-1)/each + 1 }

func (a arguments) federatedWorkers(like worker, sites []int) (workers []*worker) {
	a.choice("scheme", 2, "KEEP_DATA_ON_WORKER", "DISJOINT_CONTIGUOUS", "SHUFFLE", "REPLICATE_TO_MAX", "SUBSAMPLE_TO_MIN", "BALANCE_TO_AVG")
	balancing := a.choice("runtime_balancing", 6, "NONE", "BASELINE", "CYCLE_MIN", "CYCLE_AVG", "CYCLE_MAX", "SCALE_BATCH")
	mean := a.one("features").rows / len(sites)
	perEpoch := map[string]int{"BASELINE": slices.Min(sites), "CYCLE_MIN": slices.Min(sites), "CYCLE_AVG": mean, "SCALE_BATCH": mean, "CYCLE_MAX": slices.Max(sites)}
	for _, rows := range sites {
		w := like
		w.rows, w.restarts, w.batches = rows, balancing == "BASELINE", batchesIn(perEpoch[balancing], like.batchRows)
		if balancing == "SCALE_BATCH" {
			w.batchRows = batchesIn(rows, w.batches)
		}
		// The gradient of a single row would give that row away, so one that is left over joins the batch before it.
		if w.ownBatches = batchesIn(max(rows-1, 1), w.batchRows); balancing == "NONE" {
			w.batches = w.ownBatches
		}
		if a.isTrue("weighting") {
			w.weight = float64(rows) / float64(mean)
		}
		workers, like.first = append(workers, &w), like.first+rows
	}
	return workers
}

// batch returns the rows of a batch. When balancing gives an epoch more or fewer batches than the worker has, it cycles
// through its own.
func (w *worker) batch(epoch, number int) (features, labels parcel) {
	if !w.restarts {
		number += epoch * w.batches
	}
	number %= w.ownBatches
	first, rows := w.first+number*w.batchRows, w.batchRows
	if number == w.ownBatches-1 {
		rows = w.first + w.rows - first
	}
	return w.rowsOf(w.features, first, rows), w.rowsOf(w.labels, first, rows)
}

func (w *worker) rowsOf(p parcel, first, rows int) parcel {
	switch {
	case p.kind == tall && federated.Sites(p.lazy) != nil:
		return parcel{kind: tall, lazy: p.lazy.Rows(first, rows)}
	case p.kind == tall:
		batch := tallValue(p.lazy.Rows(first, rows))
		defer func() { w.heap.release(batch) }()
		return w.pack(&batch)
	case w.order == nil:
		return parcel{kind: matrix, cells: partition.RowsOf(p.cells, first, rows)}
	}
	all, cols := p.cells.Float64s(), p.cells.Cols()
	cells := make([]float64, 0, rows*cols)
	for _, row := range w.order[first : first+rows] {
		cells = append(cells, all[row*cols:][:cols]...)
	}
	return parcel{kind: matrix, cells: tensor.Of(cells, rows, cols)}
}
