package hf

import (
	"bytes"
	"encoding/json"
	"fmt"
	"strings"

	"github.com/sugarme/tokenizer"
	"github.com/sugarme/tokenizer/model/bpe"
	"github.com/sugarme/tokenizer/pretrained"
)

// Tokenizer turns text into the ids of tokens, and back. It never pads, and is safe for concurrent use.
type Tokenizer struct{ library *tokenizer.Tokenizer }

// Tokenizer loads tokenizer.json.
func (e *Export) Tokenizer() (*Tokenizer, error) {
	text, err := e.read("tokenizer.json")
	if err != nil {
		return nil, err
	}
	t, err := parseTokenizer(text)
	if err != nil {
		return nil, fmt.Errorf("tokenizer.json: %w", err)
	}
	return t, nil
}

// parseTokenizer replaces the steps of the library whose ids differ from Hugging Face's, and refuses those that it has
// no sound version of: wrong ids would give wrong results without any error.
func parseTokenizer(text []byte) (_ *Tokenizer, err error) {
	defer recoverAs(&err)
	var config tokenizer.Config
	if err := json.Unmarshal(text, &config); err != nil {
		return nil, err
	}
	if config.Model["type"] == "Unigram" || config.Model["byte_fallback"] == true {
		return nil, unsupported("model", "SentencePiece")
	}
	normalize, err := newNormalizer(config.Normalizer)
	if err != nil {
		return nil, err
	}
	split, err := newPreTokenizer(config.PreTokenizer)
	if err != nil {
		return nil, err
	}
	config.Normalizer, config.PreTokenizer, config.Padding = nil, nil, nil
	if text, err = json.Marshal(config); err != nil {
		return nil, err
	}
	library, err := pretrained.FromReader(bytes.NewReader(text))
	if err != nil {
		return nil, err
	}
	library.WithNormalizer(normalize)
	library.WithPreTokenizer(split)
	if model, isBPE := library.GetModel().(*bpe.BPE); isBPE {
		library.WithModel(leftFirst{model, config.Model["ignore_merges"] == true})
	}
	return &Tokenizer{library}, nil
}

func unsupported(step string, kind any) error {
	return fmt.Errorf("the %s %v is not supported: only WordPiece as in BERT and byte-level BPE as in GPT-2 are", step, kind)
}

// recoverAs, when deferred, turns a panic into an error. The library panics at what it does not know.
func recoverAs(err *error) {
	if cause := recover(); cause != nil {
		*err = fmt.Errorf("the tokenizer library failed: %v", cause)
	}
}

// MaxTokens returns the number of tokens that a text is cut to, or 0 if there is no limit.
func (t *Tokenizer) MaxTokens() int {
	if cut := t.library.GetTruncation(); cut != nil {
		return cut.MaxLength
	}
	return 0
}

// SetMaxTokens changes that limit, which counts the special tokens too.
func (t *Tokenizer) SetMaxTokens(n int) {
	t.library.WithTruncation(nil)
	if n > 0 {
		t.library.WithTruncation(&tokenizer.TruncationParams{MaxLength: n})
	}
}

// Encode returns the ids of a text, with the special tokens that the model expects around it.
func (t *Tokenizer) Encode(text string) (ids []int, err error) {
	defer recoverAs(&err)
	encoding, err := t.library.EncodeSingle(text, true)
	if err != nil {
		return nil, err
	}
	return encoding.Ids, nil
}

// Decode returns the text of some ids, without the special tokens. Bytes that are no character become U+FFFD.
func (t *Tokenizer) Decode(ids []int) (text string, err error) {
	defer recoverAs(&err)
	return strings.ToValidUTF8(t.library.Decode(ids, true), "\ufffd"), nil
}
