package datafile_test

import (
	"fmt"
	"math"
	"strings"
	"testing"
	"testing/fstest"

	"github.com/stretchr/testify/require"

	"github.com/opcc/opcc/internal/data/datafile"
	"github.com/opcc/opcc/internal/data/datafile/format"
	"github.com/opcc/opcc/status"
)

// inMemory returns options that read the given names and contents, in turn.
func inMemory(files ...string) datafile.Options {
	fsys := fstest.MapFS{}
	for i := 0; i < len(files); i += 2 {
		fsys[files[i]] = &fstest.MapFile{Data: []byte(files[i+1])}
	}
	return datafile.Options{FS: fsys}
}

// describe returns the shape and the cells of an array, or the error.
func describe(a datafile.Array, err error) string {
	if err != nil {
		return err.Error()
	}
	return fmt.Sprint(a.Shape, cellsOf(a.Tensor))
}

func readText(name, content string, text format.Text) (datafile.Array, error) {
	o := inMemory(name, content)
	o.Text = text
	return datafile.Read(name, o)
}

func TestCSVAsPeopleSaveIt(t *testing.T) {
	const clean = "1.5,2\n-3,40.25\n"
	for name, content := range map[string]string{
		"clean":               clean,
		"no last newline":     "1.5,2\n-3,40.25",
		"header":              "a,b\n" + clean,
		"byte order mark":     "\ufeff" + clean,
		"UTF-16":              "\xff\xfe" + strings.Join(strings.Split(clean, ""), "\x00") + "\x00",
		"Latin-1 header":      "gr\xf6\xdfe,b\n" + clean,
		"CRLF":                "a,b\r\n1.5,2\r\n-3,40.25\r\n",
		"CR":                  "a,b\r1.5,2\r-3,40.25\r",
		"semicolons":          "a, in m;b\n1.5;2\n-3;40.25\n",
		"decimal commas":      "a;b\n1,5;2\n-3;40,25\n",
		"quoted commas":       "\"1,5\",2\n-3,\"40,25\"\n",
		"tabs":                "a a\tb\n1.5\t2\n-3\t40.25\n",
		"spaces":              "  1.5   2 \n -3\t40.25\n",
		"padding":             " 1.5 ,\t2\n \"-3\" ,\t40.25 \n",
		"header of two lines": "\"a\n(m)\",b\n" + clean,
		"empty rows":          "\n1.5,2\n,\n  \n-3,40.25\n,\n\n",
		"trailing separators": "a,b,\n1.5,2,\n-3,40.25,\n",
		"title":               "Results; 2024\n" + clean,
		"title above spaces":  "Results\n1.5 2\n-3 40.25\n",
		"titles and header":   "Results,\nExported,2024\na,b\n" + clean,
		"units":               "a,b\nm,kg\n" + clean,
		"units with signs":    "a,b\n%,kg\n" + clean,
		"units in brackets":   "a,b\n[knots],(widgets)\n" + clean,
		"compound units":      "a,b\nkm/h,kg m^-3\n" + clean,
		"like zlib's header":  "x^2,y\n" + clean,
		"Markdown's fences":   "```csv\na,b\n" + clean + "```\n",
		"comments":            "# a,\"b\n1.5,2\n# more\n-3,40.25\n",
		"Excel's hint":        "sep=;\n1,5;2\n-3;40,25\n",
		"pandas index":        ",a,b\n0,1.5,2\n1,-3,40.25\n",
		"pandas numbers":      ",0,1\n0,1.5,2\n1,-3,40.25\n",
		"R's row names":       "\"\",\"a\",\"b\"\n\"x\",1.5,2\n\"y\",-3,40.25\n",
		"other notations":     "15E-1,+2.\n\u22123,40.250\n",
	} {
		require.Equal(t, "[2 2] [1.5 2 -3 40.25]", describe(readText("a.csv", content, format.Text{})), name)
	}
}

