package main

import (
	"context"
	"fmt"
	"io"
	"math/rand/v2"
	"slices"
	"strings"
	"unicode/utf8"

	"github.com/opcc/opcc/examples/text/hf"
	"github.com/opcc/opcc/jit"
)

// generator continues texts. It is safe for concurrent use: each text has a decoder of its own.
type generator struct {
	*jit.Program
	tokenizer *hf.Tokenizer
	settings  settings
}

// sampling says how the new tokens are chosen.
type sampling struct {
	tokens      int // at most
	temperature float64
	seed        uint64
}

func newGenerator(path string, options ...jit.Option) (*generator, error) {
	export, err := hf.Find(path)
	if err != nil {
		return nil, err
	}
	var g generator
	if g.tokenizer, err = export.Tokenizer(); err != nil {
		return nil, err
	}
	g.tokenizer.SetMaxTokens(0)
	if g.settings, err = readSettings(export); err != nil {
		return nil, err
	}
	if g.Program, err = jit.CompileFile(export.Model, options...); err != nil {
		return nil, err
	}
	return &g, nil
}

// generate writes the prompt and what follows it, token by token.
func (g *generator) generate(ctx context.Context, w io.Writer, prompt string, s sampling) error {
	ids, err := g.tokenizer.Encode(prompt)
	if err != nil {
		return err
	}
	if len(ids) == 0 || len(ids) > g.settings.Positions {
		return fmt.Errorf("the prompt has %d tokens, but must have from 1 to %d", len(ids), g.settings.Positions)
	}
	d, err := newDecoder(g.Funcs()[0])
	if err != nil {
		return err
	}
	random, out := rand.New(rand.NewPCG(s.seed, 0)), textStream{w: w, tokenizer: g.tokenizer}
	for range min(s.tokens, g.settings.Positions-len(ids)) {
		scores, err := d.step(ctx, ids[d.length:])
		if err != nil {
			return err
		}
		next := sample(scores, s.temperature, random)
		if slices.Contains(g.settings.End, next) {
			break
		}
		ids = append(ids, next)
		if err := out.update(ids); err != nil {
			return err
		}
	}
	return out.update(ids)
}

// textStream writes a text as it grows.
type textStream struct {
	w         io.Writer
	tokenizer *hf.Tokenizer
	written   int // bytes
}

// update decodes all the tokens, since the spelling of one can depend on those before it. A token may end inside a
// character, which then waits for the next.
func (s *textStream) update(ids []int) error {
	text, err := s.tokenizer.Decode(ids)
	if err != nil {
		return err
	}
	text = strings.TrimRight(text, string(utf8.RuneError))
	n, err := io.WriteString(s.w, text[min(s.written, len(text)):])
	s.written += n
	return err
}
