package format

import (
	"slices"

	"github.com/opcc/opcc/internal/data/atomicfile"
	"github.com/opcc/opcc/internal/data/datafile/array"
)

// Cache keeps the files of several arrays open, so that reading all their keys lists each only once.
// The zero value is ready. Every Read must have the same FS and context.
type Cache struct {
	files []*File // the last used is last
}

// maxCached bounds the files that are open at once.
const maxCached = 32

// Read reads the array o.Key of a file.
func (c *Cache) Read(name string, o Options) (array.Array, error) {
	f := c.take(name, o)
	if f == nil {
		var err error
		if f, err = Open(name, o); err != nil {
			return array.Array{}, err
		}
	}
	if f.isText || len(f.entries) < 2 { // what text gives depends on the options
		defer f.Close()
	} else {
		c.keep(f)
	}
	return f.Read(o.Key)
}

// take removes a file from the cache, and returns it with new options unless it has changed.
func (c *Cache) take(name string, o Options) *File {
	i := slices.IndexFunc(c.files, func(f *File) bool { return f.name == name && f.options.Format == o.Format })
	if i < 0 {
		return nil
	}
	f := c.files[i]
	c.files = slices.Delete(c.files, i, i+1)
	if o.FS == nil && !atomicfile.Unchanged(name, f.info) {
		f.Close()
		return nil
	}
	f.options = o
	f.options.settleType()
	return f
}

// keep adds a file, and closes the oldest if they are too many or hold more memory together than one may.
func (c *Cache) keep(f *File) {
	held := f.held
	for _, other := range c.files {
		held += other.held
	}
	for len(c.files) >= maxCached || len(c.files) > 0 && held > f.options.Limit().Bytes/2 {
		held -= c.files[0].held
		c.files[0].Close()
		c.files = c.files[1:]
	}
	c.files = append(c.files, f)
}

// Close closes the files. The cache can still be used.
func (c *Cache) Close() {
	for _, f := range c.files {
		f.Close()
	}
	c.files = nil
}
