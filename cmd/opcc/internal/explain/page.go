package explain

import (
	"bytes"
	"embed"
	"fmt"
	"html/template"
	"io"
	"strings"

	"github.com/opcc/opcc/compiler"
	"github.com/opcc/opcc/internal/ir/vir"
)

//go:embed page.html page.css page.js
var pageFiles embed.FS

// IsPage reports whether a file is from [Page], by the end of its title.
func IsPage(r io.Reader) bool {
	head, _ := io.ReadAll(io.LimitReader(r, 32<<10)) // what cannot be read is no page
	return bytes.HasPrefix(head, []byte("<!DOCTYPE html>")) && bytes.Contains(head, []byte(" · opcc explain</title>"))
}

// Heat gives lines of the plan their share of the time, from 0 to 1.
type Heat map[int]float64

// page is what page.html shows.
type page struct {
	Plan, ISA string
	Source    []row
	Heat      Heat
	Graphs    []*drawing
	Loops     []listing
	Code      []listing
}

type listing struct {
	Title string
	Rows  []row
}

// Page returns one self-contained HTML page with the plan, its graph, its loops and its code side by side.
// The heat may be nil.
func Page(prog *compiler.Program, target *vir.Target, heat Heat) (string, error) {
	p := &page{Plan: prog.Graph.File.Name, ISA: target.Name, Heat: heat}
	for line := range strings.Lines(prog.Graph.File.Text) {
		p.Source = append(p.Source, row{Text: strings.TrimRight(line, "\r\n"), Line: len(p.Source) + 1})
	}
	for _, f := range prog.Funcs {
		p.Graphs = append(p.Graphs, draw(f.Fused))
	}
	for _, k := range Kernels(prog) {
		code, err := k.code(target)
		if err != nil {
			return "", err
		}
		p.Loops = append(p.Loops, listing{k.Symbol(), k.loops(target)})
		p.Code = append(p.Code, listing{k.Symbol(), code})
	}
	percent := func(share float64) string { return fmt.Sprintf("%.1f%%", 100*share) }
	layout, err := template.New("page.html").Funcs(template.FuncMap{"percent": percent}).ParseFS(pageFiles, "page.*")
	if err != nil {
		return "", err
	}
	var text strings.Builder
	err = layout.Execute(&text, p)
	return text.String(), err
}
