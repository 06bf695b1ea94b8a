package pickle

import (
	"bufio"
	"cmp"
	"fmt"
	"io"
	"strconv"
)

// shownBytes is how much of a string a listing shows.
const shownBytes = 60

// WriteListing lists the next pickle, an opcode a line with its offset and its argument.
// It lists a damaged pickle as far as the damage. It skips data that is no opcode, given its length by its offset.
func (l *Loader) WriteListing(w io.Writer, data map[int64]int64) error {
	out, s := bufio.NewWriter(w), l.newScanner()
	for ; !s.stopped(); s.spent = 0 { // nothing is kept
		if arg := s.next(); s.err == nil && arg == nil {
			fmt.Fprintf(out, "%7d  %s\n", s.start, s.op.name)
		} else if s.err == nil {
			fmt.Fprintf(out, "%7d  %-16s %s\n", s.start, s.op.name, argumentText(arg))
		}
		if length := data[s.offset]; length > 0 {
			fmt.Fprintf(out, "%7d  (%d bytes of data)\n", s.offset, length)
			s.skip(length)
		}
	}
	l.Offset = s.offset
	return cmp.Or(out.Flush(), s.err)
}

func argumentText(arg any) string {
	switch arg := arg.(type) {
	case string:
		return excerpt(arg[:min(len(arg), shownBytes)], int64(len(arg)))
	case Global:
		return argumentText(arg.Module + " " + arg.Name)
	case Bytes:
		return "b" + argumentText(LongString(arg))
	case LongString:
		start := make([]byte, shownBytes)
		n, _ := arg.ReadAt(start, 0) // a short read only shortens the excerpt
		return excerpt(string(start[:n]), arg.Size())
	}
	return fmt.Sprint(arg)
}

func excerpt(start string, size int64) string {
	if int64(len(start)) < size {
		return fmt.Sprintf("%q... (%d bytes)", start, size)
	}
	return strconv.Quote(start)
}