func TestCSVOptionsAndMissingValues(t *testing.T) {
	for _, c := range []struct {
		content string
		text    format.Text
		want    string
	}{
		{"#N/A,NA\nTRUE,-inf\n", format.Text{}, "[2 2] [NaN NaN 1 -Inf]"},
		{"Title\n\"\"\nx\n1\n2\n", format.Text{}, "[2 1] [1 2]"},
		{"0,1\n2,3\n", format.Text{}, "[2 2] [0 1 2 3]"},
		{"0,0,1\n0.5,1.5,2.5\n", format.Text{}, "[2 3] [0 0 1 0.5 1.5 2.5]"},
		{"0,1,2\n3,4,5\n", format.Text{}, "[2 3] [0 1 2 3 4 5]"},
		{"0,1,2\n0,2,3\n", format.Text{}, "[2 3] [0 1 2 0 2 3]"},
		{"1999\n350\n", format.Text{}, "[2 1] [1999 350]"},
		{"2019,2020\n2021,2022\n", format.Text{}, "[2 2] [2019 2020 2021 2022]"},
		{"0\n0.1\n0.2\n0.3\n", format.Text{}, "[4 1] [0 0.1 0.2 0.3]"},
		{"2019,2020\n0.5,1.5\n", format.Text{Header: new(false)}, "[2 2] [2019 2020 0.5 1.5]"},
		{"missing,missing\n1,2\n", format.Text{NAStrings: []string{"missing"}}, "[2 2] [NaN NaN 1 2]"},
		{"a,b\nM,M\n1,2\n", format.Text{NAStrings: []string{"M"}}, "[2 2] [NaN NaN 1 2]"},
		{"id,missing\n1,2\n", format.Text{}, "[1 2] [1 2]"},
		{"1,\n", format.Text{Fill: new(true)}, "[1 2] [1 0]"},
		{"a,b\n", format.Text{}, "[0 2] []"},
		{"1,\n,\n,4\n", format.Text{Default: new(math.NaN())}, "[3 2] [1 NaN NaN NaN NaN 4]"},
		{"2020,2021\n1,2\n", format.Text{Header: new(true)}, "[1 2] [1 2]"},
		{"# a,b\n1,2\n", format.Text{Header: new(true)}, "[1 2] [1 2]"},
		{"x\n1,5\n2,25\n", format.Text{Decimal: ","}, "[2 1] [1.5 2.25]"},
		{"1.234,5;1.000\n", format.Text{Decimal: ","}, "[1 2] [1234.5 1000]"},
		{"\"1,234\",1.000\n", format.Text{Decimal: "."}, "[1 2] [1234 1]"},
		{"1,05\n", format.Text{Sep: ","}, "[1 2] [1 5]"},
		{"?:1\n", format.Text{Sep: ":", NAStrings: []string{"?"}}, "[1 2] [NaN 1]"},
	} {
		require.Equal(t, c.want, describe(readText("a.csv", c.content, c.text)), c.content)
	}
}

const coordinates = "%%MatrixMarket matrix coordinate real general\n"

