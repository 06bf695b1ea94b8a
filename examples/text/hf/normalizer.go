package hf

import (
	"strings"
	"unicode"

	"github.com/sugarme/tokenizer/normalizer"
	"golang.org/x/text/unicode/norm"
)

// newNormalizer replaces the library's normalizers, which go wrong outside ASCII: its BERT keeps accents, for one.
func newNormalizer(config map[string]any) (normalizer.Normalizer, error) {
	switch config["type"] {
	case nil:
		return nil, nil
	case "BertNormalizer":
		return bertNormalizer(config), nil
	case "NFC":
		return rewrite(norm.NFC.String), nil
	}
	return nil, unsupported("normalizer", config["type"])
}

// rewrite is a normalizer that does not track where each character came from, which the ids do not need.
type rewrite func(string) string

func (f rewrite) Normalize(s *normalizer.NormalizedString) (*normalizer.NormalizedString, error) {
	return normalizer.NewNormalizedFrom(f(s.GetNormalized())), nil
}

func bertNormalizer(config map[string]any) rewrite {
	clean, spaceChinese, lower := config["clean_text"] == true, config["handle_chinese_chars"] == true, config["lowercase"] == true
	stripAccents := config["strip_accents"] == true || config["strip_accents"] == nil && lower
	return func(text string) string {
		if stripAccents {
			text = norm.NFD.String(text)
		}
		var b strings.Builder
		for _, r := range text {
			isControl := r == unicode.ReplacementChar || unicode.In(r, unicode.Cc, unicode.Cf, unicode.Co) && !strings.ContainsRune("\t\n\r", r)
			switch {
			case clean && isControl, stripAccents && unicode.Is(unicode.Mn, r):
			case unicode.IsSpace(r):
				b.WriteByte(' ')
			case spaceChinese && isChinese(r):
				b.WriteString(" " + string(r) + " ")
			case lower:
				b.WriteRune(unicode.ToLower(r))
			default:
				b.WriteRune(r)
			}
		}
		return b.String()
	}
}

// isChinese reports whether r is in one of the blocks of CJK ideographs that BERT takes as words.
func isChinese(r rune) bool {
	return unicode.Is(unicode.Han, r) && (0x3400 <= r && r <= 0xfaff || 0x20000 <= r && r <= 0x2ceaf || 0x2f800 <= r && r <= 0x2fa1f)
}
