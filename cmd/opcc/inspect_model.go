package main

import (
	"cmp"
	"fmt"
	"io"
	"maps"
	"slices"
	"strconv"
	"strings"

	"github.com/opcc/opcc/internal/data/datafile"
	"github.com/opcc/opcc/internal/data/datafile/onnx"
	"github.com/opcc/opcc/internal/data/onnxfile"
	"github.com/opcc/opcc/internal/data/onnxpb"
)

// modelSummary is what opcc inspect says of a model. It comes from the file alone, so the model need not compile.
type modelSummary struct {
	Producer  string          `json:"producer"`
	Inputs    []portRow       `json:"inputs"`
	Outputs   []portRow       `json:"outputs"`
	Operators []operatorUse   `json:"operators"`
	Weights   []datafile.Info `json:"weights"`
}

type portRow struct {
	Name string `json:"name"`
	Type string `json:"type"`
}

// operatorUse counts the nodes of an operator, those of subgraphs and functions too.
type operatorUse struct {
	Domain  string `json:"domain"`
	Name    string `json:"name"`
	Opset   int    `json:"opset"`
	Nodes   int    `json:"nodes"`
	Support string `json:"support"` // "yes", "no", or "function" if the model defines it
}

func inspectModel(w io.Writer, path string, asJSON bool) error {
	s, err := summarizeModel(path)
	switch {
	case err != nil:
		return err
	case asJSON:
		return writeJSON(w, s)
	}
	return s.write(w)
}

func summarizeModel(path string) (*modelSummary, error) {
	defer showProgress("reading " + path)()
	model, err := onnxfile.Outline(path)
	if err != nil {
		return nil, fileError(path, err)
	}
	s := &modelSummary{
		Producer: strings.TrimSpace(model.GetProducerName() + " " + model.GetProducerVersion()),
		Inputs:   []portRow{}, Outputs: []portRow{}, Operators: operatorUses(model), Weights: []datafile.Info{},
	}
	isWeight := map[string]bool{}
	for _, e := range onnx.Weights(model, nil) {
		if !e.Unlisted {
			s.Weights = append(s.Weights, e.Info)
		}
	}
	for _, t := range model.GetGraph().GetInitializer() {
		isWeight[t.GetName()] = true
	}
	for _, v := range model.GetGraph().GetInput() {
		if !isWeight[v.GetName()] {
			s.Inputs = append(s.Inputs, portRow{v.GetName(), typeText(v.GetType())})
		}
	}
	for _, v := range model.GetGraph().GetOutput() {
		s.Outputs = append(s.Outputs, portRow{v.GetName(), typeText(v.GetType())})
	}
	return s, nil
}

// typeText spells a type as a plan would, with ? for what the model leaves open and [...] for an unknown rank.
func typeText(t *onnxpb.Type) string {
	switch {
	case t.GetTensorType() != nil:
		return tensorTypeText(t.GetTensorType())
	case t.GetSparseTensorType() != nil:
		return "sparse " + tensorTypeText(t.GetSparseTensorType())
	case t.GetSequenceType() != nil:
		return "sequence(" + typeText(t.GetSequenceType().GetElemType()) + ")"
	case t.GetOptionalType() != nil:
		return "optional(" + typeText(t.GetOptionalType().GetElemType()) + ")"
	case t.GetMapType() != nil:
		return "map(" + elemText(t.GetMapType().GetKeyType()) + ", " + typeText(t.GetMapType().GetValueType()) + ")"
	}
	return "?"
}

func tensorTypeText(t *onnxpb.TensorType) string {
	sizes := mapped(t.GetShape().GetDim(), func(d *onnxpb.Dimension) string {
		if d.DimValue != nil && d.GetDimValue() >= 0 {
			return strconv.FormatInt(d.GetDimValue(), 10)
		}
		return cmp.Or(d.GetDimParam(), "?")
	})
	switch text := elemText(t.GetElemType()); {
	case t.GetShape() == nil:
		return text + "[...]"
	case len(sizes) == 0:
		return text
	default:
		return text + "[" + strings.Join(sizes, ", ") + "]"
	}
}

func elemText(t onnxpb.DataType) string {
	if e, err := onnxfile.ElemType(t); err == nil {
		return e.String()
	}
	return strings.ToLower(t.String())
}

func operatorUses(model *onnxpb.Model) []operatorUse {
	isFunction := map[[2]string]bool{}
	for _, f := range model.GetFunctions() {
		isFunction[[2]string{domainName(f.GetDomain()), f.GetName()}] = true
	}
	counts := map[operatorUse]int{}
	count := func(g *onnxpb.Graph, imports []*onnxpb.Opset, outer map[string]int) map[string]int {
		opsets := map[string]int{}
		for _, o := range imports {
			opsets[domainName(o.GetDomain())] = int(o.GetVersion())
		}
		for g := range onnxfile.Graphs(g) {
			for _, node := range g.GetNode() {
				domain := domainName(node.GetDomain())
				counts[operatorUse{Domain: domain, Name: node.GetOpType(), Opset: cmp.Or(opsets[domain], outer[domain])}]++
			}
		}
		return opsets
	}
	opsets := count(model.GetGraph(), model.GetOpsetImport(), nil)
	for _, f := range model.GetFunctions() {
		count(&onnxpb.Graph{Node: f.GetNode()}, f.GetOpsetImport(), opsets)
	}
	uses := slices.AppendSeq([]operatorUse{}, maps.Keys(counts))
	slices.SortFunc(uses, func(a, b operatorUse) int {
		return cmp.Or(cmp.Compare(a.Domain, b.Domain), cmp.Compare(a.Name, b.Name), cmp.Compare(a.Opset, b.Opset))
	})
	for i, use := range uses {
		switch uses[i].Nodes = counts[use]; {
		case isFunction[[2]string{use.Domain, use.Name}]:
			uses[i].Support = "function"
		case isSupported(use.Domain, use.Name, use.Opset):
			uses[i].Support = "yes"
		default:
			uses[i].Support = "no"
		}
	}
	return uses
}

func (s *modelSummary) write(w io.Writer) error {
	table := newTable(w)
	if s.Producer != "" {
		fmt.Fprintf(table, "written by %s\n\n", plainOrQuoted(s.Producer))
	}
	ports := func(heading string, rows []portRow) {
		fmt.Fprintf(table, "%s\tTYPE\n", heading)
		for _, p := range rows {
			fmt.Fprintf(table, "%s\t%s\n", plainOrQuoted(p.Name), plainOrQuoted(p.Type))
		}
		fmt.Fprintln(table)
	}
	ports("INPUT", s.Inputs)
	ports("OUTPUT", s.Outputs)
	fmt.Fprintln(table, "OPERATOR\tDOMAIN\tOPSET\tNODES\tSUPPORTED")
	for _, o := range s.Operators {
		fmt.Fprintf(table, "%s\t%s\t%d\t%d\t%s\n", plainOrQuoted(o.Name), plainOrQuoted(o.Domain), o.Opset, o.Nodes, o.Support)
	}
	if len(s.Weights) == 0 {
		return table.Flush()
	}
	fmt.Fprintln(table)
	return cmp.Or(table.Flush(), writeArrays(w, "WEIGHT", s.Weights))
}
