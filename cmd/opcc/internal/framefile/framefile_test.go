package framefile

import (
	"math"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/parquet-go/parquet-go"
	"github.com/stretchr/testify/require"
	"golang.org/x/text/encoding/unicode"

	"github.com/opcc/opcc/cmd/opcc/internal/frame"
	"github.com/opcc/opcc/internal/data/datafile"
	"github.com/opcc/opcc/tensor"
)

func readFiles(t *testing.T, path string, files map[string]string) (*frame.Frame, error) {
	t.Helper()
	dir := t.TempDir()
	for name, content := range files {
		require.NoError(t, os.MkdirAll(filepath.Dir(filepath.Join(dir, name)), 0o777))
		require.NoError(t, os.WriteFile(filepath.Join(dir, name), []byte(content), 0o666))
	}
	return Read(filepath.Join(dir, path), Options{})
}

func shown(f *frame.Frame) string {
	return f.Format(frame.Layout{Rows: -1, Cols: -1, Decimals: -1, Sep: "|", LineSep: "\n"})
}

func TestCSVAsPeopleSaveItGivesTheCleanFrame(t *testing.T) {
	const clean = "id,town,size\n007,\"Graz, \"\"old\"\"\",1.5\n12,NA,\n"
	const want = "# FRAME: nrow = 2, ncol = 3\n#|id|town|size\n#|STRING|STRING|STRING\n007|Graz, \"old\"|1.5\n12|NA|null\n"
	utf16, err := unicode.UTF16(unicode.LittleEndian, unicode.UseBOM).NewEncoder().String(clean)
	require.NoError(t, err)
	for _, content := range []string{
		clean, utf16, "\ufeff" + clean, strings.TrimSpace(clean), strings.ReplaceAll(clean, "\n", "\r\n"), strings.ReplaceAll(clean, "\n", "\r"),
		strings.ReplaceAll(clean, "\n", "\n\n,,\n"), strings.ReplaceAll(clean, "\n", ",,\n"), "Towns, 2024\n\n" + clean, "Towns,,\n" + clean, "# a note\n" + clean,
		"```csv\n" + clean + "```\n", strings.Replace(clean, "\n", "\n,,km\n", 1),
		"id;town;size\n007;Graz, \"old\";1,5\n12;NA;\n", "sep=;\nid;town;size\n007;Graz, \"old\";1.5\n12;NA;\n", "id\ttown\tsize\n007\tGraz, \"old\"\t1.5\n12\tNA\t\n",
		"id, town, size\n007, \"Graz, \"\"old\"\"\" , 1.5\n12, NA, \n", ",id,town,size\n0,007,\"Graz, \"\"old\"\"\",1.5\n1,12,NA,\n",
	} {
		f, err := readFiles(t, "t.csv", map[string]string{"t.csv": content})
		require.NoError(t, err, content)
		require.Equal(t, want, shown(f), content)
	}
}

func TestAHeaderIsNoTitle(t *testing.T) {
	for content, first := range map[string]string{"# of rooms,price\n1,2\n3,4\n": "# of rooms", "name,,\nbob,1,2\nann,3,4\n": "name"} {
		f, err := readFiles(t, "t.csv", map[string]string{"t.csv": content, "t.csv.mtd": "{format: csv, header: true,}"})
		require.NoError(t, err)
		require.Equal(t, []any{2, first}, []any{f.Rows, f.Name(0)})
	}
	_, err := readFiles(t, "t", map[string]string{"t/a.csv": "x,y\n1,2\n", "t/b.csv": "x,z\n3,4\n"})
	require.ErrorContains(t, err, "but the first part has")
}

func TestLongNumbersInJSONKeepTheirDigits(t *testing.T) {
	for text, want := range map[string]frame.Cell{"0.30000000000000004": 0.30000000000000004, "12345678901234567.25": "12345678901234567.25", "1.500000000000000000e+00": 1.5} {
		require.Equal(t, want, cellOfJSON([]byte(text)))
	}
}

