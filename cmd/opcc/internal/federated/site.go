package federated

import (
	"context"
	"crypto/sha256"
	"errors"
	"fmt"
	"hash/crc32"
	"io/fs"
	"path/filepath"
	"slices"
	"strings"
	"sync"

	"google.golang.org/grpc"

	"github.com/opcc/opcc/cmd/opcc/internal/blockfile"
	"github.com/opcc/opcc/cmd/opcc/internal/framefile"
	"github.com/opcc/opcc/cmd/opcc/internal/partition"
	"github.com/opcc/opcc/internal/data/datafile"
	"github.com/opcc/opcc/internal/data/fileerr"
	"github.com/opcc/opcc/internal/ir/graph"
	"github.com/opcc/opcc/status"
	"github.com/opcc/opcc/tensor"
)

// site is a worker's side of one session.
type site struct {
	*Worker
	stream  grpc.ServerStream
	engine  *partition.Engine
	opened  map[int]ownTable
	count   int
	steps   map[string]*partition.Step // by their hashes
	running sync.WaitGroup
}

type ownTable struct {
	partition.Table
	partition.Array
}

func (w *Worker) newSite(stream grpc.ServerStream) *site {
	options := w.Engine
	options.AggregatesOnly = !w.ShareRows
	return &site{Worker: w, stream: stream, engine: partition.NewEngine(stream.Context(), options), opened: map[int]ownTable{}}
}

func (s *site) close() {
	s.running.Wait()
	s.engine.Close()
	s.tables.Add(int64(-len(s.opened)))
}

// refusal is an error whose message reveals nothing about the data, so that any client may see it.
type refusal struct{ error }

func (r refusal) Unwrap() error { return r.error }

func refusef(format string, args ...any) error {
	return refusal{status.Errorf(status.InvalidArguments, format, args...)}
}

func (s *site) answer(ctx context.Context, r *request) (answer *reply) {
	defer func() {
		if cause := recover(); cause != nil {
			answer = s.replyOf(fmt.Errorf("internal error: %v", cause))
		}
	}()
	for _, number := range r.Drop {
		if _, ok := s.opened[number]; ok {
			delete(s.opened, number)
			s.tables.Add(-1)
		}
	}
	err := refusef("the request is empty")
	if s.engine.Begin(ctx); r.Open != nil {
		answer, err = s.open(ctx, r.Open)
	} else if r.Run != nil && r.Run.Step != nil {
		answer, err = s.run(r.Run)
	}
	if err != nil {
		return s.replyOf(err)
	}
	return answer
}

// replyOf logs an error and returns it as a reply. Unless rows are shared, a message that may quote a cell is withheld.
func (s *site) replyOf(err error) *reply {
	fault := partition.FaultOf(err)
	s.Log.Printf("%q", fault.Message)
	_, isRefusal := errors.AsType[refusal](err)
	switch {
	case errors.Is(err, partition.ErrGivesRows):
		fault.Message += "; the worker allows that only if it is started with --share-rows"
	case !s.ShareRows && !isRefusal && fault.Status == status.OutOfMemory:
		fault.Message = "this does not fit in its --memory; its log has the sizes"
	case !s.ShareRows && !isRefusal:
		fault.Message = "this has failed on its data; the message may quote a cell, so it is only in the worker's log"
	}
	return &reply{Fault: fault}
}

func (s *site) add(t partition.Table, a partition.Array) *reply {
	s.count++
	s.tables.Add(1)
	s.opened[s.count] = ownTable{t, a}
	return &reply{Table: s.count, Arrays: []partition.Array{a}}
}

// tablesInMemory is how many tables may stay in memory, where they share half of it equally. Later ones go to temporary
// files.
const tablesInMemory = 8

func (s *site) open(ctx context.Context, r *openRequest) (*reply, error) {
	name := filepath.FromSlash(r.File)
	if inside, err := filepath.Rel(s.Root.Name(), name); err == nil && filepath.IsAbs(name) {
		name = inside
	}
	if _, err := s.Root.Stat(name); errors.Is(err, fs.ErrNotExist) || errors.Is(err, fs.ErrPermission) {
		return nil, refusal{fileerr.At(r.File, err)}
	} else if err != nil {
		return nil, refusef("%s is not under its --root", r.File)
	}
	if r.Read.Selections != nil {
		return nil, refusef("a table has one array")
	}
	files := blockfile.Files{FS: s.Root.FS(), Memory: s.Engine.Memory, Threads: s.Engine.Threads}
	if s.tables.Load() < tablesInMemory {
		files.Budget = files.Memory / 2 / tablesInMemory
	}
	sample, err := files.Sample(ctx, name, r.Read.Options)
	if err == nil {
		var table partition.Table
		var arrays []partition.Array
		if table, arrays, err = blockfile.Open(ctx, files, &blockfile.Spec{Sample: sample, Reads: []blockfile.Read{r.Read}}); err == nil {
			opened := s.add(table, arrays[0])
			opened.Columns = columnsOf(sample, r.Read)
			return opened, nil
		}
	}
	if !errors.Is(err, blockfile.ErrWhole) || r.Read.Frame != nil {
		return nil, err
	}
	o := r.Read.Options
	o.FS, o.Context, o.MaxBytes = files.FS, ctx, int64(max(files.Budget, 1))
	var cache datafile.Cache
	defer cache.Close()
	a, err := framefile.ReadArray(&cache, name, o)
	if err != nil {
		return nil, err
	}
	return s.add(partition.InMemory(a.Tensor), partition.Array{Type: a.Tensor.Type(), Shape: a.Tensor.Shape()}), nil
}

