//go:build amd64 || arm64

package gdbjit

import (
	"bytes"
	"debug/dwarf"
	"debug/elf"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/opcc/opcc/internal/ir/object"
	"github.com/opcc/opcc/internal/testing/steptest"
	"github.com/opcc/opcc/marks"
)

const start = 0x7f0000001000

var offsets = []int{0, 256}

func samples(arch marks.Arch) []object.Symbol {
	far := steptest.Sample(arch, 32, 70_000)
	far.Lines[2].Line = 3
	return []object.Symbol{
		{Name: "a.first", File: "a.ir", Kernel: steptest.Sample(arch, 16, 1)},
		{Name: "b.second", File: "/plans/b.ir", Kernel: far},
	}
}

func TestStandardReadersFindNamesAndLines(t *testing.T) {
	for arch, machine := range machines {
		symbols := samples(arch)
		file, err := elf.NewFile(bytes.NewReader(objectFile(symbols, start, offsets)))
		require.NoError(t, err)
		require.Equal(t, machine, file.Machine)
		table, err := file.Symbols()
		require.NoError(t, err)
		data, err := file.DWARF()
		require.NoError(t, err)

		var frames []byte
		for i, s := range symbols {
			entry := start + uint64(offsets[i])
			require.Equal(t, []any{s.Name, entry, uint64(len(s.Kernel.Code))}, []any{table[i].Name, table[i].Value, table[i].Size})
			checkUnit(t, data, s, entry)
			frames = s.Kernel.Frame.AppendCFI(frames, entry)
		}
		section, err := file.Section(".debug_frame").Data()
		require.NoError(t, err)
		require.Equal(t, frames, section)
	}
}

func checkUnit(t *testing.T, data *dwarf.Data, s object.Symbol, entry uint64) {
	reader := data.Reader()
	unit, err := reader.SeekPC(entry)
	require.NoError(t, err)
	function, err := reader.Next()
	require.NoError(t, err)
	require.Equal(t, s.Name, function.Val(dwarf.AttrName))
	lines, err := data.LineReader(unit)
	require.NoError(t, err)
	for offset := range s.Kernel.Code {
		var row dwarf.LineEntry
		require.NoError(t, lines.SeekPC(entry+uint64(offset), &row))
		require.Equal(t, s.File, row.File.Name)
		require.Equal(t, s.Kernel.LineAt(offset), row.Line)
	}
}

func TestEntriesLeaveTheListInAnyOrder(t *testing.T) {
	register := func() *Entry { return Register(samples(marks.AMD64), start, offsets) }
	oldest, middle, newest := register(), register(), register()
	middle.Unregister()
	require.Same(t, oldest, newest.next)
	require.Same(t, newest, oldest.prev)
	newest.Unregister()
	require.Same(t, oldest, first)
	require.Nil(t, oldest.prev)
	oldest.Unregister()
	require.Nil(t, first)
}