func TestBadFilesNameTheirPlace(t *testing.T) {
	for _, c := range [][3]string{
		{"t.csv", "a,b\nx,y\n", "line 1: this may name the columns or may be a row"},
		{"t.csv", "a,b\n1,2\n\"3\n\",4,5\n6,7\n", "line 3, column 3: the table has 2 columns"},
		{"t.csv", "a,b\n1,2\n3,\"4\n", "line 3, column 2: the quote is never closed"},
		{"t.csv", "a,b\n1,caf\xe9\n", "line 2 is not UTF-8"},
		{"t.csv", "", "empty"},
		{"t.jsonl", "{\"a\": 1}\n[1]\n", "line 2: JSON Lines needs"},
		{"t.parquet", "PAR1 not really PAR1", "damaged"},
		{"t.arrow", "ARROW1\x00\x00 not really \xff\xff\xff\x7fARROW1", "damaged"},
	} {
		_, err := readFiles(t, c[0], map[string]string{c[0]: c[1]})
		require.ErrorContains(t, err, c[2], c[1])
	}
}

func TestEveryFormatKeepsEveryCell(t *testing.T) {
	column := func(name string, typ frame.Type, cells ...frame.Cell) *frame.Column {
		c := frame.NewColumn(name, typ)
		for _, cell := range append(cells, nil) {
			c.Append(cell)
		}
		return c
	}
	f := frame.Of(
		column("z, \"text\"", frame.String, "007", " =1+1 ", "a\r\nb\"<é>\\"), column("id", frame.Int64, int64(math.MaxInt64), int64(0), nil),
		column("x", frame.Float64, 0.1, math.Inf(-1), 1e300), column("f", frame.Float32, 0.5, -2.0, nil),
		column("n", frame.Int32, int64(-1), nil, int64(2)), column("b", frame.Boolean, true, false, nil), column("none", frame.String, nil, nil, nil))
	for _, name := range []string{"t.csv", "t.tsv.gz", "t.jsonl", "t.parquet", "t.arrow", "t.ijv"} {
		for _, table := range []*frame.Frame{f, f.Slice(0, 4, 6, 7), f.Take(nil)} {
			path, o := filepath.Join(t.TempDir(), name), Options{Options: datafile.Options{Script: true}}
			require.NoError(t, Write(path, o, table))
			back, err := Read(path, o)
			require.NoError(t, err, name)
			require.Equal(t, shown(table), shown(back), name)
		}
	}
}

func TestAFolderOfPartsIsOneTable(t *testing.T) {
	for want, files := range map[string]map[string]string{
		"#|a|b\n#|STRING|STRING\n1|x\n2|y\n3|z\n":                     {"t/part-1.csv": "a,b\n1,x\n", "t/part-2.csv": "b,a\ny,2\n", "t/part-10.csv": "3,z\n", "t/_SUCCESS": "", "t/.x.crc": "?"},
		"#|a|town|b\n#|FP64|STRING|BOOLEAN\n1|A|null\n2.5|B C|TRUE\n": {"t/town=A/p.jsonl": `{"a": 1}`, "t/town=B%20C/p.jsonl": `{"b": true, "a": 2.5}`},
	} {
		f, err := readFiles(t, "t", files)
		require.NoError(t, err)
		_, got, _ := strings.Cut(shown(f), "\n")
		require.Equal(t, want, got)
	}
}

func TestParquetDatesAndDecimalsKeepTheirSigns(t *testing.T) {
	type row struct {
		Day   int32     `parquet:"day,date"`
		Price int32     `parquet:"price,decimal(2:9)"`
		Items []float32 `parquet:"e,list"`
	}
	path := filepath.Join(t.TempDir(), "t.parquet")
	require.NoError(t, parquet.WriteFile(path, []row{{-1, -150, []float32{1, 2}}}))
	f, err := Read(path, Options{})
	require.NoError(t, err)
	require.Equal(t, [][]string{{"day", "price", "e_0", "e_1"}, {"1969-12-31", "-1.5", "1.0", "2.0"}}, [][]string{f.Names(), f.Texts(0)})
}

func TestColumnsAreArrays(t *testing.T) {
	path := filepath.Join(t.TempDir(), "t.jsonl")
	require.NoError(t, os.WriteFile(path, []byte(`{"id": 9007199254740993, "e_0": 1.5, "e_1": null}`), 0o666))
	o := datafile.Options{Key: "id"}
	o.As = tensor.Int64
	a, err := ReadArray(new(datafile.Cache), path, o)
	require.NoError(t, err)
	require.Equal(t, []int64{9007199254740993}, tensor.Cells[int64](a.Tensor))
	a, err = ReadArray(new(datafile.Cache), path, datafile.Options{Key: "e"})
	require.NoError(t, err)
	require.Equal(t, []int{1, 2}, a.Shape)
	require.True(t, a.Tensor.At(0, 0) == 1.5 && math.IsNaN(a.Tensor.At(0, 1)))
}
