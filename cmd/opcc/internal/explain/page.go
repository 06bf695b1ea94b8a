package explain

import (
	"bytes"
	"embed"
	"fmt"
	"html/template"
	"io"
	"slices"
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
	// ListedAs gives a line whose kernels repeat earlier ones the lines that stand for it in their listings.
	ListedAs map[int][]int
	Unlisted int // the kernels past maxListedRows
	IsModel  bool
}

type listing struct {
	Title string
	Rows  []row
}

// Page returns one self-contained HTML page with the plan, its graph, its loops and its code side by side.
// The heat may be nil.
func Page(prog *compiler.Program, target *vir.Target, heat Heat) (string, error) {
	p := &page{Plan: prog.Graph.File.Name, ISA: target.Name, Heat: heat, ListedAs: map[int][]int{}, IsModel: prog.Graph.File.Nodes != nil}
	for line := range strings.Lines(prog.Graph.File.Text) {
		p.Source = append(p.Source, row{Text: strings.TrimRight(line, "\r\n"), Line: len(p.Source) + 1})
	}
	for _, f := range prog.Funcs {
		p.Graphs = append(p.Graphs, draw(f.Fused))
	}
	if err := p.addListings(Kernels(prog), target); err != nil {
		return "", err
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

// maxListedRows keeps the page of a large model to what a browser opens in seconds.
const maxListedRows = 200_000

func (p *page) addListings(kernels []Kernel, target *vir.Target) error {
	var shared sharing
	rows := 0
	for _, k := range kernels {
		if first, repeats := shared.earlier(k); repeats {
			for i, n := range k.Nodes {
				line, listed := int(n.Pos.Line), int(first.Nodes[i].Pos.Line)
				if !slices.Contains(p.ListedAs[line], listed) {
					p.ListedAs[line] = append(p.ListedAs[line], listed)
				}
			}
			continue
		}
		if rows > maxListedRows {
			p.Unlisted++
			continue
		}
		code, err := k.code(target)
		if err != nil {
			return err
		}
		loops := k.loops(target)
		p.Loops, p.Code = append(p.Loops, listing{k.Symbol(), loops}), append(p.Code, listing{k.Symbol(), code})
		rows += len(loops) + len(code)
	}
	return nil
}
