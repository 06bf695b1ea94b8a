package transform

import (
	"errors"
	"fmt"
	"maps"
	"regexp"
	"slices"
	"strings"

	"github.com/opcc/opcc/cmd/opcc/internal/frame"
	"github.com/opcc/opcc/internal/data/scalar"
)

// tokenizer is the JSON of tokenize.
type tokenizer struct {
	Algo, Out  string
	AlgoParams struct {
		Regex     string
		MinGram   int    `json:"min_gram"`
		MaxGram   int    `json:"max_gram"`
		NgramType string `json:"ngram_type"`
	} `json:"algo_params"`
	OutParams struct {
		SortAlpha   bool `json:"sort_alpha"`
		NumFeatures int  `json:"num_features"`
	} `json:"out_params"`
	IDCols       []int `json:"id_cols"`
	TokenizeCol  int   `json:"tokenize_col"`
	FormatWide   bool  `json:"format_wide"`
	ApplyPadding bool  `json:"apply_padding"`

	separators *regexp.Regexp
	most       int // tokens for each row
}

type token struct {
	text  string
	start int // in characters
}

func parseTokenizer(spec string, cols, most int) (t tokenizer, err error) {
	algo := &t.AlgoParams
	t.most, algo.Regex, algo.MinGram, algo.MaxGram, algo.NgramType, t.OutParams.NumFeatures = most, `\s+`, 1, 2, "document", 1<<20
	if err := decodeJSON(spec, &t); err != nil {
		return t, err
	}
	switch algo.NgramType = strings.ToLower(algo.NgramType); {
	case !slices.Contains([]string{"split", "whitespace", "ngram"}, t.Algo):
		return t, fmt.Errorf("algo is split or ngram, not %.40q", t.Algo)
	case !slices.Contains([]string{"count", "position", "hash"}, t.Out):
		return t, fmt.Errorf("out is count, position or hash, not %.40q", t.Out)
	case algo.NgramType != "document" && algo.NgramType != "token":
		return t, fmt.Errorf("ngram_type is document or token, not %.40q", algo.NgramType)
	case slices.ContainsFunc(append(t.IDCols, t.TokenizeCol), func(j int) bool { return j < 1 || j > cols }):
		return t, fmt.Errorf("tokenize_col and id_cols must be positions from 1 to %d", cols)
	case min(most, algo.MinGram, t.OutParams.NumFeatures) < 1 || algo.MaxGram < algo.MinGram:
		return t, errors.New("max_tokens, min_gram and num_features must be at least 1, and max_gram at least min_gram")
	case t.FormatWide && t.Out == "count":
		return t, errors.New("counts have no wide format")
	}
	t.separators, err = regexp.Compile(algo.Regex)
	return t, err
}

// Tokenize cuts a column of text into tokens, up to so many for each row. reserve is told each time how many cells
// the result is about to have.
func Tokenize(f *frame.Frame, spec string, most int, reserve func(cells float64)) (*frame.Frame, error) {
	t, err := parseTokenizer(spec, len(f.Columns), most)
	if err != nil {
		return nil, err
	}
	if t.FormatWide || t.ApplyPadding {
		reserve(float64(f.Rows+50) * float64(most))
	}
	types := map[string][]frame.Type{"count": {frame.String, frame.Int64}, "position": {frame.Int64, frame.String}, "hash": {frame.Int64, frame.Int64}}[t.Out]
	if t.FormatWide {
		types = slices.Repeat(types[1:], most)
	}
	out := &frame.Frame{}
	for _, typ := range append(slices.Repeat([]frame.Type{frame.String}, len(t.IDCols)), types...) {
		out.Columns = append(out.Columns, frame.NewColumn("", typ))
	}
	for i := range f.Rows {
		rows := t.rows(t.tokens(f.Columns[t.TokenizeCol-1].Text(i)))
		out.Rows += len(rows)
		reserve(float64(out.Rows) * float64(len(out.Columns)))
		for _, row := range rows {
			for k, j := range t.IDCols {
				out.Columns[k].Append(f.Columns[j-1].At(i))
			}
			for k, cell := range row {
				out.Columns[len(t.IDCols)+k].Append(cell)
			}
		}
	}
	return out, nil
}

