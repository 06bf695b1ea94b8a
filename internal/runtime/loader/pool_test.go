//go:build (linux || darwin || windows) && (amd64 || arm64)

package loader

import (
	"fmt"
	"math/rand/v2"
	"runtime"
	"slices"
	"strings"
	"sync"
	"sync/atomic"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/opcc/opcc/internal/ir/object"
	"github.com/opcc/opcc/internal/runtime/loader/execmem"
	"github.com/opcc/opcc/internal/testing/steptest"
)

func loadFrom(t *testing.T, from *pool, symbols ...object.Symbol) *Program {
	p, err := load(from, symbols, Options{})
	require.NoError(t, err)
	return p
}

// With one page of code, each program has the last one's address, whose line the runtime has just cached.
func TestNewCodeAtAnOldAddressHasItsOwnLines(t *testing.T) {
	needRegistration(t)
	tiny := &pool{codeSize: execmem.PageSize, recordSize: execmem.PageSize}
	addresses := map[Entry]bool{}
	for line := 1; line <= 1500; line++ {
		p := loadFrom(t, tiny, sample("plan.a", line))
		require.Equal(t, fmt.Sprintf("plan.a plan.ir:%d", line), place(uintptr(p.Entry(0))))
		addresses[p.Entry(0)] = true
		require.NoError(t, p.Close())
	}
	require.Less(t, len(addresses), 100)
	require.Greater(t, len(addresses), 5, "arenas were retired")
	require.LessOrEqual(t, len(tiny.arenas)+len(tiny.spare), 4, "and their modules reused")
}

func TestFuncThatIsHeldOutlastsItsArena(t *testing.T) {
	needRegistration(t)
	tiny := &pool{codeSize: execmem.PageSize, recordSize: execmem.PageSize}
	p := loadFrom(t, tiny, sample("plan.a", 1))
	held := runtime.FuncForPC(uintptr(p.Entry(0)))
	require.Equal(t, "plan.a", held.Name())
	for len(tiny.spare) == 0 {
		require.NoError(t, p.Close())
		p = loadFrom(t, tiny, sample("plan.b", 1))
	}
	require.NoError(t, p.Close())
	require.NotPanics(t, func() { held.Entry() })
	require.Empty(t, held.Name())
}

func TestLiveProgramsOutlastTheChurnAroundThem(t *testing.T) {
	needRegistration(t)
	small := &pool{codeSize: 8 * execmem.PageSize, recordSize: 4 * execmem.PageSize}
	random := rand.New(rand.NewPCG(1, 2))
	var live [6]struct {
		*Program
		last  int
		place string
	}

	var stale atomic.Uintptr // a profile looks up closed code at any time
	var lookingUp sync.Mutex // but no look-up lasts for an arena's whole turn, which here is a few rounds
	done := make(chan struct{})
	defer func() { stale.Store(1); <-done }()
	go func() {
		defer close(done)
		for pc := stale.Load(); pc != 1; pc = stale.Load() {
			lookingUp.Lock()
			place(pc)
			lookingUp.Unlock()
		}
	}()

	for round := range 1500 {
		slot := &live[random.IntN(1+random.IntN(len(live)))]
		if slot.Program != nil {
			lookingUp.Lock()
			stale.Store(uintptr(slot.Entry(slot.last)))
			lookingUp.Unlock()
			require.NoError(t, slot.Close())
		}
		name := fmt.Sprintf("plan.k%d%s", round, strings.Repeat("x", random.IntN(100)))
		slot.last = random.IntN(1 + random.IntN(50))
		slot.Program = loadFrom(t, small, slices.Repeat([]object.Symbol{sample(name, round+1)}, slot.last+1)...)
		slot.place = fmt.Sprintf("%s plan.ir:%d", name, round+1)
		for _, p := range live {
			if p.Program != nil {
				require.Equal(t, p.place, place(uintptr(p.Entry(p.last))))
				require.EqualValues(t, uint64(steptest.SampleConstant), spin(p.Entry(p.last), 1))
			}
		}
	}
	require.Less(t, len(small.arenas), 16)
}

func TestProgramMayBeLargerThanAnArena(t *testing.T) {
	needRegistration(t)
	tiny := &pool{codeSize: execmem.PageSize, recordSize: execmem.PageSize}
	symbols := make([]object.Symbol, 10_000)
	for i := range symbols {
		symbols[i] = sample(fmt.Sprintf("plan.k%d", i), i+1)
	}
	p := loadFrom(t, tiny, symbols...)
	for i := range symbols {
		require.Equal(t, fmt.Sprintf("plan.k%d plan.ir:%d", i, i+1), place(uintptr(p.Entry(i))))
	}
	require.NoError(t, p.Close())
}

func TestManyProgramsShareFewModules(t *testing.T) {
	for range 10_000 {
		mustLoad(t, Options{}, sample("plan.a", 1))
	}
	require.LessOrEqual(t, len(shared.arenas), 3+10_000*execmem.PageSize/shared.codeSize)
}
