package rt

import (
	"encoding/binary"
	"hash/crc32"
	"io"
	"os"
	"sync"
	"sync/atomic"

	"github.com/opcc/opcc/internal/data/sysmem"
)

// WeightsMagic starts a file of weights, in every version of the format.
const WeightsMagic = "OPCCWGTS"

const weightsVersion = 1

// The offsets of the fields of the header, which docs/packages.md describes.
const (
	versionAt          = 8
	checksumAt         = 12
	lengthAt           = 16
	digestAt           = 32
	WeightsHeaderBytes = 64
)

// WeightsHeader returns the header for a file of a given length. The CRC-32C and the SHA-256 are of all that follows it.
func WeightsHeader(length int, checksum uint32, digest []byte) []byte {
	header := make([]byte, WeightsHeaderBytes)
	copy(header, WeightsMagic)
	binary.LittleEndian.PutUint32(header[versionAt:], weightsVersion)
	binary.LittleEndian.PutUint32(header[checksumAt:], checksum)
	binary.LittleEndian.PutUint64(header[lengthAt:], uint64(length))
	copy(header[digestAt:], digest)
	return header
}

// Weights is the file of weights of a generated package.
type Weights struct {
	Header string // of the one file that the package accepts

	// loading is held from the start of a load until its checksum has been tested.
	loading sync.Mutex
	loaded  atomic.Bool
	damage  error // of the latest file
}

// promptBytes is the size of a file whose checksum takes a few milliseconds.
const promptBytes = 32 << 20

// Check waits for a load in progress, and returns an error unless a file has been loaded.
func (w *Weights) Check() error {
	if w.loaded.Load() {
		return nil
	}
	w.loading.Lock()
	defer w.loading.Unlock()
	switch {
	case w.loaded.Load():
		return nil
	case w.damage != nil:
		return w.damage
	}
	return Invalid("the weights are not loaded: call LoadWeights first")
}

// Load maps a file and checks it. It gives the first good one to use, and never unmaps that, since calls may be reading it.
// The checksum of a large file is tested in the background, for [Weights.Check] to report.
func (w *Weights) Load(path string, use func(data []byte)) error {
	data, err := w.mapFile(path)
	if err != nil {
		return err
	}
	w.loading.Lock()
	finish := func() error {
		defer w.loading.Unlock()
		w.damage = nil
		if checksum(data[WeightsHeaderBytes:]) != binary.LittleEndian.Uint32(data[checksumAt:]) {
			w.damage = Invalid("%s is damaged: its checksum is wrong", path)
		}
		if w.damage != nil || w.loaded.Load() {
			sysmem.Unmap(data)
		} else {
			use(data)
			w.loaded.Store(true)
		}
		return w.damage
	}
	if len(data) <= promptBytes || w.loaded.Load() { // no later Check would wait
		return finish()
	}
	go finish() //nolint:errcheck // Check returns it
	return nil
}

// mapFile maps a file whose header and length are right.
func (w *Weights) mapFile(path string) ([]byte, error) {
	if info, err := os.Stat(path); err == nil && !info.Mode().IsRegular() { // opening a pipe would wait for a writer
		return nil, Invalid("%s is not a regular file", path)
	}
	file, err := os.Open(path)
	if err != nil {
		return nil, err
	}
	defer file.Close()
	length, err := w.checkHeader(file)
	if err != nil {
		return nil, err
	}
	if length > sysmem.AddressableBytes {
		return nil, &Failure{"OutOfMemory", path + " is too large for this platform"}
	}
	data, err := sysmem.Map(file, int(length))
	if err != nil {
		return nil, &os.PathError{Op: "map", Path: path, Err: err}
	}
	return data, nil
}

// checkHeader returns the length of the file, if that and its header are the expected ones.
func (w *Weights) checkHeader(file *os.File) (int64, error) {
	info, err := file.Stat()
	if err != nil {
		return 0, err
	}
	header := make([]byte, WeightsHeaderBytes)
	if _, err := file.ReadAt(header, 0); err != nil && err != io.EOF {
		return 0, err
	}
	path, length := file.Name(), info.Size()
	version, wanted := binary.LittleEndian.Uint32(header[versionAt:]), int64(binary.LittleEndian.Uint64([]byte(w.Header[lengthAt:])))
	switch whole := length >= WeightsHeaderBytes; {
	case string(header[:versionAt]) != WeightsMagic:
		return 0, Invalid("%s is not a file of weights from opcc compile", path)
	case whole && version != weightsVersion:
		return 0, Invalid("%s has version %d of the format, but this package reads version %d", path, version, weightsVersion)
	case whole && string(header[digestAt:]) != w.Header[digestAt:]:
		return 0, Invalid("%s holds other weights than this package was compiled with", path)
	case length < wanted:
		return 0, Invalid("%s is truncated: it has %d of %d bytes", path, length, wanted)
	case length > wanted:
		return 0, Invalid("%s is damaged: it has %d bytes, not %d", path, length, wanted)
	case string(header) != w.Header:
		return 0, Invalid("%s is damaged: its header is wrong", path)
	}
	return length, nil
}

// checksum goes a piece at a time, since the assembly that computes a CRC cannot be preempted.
func checksum(data []byte) (sum uint32) {
	const piece = 256 << 10
	table := crc32.MakeTable(crc32.Castagnoli)
	for ; len(data) > piece; data = data[piece:] {
		sum = crc32.Update(sum, table, data[:piece])
	}
	return crc32.Update(sum, table, data)
}
