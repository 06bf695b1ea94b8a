package format

import (
	"encoding/json"
	"maps"
	"path/filepath"
	"slices"

	"github.com/opcc/opcc/internal/data/datafile/array"
	"github.com/opcc/opcc/internal/data/fileerr"
)

// shardIndex is the format, and the end of the name, of the file that says which shard of a checkpoint holds each array.
const shardIndex = "index.json"

// listShards lists the arrays of a sharded checkpoint, given its index. The shards stay open.
func (f *File) listShards(index array.Section) error {
	const growth = 16 // of JSON in memory
	if err := f.limit().Check(index.Size(), growth); err != nil {
		return err
	}
	var parsed struct {
		WeightMap map[string]string `json:"weight_map"`
	}
	if err := json.NewDecoder(index).Decode(&parsed); err != nil {
		return array.Invalid("the index of a checkpoint is damaged: %w", err)
	} else if parsed.WeightMap == nil {
		return array.Invalid("it has no weight_map, so it is not the index of a checkpoint")
	}
	shards := map[string]*File{}
	for _, key := range slices.Sorted(maps.Keys(parsed.WeightMap)) {
		name := parsed.WeightMap[key]
		if shards[name] == nil {
			shard, err := f.openShard(name)
			if err != nil {
				return err
			}
			shards[name], f.shards, f.held = shard, append(f.shards, shard), f.held+shard.held
		}
		entry, err := shards[name].find(key)
		if err != nil {
			return fileerr.At(shards[name].name, err)
		}
		f.entries = append(f.entries, entry)
	}
	return nil
}

func (f *File) openShard(name string) (*File, error) {
	if !filepath.IsLocal(name) || ExtensionOf(name) == "."+shardIndex {
		return nil, array.Invalid("the shard %.200q must be a data file in the index's directory or below it", name)
	}
	o := Options{FS: f.options.FS, MaxBytes: max(f.limit().Left(), 1), Context: f.options.Context}
	o.As = f.options.As
	return Open(filepath.Join(filepath.Dir(f.name), name), o)
}
