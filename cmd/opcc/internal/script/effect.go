package script

import (
	"cmp"
	"fmt"
	"slices"
	"strconv"
	"strings"
	"time"

	"github.com/opcc/opcc/internal/front/syntax"
	"github.com/opcc/opcc/internal/front/trace"
	"github.com/opcc/opcc/status"
)

// A built-in with an effect shows the order in which a script runs, so it first runs the recorded operations.

func applyPrint(in *interpreter, x *expr, args []value) value {
	in.flush() // so that nothing is printed that an earlier error would have prevented
	if in.settleAll(args); len(args) != 1 || args[0].kind == matrix || args[0].kind == tall || x.site.Results > 0 {
		return in.recordOp(x, args)
	}
	if _, err := fmt.Fprintln(in.Output, in.format(x, &args[0])); err != nil {
		in.failWith(status.RuntimeError, "%w", err)
	}
	return value{}
}

func applyStop(in *interpreter, x *expr, args []value) value {
	if in.flush(); len(args) == 1 {
		in.fail("%v", in.scalar(&args[0], "stop"))
	}
	return in.recordOp(x, args)
}

func applyTime(in *interpreter, x *expr, args []value) value {
	if len(args) > 0 {
		return in.recordOp(x, args)
	}
	in.flush() // what the script did before must be in the time
	return intValue(int(time.Now().UnixNano()))
}

func applyToString(in *interpreter, x *expr, args []value) value {
	if len(args) != 1 || slices.Contains([]kind{matrix, pending, compressed, tall}, args[0].kind) {
		return in.recordOp(x, args)
	}
	return textValue(in.format(x, &args[0]))
}

// format returns any value as text, with a line for each entry of a list.
func (in *interpreter) format(x *expr, v *value) string {
	switch in.settle(v); v.kind {
	case matrix, tall, storedFrame:
		in.sites++
		site := &syntax.Call{At: syntax.At{Pos: x.pos}, Name: "TOSTRING", Args: []syntax.Arg{{Value: operandName(x, 0)}}}
		table := in.recordOp(&expr{pos: x.pos, site: trace.Site{ID: in.sites, Expr: site, Results: 1}}, []value{retain(*v)})
		return in.scalar(&table, "toString").text
	case dataFrame:
		return v.table.Format(defaultLayout)
	case list:
		var lines strings.Builder
		for i := range v.items {
			in.stopIfCancelled()
			entry := strings.TrimSuffix(in.format(x, &v.items[i]), "\n")
			in.reserve(lines.Len()+len(entry), "a string")
			fmt.Fprintf(&lines, "[%s] %s\n", cmp.Or(v.nameOf(i), strconv.Itoa(i+1)), strings.ReplaceAll(entry, "\n", "\n    "))
		}
		return lines.String()
	}
	return v.String()
}
