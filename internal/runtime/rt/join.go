package rt

import "unsafe"

// Joiner joins strings. It keeps the spare capacity behind the last few long ones, and appends there when one of those
// is the head, so that building a string in a loop takes linear time. The zero Joiner is ready.
type Joiner struct {
	buffers [4][]byte
	oldest  int
}

// Join returns head + tail. Bytes that a string has been given are never written again.
func (j *Joiner) Join(head, tail string) string {
	const short = 256
	if len(head) < short {
		return head + tail
	}
	i := 0
	for i < len(j.buffers) && (len(j.buffers[i]) != len(head) || &j.buffers[i][0] != unsafe.StringData(head)) {
		i++
	}
	if i == len(j.buffers) {
		i, j.oldest = j.oldest, (j.oldest+1)%len(j.buffers)
		j.buffers[i] = append(make([]byte, 0, len(head)+len(tail)), head...)
	}
	j.buffers[i] = append(j.buffers[i], tail...)
	return unsafe.String(&j.buffers[i][0], len(j.buffers[i]))
}
