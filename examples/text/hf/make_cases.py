"""Writes testdata/cases.json: three kinds of tokenizer, with the ids that Hugging Face's library gives some awkward texts."""

import json
from pathlib import Path

from tokenizers import BertWordPieceTokenizer, ByteLevelBPETokenizer, Regex, normalizers
from tokenizers import pre_tokenizers as pre

TEXTS = [
    "",
    "Café naïve ÅNGSTRÖM e\u0301 “quoted” — $5+€3",
    "東京タワー 한국어 😀",
    "a\u00a0b\u2003c\td\r\ne\x00f\u200bg",
    "It's   they'RE  12345\n\n\n  end  ",
    "x [SEP] y[END]z",
    *("a" * n + " " + "." * n for n in (7, 11, 23)),
]
LLAMA3_WORDS = r"(?i:'s|'t|'re|'ve|'m|'ll|'d)|[^\r\n\p{L}\p{N}]?\p{L}+|\p{N}{1,3}| ?[^\s\p{L}\p{N}]+[\r\n]*|\s*[\r\n]+|\s+(?!\S)|\s+"


def main() -> None:
    bert, gpt2, llama3 = BertWordPieceTokenizer(), ByteLevelBPETokenizer(), ByteLevelBPETokenizer()
    bert.train_from_iterator(TEXTS, show_progress=False)
    bert = BertWordPieceTokenizer(bert.get_vocab())  # which adds [CLS] and [SEP] to a text
    llama3.normalizer = normalizers.NFC()
    llama3.pre_tokenizer = pre.Sequence([pre.Split(Regex(LLAMA3_WORDS), "isolated"), pre.ByteLevel(False, use_regex=False)])
    for tokenizer in (gpt2, llama3):
        tokenizer.train_from_iterator(TEXTS, min_frequency=1, special_tokens=["[END]"], show_progress=False)
    cases = {
        name: {"tokenizer": json.loads(tokenizer.to_str()), "ids": {text: tokenizer.encode(text).ids for text in TEXTS}}
        for name, tokenizer in {"bert": bert, "gpt2": gpt2, "llama3": llama3}.items()
    }
    Path("testdata/cases.json").write_text(json.dumps(cases, ensure_ascii=False, separators=(",", ":")) + "\n")


if __name__ == "__main__":
    main()
