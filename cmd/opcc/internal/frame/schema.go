package frame

import (
	"fmt"
	"math"
	"regexp"
	"strconv"
	"strings"

	"github.com/opcc/opcc/internal/data/scalar"
)

var (
	booleanText = regexp.MustCompile(`^(?i:t|f|true|false|[01](\.0+)?)$`)
	// A number with a leading zero is an id, such as a postcode.
	wholeText = regexp.MustCompile(`^[-+]?(0|[1-9]\d*)(\.0+)?$`)
	floatText = regexp.MustCompile(`^(?i:[-+]?(((0|[1-9]\d*)(\.\d*)?|\.\d+)(e[-+]?\d+)?|inf|infinity)|nan)$`)
)

// typeOfText returns the narrowest type that keeps what a text says, which is untyped for none.
func typeOfText(s string) Type {
	switch s = strings.TrimSpace(s); {
	case s == "":
		return untyped
	case booleanText.MatchString(s):
		return Boolean
	case wholeText.MatchString(s):
		whole, _, _ := strings.Cut(s, ".")
		if n, err := strconv.ParseInt(whole, 10, 64); err == nil {
			return scalar.Choose(n == int64(int32(n)), Int32, Int64)
		}
	case floatText.MatchString(s):
		x, _ := strconv.ParseFloat(s, 64)
		return scalar.Choose(isShort(x) || math.IsNaN(x), Float32, Float64)
	}
	return String
}

// detect returns the narrowest type that holds all the cells, and whether any is missing.
func (c *Column) detect() (t Type, hasMissing bool) {
	typeOf := Memoised(c, func(i int) Type { return typeOfText(c.Text(i)) })
	for i := 0; i < c.Len() && t != String; i++ {
		own := typeOf(i)
		t, hasMissing = max(t, own), hasMissing || own == untyped
	}
	for i := 0; i < c.Len() && t.IsFloat(); i++ { // its integers must keep their digits too
		if own := typeOf(i); own.IsInt() {
			if x, err := Number(c.At(i)); err != nil {
				t = String
			} else if !isShort(x) {
				t = Float64
			}
		}
	}
	return t, hasMissing && t != String && t != untyped
}

// DetectSchema returns the name of the narrowest type for each column.
func (f *Frame) DetectSchema() []string {
	return f.each(func(j int) string {
		t, hasMissing := f.Columns[j].detect()
		return t.String() + scalar.Choose(hasMissing, nullable, "")
	})
}

// ApplySchema returns the frame with each column converted to its type.
func (f *Frame) ApplySchema(types []Type) (out *Frame, err error) {
	if err := f.checkWidth("the schema", len(types)); err != nil {
		return nil, err
	}
	out = f.Copy()
	for j, c := range out.Columns {
		if out.Columns[j], err = c.As(types[j]); err != nil {
			return nil, f.InColumn(j, err)
		}
	}
	return out, nil
}

func (f *Frame) checkWidth(what string, cols int) error {
	if cols != len(f.Columns) {
		return fmt.Errorf("%s has %d columns, but the frame has %d", what, cols, len(f.Columns))
	}
	return nil
}
