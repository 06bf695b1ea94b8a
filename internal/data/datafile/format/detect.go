package format

import (
	"cmp"
	"errors"
	"io/fs"
	"slices"
	"strings"

	"github.com/opcc/opcc/internal/data/datafile/array"
	"github.com/opcc/opcc/internal/data/datafile/numpy"
	"github.com/opcc/opcc/internal/data/datafile/text"
	"github.com/opcc/opcc/internal/data/fileerr"
)

// MetadataSuffix makes the name of a file's .mtd file.
const MetadataSuffix = ".mtd"

// metadataBytes is the memory for reading that.
const metadataBytes = 2 << 20

// detect returns the format of the file, and completes the options from its .mtd file if it is text.
func (f *File) detect(content array.Section) (*format, error) {
	if err := checkIsData(content); err != nil {
		return nil, err
	}
	o := &f.options
	chosen, err := choose(*o, f.name, func() string { return signature(content, o.Limit()) })
	if chosen == find("binary") && !content.HasPrefix("PK") { // a scalar is written as text whatever the format
		chosen = nil
	} else if err == nil && chosen.parse == nil {
		return chosen, nil
	}
	if chosen == find("libsvm") && o.Key == text.FeaturesKey && o.Cols > 0 {
		o.Cols++ // for the labels
	}
	m, found, bad := o.Metadata(f.name)
	if bad != nil {
		return nil, bad
	}
	// Text that a script has written as a string may be a table, as its extension or the caller says.
	isTable := o.DataType == "matrix" || o.DataType == "" && o.Format != "text" && chosen != nil && (o.Format != "" || byExtension(f.name) != nil)
	found = found && (typeName(m.ValueType) != "string" || typeName(m.DataType) != "scalar" || !isTable)
	switch {
	case found && typeName(m.DataType) == "scalar":
		if o.Script && o.DataType != "matrix" {
			o.DataType, o.ValueType = "scalar", cmp.Or(o.ValueType, typeName(m.ValueType))
		}
		return &format{parse: text.ParseScalar}, nil
	case o.DataType == "scalar" && (!found && (chosen == nil || chosen == find("text")) || o.ValueType == "string"):
		return &format{parse: text.ParseScalar}, nil
	case found:
		o.Text = m.Complete(o.Text)
		return named(cmp.Or(o.Format, m.Format))
	case chosen == nil && err == nil:
		return named(o.Format)
	}
	return chosen, err
}

// Metadata reads the .mtd file of a data file, if it has one.
func (o Options) Metadata(name string) (m text.Metadata, found bool, err error) {
	handle, err := o.open(name + MetadataSuffix)
	if errors.Is(err, fs.ErrNotExist) {
		return m, false, nil
	} else if err != nil {
		return m, true, fileerr.At("its .mtd file", err)
	}
	defer handle.Close()
	limit := o.Limit()
	limit.Bytes = metadataBytes
	content, _, err := contents(handle, limit)
	var decoded string
	if err == nil {
		decoded, err = text.Decode(content, limit)
	}
	if err != nil {
		return m, true, fileerr.At("its .mtd file", err)
	}
	m, err = text.ParseMetadata(decoded)
	return m, true, err
}

// checkIsData names what users most often have in place of the file that they meant.
func checkIsData(content array.Section) error {
	switch {
	case content.HasPrefix("version https://git-lfs"):
		return array.Invalid("it is a Git LFS pointer, not the data; run git lfs pull")
	case content.HasPrefix("SEQ\x06") && !isSafetensors(content):
		return array.Unsupported(`it is in SystemDS's own binary format; write it there with format="csv", "mm" or "text"`)
	}
	return nil
}

func isSafetensors(content array.Section) bool {
	return array.NewSection(content, 4, 5).HasPrefix("\x00\x00\x00\x00{")
}

// signature returns the format that the first bytes show, if any.
func signature(content array.Section, limit array.Limit) string {
	switch {
	case content.HasPrefix(numpy.Magic):
		return "npy"
	case content.HasPrefix(text.MarketBanner):
		return "mm"
	case isSafetensors(content):
		return "safetensors"
	case content.HasPrefix("\x80"):
		return "pickle"
	case !content.HasPrefix("PK\x03\x04"):
		return ""
	}
	members, _ := array.Members(content, limit) // the reader reports any damage
	if slices.ContainsFunc(members, func(m array.Member) bool { return strings.HasSuffix(m.Name, ".npy") }) {
		return "npz"
	}
	return "pickle"
}
