package check

import (
	"errors"
	"fmt"
	"io/fs"
	"path"
	"slices"
	"strings"

	"github.com/opcc/opcc/internal/data/datafile"
	"github.com/opcc/opcc/internal/front/infer"
	"github.com/opcc/opcc/internal/front/opcode"
	"github.com/opcc/opcc/internal/front/syntax"
	"github.com/opcc/opcc/internal/ir/graph"
	"github.com/opcc/opcc/status"
	"github.com/opcc/opcc/tensor"
)

// writtenFiles are the files that a plan's calls of write may change.
type writtenFiles struct {
	paths map[string]bool // those given as literals
	any   bool            // an array is written by key to a path that is not a literal
}

func findWrittenFiles(file *syntax.File) writtenFiles {
	w, write := writtenFiles{paths: map[string]bool{}}, opcode.Lookup("WRITE")[0]
	params := write.Definition().Params
	for _, decl := range file.Funcs {
		syntax.Calls(decl.Body, func(x *syntax.Call) {
			if !slices.Contains(opcode.Lookup(x.Name), write) {
				return
			}
			args := map[string]syntax.Expr{}
			positions, _ := syntax.Bind(params, false, x.Labels()) // checking the call reports any error
			for i, position := range positions {
				args[params[position].Name] = x.Args[i].Value
			}
			if literal, ok := args["path"].(*syntax.StringLit); ok {
				w.paths[path.Clean(literal.Value)] = true
			} else if args["key"] != nil {
				w.any = true
			}
		})
	}
	return w
}

// readsAtCompileTime reports whether a read is in a const, or has a key that is computed from constants.
// If unrolling loops or inlining the function could make its arguments constant, it abandons this attempt at the function.
func (c *checker) readsAtCompileTime(file value, options []value) bool {
	i := slices.IndexFunc(options, func(v value) bool { return v.label == "key" })
	if !c.inConst {
		if i < 0 || c.written.any || file.IsConst() && c.written.paths[path.Clean(file.Node.Value.Text())] {
			return false
		}
		if key := options[i]; key.IsConst() && key.IsString() && !key.Joined {
			return false
		}
	}
	var variable []*graph.Node
	for _, v := range append([]value{file}, options...) {
		if !v.IsConst() {
			variable = append(variable, v.Node)
		}
	}
	if len(variable) > 0 {
		c.retryIfConstant(variable)
		return c.inConst
	}
	for _, call := range c.calls {
		c.inlinedReads[readSite{call.name, c.b.Pos}] = true
	}
	return true
}

// read loads an array, unless the plan has it already. The options are constant scalars with names.
func (c *checker) read(file string, options []value) infer.Value {
	if c.Read == nil {
		c.Fail("cannot read %q: this plan has no access to files", file)
	}
	args, spelled := map[string]tensor.Tensor{}, []string{syntax.QuoteString(file)}
	for _, option := range options {
		if _, twice := args[option.label]; twice || option.label == "" || !option.IsConst() {
			c.Fail(`after its path, read takes constants under different names, such as key="w"`)
		}
		args[option.label] = option.Node.Value
		spelled = append(spelled, fmt.Sprintf("%s=%s", syntax.QuoteName(option.label), literalText(option.Node.Value)))
	}
	slices.Sort(spelled[1:])
	origin := "read(" + strings.Join(spelled, ", ") + ")"
	if v, ok := c.reads[origin]; ok {
		return v
	}
	data, ok := c.arrays[origin]
	if !ok {
		data = c.load(file, args)
	}
	if !c.inConst { // a const may need it only to compute something else, and then its memory should be freed
		c.arrays[origin] = data
	}
	v := c.Constant(data)
	if !v.IsConst() && v.External() == tensor.Invalid {
		v.Node.Text = origin
	}
	if v.Node.Op == graph.Const { // and not unpacked in this block alone
		c.reads[origin] = v
	}
	return v
}

func (c *checker) load(file string, args map[string]tensor.Tensor) tensor.Tensor {
	data, err := c.Read(file, args)
	if errors.Is(err, fs.ErrNotExist) && !c.inConst {
		err = fmt.Errorf("%w; a computed key is read at compile time, unless you write LOAD for read", err)
	}
	if err != nil {
		c.failFrom(err)
	}
	switch t := data.Type(); {
	case !data.IsScalar() && t == tensor.Int:
		c.FailWith(status.Unimplemented, "%q holds %v, which a constant cannot have; leave out exact=TRUE", file, t)
	case data.Rank() == 1:
		data = data.Reshape(data.Rows(), 1)
	}
	c.reserveFor(data, data.Type())
	return data
}

// isStringList reports whether an argument is naStrings=[...].
func isStringList(arg syntax.Arg) bool {
	_, ok := arg.Value.(*syntax.ListLit)
	return ok && arg.Name == "naStrings"
}

// stringList returns such an argument as one string.
func (c *checker) stringList(name string, items []value) value {
	texts := make([]tensor.Tensor, len(items))
	for i, item := range items {
		if item.Node == nil || !item.IsConst() {
			c.Fail(`%s takes a list of constants, such as ["?", "-"]`, name)
		}
		texts[i] = item.Node.Value
	}
	return value{Value: c.Literal(tensor.Scalar(datafile.JoinList(texts))), label: name}
}
