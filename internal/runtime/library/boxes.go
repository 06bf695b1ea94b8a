package library

import (
	"math"

	"github.com/opcc/opcc/internal/data/scalar"
)

// box is a rectangle, with its lesser coordinates first.
type box struct{ top, left, bottom, right float32 }

// boxOf takes two opposite corners.
func boxOf(corners []float32) box {
	return box{min(corners[0], corners[2]), min(corners[1], corners[3]), max(corners[0], corners[2]), max(corners[1], corners[3])}
}

// area converts its product, which keeps Go from fusing that into a sum.
func (b box) area() float32 { return float32((b.bottom - b.top) * (b.right - b.left)) }

// overlaps reports whether the intersection of two boxes is more than a share of their union.
func (b box) overlaps(other box, share float32) bool {
	if b.bottom <= other.top || other.bottom <= b.top || b.right <= other.left || other.right <= b.left {
		return false
	}
	common := box{max(b.top, other.top), max(b.left, other.left), min(b.bottom, other.bottom), min(b.right, other.right)}.area()
	return common > 0 && common/(b.area()+other.area()-common) > share
}

// SuppressBoxes maps (boxes, scores, classes, most, overlap, threshold) to a row (image, class, box) for each box that
// non-maximum suppression keeps. boxes has a row of two corners for each box of each image, and scores a row for each
// class of each image. The threshold, which a score must exceed, is NaN if there is none.
func SuppressBoxes(c *Call) {
	boxes, scores, classes := argument[float32](c, 0), argument[float32](c, 1), c.integer(2)
	most, overlap, threshold := min(max(c.integer(3), 0), scores.cols), float32(c.real(4)), c.real(5)
	if boxes.cols != 4 || scalar.MulInts(boxes.rows, classes) != len(scores.cells) {
		c.fail("%d x %d scores do not fit %d x %d boxes", scores.rows, scores.cols, boxes.rows, boxes.cols)
	}
	var s sorter
	var selected []int64
	candidates, kept := scratch[entry](c, min(scores.rows, 1), scores.cols), scratch[box](c, min(scores.rows, 1), most)
	for row := range scores.filledRows() {
		candidates, kept = candidates[:0], kept[:0]
		for i, score := range scores.row(row) {
			if float64(score) > threshold || math.IsNaN(threshold) {
				candidates = append(candidates, entry{sortKey(-score), i})
			}
		}
		c.advance(scores.cols)
		s.sortList(c, candidates)
		image := row / classes
		for k := 0; k < len(candidates) && len(kept) < most; k++ {
			c.advance(1 + len(kept))
			if b := boxOf(boxes.row(image*scores.cols + candidates[k].index)); !b.overlapsAny(kept, overlap) {
				kept, selected = append(kept, b), append(withRoom(c, selected, 3), int64(image), int64(row%classes), int64(candidates[k].index))
			}
		}
	}
	copy(result[int64](c, 0, len(selected)/3, 3).cells, selected)
}

func (b box) overlapsAny(others []box, share float32) bool {
	for _, other := range others {
		if b.overlaps(other, share) {
			return true
		}
	}
	return false
}
