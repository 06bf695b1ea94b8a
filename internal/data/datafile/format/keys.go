package format

import (
	"fmt"
	"os"
	"path/filepath"
	"strings"

	"github.com/opcc/opcc/internal/data/datafile/array"
	"github.com/opcc/opcc/internal/front/suggest"
)

// shownKeys is how many keys a message lists.
const shownKeys = 5

// repeated is the index of a key that several entries have.
const repeated = -1

func indexByKey(entries []array.Entry) map[string]int {
	places := make(map[string]int, len(entries))
	for i, e := range entries {
		if _, seen := places[e.Key]; seen {
			i = repeated
		}
		places[e.Key] = i
	}
	return places
}

func (f *File) find(key string) (array.Entry, error) {
	if i, ok := f.indexOf[key]; i == repeated {
		return array.Entry{}, array.Invalid("several arrays have the key %q", key)
	} else if ok {
		return f.entries[i], nil
	}
	var keys []string
	for _, info := range f.Arrays() {
		keys = append(keys, info.Key)
	}
	switch {
	case len(keys) == 0:
		return array.Entry{}, array.Invalid("it holds no arrays")
	case len(keys) == 1 && key == "":
		return f.find(keys[0])
	case len(keys) == 1 && keys[0] == "":
		return array.Entry{}, array.Invalid("it holds one array, which has no name; leave out the key %q", key)
	case key == "":
		return array.Entry{}, array.Invalid("it holds %d arrays; pick one by its key, such as %s", len(keys), quoted(keys))
	}
	return array.Entry{}, array.Invalid("no array has the key %q; the nearest are %s", key, quoted(nearest(key, keys)))
}

// nearest puts first the keys that differ from key by a prefix, which a checkpoint or a wrapper adds.
func nearest(key string, keys []string) []string {
	var related, others []string
	for _, k := range keys {
		if strings.HasSuffix(k, "."+key) || strings.HasSuffix(key, "."+k) {
			related = append(related, k)
		} else {
			others = append(others, k)
		}
	}
	return append(related, suggest.Nearest(key, others, shownKeys)...)
}

func quoted(keys []string) string {
	var shown []string
	for _, key := range keys[:min(len(keys), shownKeys)] {
		shown = append(shown, fmt.Sprintf("%.200q", key))
	}
	return strings.Join(shown, ", ")
}

// SplitKey splits "model.pt:fc1.weight" at the first colon that follows a known extension or an existing file.
// A spec that is itself a file, and the colon of a Windows drive, are left alone.
func SplitKey(spec string) (path, key string) {
	if exists(spec) {
		return spec, ""
	}
	for i := len(filepath.VolumeName(spec)); i < len(spec); i++ {
		if spec[i] == ':' && (byExtension(spec[:i]) != nil || exists(spec[:i])) {
			return spec[:i], spec[i+1:]
		}
	}
	return spec, ""
}

func exists(path string) bool {
	_, err := os.Stat(path)
	return err == nil
}