func TestDoubtfulTextIsRefusedWithItsPlace(t *testing.T) {
	for _, c := range [][3]string{
		{"a.csv", "a,b\n1,\n", "line 2, column 2: the cell is empty"},
		{"a.csv", "1,\n3,4\n", "line 1, column 2: the cell is empty"},
		{"a.csv", "x\n1\n\"\"\n2\n", "line 3, column 1: the cell is empty"},
		{"a.csv", "1,2\n\n3\n", "line 3, column 2: the table has 2 columns, but this row has 1"},
		{"a.csv", "1,2\n3,4,5\n", "line 2, column 3: the table has 2 columns, but this row has 3"},
		{"a.csv", "1,2x\n3,4\n", `line 1, column 2: "2x" is not a number`},
		{"a.csv", "1,2\n#DIV/0!,4\n", `line 2, column 1: "#DIV/0!" is not a number`},
		{"a.csv", "#VALUE!\n4\n", `line 1, column 1: "#VALUE!" is not a number`},
		{"a.csv", "x\nfoo\n4\n", `line 2, column 1: "foo" is not a number`},
		{"a.csv", "a,b\n1,cat\n2,dog\n", `line 2, column 2: "cat" is not a number`},
		{"a.csv", "x\n1,5\n2,25\n", "line 2, column 1: the commas may be decimal marks"},
		{"a.csv", "1,5\n2,05\n", "line 2, column 1: the commas may be decimal marks"},
		{"a.csv", "a,b\n1,5,2\n3,5,4\n", "line 2, column 1: this row has 3 cells, but the line above names 2"},
		{"a.txt", "\"a\" \"b\"\n\"1\" 1.5 2\n\"2\" 3 4\n", "line 2, column 1: this column may label the rows"},
		{"a.txt", "     a\n0  1.5\n1  3.0\n", "line 2, column 1: this column may label the rows"},
		{"a.csv", "1,234;5\n", `line 1, column 1: the comma in "1,234" may be`},
		{"a.csv", "1,5;2.5\n", "line 1, column 2: with \"2.5\", the numbers have both points and commas"},
		{"a.csv", "1;1.234,5\n", "line 1, column 2: \"1.234,5\" seems to group thousands"},
		{"a.csv", "1 234\n12 345\n", "line 1, column 1: the spaces may group thousands"},
		{"a.csv", "0,1\n0.5,2.0\n", "line 1, column 1: this line may be a row or may number the columns"},
		{"a.csv", "2019,2020,2021\n0.5,1.5,2\n", "line 1, column 1: this line may be a row or may number the columns"},
		{"a.csv", "2020,2015,2010\n5,7,9\n", "line 1, column 1: this line may be a row or may number the columns"},
		{"a.csv", "400;410;425\n0,5;1,5;2,5\n", "line 1, column 1: this line may be a row or may number the columns"},
		{"a.csv", ",2019,2020\n1,0.5,1.5\n", "line 1, column 1: this line may be a row or may number the columns"},
		{"a.csv", "0,1,2\n7,3,4\n", "line 1, column 1: this line may be a row or may number the columns"},
		{"a.csv", "0\n0.7\n0.2\n0.4\n", "line 1, column 1: this line may be a row or may number the columns"},
		{"a.csv", "missing,missing\n1,2\n", "line 1, column 1: this line may name the columns or may be a row of missing values"},
		{"a.csv", "Unknown,n.a.\n1,2\n", "line 1, column 1: this line may name the columns or may be a row of missing values"},
		{"a.csv", "fehlt,fehlt\n1,2\n", "line 1, column 1: this line may name the columns or may be a row of missing values"},
		{"a.csv", "missing\n1\n", "line 1, column 1: this line may name the columns or may be a row of missing values"},
		{"a.csv", "a,b\nmissing,missing\n1,2\n", `line 2, column 1: "missing" is not a number`},
		{"a.csv", "a,b\nT,F\n1,0\n", `line 2, column 1: "T" is not a number`},
		{"a.csv", "a,b\ncat,dog\n1,2\n", `line 2, column 1: "cat" is not a number`},
		{"a.csv", "a,b\nmissing,missing,missing\n1,2,3\n", "line 2, column 1: this line may name the columns"},
		{"a.csv", "missing,\n1,2\n3,4\n", "line 1, column 1: this line may be a title or an incomplete row"},
		{"a.txt", "1 2 oops\n1 2 3 4\n5 6 7 8\n", "line 1, column 1: this line may be a title or an incomplete row"},
		{"a.csv", "1,2\n3,\"4\n", "line 2: extraneous or missing \""},
		{"a.csv", "\n", "the file is empty"},
		{"a.csv", "PK\x03\x04\x00", "it holds binary data"},
		{"a.mtx", coordinates + "2 2 2\n1 1 5\n", "the file is cut short: it has 1 of its 2 cells"},
		{"a.mtx", coordinates + "2 2 1\n1 1 5\n2 2 5\n", "line 4, column 1: there are more cells than the 1"},
		{"a.mtx", coordinates + "2 2 1\n1 3 5\n", "line 3, column 2: the column 3 is outside 1 to 2"},
		{"a.mtx", coordinates + "2 2 1\n1 1 5,5\n", "line 3, column 3: \"5,5\" is not a number; this format needs a decimal point"},
		{"a.svm", "1 1:2\n1 3\n", `line 2, column 2: "3" is not of the form index:value`},
		{"a.csv", "a,b\n-,-\n1,2\n", `line 2, column 1: "-" is not a number`},
		{"a.csv", "a,b\n1,kg\n1,2\n", `line 2, column 2: "kg" is not a number`},
		{"a.mtx", "", "the file is empty"},
		{"a.ijv", "\n", "the file is empty"},
		{"a.ijv", "1 1 2\n", "an ijv file does not state its size"},
	} {
		_, err := readText(c[0], c[1], format.Text{})
		require.ErrorContains(t, err, c[0]+": "+c[2], c[1])
		require.ErrorIs(t, err, status.InvalidArguments)
	}
}

