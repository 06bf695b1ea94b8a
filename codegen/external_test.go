package codegen_test

import (
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/opcc/opcc/compiler"
	"github.com/opcc/opcc/internal/ir/graph"
	"github.com/opcc/opcc/internal/ir/host"
	"github.com/opcc/opcc/internal/ir/source"
	"github.com/opcc/opcc/internal/testing/flowtest"
	"github.com/opcc/opcc/internal/testing/gentest"
)

const externalMain = `package main

import (
	"fmt"

	"user/ports"
)

func main() {
	x := []string{"a", "known", "b"}
	fmt.Println(ports.Replace(x, nil, x, "a"))
	fmt.Println(ports.Replace(x, nil, x, "known"))
	fmt.Println(x)
}
`

func TestAModelsStringsGoThroughThePorts(t *testing.T) {
	t.Parallel()
	s, err := compiler.Schedule(flowtest.Replace(), compiler.Options{})
	require.NoError(t, err)
	m := gentest.New(t)
	m.Generate("ports", &compiler.Program{Graph: &graph.Program{File: &source.File{Name: "ports.ir"}}, Funcs: []*host.Func{s}})
	m.WriteFile("main.go", externalMain)
	require.Equal(t, `[a known b new known b] 6 a known <nil>
[new known b new new b] 6 known known <nil>
[new new b]
`, m.Run(m.Build()))
}
