package rt

// BatchAxis is an axis along which a kernel is repeated.
type BatchAxis struct {
	Size    Formula
	Strides []Stride // of the operands that are not broadcast along it
}

// Stride is how far the address in a word moves with each index of an axis.
type Stride struct {
	Word  int
	Bytes Formula
}

// Items returns how many times the kernel is repeated.
func (s *LaunchConfig) Items(block []uint64) float64 {
	items := 1.0
	for i := range s.Batch {
		items *= s.Batch[i].Size.of(block)
	}
	return items
}

// seek moves the addresses in block from the first item to another. Items count in row-major order.
func (s *LaunchConfig) seek(block []uint64, item int) {
	for i := len(s.Batch) - 1; item > 0; i-- {
		size := int(s.Batch[i].Size.of(block))
		for _, stride := range s.Batch[i].Strides {
			block[stride.Word] += uint64(item%size) * uint64(stride.Bytes.of(block))
		}
		item /= size
	}
}