func (t *tokenizer) tokens(text string) []token {
	var words, grams []token
	from, start := 0, 0
	for _, gap := range append(t.separators.FindAllStringIndex(text, -1), []int{len(text), len(text)}) {
		if gap[0] > from {
			words = append(words, token{text[from:gap[0]], start})
		}
		from, start = gap[1], start+frame.Length(text[from:gap[1]])
	}
	switch {
	case t.Algo != "ngram":
		return words
	case t.AlgoParams.NgramType == "document": // SystemDS spells several words as a quoted tuple of Python
		return t.ngrams(words, `"('`, `', '`, `')"`)
	}
	for _, word := range words {
		var letters []token
		for _, r := range word.text {
			letters = append(letters, token{string(r), word.start})
			word.start += frame.Length(string(r))
		}
		grams = append(grams, t.ngrams(letters, "", "", "")...)
	}
	return grams
}

func (t *tokenizer) ngrams(parts []token, before, between, after string) (grams []token) {
	texts := make([]string, len(parts))
	for i, part := range parts {
		texts[i] = part.text
	}
	for n := t.AlgoParams.MinGram; n <= min(t.AlgoParams.MaxGram, len(parts)); n++ {
		for i := range len(parts) - n + 1 {
			grams = append(grams, token{scalar.Choose(n == 1, texts[i], before+strings.Join(texts[i:i+n], between)+after), parts[i].start})
		}
	}
	return grams
}

// rows returns what follows the ids in each row that a text gives.
func (t *tokenizer) rows(tokens []token) (rows [][]frame.Cell) {
	var padding []frame.Cell
	switch t.Out {
	case "position":
		for _, token := range tokens {
			rows = append(rows, []frame.Cell{int64(token.start + 1), token.text})
		}
		padding = []frame.Cell{int64(-1), ""}
	case "count":
		rows, padding = t.counts(tokens), []frame.Cell{"", int64(-1)}
	default:
		rows, padding = t.hashes(tokens), []frame.Cell{nil, int64(0)}
	}
	if t.FormatWide {
		return [][]frame.Cell{t.wideRow(rows, padding[1])}
	}
	for rows = rows[:min(len(rows), t.most)]; t.ApplyPadding && len(rows) < t.most; {
		rows = append(rows, padding)
	}
	return rows
}

// wideRow has a cell for each token in turn, or for each hash.
func (t *tokenizer) wideRow(rows [][]frame.Cell, padding frame.Cell) []frame.Cell {
	wide := slices.Repeat([]frame.Cell{scalar.Choose(t.ApplyPadding || t.Out == "hash", padding, nil)}, t.most)
	for k, row := range rows {
		if t.Out == "hash" {
			k = int(row[0].(int64)) - 1
		}
		if k < t.most {
			wide[k] = row[1]
		}
	}
	return wide
}

func (t *tokenizer) counts(tokens []token) (rows [][]frame.Cell) {
	counts := map[string]int64{}
	var order []string
	for _, token := range tokens {
		if counts[token.text]++; counts[token.text] == 1 {
			order = append(order, token.text)
		}
	}
	if t.OutParams.SortAlpha {
		slices.Sort(order)
	}
	for _, text := range order {
		rows = append(rows, []frame.Cell{text, counts[text]})
	}
	return rows
}

func (t *tokenizer) hashes(tokens []token) (rows [][]frame.Cell) {
	counts, buckets := map[int64]int64{}, int64(t.OutParams.NumFeatures)
	for _, token := range tokens {
		counts[(int64(frame.HashCode(token.text))%buckets+buckets)%buckets+1]++
	}
	for _, bucket := range slices.Sorted(maps.Keys(counts)) {
		rows = append(rows, []frame.Cell{bucket, counts[bucket]})
	}
	return rows
}
