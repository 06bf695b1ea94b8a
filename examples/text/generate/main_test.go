package main

import (
	"encoding/json"
	"io"
	"math"
	"math/rand/v2"
	"strings"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/opcc/opcc/internal/testing/onnxtest"
	"github.com/opcc/opcc/jit"
)

func load(t *testing.T, path string) *generator {
	g, err := newGenerator(path)
	require.NoError(t, err)
	t.Cleanup(func() { require.NoError(t, g.Close()) })
	return g
}

func (g *generator) text(t *testing.T, prompt string, s sampling) string {
	var out strings.Builder
	require.NoError(t, g.generate(t.Context(), &out, prompt, s))
	return out.String()
}

func TestItRecitesWhatItLearned(t *testing.T) {
	g := load(t, "model")
	for prompt, rest := range map[string]string{
		"A cache":      " of keys and values spares the model from reading the text again.",
		"The compiler": " reads a model and fuses its operators into a few kernels.",
		"Crème":        " brûlée costs 5 €.",
	} {
		require.Equal(t, prompt+rest, g.text(t, prompt, sampling{tokens: 1000}))
	}
}

func TestTheCacheGivesTheScoresOfTheWholeText(t *testing.T) {
	g := load(t, "model")
	ids, err := g.tokenizer.Encode("Some words that it has never read.")
	require.NoError(t, err)
	cached, err := newDecoder(g.Funcs()[0])
	require.NoError(t, err)
	for n := 3; n <= len(ids); n++ {
		got, err := cached.step(t.Context(), ids[cached.length:n])
		require.NoError(t, err)
		fresh, err := newDecoder(g.Funcs()[0])
		require.NoError(t, err)
		want, err := fresh.step(t.Context(), ids[:n])
		require.NoError(t, err)
		require.InDeltaSlice(t, want, got, 1e-3)
	}
}

func TestAMergedExportOfHalfFloatsTakesTheRightBranch(t *testing.T) {
	// The logits are all the tokens so far, negated in the branch for the prompt.
	prog, err := jit.CompileModel("merged.onnx", onnxtest.Bytes(
		`(int32[b, n] input_ids, float16[b, 1, past, 1] past_key_values.0.key, bool[1] use_cache_branch) => (present.0.key, logits) {
			present.0.key = Concat<axis=2>(past_key_values.0.key, Unsqueeze(Cast<to=float16>(input_ids), [1, 3]))
			all = Squeeze(present.0.key, [3])
			logits = Where(use_cache_branch, all, Neg(all))
		}`))
	require.NoError(t, err)
	defer prog.Close()
	d, err := newDecoder(prog.Funcs()[0])
	require.NoError(t, err)
	scores, err := d.step(t.Context(), []int{5, 6})
	require.NoError(t, err)
	require.Equal(t, []float32{-5, -6}, scores)
	scores, err = d.step(t.Context(), []int{7})
	require.NoError(t, err)
	require.Equal(t, []float32{5, 6, 7}, scores)
}

func TestATextEndsAtEachLimit(t *testing.T) {
	g := load(t, "model")
	require.Equal(t, "A cache", g.text(t, "A cache", sampling{}))
	full := strings.Repeat("z", g.settings.Positions)
	require.Equal(t, full, g.text(t, full, sampling{tokens: 5}))
	require.ErrorContains(t, g.generate(t.Context(), io.Discard, full+"z", sampling{}), "the prompt has 97 tokens")
	require.ErrorContains(t, g.generate(t.Context(), io.Discard, "", sampling{}), "the prompt has 0 tokens")

	var s settings
	require.NoError(t, json.Unmarshal([]byte(`{"eos_token_id": [7, 9]}`), &s))
	require.Equal(t, tokenList{7, 9}, s.End)
}

func TestSamplesFollowTheSoftmax(t *testing.T) {
	const draws = 20_000
	random, shares := rand.New(rand.NewPCG(1, 2)), make([]float64, 3)
	for range draws {
		shares[sample([]float32{0, float32(math.Inf(-1)), float32(math.Log(9))}, 2, random)] += 1.0 / draws
	}
	require.InDeltaSlice(t, []float64{0.25, 0, 0.75}, shares, 0.01)
}

func TestAModelWithoutACacheIsRefused(t *testing.T) {
	err := load(t, "../embed/model").generate(t.Context(), io.Discard, "rain", sampling{tokens: 1})
	require.ErrorContains(t, err, "text-generation-with-past")
}
