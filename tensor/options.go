package tensor

import (
	"cmp"
	"context"
	"io/fs"

	"github.com/opcc/opcc/internal/data/datafile/format"
)

// FileOption says how to read or write a file. One that does not concern the format, or the direction, is ignored.
type FileOption struct{ apply func(*format.Options) error }

// Key picks the array to read from a file of several, or names the array to write into a .npz or safetensors file.
func Key(key string) FileOption { return setting(func(o *format.Options) { o.Key = key }) }

// Format overrides the file's extension. It is one of npy, npz, safetensors, pickle, pb, onnx, csv, mm, libsvm,
// text (ijv) and binary.
func Format(name string) FileOption { return setting(func(o *format.Options) { o.Format = name }) }

// FS reads from a file system, such as an embed.FS, in place of the operating system's.
func FS(fsys fs.FS) FileOption { return setting(func(o *format.Options) { o.FS = fsys }) }

// MaxBytes bounds the memory that reading may take. Set it for files that are not trusted: the default is all that
// the machine has. A file that needs more is refused with [status.OutOfMemory].
func MaxBytes(n int64) FileOption { return setting(func(o *format.Options) { o.MaxBytes = n }) }

// Context stops reading or writing soon after ctx is done, with an error that unwraps to ctx.Err().
func Context(ctx context.Context) FileOption {
	return setting(func(o *format.Options) { o.Context = ctx })
}

// Size gives the size of a matrix to read, for formats that do not state it. A file of another size is refused.
func Size(rows, cols int) FileOption {
	return setting(func(o *format.Options) { o.Rows, o.Cols = rows, cols })
}

// Header says whether a CSV file has a row of names. By default reading finds out, and writing leaves it out.
func Header(present bool) FileOption {
	return setting(func(o *format.Options) { o.Header = &present })
}

// Sep sets the separator of a CSV file. By default reading finds out, and writing uses a comma.
func Sep(sep string) FileOption { return setting(func(o *format.Options) { o.Sep = sep }) }

// Decimal sets the decimal mark for reading a CSV file, "." or ",". The other may then group thousands.
func Decimal(mark string) FileOption { return setting(func(o *format.Options) { o.Decimal = mark }) }

// Default sets the value of a CSV file's empty cells, which are otherwise an error.
func Default(v float64) FileOption { return setting(func(o *format.Options) { o.Default = &v }) }

// As reads the cells straight to a type. A float rounds. An integer is exact, and refuses a fraction or a number outside
// its range. A sparse matrix is read dense if it cannot have the type.
func As(t Type) FileOption {
	if t.Bits() == 0 {
		return FileOption{func(*format.Options) error { return invalid("a file cannot be read as %v", t) }}
	}
	return setting(func(o *format.Options) { o.As = t })
}

// Exact keeps the rank of an array, and its type unless [As] names another. Text has no type, and gives Float64.
// A sparse matrix of 16-bit floats gives Float32, and one of integers or booleans Int.
func Exact() FileOption { return setting(func(o *format.Options) { o.Exact = true }) }

// Argument sets an option by its name in a plan's read or write, as in Argument("naStrings", []string{"?"}).
// The value is a string, a bool, an int or a float64, or for naStrings a []string.
func Argument(name string, value any) FileOption {
	return FileOption{func(o *format.Options) error { return o.Set(name, value) }}
}

func fileOptions(options []FileOption) (o format.Options, err error) {
	for _, option := range options {
		if option.apply != nil {
			err = cmp.Or(err, option.apply(&o))
		}
	}
	return o, err
}

// setting returns an option that cannot fail.
func setting(set func(*format.Options)) FileOption {
	return FileOption{func(o *format.Options) error {
		set(o)
		return nil
	}}
}
