package syntax

import "strings"

// comment is a comment in the gap before a token.
type comment struct {
	breaks int // line breaks between it and what precedes it
	text   string
}

// splitGap returns the comments in a gap, and the number of line breaks after the last.
func splitGap(gap string) (comments []comment, breaks int) {
	for {
		rest := strings.TrimLeft(gap, spaces)
		breaks = strings.Count(gap[:len(gap)-len(rest)], "\n")
		if rest == "" {
			return comments, breaks
		}
		n := commentLen(rest)
		comments = append(comments, comment{breaks, strings.TrimRight(rest[:n], spaces)})
		gap = rest[n:]
	}
}

// docComment returns the text of the # lines directly above a token, which may be the first of its file.
func docComment(gap string, first bool) string {
	if first {
		gap = "\n" + gap
	}
	comments, breaks := splitGap(gap)
	start := len(comments)
	for start > 0 && breaks == 1 && comments[start-1].text[0] == '#' && comments[start-1].breaks > 0 {
		start--
		breaks = comments[start].breaks
	}
	var lines []string
	for _, c := range comments[start:] {
		lines = append(lines, strings.TrimPrefix(c.text[1:], " "))
	}
	return strings.ToValidUTF8(strings.Join(lines, "\n"), "\ufffd")
}
