// Command generate continues a text, by a Hugging Face language model that was exported to ONNX with its key-value cache.
//
//	go run -C examples/text ./generate
//	go run -C examples/text ./generate -model ~/gpt2 -temperature 0.8 Once upon a time
package main

import (
	"cmp"
	"context"
	"flag"
	"fmt"
	"log"
	"os"
	"strings"

	"github.com/opcc/opcc/jit"
)

func main() {
	log.SetFlags(0)
	var s sampling
	model := flag.String("model", "generate/model", "the `folder` with model.onnx and tokenizer.json, or the ONNX file")
	weightsAs := flag.String("weights-as", "", "narrow the weights to this `type`: f16, bf16, i8 or i4")
	flag.IntVar(&s.tokens, "tokens", 100, "the most tokens to add")
	flag.Float64Var(&s.temperature, "temperature", 0, "how freely to choose; 0 takes the most likely token")
	flag.Uint64Var(&s.seed, "seed", 1, "the seed of the random choices")
	flag.Parse()
	if s.tokens < 0 || s.temperature < 0 {
		log.Fatal("neither -tokens nor -temperature can be negative")
	}

	g, err := newGenerator(*model, jit.WeightsAs(*weightsAs))
	if err != nil {
		log.Fatal(err)
	}
	if err := g.generate(context.Background(), os.Stdout, cmp.Or(strings.Join(flag.Args(), " "), "A cache"), s); err != nil {
		log.Fatal(err)
	}
	fmt.Println()
}
