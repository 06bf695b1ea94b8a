package compress

// quad lists up to four groups, which one loop in Go takes together.
type quad []int

const together = 4

type byteSums = *[narrowCodes]float64

func (q quad) isFull(groups []group) bool {
	return len(q) == together && groups[q[together-1]].wide == nil
} // the wide ones come last

// gather adds to each row of out, which starts at a row of the matrix, the sums that its codes name.
func (q quad) gather(groups []group, sums [][]float64, out []float64, from int) {
	if !q.isFull(groups) {
		for _, k := range q {
			for i := range out {
				out[i] += sums[k][groups[k].code(from+i)]
			}
		}
		return
	}
	codes := func(k int) []uint8 { return groups[q[k]].narrow[from:] }
	a, b, c, d := codes(0)[:len(out)], codes(1)[:len(out)], codes(2)[:len(out)], codes(3)[:len(out)]
	p, r, s, t := byteSums(sums[q[0]]), byteSums(sums[q[1]]), byteSums(sums[q[2]]), byteSums(sums[q[3]])
	for i := range out {
		out[i] += (p[a[i]] + r[b[i]]) + (s[c[i]] + t[d[i]])
	}
}

// scatter adds each row of a vector to the sums that its codes name.
func (q quad) scatter(groups []group, sums [][]float64, vector []float64, from int) {
	if !q.isFull(groups) {
		for _, k := range q {
			for i, x := range vector {
				sums[k][groups[k].code(from+i)] += x
			}
		}
		return
	}
	codes := func(k int) []uint8 { return groups[q[k]].narrow[from:] }
	a, b, c, d := codes(0)[:len(vector)], codes(1)[:len(vector)], codes(2)[:len(vector)], codes(3)[:len(vector)]
	p, r, s, t := byteSums(sums[q[0]]), byteSums(sums[q[1]]), byteSums(sums[q[2]]), byteSums(sums[q[3]])
	for i, x := range vector {
		p[a[i]] += x
		r[b[i]] += x
		s[c[i]] += x
		t[d[i]] += x
	}
}
