package marks_test

import (
	"encoding/json"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/opcc/opcc/marks"
)

var (
	amd64Frame = marks.Frame{Arch: marks.AMD64, Size: 16, Offsets: [...]int{4, 9, 14, 100, 109, 110}}
	arm64Frame = marks.Frame{Arch: marks.ARM64, Size: 32, Offsets: [...]int{12, 16, 20, 100, 108, 112}}
)

func TestMarksSurviveJSON(t *testing.T) {
	text, err := json.Marshal(arm64Frame.Marks())
	require.NoError(t, err)
	var back []marks.Mark
	require.NoError(t, json.Unmarshal(text, &back))
	require.Equal(t, arm64Frame.Marks(), back)
}

func TestUnknownMarksAreErrors(t *testing.T) {
	var id marks.ID
	require.ErrorContains(t, id.UnmarshalText([]byte("prologue_end")), `no mark is named "prologue_end"`)
	for _, id := range []marks.ID{-1, marks.Count} {
		_, err := id.MarshalText()
		require.ErrorContains(t, err, "no mark has the number")
		require.Regexp(t, `^ID\(`, id.String())
		require.False(t, id.IsMarkAfter())
	}
}

func TestValidate(t *testing.T) {
	emptyBody := marks.Frame{Arch: marks.AMD64, Size: 8, Offsets: [...]int{4, 8, 12, 12, 20, 21}}
	for _, f := range []marks.Frame{amd64Frame, arm64Frame, emptyBody} {
		require.NoError(t, f.Validate())
	}
	for want, damage := range map[string]func(*marks.Frame){
		`unknown architecture "mips"`:                  func(f *marks.Frame) { f.Arch = "mips" },
		"multiple of 16 bytes, from 16 to 256, not 24": func(f *marks.Frame) { f.Size = 24 },
		"not 0":   func(f *marks.Frame) { f.Size = 0 },
		"not 272": func(f *marks.Frame) { f.Size = 272 },
		"PROLOGUE_DECD_RSP is at 0, but must lie past 0": func(f *marks.Frame) { f.Offsets[marks.PrologueDecdRSP] = 0 },
		"EPILOGUE_START is at 16, but must lie past 20":  func(f *marks.Frame) { f.Offsets[marks.EpilogueStart] = 16 },
		"EPILOGUE_END is at 110, inside an instruction":  func(f *marks.Frame) { f.Offsets[marks.EpilogueEnd] = 110 },
	} {
		f := arm64Frame
		damage(&f)
		require.ErrorContains(t, f.Validate(), want)
	}
}

func TestOutsideTheKernel(t *testing.T) {
	require.Equal(t, marks.Outside, amd64Frame.PhaseAt(-1))
	require.Equal(t, marks.Outside, amd64Frame.PhaseAt(110))
}

func TestRulesOnARM64(t *testing.T) {
	for offset, want := range map[int]marks.Rule{
		8:   {},
		12:  {CFA: 32, ReturnAddress: -32},
		16:  {CFA: 32, ReturnAddress: -32, FramePointer: -40},
		20:  {CFA: 32, ReturnAddress: -32, FramePointer: -40, Linked: true},
		104: {CFA: 32, ReturnAddress: -32, FramePointer: -40},
		108: {},
	} {
		require.Equal(t, want, arm64Frame.RuleAt(offset), offset)
	}
}
