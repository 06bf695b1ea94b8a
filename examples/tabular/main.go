// Command tabular scores each row of a CSV file by a scikit-learn pipeline that skl2onnx exported.
//
//	go run ./examples/tabular
//	go run ./examples/tabular -model pipeline.onnx rows.csv >scores.csv
package main

import (
	"cmp"
	"context"
	"flag"
	"fmt"
	"io"
	"log"
	"os"

	"github.com/opcc/opcc/jit"
)

func main() {
	log.SetFlags(0)
	model := flag.String("model", "examples/tabular/model.onnx", "the ONNX `file`")
	flag.Parse()
	if flag.NArg() > 1 {
		log.Fatal("usage: tabular [-model FILE] [CSV]")
	}
	if err := run(os.Stdout, *model, cmp.Or(flag.Arg(0), "examples/tabular/customers.csv")); err != nil {
		log.Fatal(err)
	}
}

func run(w io.Writer, model, table string) error {
	rows, err := os.Open(table)
	if err != nil {
		return err
	}
	defer rows.Close()
	prog, err := jit.CompileFile(model)
	if err != nil {
		return err
	}
	defer prog.Close()
	pipeline, err := prog.Func("run")
	if err != nil {
		return err
	}
	if err := score(context.Background(), w, rows, pipeline); err != nil {
		return fmt.Errorf("%s: %w", table, err)
	}
	return nil
}
