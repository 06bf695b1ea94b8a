package measure

import (
	"runtime"

	"github.com/google/pprof/profile"

	"github.com/opcc/opcc/internal/ir/source"
	"github.com/opcc/opcc/marks"
	"github.com/opcc/opcc/status"
)

// Samples counts the samples of a CPU profile that fell in the kernels of one plan.
type Samples struct {
	Total  int64         // in the whole profile
	ByLine map[int]int64 // of the plan
	byPC   map[uint64]int64
}

// ParseProfile reads a profile of the JIT or of a generated package. It knows the plan by the base of its name.
func ParseProfile(data []byte, plan *source.File) (*Samples, error) {
	p, err := profile.ParseData(data)
	if err != nil || len(p.SampleType) == 0 || p.SampleType[0].Type != "samples" {
		return nil, status.Errorf(status.InvalidArguments, "it is not a CPU profile in pprof's format")
	}
	s, name := &Samples{ByLine: map[int]int64{}, byPC: map[uint64]int64{}}, source.BaseName(plan.Name)
	for _, sample := range p.Sample {
		count := sample.Value[0]
		s.Total += count
		if len(sample.Location) == 0 {
			continue
		}
		leaf := sample.Location[0]
		for _, line := range leaf.Line { // Go's compiler inlines helpers into plain kernels
			if file := source.BaseName(line.Function.Filename); file == name || plan.Nodes != nil && file == source.NodesFile {
				s.ByLine[int(line.Line)] += count
				s.byPC[leaf.Address] += count
				break
			}
		}
	}
	return s, nil
}

// Shares returns each line's part of all the samples, from 0 to 1.
func (s *Samples) Shares() map[int]float64 {
	shares := make(map[int]float64, len(s.ByLine))
	for line, count := range s.ByLine {
		shares[line] = float64(count) / float64(max(s.Total, 1))
	}
	return shares
}

// ByPhase divides the samples by the marks of the kernels, whose frames it takes by their symbols. The profile must be
// of this process, and the kernels still loaded, since it asks the runtime where each one starts.
func (s *Samples) ByPhase(frames map[string]marks.Frame) map[marks.Phase]int64 {
	phases := map[marks.Phase]int64{marks.Outside: s.Total}
	for pc, count := range s.byPC {
		f := runtime.FuncForPC(uintptr(pc))
		if frame, ok := frames[f.Name()]; ok {
			phases[marks.Outside] -= count
			phases[frame.PhaseAt(int(uintptr(pc)-f.Entry()))] += count
		}
	}
	return phases
}
