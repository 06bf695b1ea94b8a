package main

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/opcc/opcc/jit"
	"github.com/opcc/opcc/tensor"
)

// decoder reads one text with a language model, a few tokens at a time. Its cache holds the keys and values of all the
// tokens so far, so that a step computes only those of the new ones.
type decoder struct {
	frame   *jit.Frame
	params  []jit.Param
	args    []tensor.Tensor
	present map[int]int // for each argument of the cache, the result that is its next value
	logits  int         // the result that scores the next token
	length  int         // of the cache, in tokens
}

func newDecoder(model *jit.Func) (*decoder, error) {
	d := &decoder{frame: model.NewFrame(), params: model.Params(), present: map[int]int{}}
	d.args = make([]tensor.Tensor, len(d.params))
	results := model.Results()
	resultNamed := func(name string) int {
		return slices.IndexFunc(results, func(p jit.Param) bool { return p.Name == name })
	}
	for i, p := range d.params {
		layer, isCache := strings.CutPrefix(p.Name, "past_key_values.")
		if !isCache {
			continue
		}
		if d.present[i] = resultNamed("present." + layer); d.present[i] < 0 {
			return nil, fmt.Errorf("the model has the input %s, but no output present.%s", p.Name, layer)
		}
		if len(p.Shape) != 4 || p.Shape[1] < 0 || p.Shape[3] < 0 {
			return nil, fmt.Errorf("%s must be [batch, heads, length, width] with fixed heads and width, not %s", p.Name, p.Decl)
		}
		d.args[i] = tensor.FromBytes(p.Type, nil, 1, p.Shape[1], 0, p.Shape[3])
	}
	if d.logits = resultNamed("logits"); d.logits < 0 || len(results[d.logits].Shape) < 2 || len(d.present) == 0 {
		return nil, errors.New("the model needs the output logits and the inputs past_key_values.N.key and .value: export it for text-generation-with-past")
	}
	return d, nil
}

// step reads more tokens, and returns a score for each token that could follow. The scores are valid until the next step.
func (d *decoder) step(ctx context.Context, tokens []int) ([]float32, error) {
	n, total := len(tokens), d.length+len(tokens)
	for i, p := range d.params {
		if _, isCache := d.present[i]; isCache {
			continue
		}
		switch p.Name {
		case "input_ids":
			d.args[i] = tensor.Of(tokens, 1, n).Convert(p.Type)
		case "attention_mask":
			d.args[i] = tensor.Of(slices.Repeat([]int{1}, total), 1, total).Convert(p.Type)
		case "position_ids":
			d.args[i] = tensor.Of(positions(d.length, total), 1, n).Convert(p.Type)
		case "use_cache_branch": // of a merged export, which has one branch for the prompt
			d.args[i] = tensor.Shaped([]bool{d.length > 0}, 1)
		default:
			return nil, fmt.Errorf("the model has the input %s, which this program cannot give", p.Name)
		}
	}
	results, err := d.frame.Run(ctx, d.args...)
	if err != nil {
		return nil, err
	}
	for arg, result := range d.present {
		d.args[arg] = results[result] // no copy: the frame writes the next cache to a second buffer
	}
	d.length = total

	logits := results[d.logits]
	if logits.Type() != tensor.Float32 {
		logits = logits.Convert(tensor.Float32)
	}
	scores := logits.Float32s()
	return scores[len(scores)-logits.Dim(logits.Rank()-1):], nil
}

func positions(from, to int) (list []int) {
	for i := from; i < to; i++ {
		list = append(list, i)
	}
	return list
}
