package main

import (
	"cmp"
	"fmt"
	"io"
	"slices"
	"strings"

	"github.com/opcc/opcc/internal/front/onnx/operator"
	"github.com/opcc/opcc/internal/front/suggest"
)

// defaultDomain is the name of the domain that models, and package operator, may also leave empty.
const defaultDomain = "ai.onnx"

func domainName(domain string) string { return cmp.Or(domain, defaultDomain) }

func isSupported(domain, name string, opset int) bool {
	if domain == defaultDomain {
		domain = ""
	}
	return operator.Lookup(domain, name, opset) != nil
}

// operatorRow is what opcc ops --onnx says of one meaning of an operator.
type operatorRow struct {
	Domain string `json:"domain"`
	Name   string `json:"name"`
	Since  int    `json:"since"`
	Until  int    `json:"until"`
}

// listOperators prints ONNX's operators, or those of one name.
func listOperators(w io.Writer, names []string, asJSON bool) error {
	var rows []operatorRow
	for _, o := range operator.All() {
		if len(names) == 0 || strings.EqualFold(names[0], o.Name) {
			rows = append(rows, operatorRow{domainName(o.Domain), o.Name, o.Since, o.Until})
		}
	}
	switch {
	case rows == nil:
		all := slices.Compact(mapped(operator.All(), func(o *operator.Operator) string { return o.Name }))
		return usagef("opcc has no ONNX operator %q%s", names[0], suggest.Hint(names[0], all))
	case asJSON:
		return writeJSON(w, rows)
	}
	table := newTable(w)
	fmt.Fprint(table, "OPERATOR\tDOMAIN\tOPSETS")
	for i, o := range rows {
		if i > 0 && o.Name == rows[i-1].Name && o.Domain == rows[i-1].Domain {
			fmt.Fprint(table, ", ")
		} else {
			fmt.Fprintf(table, "\n%s\t%s\t", o.Name, o.Domain)
		}
		if fmt.Fprint(table, o.Since); o.Until > o.Since {
			fmt.Fprintf(table, "-%d", o.Until)
		}
	}
	fmt.Fprintln(table)
	return table.Flush()
}
