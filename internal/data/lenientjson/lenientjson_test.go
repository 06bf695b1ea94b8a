package lenientjson

import (
	"testing"

	"github.com/stretchr/testify/require"
)

func TestStrict(t *testing.T) {
	for lenient, want := range map[string]string{
		`{ids:true, recode:[1,2,]}`:                      `{"ids": true, "recode": [1, 2]}`,
		`{bin: [{id: 1e0, method: equi-width}], K: 007}`: `{"bin": [{"id": 1, "method": "equi-width"}], "K": "007"}`,
		"{'a b': 'it\\'s \"so\"', // why\n c: TRUE,\n}":  `{"a b": "it's \"so\"", "c": true}`,
		`{"url": "a://b, ]", /* "x" */ größe: null}`:     `{"url": "a://b, ]", "größe": null}`,
	} {
		require.JSONEq(t, want, string(Strict(lenient)), lenient)
	}
}
