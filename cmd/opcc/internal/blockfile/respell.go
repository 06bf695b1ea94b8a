package blockfile

import (
	"slices"
	"strings"

	"golang.org/x/text/unicode/norm"
)

// missingWords are what R, pandas, databases and spreadsheets write for a missing value.
var missingWords = []string{"NA", "N/A", "n/a", "#N/A", "<NA>", "NaN", "nan", "NULL", "null", "None"}

// Respell gives text cells the spelling that a model knows, since an unknown category would be scored without a word.
// A cell that the model does not know becomes the one known string that differs from it only in its spaces, or in how
// Unicode composes its accents. A word for a missing value becomes the empty string, if the model knows that.
func Respell(cells, known []string) {
	if len(cells) == 0 {
		return
	}
	squeeze := func(s string) string { return strings.Join(strings.Fields(norm.NFC.String(s)), " ") }
	isKnown, spellings := map[string]bool{}, map[string][]string{}
	for _, s := range known {
		isKnown[s], spellings[squeeze(s)] = true, append(spellings[squeeze(s)], s)
	}
	for k, cell := range cells {
		if isKnown[cell] {
			continue
		}
		if cell = squeeze(cell); len(spellings[cell]) == 1 {
			cells[k] = spellings[cell][0]
		} else if isKnown[""] && spellings[cell] == nil && slices.Contains(missingWords, cell) {
			cells[k] = ""
		}
	}
}