// columnsOf returns a hash of the name of each column that is taken by its position, if they have names.
func columnsOf(sample *blockfile.Sample, read blockfile.Read) (hashes []uint32) {
	if sample.Format == blockfile.Binary || read.Frame != nil && read.Frame.Transform != "" {
		return nil
	}
	f, err := framefile.Read(sample.Path, framefile.Options{Options: sample.Reading(read.Options)})
	if err != nil || !f.HasNames() {
		return nil
	}
	for _, name := range f.Names() {
		hashes = append(hashes, crc32.ChecksumIEEE([]byte(strings.ToLower(name))))
	}
	return hashes
}

func (s *site) arguments(r *runRequest) ([]*partition.Value, error) {
	args, err := partition.UnpackArgs(r.Args)
	if err != nil {
		return nil, refusal{err}
	}
	values := make([]*partition.Value, len(args))
	for i, arg := range args {
		if arg.Kind != partition.Stored {
			values[i] = partition.Local(arg.Cells)
			continue
		}
		if arg.Window < 0 || arg.Window >= len(r.Windows) {
			return nil, refusef("it does not have those rows")
		}
		at := r.Windows[arg.Window]
		t, ok := s.opened[at.Table]
		if !ok || at.First < 0 || r.Rows < 1 || r.Rows > t.Shape[0]-at.First {
			return nil, refusef("it does not have those rows")
		}
		own := partition.Array{Type: t.Type, Shape: slices.Concat([]int{r.Rows}, t.Shape[1:])}
		values[i] = s.engine.Source("", partition.Window{Table: t.Table, First: at.First}, 0, own)
	}
	return values, nil
}

// checked checks a step from a client. Steps are cached, so that a repeated one is the same function and reuses its
// compiled code.
func (s *site) checked(printed *partition.PrintedStep) (step *partition.Step, err error) {
	const most = 64
	hash := sha256.New()
	if err := partition.Encode(hash, printed); err != nil {
		return nil, err
	}
	key := string(hash.Sum(nil))
	if step = s.steps[key]; step == nil {
		if len(s.steps)%most == 0 {
			s.steps = map[string]*partition.Step{}
		}
		if step, err = s.engine.Check(printed); err == nil {
			s.steps[key] = step
		}
	}
	return step, err
}

// run calls a step on all the requested rows at once. The worker's engine divides it into blocks again, and so sees for
// itself which results are aggregates.
func (s *site) run(r *runRequest) (*reply, error) {
	step, err := s.checked(r.Step)
	if err != nil {
		return nil, refusal{err}
	}
	args, err := s.arguments(r)
	if err != nil {
		return nil, err
	}
	results, err := s.engine.Call(step.Func, args)
	if err != nil {
		return nil, err
	}
	if r.Keep {
		return s.keep(results[0])
	}
	var tall []*partition.Value
	var places []int // of those among the results
	for i, isTall := range step.TallResults() {
		if isTall {
			tall, places = append(tall, results[i]), append(places, i)
		}
	}
	if tall != nil && partition.CanWrite(tall...) {
		s.engine.Write(partition.SinkFunc(func(blocks []tensor.Tensor) error { return s.sendBlocks(blocks, places, len(results)) }), tall...)
	} else {
		places = nil
	}
	cells := make([]tensor.Tensor, len(results))
	for i, v := range results {
		if !slices.Contains(places, i) {
			results[i] = s.engine.Whole(v, &graph.Node{Pos: step.Func.Body.Results[i].Pos})
		}
	}
	if err := s.engine.Finish(results...); err != nil {
		return nil, err
	}
	for i, v := range results {
		if !slices.Contains(places, i) {
			cells[i] = v.Cells().Reshape(v.Shape()...)
		}
	}
	if step.GivesRows() { // which the client takes in order, from the replies before the last
		return &reply{Results: partition.Pack(make([]tensor.Tensor, len(cells)))}, s.stream.SendMsg(&reply{More: true, Results: partition.Pack(cells)})
	}
	return &reply{Results: partition.Pack(cells)}, nil
}

func (s *site) sendBlocks(blocks []tensor.Tensor, places []int, results int) error {
	all := make([]tensor.Tensor, results)
	for k, i := range places {
		all[i] = blocks[k]
	}
	return s.stream.SendMsg(&reply{More: true, Results: partition.Pack(all)})
}

func (s *site) keep(v *partition.Value) (*reply, error) {
	a := partition.Array{Type: v.Type(), Shape: v.Shape()}
	if partition.CanWrite(v) {
		table, err := s.engine.Keep(v)
		if err != nil {
			return nil, err
		}
		return s.add(table, a), nil
	}
	cells, err := s.engine.Collect(v, &graph.Node{})
	if err != nil {
		return nil, err
	}
	return s.add(partition.InMemory(cells.Reshape(a.Shape...)), a), nil
}
