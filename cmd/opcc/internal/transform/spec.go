// Package transform turns frames into matrices and back, by SystemDS's specifications in JSON, and cuts text into tokens.
package transform

import (
	"bytes"
	"encoding/json"
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/opcc/opcc/cmd/opcc/internal/frame"
	"github.com/opcc/opcc/internal/data/lenientjson"
	"github.com/opcc/opcc/internal/front/suggest"
)

// spec is the JSON of a transform.
type spec struct {
	IDs                           bool
	K                             int
	Recode, Dummycode, Hash, Omit []any
	Bin, Impute                   []columnSpec
}

type columnSpec struct {
	ID, Name, Value any
	Method          string
	NumBins         *float64
}

// The ways to code a column.
const (
	passThrough = ""
	recode      = "recode"
	hash        = "hash"
	equiWidth   = "equi-width"
	equiHeight  = "equi-height"
)

// The ways to impute.
const (
	globalMean = "global_mean"
	globalMode = "global_mode"
	constant   = "constant"
)

// maxCodes bounds the bins and the buckets of a column.
const maxCodes = 1 << 30

// column is what happens to one column: it is imputed, then coded, then perhaps made into indicators.
type column struct {
	coding, imputation string
	dummy, omit        bool
	count              int // of its codes

	imputed string   // the text that stands for a missing value
	tokens  []string // by code, less 1
	edges   []float64
}

func (c *column) isBinned() bool { return c.coding == equiWidth || c.coding == equiHeight }

// width returns how many columns of the matrix it takes.
func (c *column) width() int {
	if c.dummy {
		return max(c.count, 1)
	}
	return 1
}

func decodeJSON(text string, into any) error {
	d := json.NewDecoder(bytes.NewReader(lenientjson.Strict(text)))
	d.DisallowUnknownFields()
	d.UseNumber()
	if err := d.Decode(into); err != nil {
		if e, ok := errors.AsType[*json.UnmarshalTypeError](err); ok {
			return fmt.Errorf("the spec has %s for %q, where that does not fit", e.Value, strings.ToLower(e.Field))
		}
		return fmt.Errorf("the spec cannot be read: %s", strings.TrimPrefix(err.Error(), "json: "))
	}
	if d.More() {
		return errors.New("the spec goes on after its closing brace")
	}
	return checkKeys(text)
}

// checkKeys refuses a key that a valid spec has twice, of which package json would keep the last.
func checkKeys(text string) error {
	d, seen := json.NewDecoder(bytes.NewReader(lenientjson.Strict(text))), map[string]bool{}
	for _, _ = d.Token(); d.More(); _ = d.Decode(new(json.RawMessage)) {
		token, _ := d.Token()
		key := strings.ToLower(fmt.Sprint(token))
		if seen[key] {
			return fmt.Errorf("the spec has the key %q twice", key)
		}
		seen[key] = true
	}
	return nil
}

// planner finds the columns that a spec names.
type planner struct {
	spec
	names   []string
	columns []column
	spare   column // stands for a column that was not found
	err     error
}

// parseSpec returns what a spec asks for each column of a frame, and whether it names them by their positions.
func parseSpec(text string, f *frame.Frame) (columns []column, byPosition bool, err error) {
	p := planner{names: f.Names(), columns: make([]column, len(f.Columns))}
	if err := decodeJSON(text, &p.spec); err != nil {
		return nil, false, err
	}
	for _, ref := range p.Recode {
		p.code(ref, recode, 0)
	}
	for _, ref := range p.Hash {
		if p.code(ref, hash, p.K); p.K < 1 || p.K > maxCodes {
			p.fail("hash needs K, the number of its buckets, from 1 to %d", maxCodes)
		}
	}
	for _, s := range p.Bin {
		p.bin(s)
	}
	for _, ref := range p.Dummycode {
		c := p.find(ref)
		if c.dummy = true; c.coding == passThrough {
			c.coding = recode
		}
	}
	for _, ref := range p.Omit {
		p.find(ref).omit = true
	}
	for _, s := range p.Impute {
		p.impute(s)
	}
	return p.columns, p.IDs, p.err
}

func (p *planner) fail(format string, args ...any) {
	if p.err == nil {
		p.err = fmt.Errorf(format, args...)
	}
}

func (s columnSpec) ref() any {
	if s.ID != nil {
		return s.ID
	}
	return s.Name
}

// indexOfName returns the column of a name, or else the first that differs from it only in letter case, or -1.
func indexOfName(names []string, name string) int {
	if j := slices.Index(names, name); j >= 0 {
		return j
	}
	return slices.IndexFunc(names, func(other string) bool { return strings.EqualFold(other, name) })
}

func (p *planner) find(ref any) *column {
	name := strings.TrimSpace(fmt.Sprint(ref))
	if j := indexOfName(p.names, name); j >= 0 && !p.IDs {
		if slices.Contains(p.names[j+1:], p.names[j]) {
			p.fail("two columns have the name %.40q; give their positions, with ids:true", name)
		}
		return &p.columns[j]
	}
	switch id, err := frame.ParseNumber(name); {
	case err == nil && id >= 1 && id <= float64(len(p.columns)) && id == float64(int(id)):
		return &p.columns[int(id)-1]
	case p.IDs:
		p.fail("with ids:true the spec needs positions from 1 to %d, not %.40q", len(p.columns), name)
	case slices.Equal(p.names[:min(1, len(p.names))], []string{"C1"}):
		p.fail("the frame has no column %.40q, and no names; read it with header=TRUE", name)
	default:
		p.fail("the frame has no column %.40q%s", name, suggest.Hint(name, p.names))
	}
	return &p.spare
}

func (p *planner) code(ref any, coding string, count int) {
	c := p.find(ref)
	if c.coding != passThrough && (c.coding != coding || c.count != count) {
		p.fail("the column %v can have only one of recode, bin and hash", ref)
	}
	c.coding, c.count = coding, count
}

func (p *planner) bin(s columnSpec) {
	count := 1.0
	if s.NumBins != nil {
		count = *s.NumBins
	}
	method := strings.TrimSuffix(strings.ToLower(s.Method), "-approx") // the exact edges are quick enough
	if method != equiWidth && method != equiHeight {
		p.fail("the method of a bin is equi-width or equi-height, not %.40q", s.Method)
	} else if count < 1 || count > maxCodes>>10 || count != float64(int(count)) {
		p.fail("numbins must be a whole number from 1 to %d, not %v", maxCodes>>10, count)
	}
	p.code(s.ref(), method, int(count))
}

func (p *planner) impute(s columnSpec) {
	c := p.find(s.ref())
	switch c.imputation = strings.ToLower(s.Method); {
	case !slices.Contains([]string{globalMean, globalMode, constant}, c.imputation):
		p.fail("the method of impute is global_mean, global_mode or constant, not %.40q", s.Method)
	case (c.imputation == constant) != (s.Value != nil):
		p.fail("impute takes a value with the method constant, and with no other")
	case s.Value != nil:
		c.imputed = fmt.Sprint(s.Value)
	}
}
