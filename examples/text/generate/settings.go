package main

import (
	"cmp"
	"encoding/json"
	"math"

	"github.com/opcc/opcc/examples/text/hf"
)

// settings says when a text ends.
type settings struct {
	End           tokenList `json:"eos_token_id"`
	Positions     int       `json:"max_position_embeddings"`
	GPT2Positions int       `json:"n_positions"`
}

func readSettings(export *hf.Export) (s settings, err error) {
	err = cmp.Or(export.Settings("config.json", &s), export.Settings("generation_config.json", &s))
	s.Positions = cmp.Or(s.Positions, s.GPT2Positions, math.MaxInt)
	return s, err
}

// tokenList is one token in some files, and a list in others.
type tokenList []int

func (l *tokenList) UnmarshalJSON(text []byte) error {
	if text[0] != '[' && string(text) != "null" {
		text = []byte("[" + string(text) + "]")
	}
	return json.Unmarshal(text, (*[]int)(l))
}
