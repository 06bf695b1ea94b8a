package library

import "gonum.org/v1/gonum/lapack/gonum"

// rotation is a Givens rotation of the rows i and k of a matrix.
type rotation struct {
	i, k     int
	cos, sin float64
}

// givens returns the rotation that maps (f, g) to (r, 0).
func givens(f, g float64) (cos, sin, r float64) { return gonum.Implementation{}.Dlartg(f, g) }

// rotationQueue gathers the rotations of several sweeps, so that a strip of columns takes them all while it is in the cache.
type rotationQueue struct {
	target  dense[float64]
	pending []rotation
}

func newRotationQueue(c *Call, target dense[float64]) *rotationQueue {
	return &rotationQueue{target, scratch[rotation](c, min(target.rows, 16), target.rows)[:0]}
}

func (q *rotationQueue) add(c *Call, i, k int, cos, sin float64) {
	if q.pending = append(q.pending, rotation{i, k, cos, sin}); len(q.pending) == cap(q.pending) {
		q.flush(c)
	}
}

func (q *rotationQueue) flush(c *Call) {
	const width = 64
	a := q.target
	parallelFor(c, (a.cols+width-1)/width, len(q.pending)*width, func(from, to int) {
		start, end := from*width, min(to*width, a.cols)
		for _, r := range q.pending {
			rotatePair(a.row(r.i)[start:end], a.row(r.k)[start:end], r.cos, r.sin)
		}
	})
	q.pending = q.pending[:0]
}

func rotatePair(x, y []float64, cos, sin float64) {
	y = y[:len(x)]
	for j, u := range x {
		v := y[j]
		x[j], y[j] = cos*u+sin*v, cos*v-sin*u
	}
}

// The limits of the QR iterations. They take about two sweeps for each value.
const (
	maxSweepsPerValue = 40
	roundoff          = 0x1p-53
	negligible        = 0x1p-960 // beside any matrix that [scaleToSafeRange] leaves
)

func requireProgress(c *Call, sweeps, values int) {
	if sweeps > maxSweepsPerValue*values {
		c.fail("the factorisation did not converge")
	}
}

// countFrom returns so many integers in a row.
func countFrom(c *Call, first, count int) []int {
	list := scratch[int](c, count, 1)
	for i := range list {
		list[i] = first + i
	}
	return list
}
