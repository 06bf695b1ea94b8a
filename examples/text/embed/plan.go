package main

import (
	_ "embed"
	"errors"
	"fmt"
	"path/filepath"
	"slices"
	"strconv"
	"strings"

	"github.com/opcc/opcc/examples/text/hf"
	"github.com/opcc/opcc/jit"
)

//go:embed embed.ir
var plan string

// fitPlan returns embed.ir with the path, the inputs, the outputs and the pooling of another model.
func fitPlan(export *hf.Export, pooling string) (string, error) {
	inputs, outputs, err := jit.ModelPorts(export.Model)
	switch {
	case err != nil:
		return "", err
	case len(outputs) == 0:
		return "", fmt.Errorf("%s has no output", export.Model)
	case pooling != "" && pooling != "mean" && pooling != "cls":
		return "", fmt.Errorf("the pooling is mean or cls, not %q", pooling)
	case len(outputs[0].Shape) == 2 && pooling != "":
		return "", fmt.Errorf("%s does its own pooling", export.Model)
	case len(outputs[0].Shape) == 2:
		pooling = "none"
	case pooling == "":
		if pooling, err = poolingOf(export); err != nil {
			return "", err
		}
	}
	results := "H"
	for i := range outputs[1:] {
		results += fmt.Sprint(", unused", i)
	}
	edits := []string{`"model/model.onnx"`, strconv.Quote(filepath.ToSlash(export.Model)), "H, unused", results, `pooling = "mean"`, fmt.Sprintf("pooling = %q", pooling)}
	if !slices.ContainsFunc(inputs, func(p jit.Port) bool { return p.Name == "token_type_ids" }) {
		edits = append(edits, ", token_type_ids=0 * ids", "")
	}
	return strings.NewReplacer(edits...).Replace(plan), nil
}

// poolingOf returns the pooling that sentence-transformers saved with a model, and otherwise the mean.
func poolingOf(export *hf.Export) (string, error) {
	var saved *struct {
		Mode string `json:"pooling_mode"`
		Mean bool   `json:"pooling_mode_mean_tokens"`
		CLS  bool   `json:"pooling_mode_cls_token"`
	}
	switch err := export.Settings("1_Pooling/config.json", &saved); {
	case err != nil:
		return "", err
	case saved == nil || saved.Mean || saved.Mode == "mean":
		return "mean", nil
	case saved.CLS || saved.Mode == "cls":
		return "cls", nil
	}
	return "", errors.New("1_Pooling/config.json asks for a pooling that embed.ir lacks: it has mean and cls")
}
