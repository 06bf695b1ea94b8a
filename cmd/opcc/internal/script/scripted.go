package script

import (
	"bytes"
	"fmt"
	"math/rand/v2"
	"os"
	"slices"
	"strconv"

	"github.com/opcc/opcc/cmd/opcc/internal/blockfile"
	"github.com/opcc/opcc/cmd/opcc/internal/database"
	"github.com/opcc/opcc/cmd/opcc/internal/frame"
	"github.com/opcc/opcc/cmd/opcc/internal/framefile"
	"github.com/opcc/opcc/cmd/opcc/internal/lambda"
	"github.com/opcc/opcc/cmd/opcc/internal/transform"
	"github.com/opcc/opcc/internal/data/datafile"
	"github.com/opcc/opcc/internal/data/scalar"
	"github.com/opcc/opcc/internal/front/opcode"
)

// scripted returns the operation for an opcode that only scripts have.
func scripted(o *opcode.Opcode, name string) operation {
	switch name {
	case "COMPRESS", "DECOMPRESS":
		return oneResult(scalar.Choose(name == "COMPRESS", applyCompress, applyDecompress))
	case "LINEAGE":
		return oneResult(applyLineage)
	case "TRANSFORMENCODE":
		return func(in *interpreter, x *expr, args []value) value {
			return in.results(x, x.call().Name, encode(in.bindArguments(x, o.Definition().Params, args)))
		}
	}
	run := map[string]func(arguments) value{
		"CAST_AS_FRAME": asFrame,
		"FRAME":         makeFrame,
		"TYPEOF":        func(a arguments) value { return a.newFrame(frame.Row(a.frame("F").Schema())) },
		"COLNAMES":      func(a arguments) value { return a.newFrame(frame.Row(a.frame("F").Names())) },
		"DETECTSCHEMA":  func(a arguments) value { return a.newFrame(frame.Row(a.frame("F").DetectSchema())) },

		"APPLYSCHEMA":       func(a arguments) value { return a.frameOr(a.frame("F").ApplySchema(a.schema())) },
		"DROPINVALIDTYPE":   func(a arguments) value { return a.frameOr(a.frame("F").DropInvalidType(a.schema())) },
		"DROPINVALIDLENGTH": func(a arguments) value { return a.frameOr(a.frame("F").DropInvalidLength(a.vector("lengths"))) },
		"FREPLICATE":        func(a arguments) value { return a.frameOr(a.frame("F").Replicate(a.frame("row"))) },
		"VALUESWAP":         func(a arguments) value { return a.frameOr(a.frame("F").SwapValues(a.schema())) },
		"MAP": func(a arguments) value {
			return a.frameOr(lambda.Map(a.ctx, a.frame("F"), a.text("lambda"), a.int("margin"), a.reserveCells))
		},

		"TRANSFORMAPPLY":  applyEncoding,
		"TRANSFORMDECODE": func(a arguments) value { return a.frameOr(a.encoder("meta").Decode(a.matrix("target"))) },
		"TRANSFORMCOLMAP": func(a arguments) value { return a.importMatrix(a.encoder("target").ColumnMap()) },
		"TRANSFORMMETA":   readMeta,
		"TOKENIZE": func(a arguments) value {
			return a.frameOr(transform.Tokenize(a.frame("target"), a.text("spec"), a.int("max_tokens"), a.reserveCells))
		},

		"SQL":      query,
		"AUTODIFF": autoDiff,

		"FEDINIT":   openFederated,
		"PARAMSERV": paramserv,
	}[name]
	return oneResult(func(in *interpreter, x *expr, args []value) value {
		return run(in.bindArguments(x, o.Definition().Params, args))
	})
}

func (a arguments) frameOr(f *frame.Frame, err error) value {
	a.check(err)
	return a.newFrame(f)
}

