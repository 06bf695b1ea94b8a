package rt

// A workspace grows to fit its largest call. So that one long input does not pin that memory for good, it frees all of
// it after a run of calls that each used only a small share. That run must be twice as long the next time, so a
// workload that alternates long and short inputs, as a decoder's prompts and tokens do, soon stops allocating.
const (
	// TrimBytes is the least memory that is worth freeing.
	TrimBytes    = 1 << 20
	trimRatio    = 4 // a call is small if the workspace holds over this many times what it used
	minTrimCalls = 16
	maxTrimCalls = 1024
)

// usage is what [Workspace.Trim] decides by.
type usage struct {
	slotBytes  float64 // what the current call has asked of the slots
	smallCalls int     // in a row
	trimCalls  int     // how many of those free the memory
}

// use records that the current call needs so many bytes of a slot.
func (w *Workspace) use(index int, bytes float64) *slot {
	s := &w.slots[index]
	if s.call != w.call {
		s.call, s.used = w.call, 0
	}
	if bytes > s.used {
		w.usage.slotBytes += bytes - s.used
		s.used = bytes
	}
	return s
}

// IsLarge reports whether the workspace holds enough memory to be worth trimming.
func (w *Workspace) IsLarge() bool { return w.held >= TrimBytes }

// Trim frees the memory if recent calls have left most of it unused, and reports whether it did. Call it before each
// [Workspace.Begin] while the workspace is large.
func (w *Workspace) Trim() bool {
	u := &w.usage
	w.kernel = nil // so that the next launch records its memory, even if it repeats the last
	if trimRatio*(u.slotBytes+w.launchBytes) >= float64(w.held) {
		u.smallCalls = 0
		return false
	}
	if u.smallCalls++; u.smallCalls < max(u.trimCalls, minTrimCalls) {
		return false
	}
	u.smallCalls, u.trimCalls = 0, min(2*u.smallCalls, maxTrimCalls)
	clear(w.slots)
	for _, worker := range w.workers {
		worker.memory, worker.block = nil, nil
	}
	w.partials, w.Strings, w.held = nil, StringTable{}, 0
	return true
}
