package rt

import (
	"math"
	"unsafe"
)

// Dictionary numbers distinct strings from 0. A function's own never changes, so its calls share it.
type Dictionary struct {
	texts []string
	codes map[string]int32
}

// NewDictionary gives each string its index as its code.
func NewDictionary(texts ...string) *Dictionary {
	d := &Dictionary{texts, make(map[string]int32, len(texts))}
	for code, text := range texts {
		d.codes[text] = int32(code)
	}
	return d
}

// StringTable holds the strings of one call: those that the function knows, and then those that it has met.
type StringTable struct {
	known, added Dictionary
	madeBytes    float64 // of the strings from [Workspace.AddString]
}

// Reset forgets the strings of the last call, and starts from those of a dictionary, which may be nil.
func (t *StringTable) Reset(known *Dictionary) {
	if t.known, t.madeBytes = (Dictionary{}), 0; known != nil {
		t.known = *known
	}
	switch texts := t.added.texts; {
	case len(texts) == 0:
	case cap(texts) > 16*len(texts)+1024: // clearing a map takes as long as its greatest size
		t.added = Dictionary{}
	default:
		clear(t.added.codes)
		clear(texts)
		t.added.texts = texts[:0]
	}
}

// Len returns the number of codes so far.
func (t *StringTable) Len() int { return len(t.known.texts) + len(t.added.texts) }

// Code returns the code of a string, which is a new one if it has none yet. Before adding many strings, call
// [Workspace.CheckStrings].
func (t *StringTable) Code(text string) int32 {
	code, ok := t.known.codes[text]
	if !ok {
		code, ok = t.added.codes[text]
	}
	if !ok {
		if code = int32(t.Len()); t.added.codes == nil {
			t.added.codes = map[string]int32{}
		}
		t.added.codes[text], t.added.texts = code, append(t.added.texts, text)
	}
	return code
}

// Text returns the string that has a code, or "" if none has.
func (t *StringTable) Text(code int32) string {
	switch known := len(t.known.texts); {
	case code < 0 || int(code) >= t.Len():
		return ""
	case int(code) >= known:
		return t.added.texts[int(code)-known]
	}
	return t.known.texts[code]
}

// tableEntryBytes is about what a string takes in a table, apart from its bytes.
const tableEntryBytes = 64

// CheckStrings returns an error unless the table has room for so many more strings.
func (w *Workspace) CheckStrings(more int) error {
	if more > math.MaxInt32-w.Strings.Len() {
		return &Failure{"OutOfMemory", "a call cannot have 2^31 distinct strings"}
	}
	return w.CheckLimitWith(float64(len(w.Strings.added.texts))*tableEntryBytes+w.Strings.madeBytes, float64(more)*tableEntryBytes)
}

// AddString returns the code of a string that the call has made, whose bytes count against the memory limit.
func (w *Workspace) AddString(text string) (int32, error) {
	count := w.Strings.Len()
	code := w.Strings.Code(text)
	if w.Strings.Len() == count {
		return code, nil
	}
	w.Strings.madeBytes += float64(len(text))
	return code, w.CheckStrings(1)
}

// Encode puts the codes of strings into a slot.
func Encode(w *Workspace, index int, texts []string) ([]int32, error) {
	const piece = 1 << 10 // the strings between two checks
	codes, err := Take[int32](w, index, len(texts), 1)
	for from := 0; from < len(texts) && err == nil; from += piece {
		to := min(from+piece, len(texts))
		if err = w.CheckStrings(to - from); err == nil && w.Context != nil {
			err = w.Context.Err()
		}
		for i := from; i < to; i++ {
			codes[i] = w.Strings.Code(texts[i])
		}
	}
	return codes, err
}

// DecodeInto is [CopyInto] that replaces codes with their strings.
func DecodeInto(w *Workspace, to []string, codes []int32) ([]string, error) {
	to, err := resize(to, len(codes))
	for i := range to {
		to[i] = w.Strings.Text(codes[i])
	}
	return to, err
}

// StringBytes is [Workspace.Bytes] for the memory of a slice of strings. The garbage collector scans it, so the slot
// must never be used for anything else.
func (w *Workspace) StringBytes(index, count int) ([]byte, error) {
	const size = int(unsafe.Sizeof(""))
	s := w.use(index, float64(count)*float64(size))
	if len(s.memory)/size < count {
		w.Detach(index)
		if err := w.CheckLimit(float64(count) * float64(size)); err != nil {
			return nil, err
		}
		s.memory = unsafe.Slice((*byte)(unsafe.Pointer(unsafe.SliceData(make([]string, count)))), count*size)
		w.held += count * size
	}
	clear(Cells[string](s.memory)[count:])
	return s.memory[: count*size : count*size], nil
}
