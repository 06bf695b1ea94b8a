package script

import (
	"cmp"
	"context"
	"fmt"
	"runtime"
	"slices"
	"strings"
	"sync"

	"gonum.org/v1/gonum/floats"

	"github.com/opcc/opcc/internal/front/syntax"
	"github.com/opcc/opcc/status"
	"github.com/opcc/opcc/tensor"
)

// training is a run of paramserv. Each worker pulls the model, goes through some batches of its share of the rows, and
// pushes the sum of their gradients, or under modelAvg its own model. The server then updates the model.
type training struct {
	gradients, update, validate *function // the last may be nil
	hyperparams                 parcel
	validation                  map[string]parcel
	epochs                      int
	perPush                     int // batches
	averages                    bool
	workers                     []*worker

	mu     sync.Mutex // guards the rest, under asynchronous updates
	server fork
	model  parcel
	pushes int
}

// choice returns an argument that must be one of the words. Those from index implemented on are refused.
func (a arguments) choice(name string, implemented int, words ...string) string {
	if a.values[name] == nil {
		return words[0]
	}
	word := strings.ToUpper(a.text(name))
	if i := slices.Index(words, word); i < 0 {
		a.fail("%s takes one of %s as %s, not %q", a.callee, strings.Join(words[:implemented], ", "), name, a.text(name))
	} else if i >= implemented {
		a.failWith(status.Unimplemented, "%s has no %s=%s; it has %s", a.callee, name, word, strings.Join(words[:implemented], ", "))
	}
	return word
}

func (a arguments) atLeast(name string, least int) int {
	n := a.int(name)
	if n < least {
		a.fail("%s needs at least %d as %s, not %d", a.callee, least, name, n)
	}
	return n
}

func (a arguments) isTrue(name string) bool { return a.choice(name, 2, "FALSE", "TRUE") == "TRUE" }

// function returns the function that an argument names, as eval does, or as "path::name" of a file that is not sourced.
func (a arguments) function(name string, results int) *function {
	spelled := a.text(name)
	if path, _, ok := strings.Cut(spelled, "::"); ok && strings.HasSuffix(path, ".dml") && a.main.namespaces[path] == nil {
		a.main.namespaces[path] = a.load(a.findSource(&syntax.Import{At: syntax.At{Pos: a.pos}, Path: path}))
	}
	f := a.named(spelled, nil)
	if len(f.Results) != results {
		a.fail("the function %s has %d results, but %s needs %d from its %s", spelled, len(f.Results), a.callee, results, name)
	}
	return f
}

func paramserv(a arguments) value {
	a.flush()
	a.choice("mode", 3, "LOCAL", "FEDERATED", "REMOTE_SPARK") // the data says where the work runs
	a.choice("checkpointing", 1, "NONE", "EPOCH", "EPOCH10")
	a.choice("he", 1, "FALSE", "TRUE")
	isSynchronous := a.choice("utype", 2, "ASP", "BSP", "SBP") == "BSP"
	t := &training{
		gradients: a.function("upd", 1), update: a.function("agg", 1), epochs: a.atLeast("epochs", 0), averages: a.isTrue("modelAvg"),
		model: a.pack(a.ofKind("model", list, "a list")), hyperparams: parcel{kind: list},
	}
	if t.averages && !isSynchronous {
		a.failWith(status.Unimplemented, `%s averages models only with utype="BSP"`, a.callee)
	}
	if a.given["hyperparams"] {
		t.hyperparams = a.pack(a.ofKind("hyperparams", list, "a list"))
	}
	if a.given["val"] && a.given["val_features"] && a.given["val_labels"] {
		t.validate = a.function("val", 2)
		t.validation = map[string]parcel{"val_features": a.share("val_features"), "val_labels": a.share("val_labels")}
	} else if a.given["val"] {
		a.fail("%s needs val_features and val_labels with val", a.callee)
	}
	threads := cmp.Or(a.Threads, runtime.GOMAXPROCS(0))
	t.workers = a.workers(threads)
	t.perPush = map[string]int{"EPOCH": t.mostBatches(), "BATCH": 1, "NBATCHES": a.atLeast("nbatches", 1)}[a.choice("freq", 3, "EPOCH", "BATCH", "NBATCHES")]

	ctx, stop := context.WithCancel(a.ctx)
	defer stop()
	forks := a.forks(ctx, len(t.workers)+1, max(threads/len(t.workers), 1))
	for i, f := range forks {
		defer f.close()
		if t.server = f; i < len(t.workers) {
			t.workers[i].fork = f
		}
	}
	train := t.trainAsynchronously
	if isSynchronous {
		train = t.trainSynchronously
	}
	if err := train(stop); err != nil {
		panic(err) // which has its place and its calls
	}
	return a.unpack(t.model)
}

func (t *training) mostBatches() int {
	return slices.MaxFunc(t.workers, func(v, w *worker) int { return v.batches - w.batches }).batches
}

// eachWorker runs work for all workers at once, and stops the others when one fails.
func (t *training) eachWorker(stop func(), work func(i int, w *worker) error) (first error) {
	var group sync.WaitGroup
	var once sync.Once
	for i, w := range t.workers {
		group.Go(func() {
			if err := work(i, w); err != nil {
				once.Do(func() { first = err })
				stop()
			}
		})
	}
	group.Wait()
	return first
}