// makeFrame repeats one value or one row, or takes a value for each cell. With no data it draws the cells.
func makeFrame(a arguments) value {
	rows, cols, types, data := a.int("rows"), a.int("cols"), a.schema(), a.values["data"]
	if len(data) == 1 && data[0].kind == list {
		data = data[0].items
	}
	switch {
	case rows < 0 || cols < 0:
		a.fail("a frame cannot have %d x %d cells", rows, cols)
	case len(data) > 1 && len(data) != cols && len(data) != scalar.MulInts(rows, cols):
		a.fail("frame takes one value, a row of %d or all %d x %d cells, not %d values", cols, rows, cols, len(data))
	}
	if a.reserveCells(float64(rows+50) * float64(cols)); len(types) == 1 {
		types = slices.Repeat(types, cols)
	}
	f, random := &frame.Frame{Rows: rows}, rand.New(rand.NewPCG(1, 2))
	for j := range cols {
		c := frame.NewColumn("", frame.String)
		for i := range rows {
			if len(data) == 0 {
				c.Append(draw(random, types[j%len(types)]))
			} else {
				c.Append(a.scalar(&data[(i*cols+j)%len(data)], "frame").String())
			}
		}
		f.Columns = append(f.Columns, c)
	}
	return a.frameOr(f.ApplySchema(types))
}

func draw(random *rand.Rand, t frame.Type) frame.Cell {
	switch {
	case t == frame.Boolean:
		return random.IntN(2) == 1
	case t.IsInt():
		return int64(random.Int32())
	case t.IsFloat():
		return random.Float64()
	}
	return strconv.FormatUint(random.Uint64(), 36)
}

func (a arguments) encoder(meta string) *transform.Encoder {
	e, err := transform.Load(a.text("spec"), a.frame(meta))
	a.check(err)
	return e
}

func (a arguments) encoded(e *transform.Encoder, f *frame.Frame) value {
	if a.checkMemory(e.Bytes(f.Rows)) != nil {
		return a.encodedInBlocks(e, f)
	}
	t, err := e.Apply(a.ctx, f)
	a.check(err)
	return a.adoptMatrix(t)
}

func encode(a arguments) value {
	e, err := transform.Fit(a.frame("target"), a.text("spec"))
	a.check(err)
	results := a.newList(nil)
	a.add(results, a.encoded(e, a.frame("target")))
	a.add(results, a.newFrame(e.Meta()))
	return results
}

func applyEncoding(a arguments) value {
	if target := a.one("target"); target.kind == storedFrame {
		var meta bytes.Buffer
		a.check(framefile.WriteArrow(&meta, a.frame("meta")))
		return target.open(&blockfile.FrameRead{Transform: a.text("spec"), Meta: meta.Bytes()})
	}
	e, err := transform.LoadFor(a.text("spec"), a.frame("meta"), a.frame("target"))
	a.check(err)
	return a.encoded(e, a.frame("target"))
}

// readMeta reads metadata that was written as a frame, or as a folder of files.
func readMeta(a arguments) value {
	path := a.text("meta")
	if info, err := os.Stat(path); err != nil || !info.IsDir() {
		f, err := framefile.Read(path, framefile.Options{Options: a.withDefaults(datafile.Options{})})
		a.check(err)
		_, err = transform.Load(a.text("spec"), f)
		return a.frameOr(f, err)
	}
	f, err := transform.ReadMeta(os.DirFS(path), a.text("spec"), a.text("sep"))
	if err != nil {
		err = fmt.Errorf("%s: %w", path, err)
	}
	return a.frameOr(f, err)
}

func query(a arguments) value {
	login := database.Login{URL: a.text("conn"), User: a.text("user"), Password: a.text("password")}
	for _, secret := range login.Secrets() {
		if !slices.Contains(a.secrets, secret) {
			a.secrets = append(a.secrets, secret)
		}
	}
	a.flush() // so that no query runs that an earlier error would have prevented
	return a.frameOr(database.Query(a.ctx, login, a.text("query"), func(bytes int) { a.reserveBytes(float64(bytes)) }))
}
