package operator_test

import (
	"testing"

	"github.com/opcc/opcc/internal/testing/onnxtest"
)

// The results here are those of onnxruntime, or of ONNX's reference where that lacks an operator.

func TestStrings(t *testing.T) {
	onnxtest.Check(t, `(string[?] A) => (Y) { Y = StringConcat(A, string[2, 1] {"", "!"}) }`,
		`string[2] {"a", "é"} => string[2, 2] {"a", "é", "a!", "é!"}`)
	onnxtest.Check(t, `(string[?] A) => (Y, Z) { Y, Z = StringSplit(A) }`,
		`string[3] {" a b  c ", "", "d"} => string[3, 3] {"a", "b", "c", "", "", "", "d", "", ""}, int64[3] {3, 0, 1}`)
	onnxtest.Check(t, `(string[?] A) => (Y, Z) { Y, Z = StringSplit<delimiter=",", maxsplit=2>(A) }`,
		`string[2] {"a,,b,c", "d"} => string[2, 3] {"a", "", "b,c", "d", "", ""}, int64[2] {3, 1}`)
	onnxtest.Check(t, `(string[?] A) => (Y) { Y = RegexFullMatch<pattern="a|ab">(A) }`,
		`string[4] {"ab", "a", "abc", "cab"} => bool[4] {true, true, false, false}`)
	onnxtest.Check(t, `(string[?, ?] A) => (Y) { Y = StringNormalizer<stopwords=["the", "A"], case_change_action="UPPER", locale="C">(A) }`,
		`string[1, 3] {"The", "fox", "a"} => string[1, 1] {"FOX"}`,
		`string[1, 1] {"a"} => string[1, 1] {""}`)
	onnxtest.Refused(t, `(string X) => (Y) { Y = RegexFullMatch<pattern="(">(X) }`, "missing closing )")
}

func TestCastOfStrings(t *testing.T) {
	onnxtest.Check(t, `(int64[?] A) => (Y) { Y = Cast<to=8>(A) }`,
		`int64[2] {-4611686018427387905, 7} => string[2] {"-4611686018427387905", "7"}`)
	onnxtest.Check(t, `(float[?] A) => (Y) { Y = Cast<to=8>(A) }`,
		`float[3] {0.1, -250, inf} => string[3] {"0.1", "-250", "INF"}`)
	onnxtest.Check(t, `(string[?] A) => (Y) { Y = Cast<to=7>(A) }`,
		`string[2] {"4611686018427387905", "-3"} => int64[2] {4611686018427387905, -3}`,
		`string[1] {"100.5"} => int64[1] {100}`,
		`string[1] {"x"} => error "is not a number"`)
	onnxtest.Check(t, `(string[?] A) => (Y) { Y = Cast<to=1>(A) }`,
		`string[3] {"1e-3", "-INF", "NaN"} => float[3] {0.001, -inf, nan}`)
}

func TestTfIdfVectorizer(t *testing.T) {
	onnxtest.Check(t, `(int64[?, ?] A) => (Y)
		{ Y = TfIdfVectorizer<mode="TFIDF", min_gram_length=1, max_gram_length=2, max_skip_count=1, ngram_counts=[0, 1], ngram_indexes=[2, 0, 1], pool_int64s=[1, 1, 2, 1, 1], weights=[0.5, 2.0, 4.0]>(A) }`,
		`int64[2, 5] {1, 2, 1, 2, 3, 3, 3, 1, 1, 1} => float[2, 3] {1, 2, 8, 0, 6, 12}`)
	onnxtest.Check(t, `(string[?] A) => (Y)
		{ Y = TfIdfVectorizer<mode="TF", min_gram_length=2, max_gram_length=2, max_skip_count=0, ngram_counts=[0, 1], ngram_indexes=[0, 1, 2], pool_strings=["a", "b", "a", "a", "b"]>(A) }`,
		`string[5] {"a", "b", "c", "a", "b"} => float[3] {0, 0, 2}`)
}
