package spark

import (
	"bytes"
	"context"
	"errors"
	"path/filepath"
	"slices"
	"strings"
	"sync/atomic"

	"github.com/opcc/opcc/cmd/opcc/internal/blockfile"
	"github.com/opcc/opcc/cmd/opcc/internal/framefile"
	"github.com/opcc/opcc/cmd/opcc/internal/partition"
	"github.com/opcc/opcc/internal/data/datafile"
	"github.com/opcc/opcc/internal/data/fileerr"
	"github.com/opcc/opcc/status"
)

// IsURL reports whether a path is one that only Spark can reach, such as hdfs://host/data.
func IsURL(path string) bool { return strings.Contains(path, "://") }

// urlOf returns a path for Spark, which would take one without a scheme to be in the cluster's file system.
func urlOf(path string) string {
	if full, err := filepath.Abs(path); err == nil && !IsURL(path) {
		return "file:" + filepath.ToSlash(full)
	}
	return path
}

func urlsOf(s *blockfile.Sample) (urls []string) {
	for _, part := range s.Parts {
		urls = append(urls, strings.TrimSuffix(strings.TrimSuffix(urlOf(s.Path), "/")+"/"+part, "/"))
	}
	return urls
}

// about prefixes the path to an error that Spark reported. Other errors are returned as they are.
func about(path string, err error) error {
	if e, ok := errors.AsType[sparkError](err); ok {
		return status.Errorf(status.RuntimeError, "%s: %w", path, e.error)
	}
	return err
}

// Stores returns where a run reads its inputs. The cluster may be nil.
func (c *Cluster) Stores(memory, threads int) blockfile.Stores {
	s := blockfile.Stores{Memory: memory, Threads: threads}
	if c != nil {
		s.Cluster = c
	}
	return s
}

// Sample implements [blockfile.Store], for Parquet and CSV.
func (c *Cluster) Sample(ctx context.Context, path string, o datafile.Options) (*blockfile.Sample, error) {
	s, err := c.outline(ctx, path, o)
	switch {
	case err != nil:
		return nil, err
	case s.Format != blockfile.CSV && s.Format != blockfile.Parquet:
		return nil, fileerr.At(path, blockfile.ErrWhole)
	case !IsURL(path):
		return blockfile.Files{}.Sample(ctx, path, o)
	}
	head, err := c.call(ctx, message{Kind: "head", Parts: urlsOf(s)[:1], Form: s.Format, Rows: 2 * blockfile.HeadLines}, nil)
	if err != nil {
		return nil, about(path, err)
	}
	if s.Format == blockfile.CSV {
		s.Head, err = blockfile.HeadOf(bytes.NewReader(head.Data))
		return s, err
	}
	f, err := framefile.ReadArrow(head.Data, framefile.Options{})
	if err != nil {
		return nil, fileerr.At(path, err)
	}
	return s, s.SetHead(framefile.WithPartitions(f, s.Parts[0]))
}

func (c *Cluster) outline(ctx context.Context, path string, o datafile.Options) (*blockfile.Sample, error) {
	if !IsURL(path) {
		return blockfile.Outline(path, o)
	}
	listed, err := c.call(ctx, message{Kind: "parts", Path: path}, nil)
	if err != nil {
		return nil, about(path, err)
	}
	parts := listed.Parts
	if !slices.Equal(parts, []string{""}) {
		if parts, err = framefile.PartsAmong(parts); err != nil {
			return nil, fileerr.At(path, err)
		}
	}
	return blockfile.NewSample(path, parts, o)
}

// table is a table that Spark reads.
type table struct {
	*Cluster
	spec   *blockfile.Spec
	number int
	splits []split // in the order of their rows
	passes atomic.Int64
}

// split is the rows of one partition.
type split struct {
	Part, Partition, Rows int
	before                int // the rows of Parquet, or the lines of CSV, that its part has above it
}

// Open implements [blockfile.Store].
func (c *Cluster) Open(ctx context.Context, spec *blockfile.Spec) (_ partition.Table, rows int, err error) {
	opened, err := c.call(ctx, message{Kind: "open", Path: urlOf(spec.Path), Parts: urlsOf(spec.Sample), Form: spec.Format, Keys: spec.Keys()}, nil)
	if err != nil {
		return nil, 0, about(spec.Path, err)
	}
	t, seen := &table{Cluster: c, spec: spec, number: opened.Table, splits: opened.Splits}, map[int]bool{}
	for i, s := range t.splits {
		if i > 0 && t.splits[i-1].Part == s.Part {
			t.splits[i].before = t.splits[i-1].before + t.splits[i-1].Rows
		}
		if seen[s.Partition] {
			return nil, 0, fileerr.At(spec.Path, errors.New("Spark has put several files in one partition; unset spark.sql.files.maxPartitionNum")) //nolint:staticcheck // a name
		}
		seen[s.Partition] = true
	}
	if spec.CountsByDecoding() {
		if err := t.cache(ctx, true); err != nil {
			return nil, 0, err
		}
	}
	for _, s := range t.splits {
		rows += s.Rows
	}
	return t, rows, nil
}

