package opcode_test

import (
	"flag"
	"fmt"
	"os"
	"strings"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/opcc/opcc/internal/front/opcode"
)

var update = flag.Bool("update", false, "rewrite docs/opcodes.md")

const pageHead = `# Opcodes

<!-- Generated from internal/front/opcode: go test ./internal/front/opcode -update -->

Each can be called by its name, or by its spelling in DML. A *native* one is compiled, a *library* one runs in Go, a *script* one works only in scripts, an *alias* is
another name, and a *no-op* is accepted and changes nothing. The built-ins have no opcode of their own in SystemDS.
`

func page() string {
	code := func(text string) string {
		if text == "" {
			return ""
		}
		return "`" + strings.ReplaceAll(text, "|", `\|`) + "`"
	}
	var text strings.Builder
	text.WriteString(pageHead)
	family := ""
	for _, o := range append(opcode.Builtins(), opcode.All()...) {
		if o.Family != family {
			family = o.Family
			fmt.Fprintf(&text, "\n## %s\n\n| Name | Spelled | Operands | Support | Meaning |\n| --- | --- | --- | --- | --- |\n", family)
		}
		meaning := strings.NewReplacer("|", `\|`, "*", `\*`, "<", `\<`).Replace(o.Doc)
		fmt.Fprintf(&text, "| %s | %s | %s | %s | %s |\n", o.Name, code(strings.Join(o.Spellings(), " ")), code(o.Operands()), o.Support(), meaning)
	}
	return text.String()
}

func TestTheReferencePageIsCurrent(t *testing.T) {
	const path = "../../../docs/opcodes.md"
	if *update {
		require.NoError(t, os.WriteFile(path, []byte(page()), 0o666))
	}
	text, err := os.ReadFile(path)
	require.NoError(t, err)
	require.Equal(t, page(), string(text), "run go test ./internal/front/opcode -update")
}