func TestSparseTextStaysSparseAndIsPutInOrder(t *testing.T) {
	a, err := readText("a.mtx", coordinates+"3 2000000000 4\n3 9 1\n1 2000000000 2\n3 1 3\n3 9 4\n", format.Text{})
	require.NoError(t, err)
	require.Equal(t, []int{0, 1, 1, 3}, a.Tensor.Offsets())
	require.Equal(t, []int{1999999999, 0, 8}, a.Tensor.Indices())
	require.Equal(t, []float64{2, 3, 5}, a.Tensor.Float64s())
}

func TestFortransExponent(t *testing.T) {
	require.Equal(t, "[1 2] [15 -0.25]", describe(readText("a.mtx", coordinates+"1 2 2\n1 1 1.5D+01\n1 2 -25d-2\n", format.Text{})))
}

func TestLibSVMHasItsLabelsLastUnlessAKeyIsGiven(t *testing.T) {
	o := inMemory("a.svm", "7 qid:1 2:5 # note\n0 1:3\n")
	require.Equal(t, "[2 3] [0 5 7 3 0 0]", describe(datafile.Read("a.svm", o)))
	o.Cols = 4
	require.Equal(t, "[2 4] [0 5 0 7 3 0 0 0]", describe(datafile.Read("a.svm", o)))
	o.Key = "x"
	require.Equal(t, "[2 4] [0 5 0 0 3 0 0 0]", describe(datafile.Read("a.svm", o)))
	o.Cols = 1
	require.Equal(t, `a.svm: "x": it has 2 columns, not the 1 that cols= or the .mtd file gives`, describe(datafile.Read("a.svm", o)))
}

func TestMetadataDescribesAFile(t *testing.T) {
	for _, c := range [][3]string{
		{"2 1 5\n", `{"rows": 2, "cols": 2, "nnz": -1}`, "[2 2] [0 0 5 0]"},
		{"1 1 5\n1 2 1\n1 1 7\n", `{"rows": 1, "cols": 2}`, "[1 2] [7 1]"},
		{"0 0 0\n", `{"rows": 1, "cols": 2, "nnz": 0, "format": "text"}`, "[1 2] [0 0]"},
		{"1|2\n3|\n", `{"format": "csv", "header": true, "sep": "|", "default": 9}`, "[1 2] [3 9]"},
		{"1 2 5\n", `{"rows": "1", "cols": 2.0, "nnz": null}`, "[1 2] [0 5]"},
		{"1 2 5\n", `{"rows": 1.5}`, "X: its .mtd file is damaged: 1.5 is not a whole number"},
		{"2.5", `{"data_type": "scalar"}`, "[] [2.5]"},
		{"1,2\n", `{"format": "csv", "rows": 2}`, "X: it has 1 rows, not the 2 that rows= or the .mtd file gives"},
		{"1 1 1\n", `{"rows": 2, "cols": 2, "nnz": 2}`, "X: the file is cut short: it has 1 cells of the 2 that its .mtd file gives"},
	} {
		require.Equal(t, c[2], describe(datafile.Read("X", inMemory("X", c[0], "X.mtd", c[1]))))
	}
}
