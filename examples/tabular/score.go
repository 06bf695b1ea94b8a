package main

import (
	"bufio"
	"context"
	"encoding/csv"
	"errors"
	"fmt"
	"io"
	"slices"

	"github.com/opcc/opcc/jit"
	"github.com/opcc/opcc/tensor"
)

// batchRows is how many rows are scored at once, so a table of any length takes the same memory.
const batchRows = 1024

// score copies a table, with the pipeline's outputs as further columns.
func score(ctx context.Context, w io.Writer, r io.Reader, pipeline *jit.Func) error {
	in, out := csv.NewReader(withoutByteOrderMark(r)), csv.NewWriter(w)
	header, err := in.Read()
	if err != nil {
		return fmt.Errorf("reading the header: %w", err)
	}
	inputs, err := bind(pipeline.Params(), header)
	if err != nil {
		return err
	}
	frame, args := pipeline.NewFrame(), make([]tensor.Tensor, len(inputs))
	for done := 0; ; done += batchRows {
		rows, err := readBatch(in)
		if err == nil && done+len(rows) == 0 {
			return errors.New("there is a header, but no row")
		} else if err != nil || len(rows) == 0 {
			return err
		}
		for i, input := range inputs {
			if args[i], err = input.parse(rows, done); err != nil {
				return err
			}
		}
		results, err := frame.Run(ctx, args...)
		if err != nil {
			return err
		}
		for i, output := range pipeline.Results() {
			if err := appendColumns(rows, results[i]); err != nil {
				return fmt.Errorf("the output %s %w", output.Name, err)
			}
			if done == 0 {
				header = append(header, columnNames(output.Name, results[i].Cols())...)
			}
		}
		if done == 0 {
			rows = slices.Insert(rows, 0, header)
		}
		if err := out.WriteAll(rows); err != nil {
			return err
		}
	}
}

// withoutByteOrderMark drops what spreadsheets put before the header.
func withoutByteOrderMark(r io.Reader) io.Reader {
	const mark = "\ufeff"
	buffered := bufio.NewReader(r)
	if start, _ := buffered.Peek(len(mark)); string(start) == mark {
		_, _ = buffered.Discard(len(mark)) // they are in the buffer
	}
	return buffered
}

func readBatch(in *csv.Reader) (rows [][]string, err error) {
	for len(rows) < batchRows {
		row, err := in.Read()
		if errors.Is(err, io.EOF) {
			break
		} else if err != nil {
			return nil, err
		}
		rows = append(rows, row)
	}
	return rows, nil
}

func columnNames(output string, width int) []string {
	if width == 1 {
		return []string{output}
	}
	names := make([]string, width)
	for j := range names {
		names[j] = fmt.Sprint(output, "_", j)
	}
	return names
}

func appendColumns(rows [][]string, result tensor.Tensor) error {
	if result.Rows() != len(rows) {
		return fmt.Errorf("has %d rows, for %d of the table", result.Rows(), len(rows))
	}
	switch result.Type() {
	case tensor.String:
		appendCells(rows, tensor.Cells[string](result))
	case tensor.Float32:
		appendCells(rows, result.Float32s())
	case tensor.Int64:
		appendCells(rows, tensor.Cells[int64](result))
	default:
		appendCells(rows, result.Convert(tensor.Float64).Float64s())
	}
	return nil
}

func appendCells[T any](rows [][]string, cells []T) {
	width := len(cells) / len(rows)
	for i, cell := range cells {
		rows[i/width] = append(rows[i/width], fmt.Sprint(cell))
	}
}
