// Package gentest builds and runs generated packages as a user would: in another module, without cgo.
//
// It builds for the GOARCH of the running test. If the host cannot run that, it runs the program under qemu-user;
// OPCC_EXEC names another command, such as "qemu-x86_64 -cpu Nehalem".
package gentest

import (
	"go/format"
	"os"
	"os/exec"
	"path/filepath"
	"runtime"
	"strings"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/opcc/opcc/codegen"
	"github.com/opcc/opcc/compiler"
	"github.com/opcc/opcc/internal/testing/testenv"
)

// Module is a Go module in a temporary folder. Its path is "user", and its language is Go 1.21.
type Module struct {
	Dir string
	t   testing.TB
}

// New returns an empty module. It skips the test if there is no go command.
func New(t testing.TB) *Module {
	t.Helper()
	if _, err := exec.LookPath("go"); err != nil {
		t.Skip("needs the go command")
	}
	m := &Module{t: t}
	// A copy of this module's own x/sys needs no network, and can claim the old version of Go.
	cpu := strings.TrimSpace(m.Go(nil, "list", "-f", "{{.Dir}}", "golang.org/x/sys/cpu"))
	m.Dir = t.TempDir()
	require.NoError(t, os.CopyFS(filepath.Join(m.Dir, "sys", "cpu"), os.DirFS(cpu)))
	m.WriteFile("sys/go.mod", "module golang.org/x/sys\n\ngo 1.21\n")
	m.WriteFile("go.mod", "module user\n\ngo 1.21\n\nrequire golang.org/x/sys v0.0.0\n\nreplace golang.org/x/sys => ./sys\n")
	return m
}

// WriteFile writes a file of the module, such as "main.go".
func (m *Module) WriteFile(name, text string) {
	m.t.Helper()
	require.NoError(m.t, os.WriteFile(filepath.Join(m.Dir, name), []byte(text), 0o666))
}

// Generate writes a program as the package "user/NAME", and checks that it is formatted.
func (m *Module) Generate(name string, prog *compiler.Program, options ...codegen.Option) {
	m.t.Helper()
	files, err := codegen.Generate(prog, name, options...)
	require.NoError(m.t, err)
	require.NoError(m.t, codegen.Write(m.t.Context(), filepath.Join(m.Dir, name), files))
	for _, f := range files {
		if filepath.Ext(f.Name) == ".go" {
			formatted, err := format.Source(f.Data)
			require.NoError(m.t, err)
			require.Equal(m.t, string(formatted), string(f.Data), f.Name)
		}
	}
}

// Go runs the go command in the module, with more environment variables, and returns its standard output.
func (m *Module) Go(env []string, args ...string) string {
	m.t.Helper()
	base := []string{"CGO_ENABLED=0", "GOWORK=off", "GOFLAGS=", "GOARCH=" + runtime.GOARCH}
	return m.output(append(base, env...), append([]string{"go"}, args...))
}

// Vet vets the module.
func (m *Module) Vet() {
	m.t.Helper()
	m.Go(nil, "vet", "./...")
}

// Build builds the main package at the module's root, with the given flags, and returns the program's path.
func (m *Module) Build(flags ...string) string {
	m.t.Helper()
	program := filepath.Join(m.t.TempDir(), "main.exe")
	m.Go(nil, append([]string{"build", "-o", program}, flags...)...)
	return program
}

// Run runs a program in the module's folder, with more environment variables, and returns its standard output.
func (m *Module) Run(program string, env ...string) string {
	m.t.Helper()
	return m.output(env, append(m.emulator(), program))
}

func (m *Module) emulator() []string {
	if testenv.Emulated() {
		return testenv.Emulator()
	}
	if strings.TrimSpace(m.Go(nil, "env", "GOHOSTARCH")) == runtime.GOARCH {
		return nil
	}
	return map[string][]string{"amd64": {"qemu-x86_64"}, "arm64": {"qemu-aarch64"}, "riscv64": {"qemu-riscv64"}}[runtime.GOARCH]
}

func (m *Module) output(env, command []string) string {
	m.t.Helper()
	var stderr strings.Builder
	cmd := exec.Command(command[0], command[1:]...)
	cmd.Dir, cmd.Env, cmd.Stderr = m.Dir, append(os.Environ(), env...), &stderr
	out, err := cmd.Output()
	require.NoError(m.t, err, "%v\n%s%s", command, out, &stderr)
	return string(out)
}