// trainSynchronously adds up what the workers push in their order, so the result does not depend on timing.
func (t *training) trainSynchronously(stop func()) error {
	for epoch := range t.epochs {
		for batch := 0; batch < t.mostBatches(); batch += t.perPush {
			pushed := make([]*parcel, len(t.workers))
			err := t.eachWorker(stop, func(i int, w *worker) error {
				return w.try(func() { pushed[i] = t.work(w, t.model, epoch, batch) })
			})
			if err == nil {
				err = t.server.try(func() { t.combine(pushed) })
			}
			if err != nil {
				return err
			}
		}
		if err := t.server.try(func() { t.report(epoch) }); err != nil {
			return err
		}
	}
	return nil
}

func (t *training) combine(pushed []*parcel) {
	var sum *parcel
	total := 0.0
	for i, p := range pushed {
		if p != nil {
			sum, total = t.server.addScaled(sum, t.workers[i].weight, *p), total+t.workers[i].weight
		}
	}
	if t.averages {
		t.model = *t.server.addScaled(nil, 1/total, *sum)
	} else {
		t.model = t.updated(t.server, t.model, *sum)
	}
}

func (t *training) trainAsynchronously(stop func()) error {
	perEpoch := 0
	for _, w := range t.workers {
		perEpoch += batchesIn(w.batches, t.perPush)
	}
	push := func(w *worker, gradients parcel) (model parcel, err error) {
		t.mu.Lock()
		defer t.mu.Unlock()
		err = t.server.try(func() {
			t.model = t.updated(t.server, t.model, *t.server.addScaled(nil, w.weight, gradients))
			if t.pushes++; t.pushes%perEpoch == 0 {
				t.report(t.pushes/perEpoch - 1)
			}
		})
		return t.model, err
	}
	initial := t.model
	return t.eachWorker(stop, func(_ int, w *worker) (err error) {
		model := initial
		for epoch := 0; epoch < t.epochs && err == nil; epoch++ {
			for batch := 0; batch < w.batches && err == nil; batch += t.perPush {
				var gradients *parcel
				if err = w.try(func() { gradients = t.work(w, model, epoch, batch) }); err == nil {
					model, err = push(w, *gradients)
				}
			}
		}
		return err
	})
}

// work returns what a worker pushes after the batches of an epoch from the first on, or nil if it has no more.
func (t *training) work(w *worker, model parcel, epoch, first int) (pushed *parcel) {
	end := min(first+t.perPush, w.batches)
	for batch := first; batch < end; batch++ {
		features, labels := w.batch(epoch, batch)
		gradients := w.call(t.gradients, map[string]parcel{"model": model, "hyperparams": t.hyperparams, "features": features, "labels": labels})[0]
		if batch < end-1 || t.averages {
			model = t.updated(w.fork, model, gradients)
		}
		if t.averages {
			pushed = &model
		} else {
			pushed = w.addScaled(pushed, 1, gradients)
		}
	}
	return pushed
}

func (t *training) updated(f fork, model, gradients parcel) parcel {
	next := f.call(t.update, map[string]parcel{"model": model, "hyperparams": t.hyperparams, "gradients": gradients})[0]
	if next.kind != list {
		f.fail("%s must give the model as a list", t.update.Name)
	}
	return next
}

func (t *training) report(epoch int) {
	if t.validate == nil {
		return
	}
	t.validation["model"], t.validation["hyperparams"] = t.model, t.hyperparams
	results := t.server.call(t.validate, t.validation)
	_, err := fmt.Fprintf(t.server.Output, "paramserv: epoch %d: validation loss %s, accuracy %s\n", epoch+1, results[0].cells.Text(), results[1].cells.Text())
	t.server.must(err)
}

// addScaled returns sum + factor * p, for lists of matrices and numbers. A nil sum is 0; any other may be changed in place.
func (in *interpreter) addScaled(sum *parcel, factor float64, p parcel) *parcel {
	if p.kind == text || sum != nil && (len(sum.items) != len(p.items) || sum.cells.Rows() != p.cells.Rows() || sum.cells.Cols() != p.cells.Cols()) {
		in.fail("paramserv needs gradients that are lists of matrices, of the same sizes each time")
	}
	switch {
	case p.kind == list:
		total := &parcel{kind: list, names: p.names}
		for i, item := range p.items {
			var own *parcel
			if sum != nil {
				own = &sum.items[i]
			}
			total.items = append(total.items, *in.addScaled(own, factor, item))
		}
		return total
	case p.kind != matrix && sum == nil:
		return &parcel{kind: double, cells: tensor.Scalar(factor * p.cells.Float64())}
	case p.kind != matrix || sum != nil && sum.kind != matrix:
		return &parcel{kind: double, cells: tensor.Scalar(sum.cells.Float64() + factor*p.cells.Float64())}
	case sum == nil:
		cells := p.cells.Float64s()
		return &parcel{kind: matrix, cells: tensor.Of(floats.ScaleTo(make([]float64, len(cells)), factor, cells), p.cells.Rows(), p.cells.Cols())}
	}
	floats.AddScaled(sum.cells.Float64s(), factor, p.cells.Float64s())
	return sum
}
