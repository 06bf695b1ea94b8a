package onnxfuzz

import (
	_ "embed"
	"fmt"
	"regexp"
	"slices"
	"strings"
	"sync"
	"testing"

	"github.com/stretchr/testify/assert"

	"github.com/opcc/opcc/internal/data/onnxpb"
	"github.com/opcc/opcc/internal/front/onnx/operator"
	"github.com/opcc/opcc/internal/testing/onnxtest"
)

//go:embed testdata/seeds.txt
var seedsFile string

var macros = strings.NewReplacer(
	"$X", "float[2, 3] random",
	"$I", "float[1, 2, 4, 4] random", // images
	"$C", "float[2] random", // a number for each of their channels
	"ml.", "ai.onnx.ml.", "ms.", "com.microsoft.",
	"$S", "float[3, 2, 4] random", // sequences
	"$F", "float[4] random", // a number for each of their features
	"$W", `string[3] {"a b", "b", ""}`,
	"$TREE", `nodes_treeids=[0, 0, 0], nodes_nodeids=[0, 1, 2], nodes_featureids=[1, 0, 0], nodes_modes=["BRANCH_LEQ", "LEAF", "LEAF"],
		nodes_values=[0.5, 0.0, 0.0], nodes_truenodeids=[1, 0, 0], nodes_falsenodeids=[2, 0, 0], nodes_missing_value_tracks_true=[1, 0, 0]`,
	"$KERNEL", "kernel_shape=[2, 2], strides=[2, 1], pads=[1, 0, 0, 1]",
)

const functions = `
	local.Outer<axis>(a, b) => (c) { c = local.Inner(Concat<axis: int = @axis>(a, b)) }
	local.Inner<by=0.5>(a) => (b) { b = LeakyRelu<alpha: float = @by>(a) }`

var (
	opsetPattern   = regexp.MustCompile(`(?s)^(?:([\d, :a-z.]+); )?(.*)`)
	choicePattern  = regexp.MustCompile(`\w+(\|\w+)+|^$`)
	outputsPattern = regexp.MustCompile(`\b([A-Z](?:, [A-Z])*) = `)
)

// seeds returns the text of each seed's model, which has no inputs yet.
var seeds = sync.OnceValue(func() (models []string) {
	for line := range strings.Lines(seedsFile) {
		if line = strings.TrimSpace(line); line == "" || line[0] == '#' {
			continue
		}
		parts := opsetPattern.FindStringSubmatch(macros.Replace(line))
		opset, body := parts[1], parts[2]
		if opset == "" {
			opset = "26, ai.onnx.ml: 4"
		}
		if !outputsPattern.MatchString(body) {
			body = "Y = " + body
		}
		for word := range strings.SplitSeq(choicePattern.FindString(body), "|") {
			model := fmt.Sprintf("<opset: %s> () => (%s) { %s }", opset, outputsPattern.FindStringSubmatch(body)[1], choicePattern.ReplaceAllString(body, word))
			if strings.Contains(body, "local.") {
				model += functions
			}
			models = append(models, model)
		}
	}
	return models
})

// TestSeedsAreValid makes sure that mutation starts from models that run.
func TestSeedsAreValid(t *testing.T) {
	for i, seed := range seeds() {
		m := newMutant(onnxtest.Parse(seed), uint64(i))
		m.makeInputs(func(k int) bool { return k == 0 }, false)
		refusal, fault := try(t, onnxtest.Marshal(m.Model), m.args)
		assert.NoError(t, refusal, seed)
		assert.NoError(t, fault, seed)
	}
}

func TestEveryOperatorHasASeed(t *testing.T) {
	var nodes []*onnxpb.Node
	for _, seed := range seeds() {
		nodes = append(nodes, parts[*onnxpb.Node](onnxtest.Parse(seed))...)
	}
	var missing []string
	for _, o := range operator.All() {
		if !slices.ContainsFunc(nodes, func(n *onnxpb.Node) bool { return n.Domain == o.Domain && n.OpType == o.Name }) {
			missing = append(missing, o.Name)
		}
	}
	assert.Empty(t, missing, "add these to testdata/seeds.txt")
}
