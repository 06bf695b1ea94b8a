// Package pickled finds the arrays in files that are made of pickles: PyTorch's zip and legacy formats,
// TorchScript archives, joblib files, and plain pickles of NumPy arrays or tensors.
package pickled

import (
	"encoding/binary"
	"io"
	"path"
	"strings"

	"github.com/opcc/opcc/internal/data/datafile/array"
	"github.com/opcc/opcc/internal/data/pickle"
)

// legacyMagic is the number 0x1950a86a20f9469cfc6c, which is the first pickle of a legacy PyTorch file.
const legacyMagic = "119547037146038801333356"

// legacyPickles counts the magic number, the version, the system's description, the object and its storages' keys.
const legacyPickles = 5

// List returns the arrays in a file, in the order in which it holds them.
func List(file array.Section, limit array.Limit) ([]array.Entry, error) {
	w := newWalker(limit)
	if !isZip(file) {
		root, size, err := loadStream(file, limit)
		if err != nil {
			return nil, err
		}
		err = w.search("", root, size)
		return w.entries, err
	}
	a, err := openArchive(file, limit)
	if err != nil {
		return nil, err
	}
	root, size, err := a.load("data")
	if err == nil {
		err = w.search("", root, size)
	}
	if _, scripted := a.members["constants.pkl"]; err == nil && scripted {
		if root, size, err = a.load("constants"); err == nil {
			err = w.search("CONSTANTS", root, size)
		}
	}
	return w.entries, err
}

// WriteListing lists the opcodes of a file's main pickle, or of all five in a legacy file.
func WriteListing(out io.Writer, file array.Section, limit array.Limit) error {
	if isZip(file) {
		a, err := openArchive(file, limit)
		if err != nil {
			return err
		}
		if file, err = a.read("data.pkl"); err != nil {
			return err
		}
	}
	loader, count := newLoader(file, limit), 1
	scout, data := newLoader(file, limit), map[int64]int64{}
	scout.Built = func(o *pickle.Object, rest *pickle.Loader) error {
		start := rest.Offset
		err := readJoblibArray(o, rest)
		data[start] = rest.Offset - start
		return err
	}
	if first, err := scout.Load(); err == nil && isLegacyMagic(first) {
		count = legacyPickles
	}
	for range count {
		if err := loader.WriteListing(out, data); err != nil {
			return err
		}
	}
	return nil
}

func isZip(file array.Section) bool { return file.HasPrefix("PK") }

func isLegacyMagic(v any) bool {
	n, ok := v.(interface{ Text(base int) string })
	return ok && n.Text(10) == legacyMagic
}

// minMemory is what a pickle may take whatever the limit. It is enough for a model of 1,000 tensors.
const minMemory = 4 << 20

// newLoader leaves half the memory to the search for arrays.
func newLoader(file array.Section, limit array.Limit) *pickle.Loader {
	return &pickle.Loader{File: file.SectionReader, MaxBytes: max(limit.Left()/2, minMemory)}
}

// archive is a zip file by PyTorch, whose members are all in one directory of any name.
type archive struct {
	members map[string]array.Member
	limit   array.Limit
}

func openArchive(file array.Section, limit array.Limit) (archive, error) {
	members, err := array.Members(file, limit)
	if err != nil {
		return archive{}, err
	}
	a := archive{map[string]array.Member{}, limit}
	for _, m := range members {
		if dir, name := path.Split(m.Name); name == "data.pkl" {
			for _, m := range members {
				if name, ok := strings.CutPrefix(m.Name, dir); ok {
					a.members[name] = m
				}
			}
			return a, nil
		}
	}
	return a, array.Invalid("it is a zip archive without a data.pkl, so it is not from torch.save or torch.jit.save")
}

// read unpacks a member that is no storage. PyTorch compresses none of them, and other tools shrink one about tenfold.
func (a archive) read(name string) (array.Section, error) {
	const maxRatio = 100
	m := a.members[name]
	if m.Size() > minMemory+maxRatio*int64(m.CompressedSize64) {
		return array.Section{}, array.TooLarge("its %s unpacks from %d to %d bytes; the limit is %d times as many", name, m.CompressedSize64, m.Size(), maxRatio)
	}
	return array.InMemory(m, a.limit)
}

// load reads name.pkl, whose storages are in the directory name, and returns its value and its size.
func (a archive) load(name string) (any, int64, error) {
	bigEndian := false
	if _, ok := a.members["byteorder"]; ok {
		order, err := a.read("byteorder")
		if err != nil {
			return nil, 0, err
		}
		bigEndian = order.HasPrefix("big")
	}
	file, err := a.read(name + ".pkl")
	if err != nil {
		return nil, 0, err
	}
	loader := newLoader(file, a.limit.Holding(file.Size()))
	loader.Persistent = func(id any) (any, error) {
		s, key, ok := parseStorageID(id)
		if !ok {
			return id, nil
		}
		if s.bytes, ok = a.members[name+"/"+key]; !ok {
			return nil, array.Invalid("the storage %.40q is missing from the archive", key)
		}
		s.bigEndian = bigEndian
		return s, nil
	}
	root, err := loader.Load()
	return root, file.Size(), err
}

// loadStream reads a plain pickle or a legacy PyTorch file, and returns its value and the size of its pickles.
func loadStream(file array.Section, limit array.Limit) (any, int64, error) {
	loader := newLoader(file, limit)
	loader.Built = readJoblibArray
	first, err := loader.Load()
	if err != nil || !isLegacyMagic(first) {
		return first, loader.Offset, err
	}
	storages := map[string][]*storage{}
	loader.Persistent = func(id any) (any, error) {
		if s, key, ok := parseStorageID(id); ok {
			storages[key] = append(storages[key], s)
			return s, nil
		}
		return id, nil
	}
	var parts [legacyPickles]any
	for i := 1; i < legacyPickles; i++ {
		if parts[i], err = loader.Load(); err != nil {
			return nil, 0, err
		}
	}
	keys, ok := parts[4].(*pickle.List)
	if !ok {
		return nil, 0, array.Invalid("the list of its storages is damaged")
	}
	return parts[3], loader.Offset, locateStorages(file, loader.Offset, keys.Items, storages)
}

// locateStorages follows the end of a legacy file: for each key, a count of cells and then the cells.
func locateStorages(file array.Section, offset int64, keys []any, storages map[string][]*storage) error {
	for _, key := range keys {
		name, _ := key.(string)
		uses := storages[name]
		if len(uses) == 0 || uses[0].cellSize == 0 {
			return array.Invalid("the storage %.40q has no known type", name)
		}
		var count int64
		if err := binary.Read(array.NewSection(file, offset, 8), binary.LittleEndian, &count); err != nil {
			return array.Damaged(err)
		}
		if offset += 8; count < 0 || count > (file.Size()-offset)/uses[0].cellSize {
			return array.Invalid("the file is cut short or damaged: the %d cells of storage %.40q reach past its end", count, name)
		}
		for _, s := range uses {
			s.bytes = array.NewSection(file, offset, count*uses[0].cellSize)
		}
		offset += count * uses[0].cellSize
		delete(storages, name)
	}
	if len(storages) > 0 {
		return array.Invalid("%d of its storages are missing", len(storages))
	}
	return nil
}
