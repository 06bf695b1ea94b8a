package main

import (
	"fmt"
	"math"
	"regexp"
	"slices"
	"strconv"
	"strings"

	"github.com/opcc/opcc/jit"
	"github.com/opcc/opcc/tensor"
)

// input is an input of the model, and the columns of the table that feed it.
type input struct {
	jit.Param
	header  []string
	columns []int
}

// skl2onnx turns these characters of a column's name into underscores.
var notInNames = regexp.MustCompile(`[^\pL\pN_+]`)

// bind finds each input's column by name. A pipeline that was fitted to an array has one wide input, which takes all the columns.
func bind(params []jit.Param, header []string) ([]input, error) {
	inputs := make([]input, len(params))
	for i, p := range params {
		in := input{Param: p, header: header}
		switch column := slices.IndexFunc(header, func(name string) bool { return isCalled(p, name) }); {
		case len(p.Shape) != 1 && len(p.Shape) != 2:
			return nil, fmt.Errorf("the model's input %s is %s, which is no table", p.Name, p.Decl)
		case column >= 0 && p.Cols == 1:
			in.columns = []int{column}
		case len(params) > 1:
			return nil, fmt.Errorf("no column fits the model's input %s, of type %s; the header has %q", p.Name, p.Decl, header)
		case p.Cols != len(header) && p.Cols != -1:
			return nil, fmt.Errorf("the model takes %d columns, but the header has %d: %q", p.Cols, len(header), header)
		default:
			for column := range header {
				in.columns = append(in.columns, column)
			}
		}
		inputs[i] = in
	}
	return inputs, nil
}

func isCalled(p jit.Param, column string) bool {
	cleaned := notInNames.ReplaceAllString(column, "_")
	return p.Name == column || p.Name == cleaned || p.Name == "_"+cleaned // which it puts before a digit
}

// parse returns the argument for a batch, which follows so many rows of the table.
func (in input) parse(rows [][]string, before int) (tensor.Tensor, error) {
	switch in.Type {
	case tensor.String:
		return parseCells(in, rows, before, func(text string) (string, error) { return text, nil })
	case tensor.Bool:
		return parseCells(in, rows, before, strconv.ParseBool)
	case tensor.Int32:
		return parseCells(in, rows, before, func(text string) (int32, error) {
			n, err := strconv.ParseInt(strings.TrimSpace(text), 10, 32)
			return int32(n), err
		})
	case tensor.Int64:
		return parseCells(in, rows, before, func(text string) (int64, error) { return strconv.ParseInt(strings.TrimSpace(text), 10, 64) })
	case tensor.Float32, tensor.Float64:
		numbers, err := parseCells(in, rows, before, parseFloat)
		if err != nil {
			return numbers, err
		}
		return numbers.Convert(in.Type), nil
	}
	return tensor.Tensor{}, fmt.Errorf("cannot read a column as %s, for the model's input %s", in.Type, in.Name)
}

// parseFloat gives NaN for a missing value, which is what scikit-learn's imputers look for.
func parseFloat(text string) (float64, error) {
	if text = strings.TrimSpace(text); text == "" || text == "NA" {
		return math.NaN(), nil
	}
	return strconv.ParseFloat(text, 64)
}

func parseCells[T tensor.Cell](in input, rows [][]string, before int, parse func(string) (T, error)) (tensor.Tensor, error) {
	cells := make([]T, 0, len(rows)*len(in.columns))
	for i, row := range rows {
		for _, column := range in.columns {
			cell, err := parse(row[column])
			if err != nil {
				return tensor.Tensor{}, fmt.Errorf("row %d, column %s: cannot read %q as %s", before+i+1, in.header[column], row[column], in.Type)
			}
			cells = append(cells, cell)
		}
	}
	return tensor.Shaped(cells, []int{len(rows), len(in.columns)}[:len(in.Shape)]...), nil
}
