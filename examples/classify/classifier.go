package main

import (
	"context"
	_ "embed"
	"fmt"
	"image"
	"path/filepath"
	"strconv"
	"strings"

	"github.com/opcc/opcc/jit"
	"github.com/opcc/opcc/tensor"
)

//go:embed classify.ir
var plan string

// preparation says how the model's training images were prepared.
type preparation struct {
	edge      int       // the length of the shorter edge before the crop; 0 for 256/224 of the crop's
	mean, std []float32 // of red, green and blue
}

var imageNet = preparation{mean: []float32{0.485, 0.456, 0.406}, std: []float32{0.229, 0.224, 0.225}}

// classifier is a model that is compiled together with the preparation of its images.
type classifier struct {
	*jit.Program
	preparation
}

func newClassifier(model string, p preparation) (*classifier, error) {
	side, err := inputSide(model)
	if err != nil {
		return nil, err
	}
	if p.edge == 0 {
		p.edge = side * 256 / 224
	} else if p.edge < side {
		return nil, fmt.Errorf("cannot crop %d pixels from an edge of %d", side, p.edge)
	}
	fit := strings.NewReplacer(`"model.onnx"`, strconv.Quote(filepath.ToSlash(model)), "side = 28", fmt.Sprint("side = ", side))
	prog, err := jit.Compile("classify.ir", fit.Replace(plan), jit.HostFiles())
	if err != nil {
		return nil, err
	}
	return &classifier{prog, p}, nil
}

// inputSide returns the width of the square images that a model takes.
func inputSide(model string) (int, error) {
	inputs, outputs, err := jit.ModelPorts(model)
	if err != nil {
		return 0, err
	}
	if len(inputs) != 1 || len(outputs) != 1 {
		return 0, fmt.Errorf("%s must have one input and one output, not %d and %d", model, len(inputs), len(outputs))
	}
	switch s := inputs[0].Shape; {
	case len(s) != 4 || s[1] != 3 && s[1] != -1 || s[2] != s[3]:
		return 0, fmt.Errorf("%s must take images as [batch, 3, side, side], not %v", model, s)
	case s[2] == -1:
		return 224, nil
	default:
		return s[2], nil
	}
}

// classify returns the probability of each class.
func (c *classifier) classify(ctx context.Context, img *image.RGBA) ([]float32, error) {
	pixels := tensor.Shaped(img.Pix, img.Rect.Dy(), img.Rect.Dx(), 4)
	results, err := c.Run(ctx, "classify", pixels, tensor.Scalar(c.edge), tensor.Of(c.mean, 1, 3), tensor.Of(c.std, 1, 3))
	if err != nil {
		return nil, err
	}
	return results[0].Float32s(), nil
}
