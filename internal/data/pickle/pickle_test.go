package pickle

import (
	"encoding/json"
	"fmt"
	"io"
	"math/big"
	"os"
	"strconv"
	"strings"
	"testing"

	"github.com/stretchr/testify/require"
	"golang.org/x/text/encoding/charmap"

	"github.com/opcc/opcc/status"
)

const samples = "../../../testdata/files/"

func loaderOf(stream string) *Loader {
	return &Loader{File: io.NewSectionReader(strings.NewReader(stream), 0, int64(len(stream))), MaxBytes: 1 << 30}
}

type leaf struct{ Type, Text string }

// flatten describes each value that holds no others as the samples' list does, but floats in Go's notation.
func flatten(t *testing.T, leaves map[string]leaf, key string, v any) {
	child := func(name, v any) { flatten(t, leaves, strings.TrimPrefix(fmt.Sprint(key, ".", name), "."), v) }
	switch v := v.(type) {
	case Tuple:
		if len(v) == 0 {
			leaves[key] = leaf{"tuple", "()"}
		}
		for i, item := range v {
			child(i, item)
		}
	case *List:
		if v.Set {
			leaves[key] = leaf{"set", strings.ReplaceAll(fmt.Sprint(v.Items), " ", ", ")}
		} else {
			flatten(t, leaves, key, Tuple(v.Items))
		}
	case *Dict:
		if len(v.Pairs) == 0 {
			leaves[key] = leaf{"dict", "{}"}
		}
		for _, p := range v.Pairs {
			child(p.Key, p.Value)
		}
	default:
		leaves[key] = leafOf(t, v)
	}
}

func leafOf(t *testing.T, v any) leaf {
	switch v := v.(type) {
	case int64, *big.Int:
		return leaf{"int", fmt.Sprint(v)}
	case float64:
		return leaf{"float", fmt.Sprint(v)}
	case bool:
		return leaf{"bool", map[bool]string{true: "True", false: "False"}[v]}
	case string:
		return leaf{"str", v}
	case Bytes:
		data, err := io.ReadAll(v)
		require.NoError(t, err)
		return leaf{"bytes", fmt.Sprintf("%x", data)}
	case *Object: // bytes, before protocol 3
		text, _ := v.Args.At(0).(string)
		data, err := charmap.ISO8859_1.NewEncoder().String(text)
		require.NoError(t, err)
		return leaf{"bytes", fmt.Sprintf("%x", data)}
	}
	require.Nil(t, v)
	return leaf{"NoneType", "None"}
}

func TestEveryProtocolGivesPythonsValues(t *testing.T) {
	text, err := os.ReadFile(samples + "expected_other.json")
	require.NoError(t, err)
	var files map[string]map[string]leaf
	require.NoError(t, json.Unmarshal(text, &files))
	for protocol := range 6 {
		name := fmt.Sprintf("pickle_plain_protocol%d.pkl", protocol)
		want := files[name]
		for key, l := range want {
			if v, err := strconv.ParseFloat(l.Text, 64); err == nil && l.Type == "float" {
				l.Text = fmt.Sprint(v)
			}
			want[key] = leaf{strings.TrimPrefix(l.Type, "frozen"), l.Text}
		}
		stream, err := os.ReadFile(samples + name)
		require.NoError(t, err)
		v, err := loaderOf(string(stream)).Load()
		require.NoError(t, err)
		got := map[string]leaf{}
		flatten(t, got, "", v)
		require.Equal(t, want, got, name)
	}
}

func TestOpcodesThatTheSamplesLack(t *testing.T) {
	class := Global{"os", "system"}
	for stream, want := range map[string]any{
		"(S'a\\'\\x00'\nU\x01bT\x01\x00\x00\x00ct.":  Tuple{"a'\x00", "b", "c"},
		"\x8d\x01\x00\x00\x00\x00\x00\x00\x00a\x98.": "a",
		"K\x012\x86(N1(0N0.":                         Tuple{int64(1), int64(1)},
		"(Vx\nios\nsystem\n.":                        &Object{Class: class, Args: Tuple{"x"}},
		"(cos\nsystem\nVx\noK\x02b.":                 &Object{Class: class, Args: Tuple{"x"}, State: int64(2)},
		"cos\nsystem\n)}\x92Na.":                     &Object{Class: class, Args: Tuple{}, State: &Dict{}, List: List{Items: []any{nil}}},
		"\x82\x01\x83\x00\x01\x84\x00\x00\x01\x00\x87.": Tuple{
			Global{"<extension>", "1"}, Global{"<extension>", "256"}, Global{"<extension>", "65536"},
		},
		"Pa\nVb\nQ\x86.": Tuple{"id a", "id b"},
	} {
		l := loaderOf(stream)
		l.Persistent = func(id any) (any, error) { return fmt.Sprint("id ", id), nil }
		got, err := l.Load()
		require.NoError(t, err)
		require.Equal(t, want, got)
	}
}

func TestTheTableHasAllOfPythonsOpcodes(t *testing.T) {
	names := map[string]bool{}
	for _, op := range opcodes {
		names[op.name] = true
	}
	delete(names, "")
	require.Len(t, names, 68) // len(pickletools.opcodes)
}

func TestFaultsNameTheirPlace(t *testing.T) {
	for stream, cause := range map[string]string{
		"N":                                     "at byte 1 of the pickle: the file is cut short",
		"N\xff":                                 "at byte 1 of the pickle: 0xff is not an opcode",
		"N(\x85.":                               "at byte 2 of the pickle (TUPLE1): the stack is empty",
		"t.":                                    "no MARK",
		"h\x05.":                                "no such entry",
		"\x8e\xff\xff\xff\xff\xff\xff\xff\xff.": "reaches past its end",
		"\x80\x05\x97.":                         "saved out of band",
		"\x80\x06N.":                            "protocol 6 is unknown",
		strings.Repeat("N", 20) + ".":           "at byte 10 of the pickle (NONE): its values need more than",
		"V" + strings.Repeat("a", 999) + "\n.":  "at byte 0 of the pickle (UNICODE): its values need more than",
	} {
		l := loaderOf(stream)
		l.MaxBytes = 10 * opcodeBytes
		_, err := l.Load()
		require.ErrorContains(t, err, cause)
	}
}

func ExampleLoader_WriteListing() {
	err := loaderOf("\x80\x03cos\nsystem\nC\x02a\x1b\x85R").WriteListing(os.Stdout, nil)
	fmt.Println(err)
	// Output:
	//       0  PROTO            3
	//       2  GLOBAL           "os system"
	//      13  SHORT_BINBYTES   b"a\x1b"
	//      17  TUPLE1
	//      18  REDUCE
	// at byte 19 of the pickle: the file is cut short
}

// FuzzLoad requires that whatever loads can be listed, to the same end.
func FuzzLoad(f *testing.F) {
	for protocol := range 6 {
		stream, err := os.ReadFile(fmt.Sprintf("%spickle_numpy_protocol%d.pkl", samples, protocol))
		require.NoError(f, err)
		f.Add(string(stream))
	}
	f.Fuzz(func(t *testing.T, stream string) {
		loader, lister := loaderOf(stream), loaderOf(stream)
		listErr := lister.WriteListing(io.Discard, nil)
		if _, err := loader.Load(); err != nil {
			require.IsType(t, &status.Error{}, err)
			return
		}
		require.NoError(t, listErr)
		require.Equal(t, lister.Offset, loader.Offset)
	})
}
