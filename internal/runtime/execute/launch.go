package execute

import (
	"errors"

	"github.com/opcc/opcc/internal/ir/fused"
	"github.com/opcc/opcc/internal/ir/graph"
	"github.com/opcc/opcc/internal/ir/host"
	"github.com/opcc/opcc/internal/ir/vir"
	"github.com/opcc/opcc/internal/runtime/rt"
	"github.com/opcc/opcc/status"
)

const wordBytes = 8

// kernel is a launch, in the form that is quickest to run.
type kernel struct {
	rt.Kernel
	directLimit int
	operands    []int // the ID of each one's variable
	scalarOuts  []int // the operands that are scalar results
}

func newKernel(code rt.Kernel, s *host.Launch) kernel {
	k := kernel{Kernel: code, directLimit: code.DirectLimit()}
	for i, v := range s.Operands {
		k.operands = append(k.operands, v.ID)
		if s.Group.Operands[i].Role == fused.ScalarOut {
			k.scalarOuts = append(k.scalarOuts, i)
		}
	}
	return k
}

func (f *Func) newBlock() []uint64 {
	words := 0
	for i := range f.kernels {
		k := &f.kernels[i]
		if words = max(words, rt.FirstOperand+len(k.operands)); k.directLimit >= 0 {
			words = max(words, k.BlockBytes/wordBytes+1)
		}
	}
	block := make([]uint64, words+vir.BlockAlign/wordBytes)
	return block[-rt.Address(block)%vir.BlockAlign/wordBytes:]
}

func (m *Machine) launch(s *host.Launch) error {
	k, registers := &m.f.kernels[s.Group.Index], m.registers
	block := m.block[:rt.FirstOperand+len(k.operands)]
	*(*[rt.FirstOperand]uint64)(block) = [rt.FirstOperand]uint64{}
	operands := block[rt.FirstOperand:]
	for i, id := range k.operands {
		operands[i] = registers[id].word
	}
	m.launched = s.Group
	var err error
	if m.intercept == nil {
		err = m.runKernel(k, block)
	} else {
		err = m.launchIntercepted(s, k, block)
	}
	if err != nil {
		e := asStatus(err)
		if e.Primitive == nil {
			e.Primitive = s.Group.Pos.Primitive("")
		}
		return m.atLaunchedNode(e)
	}
	for _, i := range k.scalarOuts {
		word := operands[i]
		if t := s.Operands[i].Elem; t.IsInteger() {
			word = graph.Wrap(t, word)
		}
		registers[k.operands[i]].word = word
	}
	return nil
}

// atLaunchedNode moves a fault in a model's kernel to the node that launched it. The line that the code itself gives
// may be that of another layer, which shares the kernel.
func (m *Machine) atLaunchedNode(err error) error {
	e, ok := errors.AsType[*status.Error](err)
	if ok && e.Primitive != nil && m.launched != nil {
		if _, inModel := m.launched.Pos.Node(); inModel {
			e.Primitive = m.launched.MainPos().Primitive("")
		}
	}
	return err
}

func (m *Machine) runKernel(k *kernel, block []uint64) error {
	if k.directLimit >= 0 {
		if extent := k.ExtentOf(block); extent <= k.directLimit {
			block[rt.FuelWord], block[rt.ToWord] = rt.UnlimitedFuel, uint64(extent)
			k.Code(&block[0])
			return nil
		}
	}
	return m.work.Run(&k.Kernel, block)
}
