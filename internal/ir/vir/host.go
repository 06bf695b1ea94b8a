package vir

import (
	"runtime"
	"slices"

	"golang.org/x/sys/cpu"
)

// RunsHere reports whether this process can run the target's code. A generated package makes the same choice.
func (t *Target) RunsHere() bool {
	switch x := &cpu.X86; t {
	case AVX512:
		return AVX2.RunsHere() && x.HasAVX512F && x.HasAVX512DQ && x.HasAVX512BW && x.HasAVX512VL
	case AVX2:
		return runtime.GOARCH == "amd64" && x.HasAVX2 && x.HasFMA
	case NEON:
		return runtime.GOARCH == "arm64" && cpu.ARM64.HasASIMD
	case AVX512VNNI:
		return AVX512.RunsHere() && x.HasAVX512VNNI
	case AVXVNNI:
		return AVX2.RunsHere() && x.HasAVXVNNI
	case NEONDot:
		return NEON.RunsHere() && cpu.ARM64.HasASIMDDP
	}
	return true
}

// Host returns the best target that this process can run.
func Host() *Target { return Targets[slices.IndexFunc(Targets, (*Target).RunsHere)] }

// OnHost returns the target's extension if this process can run that, and otherwise the target.
func (t *Target) OnHost() *Target {
	if i := slices.IndexFunc(Extensions, func(e *Target) bool { return e.Base == t && e.RunsHere() }); i >= 0 {
		return Extensions[i]
	}
	return t
}
