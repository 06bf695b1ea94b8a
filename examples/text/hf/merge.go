package hf

import (
	"math"

	"github.com/sugarme/tokenizer"
	"github.com/sugarme/tokenizer/model/bpe"
)

// leftFirst is the library's byte-pair encoding, except that of equal pairs it merges the leftmost first, as Hugging Face
// does. The library takes them by the clock, so it cuts a run such as "......" in other places.
type leftFirst struct {
	*bpe.BPE
	wholeWords bool // a word of the vocabulary is one token, whatever the merges say
}

func (m leftFirst) Tokenize(word string) (tokens []tokenizer.Token, err error) {
	for _, id := range m.merge(word) {
		tokens = append(tokens, tokenizer.Token{Id: id, Offsets: []int{0, len(word)}})
	}
	return tokens, nil
}

func (m leftFirst) merge(word string) (ids []int) {
	if id, known := m.TokenToId(word); known && m.wholeWords {
		return []int{id}
	}
	for _, r := range word {
		if id, known := m.TokenToId(string(r)); known {
			ids = append(ids, id)
		}
	}
	for {
		pair, best := bpe.Pair{}, bpe.PairVal{Rank: math.MaxInt}
		for i := 1; i < len(ids); i++ {
			p := bpe.Pair{C1: ids[i-1], C2: ids[i]}
			if merge, exists := (*m.Merges)[p]; exists && merge.Rank < best.Rank {
				pair, best = p, merge
			}
		}
		if best.Rank == math.MaxInt {
			return ids
		}
		merged := ids[:0]
		for i := 0; i < len(ids); i++ {
			id := ids[i]
			if id == pair.C1 && i+1 < len(ids) && ids[i+1] == pair.C2 {
				id, i = best.NewId, i+1
			}
			merged = append(merged, id)
		}
		ids = merged
	}
}
