package codegen

import (
	"crypto/sha256"
	"hash/crc32"
	"io"

	"github.com/dave/jennifer/jen"

	"github.com/opcc/opcc/internal/ir/source"
	"github.com/opcc/opcc/internal/runtime/rt"
)

const weightsVar = "weights_file"

// WeightsFile keeps the constant matrices out of the package, in the file at a path, unless that is empty.
// The package then has LoadWeights(path string) error, which must be called first.
func WeightsFile(path string) Option { return func(g *generator) { g.weightsPath = path } }

const loadWeightsDoc = `// LoadWeights maps the file that opcc compile --weights wrote with this package. It must succeed once before anything is
// computed. It refuses a file with other weights, or a damaged one. The checksum of a file over 32 MiB is tested in the
// background: the first call of a function waits for that, and all calls fail if it is wrong. The file stays mapped, and
// must not be changed in place. A later LoadWeights only checks its file.`

// writeWeights writes the file of weights, and LoadWeights.
func (g *generator) writeWeights() error {
	c := &g.constants
	checksum, digest := crc32.New(crc32.MakeTable(crc32.Castagnoli)), sha256.New()
	if err := c.writeCells(io.MultiWriter(checksum, digest)); err != nil {
		return err
	}
	head := rt.WeightsHeader(c.end(), checksum.Sum32(), digest.Sum(nil))
	g.files = append(g.files, File{Path: g.weightsPath, Data: head, rest: c.writeCells})

	f, data := g.newFile(""), jen.Id("data")
	f.Comment(loadWeightsDoc)
	f.Func().Id("LoadWeights").Params(jen.Id("path").String()).Error().Block(
		jen.Return(jen.Id(weightsVar).Dot("Load").Call(jen.Id("path"), jen.Func().Params(jen.Add(data).Index().Byte()).BlockFunc(func(body *jen.Group) {
			for _, m := range c.matrices {
				body.Id(m.name).Op("=").Add(m.in(data))
			}
		}))),
	).Line()
	f.Var().Id(weightsVar).Op("=").Add(rtName("Weights")).Values(jen.Dict{jen.Id("Header"): jen.Lit(string(head))}).Line()
	for _, m := range c.matrices {
		f.Var().Id(m.name).Index().Add(goType(m.elem))
	}
	return g.add(embedderFile, f)
}

// checkWeights makes a function fail until the weights are loaded, if they are in a file.
func (p *printer) checkWeights(body *jen.Group) {
	if p.g.weightsPath != "" {
		body.Add(p.checked(jen.Id(weightsVar).Dot("Check").Call(), source.Pos{}))
	}
}
