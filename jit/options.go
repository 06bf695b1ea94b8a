package jit

import (
	"context"
	"io"
	"io/fs"
	"sync"

	"github.com/opcc/opcc/compiler"
	"github.com/opcc/opcc/internal/runtime/execute"
	"github.com/opcc/opcc/internal/runtime/loader"
)

// Option changes how a program is compiled or run.
type Option func(*config)

type config struct {
	isa     string
	compile compiler.Options
	execute execute.Options
	load    loader.Options
}

// Name names a formula of [CompileExpr], in errors, profiles, perf maps and pprof labels. It may be any text of up to
// 1,024 bytes. By default the function is "expr" and its text "formula". [Compile] refuses it: a plan has its own names.
func Name(name string) Option { return func(c *config) { c.compile.Name = name } }

// Size fixes a model's dynamic size of that name, such as "batch", so that the code is made for it alone.
func Size(name string, n int) Option {
	return func(c *config) {
		if c.compile.Sizes == nil {
			c.compile.Sizes = map[string]int{}
		}
		c.compile.Sizes[name] = n
	}
}

// WeightsAs stores the large f32 weights of a model or a plan as "f16", "bf16", "i8" or "i4". That saves memory and time,
// and costs accuracy. The default, for which "" stands too, keeps them as they are.
func WeightsAs(name string) Option { return func(c *config) { c.compile.WeightsAs = name } }

// Threads sets the most goroutines that one call uses, or the computing of constants. The default, for which 0 stands
// too, is GOMAXPROCS. Results do not depend on it.
func Threads(n int) Option { return func(c *config) { c.compile.Threads, c.execute.Threads = n, n } }

// ISA picks the instruction set: "avx512", "avx2", "neon", or "go" for the portable interpreter. It is an error if
// this process cannot run it. The default, for which "" stands too, is the best that it can.
// Products of bytes use its dot product if the processor has that.
func ISA(name string) Option { return func(c *config) { c.isa = name } }

// Files lets a plan read from a file system, by paths that are relative to its own name in a const, and to the root
// elsewhere. It lets a model read its external data. By default neither touches a file.
func Files(fsys fs.FS) Option {
	return func(c *config) { c.compile.Files, c.execute.Files = fsys, fsys }
}

// HostFiles lets a plan read and write any file that the process can, by paths that are relative to its own name in a
// const, and to the working directory elsewhere. It is for trusted plans. A model may only read within its folder.
func HostFiles() Option {
	return func(c *config) { c.compile.HostFiles, c.execute.HostFiles = true, true }
}

// MaxOps bounds the operations in a plan, once its calls are inlined, and so the time and the memory that compiling
// takes. The default, for which 0 stands too, is 100,000.
func MaxOps(n int) Option { return func(c *config) { c.compile.MaxNodes = n } }

// CompileContext stops compiling soon after ctx is done. It has no effect on calls. Unless ctx has a deadline, the
// constants of a plan may take one minute to compute.
func CompileContext(ctx context.Context) Option { return func(c *config) { c.compile.Context = ctx } }

// MemoryLimit bounds the bytes that one frame's calls hold, results included, and those that constants take at
// compile time. The default, for which 0 stands too, is the memory of the machine or of its container.
// Linux's ulimit -v and ulimit -d are heeded besides.
func MemoryLimit(bytes int) Option {
	return func(c *config) { c.execute.MemoryLimit, c.compile.MemoryLimit = bytes, bytes }
}

// Output takes what the plan prints, which is otherwise dropped. Concurrent calls write whole lines, one at a time.
func Output(w io.Writer) Option {
	return func(c *config) {
		if c.execute.Output = nil; w != nil {
			c.execute.Output = &serialWriter{w: w}
		}
	}
}

type serialWriter struct {
	mu sync.Mutex
	w  io.Writer
}

func (s *serialWriter) Write(p []byte) (int, error) {
	s.mu.Lock()
	defer s.mu.Unlock()
	return s.w.Write(p)
}

// Unregistered keeps the code from the Go runtime's tables. Profiles then know it by the pprof label "opcc" alone,
// and a fault in a kernel ends the process.
func Unregistered() Option { return func(c *config) { c.load.Unregistered = true } }

// PerfMap names the kernels to Linux's perf, in /tmp/perf-PID.map.
func PerfMap() Option { return func(c *config) { c.load.PerfMap = true } }

// GDB gives gdb, on Linux, the names, lines and call frame information of the kernels.
func GDB() Option { return func(c *config) { c.load.GDB = true } }
