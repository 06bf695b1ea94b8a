package main

import (
	"compress/gzip"
	"context"
	"errors"
	"io"
	"os"
	"strings"

	"github.com/google/pprof/profile"

	"github.com/opcc/opcc/cmd/opcc/internal/explain"
	"github.com/opcc/opcc/internal/data/atomicfile"
	"github.com/opcc/opcc/internal/data/datafile"
	"github.com/opcc/opcc/internal/data/onnxfile"
)

// artifact is a file that a command writes besides its results. It replaces only an empty file or one of its own kind.
// No plan, script or data file is of that kind, so this also protects those that are read by a path computed at run time.
type artifact struct {
	path       string // empty if none is wanted
	flag, kind string
	isKind     func(io.Reader) bool
}

func profileArtifact(path string) artifact {
	return artifact{path, "cpuprofile", "a profile", isProfile}
}

func pageArtifact(path string) artifact {
	return artifact{path, "html", "a page from opcc explain", explain.IsPage}
}

func isProfile(r io.Reader) bool {
	const maxBytes = 64 << 20
	unpacked, err := gzip.NewReader(r)
	if err != nil {
		return false
	}
	data, err := io.ReadAll(io.LimitReader(unpacked, maxBytes))
	if err != nil {
		return false
	}
	p, err := profile.ParseUncompressed(data)
	return err == nil && len(p.SampleType) > 0
}

// try fails unless the file can be written and is none of the inputs. It runs first, so that long work is not lost.
func (a artifact) try(inputs ...string) error {
	if isSourceName(a.path) || onnxfile.IsModelName(a.path) { // "--html a.ir b.ir" has left out the page's name
		return usagef("--%s names a file to write, which cannot be a plan or a script as %s is", a.flag, a.path)
	}
	for _, input := range inputs {
		if sameFile(a.path, input) {
			return usagef("--%s %s would replace the input %s", a.flag, a.path, input)
		}
	}
	var trial atomicfile.Batch
	defer trial.Discard()
	return a.stage(&trial, nil)
}

// stage adds the file to a batch. It looks at the old one each time, since a plan or a script may have written it meanwhile.
func (a artifact) stage(b *atomicfile.Batch, data []byte) error {
	if a.path == "" {
		return nil
	}
	if info, err := os.Stat(a.path); err == nil && info.Mode().IsRegular() && info.Size() > 0 {
		old, err := os.Open(a.path)
		if err != nil {
			return fileError(a.path, err)
		}
		defer old.Close()
		if !a.isKind(old) {
			return usagef("--%s would replace %s, which is not %s; name another file", a.flag, a.path, a.kind)
		}
	}
	return b.AddBytes(a.path, data)
}

func (a artifact) write(ctx context.Context, data []byte) error {
	batch := atomicfile.Batch{Context: ctx}
	defer batch.Discard()
	if err := a.stage(&batch, data); err != nil {
		return err
	}
	return batch.Commit()
}

func sameFile(a, b string) bool {
	x, errX := os.Stat(a)
	y, errY := os.Stat(b)
	return errors.Join(errX, errY) == nil && os.SameFile(x, y)
}

// filesIn returns the files that settings of the form FILE, NAME=FILE or NAME=FILE:KEY may name. A NAME may hold an =.
func filesIn(settings []string) (paths []string) {
	for _, setting := range settings {
		for value, more := setting, true; more; _, value, more = strings.Cut(value, "=") {
			path, _ := datafile.SplitKey(value)
			paths = append(paths, path)
		}
	}
	return paths
}
