package main

import (
	"encoding/csv"
	"io"
	"os"
	"path/filepath"
	"strconv"
	"strings"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/opcc/opcc/internal/testing/onnxtest"
)

func write(t *testing.T, name, content string) string {
	path := filepath.Join(t.TempDir(), name)
	require.NoError(t, os.WriteFile(path, []byte(content), 0o600))
	return path
}

func records(t *testing.T, text string) [][]string {
	rows, err := csv.NewReader(strings.NewReader(text)).ReadAll()
	require.NoError(t, err)
	return rows
}

func number(t *testing.T, text string) float64 {
	x, err := strconv.ParseFloat(text, 64)
	require.NoError(t, err)
	return x
}

func TestEveryBatchAgreesWithScikitLearn(t *testing.T) {
	customers, err := os.ReadFile("customers.csv")
	require.NoError(t, err)
	expected, err := os.ReadFile("testdata/expected.csv")
	require.NoError(t, err)
	header, body, _ := strings.Cut(string(customers), "\n")
	want := records(t, string(expected))
	copies := batchRows/len(want) + 2

	var out strings.Builder
	require.NoError(t, run(&out, "model.onnx", write(t, "many.csv", header+"\n"+strings.Repeat(body, copies))))
	got := records(t, out.String())
	require.Equal(t, header+",output_label,output_probability_0,output_probability_1", strings.Join(got[0], ","))
	require.Len(t, got, 1+copies*len(want))
	for i, row := range got[1:] {
		scores, want := row[len(row)-3:], want[i%len(want)]
		require.Equal(t, want[0], scores[0])
		require.InDelta(t, number(t, want[1]), number(t, scores[1]), 1e-5)
		require.InDelta(t, number(t, want[2]), number(t, scores[2]), 1e-5)
	}
}

func TestOneWideInputTakesAllColumns(t *testing.T) {
	model := write(t, "m.onnx", string(onnxtest.Bytes(`(float[n, 2] X) => (total) { total = ReduceSum(X, [1]) }`)))
	var out strings.Builder
	require.NoError(t, run(&out, model, write(t, "excel.csv", "\ufeff\"X\",b\r\n1,2.5\r\n3,\r\n")))
	require.Equal(t, "X,b,total\n1,2.5,3.5\n3,,NaN\n", out.String())
	require.ErrorContains(t, run(io.Discard, model, "customers.csv"), "takes 2 columns, but the header has 5")
}

func TestBadTablesAreExplained(t *testing.T) {
	const header = "contract,months,monthly fee,complaints\n"
	for table, want := range map[string]string{
		"":                                     "reading the header",
		"months,fee\n1,2\n":                    "no column fits the model's input monthly_fee",
		header + "yearly,1,2,3\nyearly,1,2,\n": `row 2, column complaints: cannot read "" as i64`,
		header + "yearly,1,€2,3\n":             `row 1, column monthly fee: cannot read "€2" as f32`,
		header:                                 "no row",
		header + "yearly,1\n":                  "line 2: wrong number of fields",
	} {
		require.ErrorContains(t, run(io.Discard, "model.onnx", write(t, "bad.csv", table)), want)
	}
}
