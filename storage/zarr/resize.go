package zarr

import (
	"context"
	"errors"
	"fmt"
	"maps"
	"path"
	"slices"
	"strings"

	"github.com/ravelsql/ravel/internal/base/fault"
	"github.com/ravelsql/ravel/storage/internal/jsondoc"
	"github.com/ravelsql/ravel/storage/internal/source"
)

// Document is the new text of a file of metadata.
type Document = struct {
	Key  string
	Text []byte
}

// resizer edits the metadata of a group whose arrays grow.
type resizer struct {
	group  string
	shapes map[string][]int // by path
	edits  jsondoc.Edits
}

// Resize returns the documents that give new shapes to arrays of a group: the arrays' own, then those of
// each group above that holds a copy. They lose the attributes that told of the old extent, and are otherwise as they were.
func Resize(ctx context.Context, store source.Store, group string, shapes map[string][]int) (changed []Document, err error) {
	r := resizer{group: group, shapes: map[string][]int{}}
	for name, shape := range shapes {
		r.shapes[join(group, name)] = shape
	}
	folders := append(slices.Sorted(maps.Keys(r.shapes)), group)
	for above := group; above != ""; folders = append(folders, above) {
		above = path.Dir("/" + above)[1:]
	}
	for _, folder := range folders {
		docs := &documents{store: store, folder: folder}
		for _, name := range []string{v2ArrayKey, v2AttrsKey, v3Key, v2ConsolidatedKey} {
			doc, err := docs.read(ctx, name)
			if errors.Is(err, fault.ErrNotFound) {
				continue
			} else if err != nil {
				return nil, err
			}
			r.edits = jsondoc.Edits{}
			if r.edit(folder, name, doc); len(r.edits) > 0 {
				changed = append(changed, Document{Key: join(folder, name), Text: []byte(r.edits.Apply(doc))})
			}
		}
	}
	return changed, nil
}

// edit notes the changes to a document of some name in a folder, which may be a copy within another.
func (r *resizer) edit(folder, name string, doc jsondoc.Value) {
	switch name {
	case v2ArrayKey:
		if shape, old := r.shapes[folder], doc.Get("shape"); shape != nil && old.Kind() == jsondoc.Array {
			r.edits[old] = strings.ReplaceAll(fmt.Sprint(shape), " ", ", ")
		}
	case v2AttrsKey:
		if folder == r.group {
			r.edits.Remove(doc, "time_coverage_end", "time_coverage_duration")
		} else if r.shapes[folder] != nil {
			r.edits.Remove(doc, "actual_range")
		}
	case v2ConsolidatedKey:
		for key, copied := range doc.Get("metadata").Members() {
			below, name := path.Split(key)
			r.edit(descend(folder, below), name, copied)
		}
	case v3Key:
		r.edit(folder, v2ArrayKey, doc)
		r.edit(folder, v2AttrsKey, doc.Get("attributes"))
		for below, copied := range inlineMetadata(&node{meta: doc}).Members() {
			r.edit(descend(folder, below), v3Key, copied)
		}
	}
}

func descend(folder, below string) string { return path.Join("/", folder, below)[1:] }
