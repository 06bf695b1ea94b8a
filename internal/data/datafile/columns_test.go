package datafile_test

import (
	"testing"
	"testing/fstest"

	"github.com/stretchr/testify/require"

	"github.com/opcc/opcc/internal/data/datafile"
	"github.com/opcc/opcc/status"
	"github.com/opcc/opcc/tensor"
)

// readColumns reads the columns "n" as floats and "s" as strings.
func readColumns(content string) ([]datafile.Array, error) {
	types := map[string]tensor.Type{"n": tensor.Float32, "s": tensor.String}
	o := datafile.Options{FS: fstest.MapFS{"t.csv": {Data: []byte(content)}}, MaxBytes: 1 << 24}
	wanted := func(name string) bool { return types[name] != tensor.Invalid }
	return datafile.ReadColumns("t.csv", o, wanted, func(names []string) (selections []datafile.Selection, _ error) {
		for j, name := range names {
			if wanted(name) {
				selections = append(selections, datafile.Selection{Columns: []int{j}, As: types[name]})
			}
		}
		return selections, nil
	})
}

var tablesOfOneMeaning = []string{
	"n,s\n1.5,a; b\n2,\"c, d\"\n",
	"\ufeffn,s\r\n1.5,a; b\r\n\r\n2,\"c, d\"",
	"sep=;\nn;s\n1,5;\"a; b\"\n2;c, d\n",
	"# a comment\nThe 5\" title, with; all | marks\n\nn\ts\tother\n1.5\ta; b\t\n2\tc, d\tx\n",
	"```\n\"\",\"n\", \"s\",\n\"1\",1.5, \"a; b\",\n\"2\",2, \"c, d\",\n```\n",
	"n s\n1.5  \"a; b\"\n2    \"c, d\"\n",
}

func TestColumnsHoweverTheyAreSaved(t *testing.T) {
	for _, content := range tablesOfOneMeaning {
		arrays, err := readColumns(content)
		require.NoError(t, err, content)
		require.Len(t, arrays, 2, content)
		require.Equal(t, []float32{1.5, 2}, arrays[0].Tensor.Float32s(), content)
		require.Equal(t, []string{"a; b", "c, d"}, tensor.Cells[string](arrays[1].Tensor), content)
	}
}

func TestColumnsThatAreInDoubt(t *testing.T) {
	for content, want := range map[string]string{
		"n,s\n1,Z\xfcrich\n": `line 2, column 2: "Z\xfcrich" is not UTF-8`,
		"n,s\n1,a,b\n":       "line 2, column 3: the table has 2 columns, but this row has 3",
		"n;s\n1,234;a\n":     "may be a decimal mark or may group thousands",
		"n,s\n1,\"a\n":       "line 2",
	} {
		_, err := readColumns(content)
		require.ErrorContains(t, err, want)
	}
}

func FuzzColumns(f *testing.F) {
	for _, content := range tablesOfOneMeaning {
		f.Add(content)
	}
	f.Fuzz(func(t *testing.T, content string) {
		arrays, err := readColumns(content)
		if err != nil {
			require.ErrorAs(t, err, new(*status.Error))
		}
		for _, a := range arrays {
			require.NoError(t, a.Tensor.Validate())
			require.Equal(t, arrays[0].Shape, a.Shape)
		}
	})
}
