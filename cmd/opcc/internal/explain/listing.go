package explain

import (
	"fmt"
	"regexp"
	"strconv"
	"strings"

	"github.com/opcc/opcc/compiler"
	"github.com/opcc/opcc/internal/backend/portable"
	"github.com/opcc/opcc/internal/ir/vir"
	"github.com/opcc/opcc/marks"
	"github.com/opcc/opcc/status"
)

// row is one line of a kernel's listing.
type row struct {
	Text  string
	Line  int         // of the plan; 0 for a label or a mark
	Phase marks.Phase // in machine code
	Mark  bool
}

// Loops lists each kernel in the vector IR.
func Loops(prog *compiler.Program, target *vir.Target) string {
	text, _ := list(prog, target, func(k Kernel) ([]row, error) { return k.loops(target), nil })
	return text
}

// Code lists each kernel's instructions with its marks, or its Go code if that is the target.
func Code(prog *compiler.Program, target *vir.Target) (string, error) {
	return list(prog, target, func(k Kernel) ([]row, error) { return k.code(target) })
}

func list(prog *compiler.Program, target *vir.Target, rowsOf func(Kernel) ([]row, error)) (string, error) {
	var text strings.Builder
	plan := strings.Split(prog.Graph.File.Text, "\n")
	var shared sharing
	for _, k := range Kernels(prog) {
		if text.Len() > 0 {
			text.WriteString("\n")
		}
		fmt.Fprintf(&text, "// %s.%s, %s\n", k.Func.Name, k.heading(), compiler.TargetFor(k.Group, target).Name)
		if first, repeats := shared.earlier(k); repeats {
			fmt.Fprintf(&text, "// the same as %s\n", first.Name())
			continue
		}
		rows, err := rowsOf(k)
		if err != nil {
			return "", err
		}
		writeRows(&text, rows, plan)
	}
	return text.String(), nil
}

// writeRows quotes each line of the plan where its work first appears, and afterwards gives its number alone.
func writeRows(text *strings.Builder, rows []row, plan []string) {
	quoted, current := map[int]bool{}, 0
	for _, r := range rows {
		if r.Line != 0 && r.Line != current {
			fmt.Fprintf(text, "// line %d", r.Line)
			if !quoted[r.Line] && r.Line <= len(plan) {
				fmt.Fprintf(text, ": %.200s", strings.TrimSpace(plan[r.Line-1]))
			}
			text.WriteString("\n")
			quoted[r.Line], current = true, r.Line
		}
		text.WriteString(r.Text + "\n")
	}
}

func (k Kernel) loops(target *vir.Target) []row {
	loops := compiler.Lower(k.Group, target)
	rows := make([]row, len(loops.Code))
	for i := range loops.Code {
		in := &loops.Code[i]
		rows[i].Text = strings.Repeat("  ", int(in.Depth)) + loops.Format(in)
		if in.Op != vir.Bind {
			rows[i].Text, rows[i].Line = "  "+rows[i].Text, int(in.Line)
		}
	}
	return rows
}

func (k Kernel) code(target *vir.Target) (rows []row, err error) {
	if target == vir.Go {
		return k.goCode()
	}
	code, err := k.Assemble(target)
	if err != nil {
		return nil, err
	}
	pending := code.Frame.Marks()
	addMarks := func(offset int) {
		for ; len(pending) > 0 && pending[0].Offset <= offset; pending = pending[1:] {
			m := pending[0]
			last := m.Offset // the instruction that the mark is about
			if m.ID.IsMarkAfter() {
				last--
			}
			rows = append(rows, row{Text: fmt.Sprintf("%5d  <%s>", m.Offset, m.ID), Phase: code.Frame.PhaseAt(last), Mark: true})
		}
	}
	for _, in := range code.Listing {
		addMarks(in.Offset)
		phase := code.Frame.PhaseAt(in.Offset)
		if in.Label != "" {
			rows = append(rows, row{Text: in.Label + ":", Phase: phase})
		}
		rows = append(rows, row{Text: fmt.Sprintf("%5d  %s", in.Offset, in.Text), Line: in.Line, Phase: phase})
	}
	addMarks(len(code.Code))
	return rows, nil
}

// lineDirective matches what [portable.Print] puts before a statement.
var lineDirective = regexp.MustCompile(`/\*line (?:plan)?:(\d+)[:\d]*\*/ ?`)

func (k Kernel) goCode() (rows []row, err error) {
	var text strings.Builder
	if err := portable.Print(k.Name(), compiler.Lower(k.Group, vir.Go), "plan").Render(&text); err != nil {
		return nil, k.Pos.Errorf(status.RuntimeError, "%w", err)
	}
	for line := range strings.SplitSeq(strings.TrimSpace(text.String()), "\n") {
		r := row{Text: lineDirective.ReplaceAllString(line, "")}
		if match := lineDirective.FindStringSubmatch(line); match != nil {
			r.Line, _ = strconv.Atoi(match[1]) // digits, from an int32
		}
		rows = append(rows, r)
	}
	return rows, nil
}
