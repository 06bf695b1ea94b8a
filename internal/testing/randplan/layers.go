package randplan

import (
	"fmt"
	"strconv"
	"strings"
)

// divisor returns a random divisor of n, which is positive.
func (b *builder) divisor(n int) int {
	for {
		if d := 1 + b.IntN(n); n%d == 0 {
			return d
		}
	}
}

// axis is one direction of a window that slides over an image.
type axis struct{ length, window, stride, padding, dilation int }

func (b *builder) axis(length int) axis {
	a := axis{length: length, window: 1 + b.IntN(min(length, 4)), stride: 1 + b.IntN(3), dilation: 1}
	a.padding = b.IntN(a.window/2 + 1)
	if wider := 2 + b.IntN(2); wider*(a.window-1) < length {
		a.dilation = wider
	}
	return a
}

func (a axis) positions() int { return (a.length+2*a.padding-a.dilation*(a.window-1)-1)/a.stride + 1 }

// convOrPool takes each row of x as an image, and convolves or pools it, or writes a gradient of that.
func (b *builder) convOrPool(x *variable) *variable {
	if x.cols.value == 0 || b.reorderable(x) {
		return nil
	}
	channels, places, taps := x.cols.value, 1, 1
	var lists [5][]string
	for range pick(b, 1, 2, 2, 3) {
		a := b.axis(b.divisor(channels))
		channels, places, taps = channels/a.length, places*a.positions(), taps*a.window
		for i, n := range []int{a.length, a.window, a.stride, a.padding, a.dilation} {
			lists[i] = append(lists[i], strconv.Itoa(n))
		}
	}
	list := func(i int) string { return strings.Join(lists[i], ", ") }
	groups := pick(b, 1, 1, channels, b.divisor(channels))
	filters := groups * (1 + b.IntN(max(9/groups, 2)))
	filter := matrix(literal(filters), literal(channels/groups*taps))
	convolved, pooled := matrix(x.rows, literal(filters*places)), matrix(x.rows, literal(channels*places))
	if !b.fits(convolved) || !b.fits(pooled) || !b.fits(filter) || convolved.cells()*filter.cols.value > maxMultiplies {
		return nil
	}
	steps := fmt.Sprintf("stride=[%s], padding=[%s], dilation=[%s]", list(2), list(3), list(4))
	imageShape, filterShape := fmt.Sprintf("[$R, %d, %s]", channels, list(0)), fmt.Sprintf("[%d, %d, %s]", filters, channels/groups, list(1))
	conv := fmt.Sprintf("input_shape=%s, %s, filter_shape=%s, groups=%d)", imageShape, steps, filterShape, groups)
	pool := fmt.Sprintf("input_shape=%s, %s, pool_size=[%s])", imageShape, steps, list(1))
	// cummax keeps the images a tensor, where a reshape alone would be undone.
	tensorConv := fmt.Sprintf("conv(cummax(reshape($x, %s)), reshape($F, %s), %s, groups=%d)", imageShape, filterShape, steps, groups)
	tensorPool := fmt.Sprintf("max_pool(cummax(reshape($x, %s)), %s, pool_size=[%s])", imageShape, steps, list(1))
	form := pick(b, []struct {
		call   string
		result shape
	}{
		{"conv2d($x, $F, " + conv, convolved},
		{"CONV2D_BIAS_ADD($x, $b, $F, " + conv, convolved},
		{fmt.Sprintf("reshape(%s, [$R, %d])", tensorConv, filters*places), convolved},
		{fmt.Sprintf("reshape(max(bias_add(%s, $b), 0), [$R, %d]) + $D", tensorConv, filters*places), convolved},
		{fmt.Sprintf("reshape(%s, [$R, %d])", tensorPool, channels*places), pooled},
		{"conv2d_backward_filter($x, $D, " + conv, filter},
		{"$x + conv2d_backward_data($F, $D, " + conv, x.shape},
		{"max_pool($x, " + pool, pooled},
		{"RELU_MAXPOOLING($x, " + pool, pooled},
		{"avg_pool($x, " + pool, pooled},
		{"max_pool_backward($x, $G, " + pool, x.shape},
		{"RELU_MAXPOOLING_BACKWARD($x, $G, " + pool, x.shape},
		{"$x + avg_pool_backward($x, $G, " + pool, x.shape},
	}...)
	return b.expand(template(form.call), x, form.result, map[string]shape{"F": filter, "b": matrix(filter.rows, one), "D": convolved, "G": pooled})
}

// perChannel takes each row of x as some channels.
func (b *builder) perChannel(x *variable) *variable {
	if x.cells() == 0 {
		return nil
	}
	const norm = "[$t, ${t}b, ${t}c, ${t}d, ${t}e] = batch_norm2d($x, $g, $b, $b, abs($g), "
	channels := matrix(literal(b.divisor(x.cols.value)), one)
	return b.expand(pick[template](b,
		"bias_add($x, $b)", "bias_multiply($x, $g)", norm+"'train', 0.5, 0.75); $t", norm+"'test', 0.5, 0.75); $t",
		"[$t, ${t}b, ${t}c] = batch_norm2d_backward($x, $y, $g, 0.5, $b, abs($g)); $t",
	), x, x.shape, map[string]shape{"g": channels, "b": channels, "y": x.shape})
}

// lstm takes each row of x as a short sequence, for a long short-term memory.
func (b *builder) lstm(x *variable) *variable {
	if x.cols.value == 0 || x.cells() > 2000 || b.reorderable(x) {
		return nil
	}
	steps, units := b.divisor(x.cols.value), 1+b.IntN(5)
	if steps > 4 {
		steps = 1
	}
	const operands = "$x, $W / 4, $b, $h, $c, FALSE"
	const forward = "[$t, ${t}b, ${t}c, ${t}d, ${t}e] = lstm(" + operands + "); "
	state := matrix(x.rows, literal(units))
	shapes := map[string]shape{"W": matrix(literal(x.cols.value/steps+units), literal(4*units)), "b": matrix(one, literal(4*units)), "h": state, "c": state}
	if b.oneIn(2) {
		return b.expand(forward+"$t", x, state, shapes)
	}
	const backward = "[${t}f, ${t}g, ${t}h, ${t}i, ${t}j] = lstm_backward(" + operands + ", $t, ${t}b, ${t}c, ${t}d, ${t}e); "
	return b.expand(forward+backward+"${t}f", x, x.shape, shapes)
}

// filter slides a short filter along the sums of x's rows.
func (b *builder) filter(x *variable) *variable {
	if x.rows.value == 0 {
		return nil
	}
	taps := 1 + b.IntN(min(x.rows.value, 20))
	length := derived(x.rows, "-", literal(taps-1), x.rows.value-taps+1)
	return b.expand("conv1d(rowSums($x), $h)", x, matrix(length, one), map[string]shape{"h": matrix(literal(taps), one)})
}