// cache has Spark cache the table as decoded blocks. With count, it decodes them now and updates the rows of each split;
// otherwise the cache is filled during the next job.
func (t *table) cache(ctx context.Context, count bool) error {
	request := message{Kind: "cache", Table: t.number, Count: count, Job: encoded(job{Spec: t.spec}), Tasks: map[int][]byte{}}
	for _, s := range t.splits {
		request.Tasks[s.Partition] = encoded(task{Place: t.placeOf(s)})
	}
	reply, err := t.call(ctx, request, nil)
	rows := map[int]int{}
	for _, block := range reply.Splits {
		rows[block.Partition] += block.Rows
	}
	for i := 0; i < len(t.splits) && count; i++ {
		t.splits[i].Rows = rows[t.splits[i].Partition]
	}
	return about(t.spec.Path, err)
}

func (t *table) placeOf(s split) blockfile.Place {
	return blockfile.Place{Part: t.spec.Parts[s.Part], Line: s.before}
}

func encoded(message any) []byte {
	data, err := partition.Marshal(message)
	if err != nil {
		panic(err) // only a type can be at fault
	}
	return data
}

// IsColocated implements [partition.Remote]. Spark partitions each table differently, so rows are colocated only with
// themselves.
func (t *table) IsColocated(first int, other partition.Window, _ int) bool {
	return other == partition.Window{Table: t, First: first}
}

// Run implements [partition.Remote]. It takes one job, or one for each folder that it writes.
func (t *table) Run(ctx context.Context, p *partition.Pass) error {
	if t.passes.Add(1) == 2 && !t.spec.CountsByDecoding() {
		if err := t.cache(ctx, false); err != nil {
			return err
		}
	}
	work, request := job{Spec: t.spec, Step: p.Print(), Written: -1}, message{Kind: "run", Table: t.number, Tasks: map[int][]byte{}}
	work.Shared = partition.PackArgs(onlyShared(p.Args, true))
	start := -p.Windows[0].First // of the split, among the rows of the pass
	for _, s := range t.splits {
		if from, to := max(start, 0), min(start+s.Rows, p.Rows); from < to {
			args := partition.PackArgs(onlyShared(p.Part(from, to-from).Args, false))
			request.Tasks[s.Partition] = encoded(task{Place: t.placeOf(s), Skip: from - start, Rows: to - from, Start: from, Args: args})
			request.Order = append(request.Order, s.Partition)
		}
		start += s.Rows
	}
	var folders []int
	for i, sink := range p.Sinks {
		_, isFolder := sink.(*Folder)
		if work.Returned = append(work.Returned, !isFolder); isFolder {
			folders = append(folders, i)
		}
	}
	if folders == nil {
		return t.runJob(ctx, p, work, request)
	}
	for _, i := range folders {
		folder := p.Sinks[i].(*Folder)
		work.Written, work.Output = i, folder.Output
		writing, err := folder.request(request)
		if err == nil {
			err = t.runJob(ctx, p, work, writing)
		}
		if err != nil {
			return err
		}
		clear(work.Returned) // the first job has given the rest
	}
	return nil
}

// onlyShared returns the arguments that all tasks share, or if shared is false the others. The rest are zeroed, to keep
// the positions.
func onlyShared(args []partition.Arg, shared bool) []partition.Arg {
	kept := make([]partition.Arg, len(args))
	for i, arg := range args {
		if (arg.Kind == partition.Shared) == shared {
			kept[i] = arg
		}
	}
	return kept
}

func (t *table) runJob(ctx context.Context, p *partition.Pass, work job, request message) error {
	request.Job = encoded(work)
	reply, err := t.call(ctx, request, work.Step)
	if err != nil && work.Output != nil {
		return about("cannot write "+work.Output.Path, err)
	} else if err != nil {
		return about(t.spec.Path, err)
	}
	for _, number := range request.Order {
		var blocks [][]partition.Packed
		if err := partition.Decode(bytes.NewReader(reply.Results[number]), &blocks); err != nil {
			return status.Errorf(status.RuntimeError, "%s: Spark gave no result for partition %d: %w", t.spec.Path, number, err)
		}
		for _, block := range blocks {
			results, err := partition.Unpack(block)
			if err == nil {
				err = p.Add(results)
			}
			if err != nil {
				return err
			}
		}
	}
	return nil
}
