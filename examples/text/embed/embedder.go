package main

import (
	"cmp"
	"context"
	"slices"

	"github.com/opcc/opcc/examples/text/hf"
	"github.com/opcc/opcc/jit"
	"github.com/opcc/opcc/tensor"
)

// batchTexts is the most texts in one call of the model, which bounds the memory of that call.
const batchTexts = 16

// embedder turns texts into vectors. It is safe for concurrent use.
type embedder struct {
	*jit.Program
	tokenizer *hf.Tokenizer
}

// newEmbedder loads a Hugging Face export. An empty pooling stands for the export's own.
func newEmbedder(path, pooling string) (*embedder, error) {
	export, err := hf.Find(path)
	if err != nil {
		return nil, err
	}
	tokenizer, err := loadTokenizer(export)
	if err != nil {
		return nil, err
	}
	plan, err := fitPlan(export, pooling)
	if err != nil {
		return nil, err
	}
	prog, err := jit.Compile("embed.ir", plan, jit.HostFiles())
	if err != nil {
		return nil, err
	}
	return &embedder{prog, tokenizer}, nil
}

// loadTokenizer returns one that cuts a text where sentence-transformers would.
func loadTokenizer(export *hf.Export) (*hf.Tokenizer, error) {
	tokenizer, err := export.Tokenizer()
	if err != nil {
		return nil, err
	}
	var limits struct {
		Trained   int `json:"max_seq_length"`
		Positions int `json:"max_position_embeddings"`
	}
	if err := cmp.Or(export.Settings("sentence_bert_config.json", &limits), export.Settings("config.json", &limits)); err != nil {
		return nil, err
	}
	tokenizer.SetMaxTokens(cmp.Or(limits.Trained, tokenizer.MaxTokens(), min(limits.Positions, 512), 512))
	return tokenizer, nil
}

// embed returns a vector of length 1 for each text.
func (e *embedder) embed(ctx context.Context, texts []string) ([][]float32, error) {
	vectors := make([][]float32, 0, len(texts))
	for batch := range slices.Chunk(texts, batchTexts) {
		ids, mask, err := e.encode(batch)
		if err != nil {
			return nil, err
		}
		results, err := e.Run(ctx, "embed", ids, mask)
		if err != nil {
			return nil, err
		}
		vectors = slices.AppendSeq(vectors, slices.Chunk(results[0].Float32s(), results[0].Cols()))
	}
	return vectors, nil
}

// encode returns a row of token ids for each text, padded to the longest, and a mask that is 1 at the real tokens.
func (e *embedder) encode(texts []string) (ids, mask tensor.Tensor, err error) {
	rows, length := make([][]int, len(texts)), 1
	for i, text := range texts {
		if rows[i], err = e.tokenizer.Encode(text); err != nil {
			return ids, mask, err
		}
		length = max(length, len(rows[i]))
	}
	idCells, maskCells := make([]int64, len(rows)*length), make([]int64, len(rows)*length)
	for i, row := range rows {
		for j, id := range row {
			idCells[i*length+j], maskCells[i*length+j] = int64(id), 1
		}
	}
	return tensor.Of(idCells, len(rows), length), tensor.Of(maskCells, len(rows), length), nil
}
