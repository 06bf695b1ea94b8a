package main

import (
	"context"
	"fmt"
	"io"
	"path/filepath"
	"slices"

	"github.com/opcc/opcc/cmd/opcc/internal/framefile"
	"github.com/opcc/opcc/cmd/opcc/internal/spark"
	"github.com/opcc/opcc/internal/data/atomicfile"
	"github.com/opcc/opcc/internal/data/datafile"
	"github.com/opcc/opcc/internal/data/scalar"
	"github.com/opcc/opcc/tensor"
)

// outputs says where the results of a call go.
type outputs struct {
	callee  *callee
	profile string // the file of --cpuprofile, if any
	files   []outputFile
	printed []int // the results that no file takes

	batch         atomicfile.Batch
	commitFolders func(context.Context) error // that Spark has written; nil if there are none
}

// outputFile takes one result, or several if its format holds arrays by key.
type outputFile struct {
	path    string
	results []int
	keys    []string // empty where the result goes by its own name
	isTable bool     // the results are columns under a header
}

// outputs reads the settings of --out, and tries the files, so that a long run is not lost to a bad path.
func (c *callee) outputs(settings []string, profile string, onSpark bool) (*outputs, error) {
	results := c.Results()
	names := mapped(results, paramName)
	var forAll []string
	if c.declared.IsModel {
		forAll, settings = splitFiles(settings, names)
	}
	specs, err := assign("out", settings, names, c.title(), scalar.Choose(c.declared.IsModel, "output", "result"))
	if err != nil {
		return nil, err
	}
	if slices.Contains(forAll, "") {
		return nil, usagef("--out needs a file")
	}
	if len(forAll) > 1 {
		return nil, usagef("--out %s and --out %s both take all the outputs; give one as NAME=FILE", forAll[0], forAll[1])
	}
	o, zeros := &outputs{callee: c, profile: profile}, make([]tensor.Tensor, len(results))
	for i, r := range results {
		switch spec, written := specs[r.Name]; {
		case !written && forAll != nil:
			f := o.add(i, forAll[0])
			f.isTable = datafile.IsCSV(f.path, datafile.Options{})
		case !written:
			o.printed = append(o.printed, i)
		case spec == "":
			return nil, usagef("--out %s= needs a file", r.Name)
		default:
			o.add(i, spec)
		}
		if zeros[i] = tensor.Scalar(0).Convert(r.Type); r.Type == tensor.String {
			zeros[i] = tensor.Scalar("")
		} else if r.Sparse {
			zeros[i] = tensor.Of([]float64{0}, 1, 1).Sparse()
		}
	}
	if forAll != nil && len(specs) == len(results) {
		return nil, usagef("--out %s has nothing to take, as every output has its file", forAll[0])
	}
	trial := outputs{callee: c, profile: profile, files: slices.DeleteFunc(slices.Clone(o.files), func(f outputFile) bool {
		return onSpark && (spark.IsURL(f.path) || framefile.IsFolder(f.path, datafile.Options{})) && spark.Writes(f.path, datafile.Options{})
	})}
	defer trial.batch.Discard()
	return o, trial.stage(zeros, nil)
}

func (o *outputs) add(result int, spec string) *outputFile {
	path, key := datafile.SplitKey(spec)
	i := slices.IndexFunc(o.files, func(f outputFile) bool { return filepath.Clean(f.path) == filepath.Clean(path) })
	if i < 0 {
		i, o.files = len(o.files), append(o.files, outputFile{path: path})
	}
	f := &o.files[i]
	f.results, f.keys = append(f.results, result), append(f.keys, key)
	return f
}

func (o *outputs) stage(values []tensor.Tensor, profile []byte) error {
	b, results := &o.batch, o.callee.Results()
	for _, f := range o.files {
		arrays := make([]datafile.Array, len(f.results))
		for i, result := range f.results {
			arrays[i] = datafile.Array{Key: f.keys[i], Name: results[result].Name, Tensor: values[result]}
			if t := values[result]; !t.IsSparse() && len(results[result].Shape) == 1 {
				arrays[i].Tensor = t.Reshape(t.Rows())
			}
		}
		stage := scalar.Choose(f.isTable, datafile.StageColumns, datafile.Stage)
		if framefile.IsColumnar(f.path, datafile.Options{}) {
			stage = framefile.StageArrays
		}
		if err := stage(b, f.path, datafile.Options{}, arrays...); err != nil {
			return withoutFormatAdvice(err)
		}
	}
	return profileArtifact(o.profile).stage(b, profile)
}

// write replaces all the files together, unless the batch's context is done first.
func (o *outputs) write(values []tensor.Tensor, profile []byte) error {
	defer showProgress("writing the results")()
	err := o.stage(values, profile)
	if err == nil && o.commitFolders != nil {
		err = o.commitFolders(o.batch.Context)
	}
	if err != nil {
		return err
	}
	return o.batch.Commit()
}

func (o *outputs) print(w io.Writer, values []tensor.Tensor) error {
	results := o.callee.Results()
	for _, i := range o.printed {
		name, value := results[i].Name, values[i].String()
		if o.callee.declared.IsModel { // whose text is not to be trusted
			name, value = plainOrQuoted(name), withoutControls(value)
		}
		if _, err := fmt.Fprintf(w, "%s = %s\n", name, value); err != nil {
			return err
		}
	}
	return nil
}
