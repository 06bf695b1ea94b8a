package hf

import (
	"strings"

	"github.com/dlclark/regexp2"
	"github.com/sugarme/tokenizer"
	"github.com/sugarme/tokenizer/normalizer"
	"github.com/sugarme/tokenizer/pretokenizer"
	"github.com/sugarme/tokenizer/pretrained"
)

var gpt2Words = regexp2.MustCompile(`'s|'t|'re|'ve|'m|'ll|'d| ?\p{L}+| ?\p{N}+| ?[^\s\p{L}\p{N}]+|\s+(?!\S)|\s+`, regexp2.None)

// newPreTokenizer replaces the library's steps that split by a pattern. Those of GPT-2, Llama 3 and Qwen look ahead,
// which the library's regular expressions cannot.
func newPreTokenizer(config map[string]any) (tokenizer.PreTokenizer, error) {
	pattern, _ := config["pattern"].(map[string]any)
	expression, isRegexp := pattern["Regex"].(string)
	switch {
	case config["type"] == "Sequence":
		var steps []tokenizer.PreTokenizer
		for _, inner := range config["pretokenizers"].([]any) {
			step, err := newPreTokenizer(inner.(map[string]any))
			if err != nil {
				return nil, err
			}
			steps = append(steps, step)
		}
		return pretokenizer.NewSequence(steps), nil
	case config["type"] == "ByteLevel":
		return byteLevel(config["add_prefix_space"] == true, config["use_regex"] != false), nil
	case config["type"] == "Split" && config["behavior"] == "Isolated" && isRegexp:
		re, err := regexp2.Compile(expression, regexp2.None)
		return splitter(func(text string) []string { return isolate(re, text) }), err
	case config["type"] == "BertPreTokenizer", config["type"] == "Digits":
		return pretrained.CreatePreTokenizer(config)
	}
	return nil, unsupported("pre-tokenizer", config["type"])
}

// splitter is a pre-tokenizer that does not track where each word came from.
type splitter func(string) []string

func (f splitter) PreTokenize(s *tokenizer.PreTokenizedString) (*tokenizer.PreTokenizedString, error) {
	return s.Split(func(_ int, text *normalizer.NormalizedString) (words []tokenizer.SplitIdx) {
		for _, word := range f(text.GetNormalized()) {
			words = append(words, tokenizer.SplitIdx{Normalized: normalizer.NewNormalizedFrom(word)})
		}
		return words
	}), nil
}

// byteLevel spells each byte of each word as a printable character.
func byteLevel(prefixSpace, split bool) splitter {
	return func(text string) []string {
		if prefixSpace && !strings.HasPrefix(text, " ") {
			text = " " + text
		}
		words := []string{text}
		if split {
			words = isolate(gpt2Words, text)
		}
		for i, word := range words {
			var spelled strings.Builder
			for _, b := range []byte(word) {
				spelled.WriteString(pretokenizer.BytesChar[b])
			}
			words[i] = spelled.String()
		}
		return words
	}
}

// isolate cuts a text before and after each match. Some of the parts may be empty.
func isolate(re *regexp2.Regexp, text string) (parts []string) {
	runes, end := []rune(text), 0
	for m, _ := re.FindRunesMatch(runes); m != nil; m, _ = re.FindNextMatch(m) { // only a timeout fails, and none is set
		parts, end = append(parts, string(runes[end:m.Index]), m.String()), m.Index+m.Length
	}
	return append(parts, string(runes[end:]))
}
