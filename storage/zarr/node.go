package zarr

import (
	"context"
	"errors"
	"strings"

	"github.com/ravelsql/ravel/internal/base/fault"
	"github.com/ravelsql/ravel/storage/internal/jsondoc"
)

// The names of metadata documents.
const (
	v3Key             = "zarr.json"
	v2ConsolidatedKey = ".zmetadata"
	v2GroupKey        = ".zgroup"
	v2ArrayKey        = ".zarray"
	v2AttrsKey        = ".zattrs"
)

// node is the metadata of a group or an array, not yet interpreted.
type node struct {
	path        string
	version     int
	isArray     bool
	meta, attrs jsondoc.Value
	broken      error // why the metadata could not be read

	// consolidated holds, by path, the whole tree that this node was read with. It is nil if it was read alone.
	consolidated map[string]*node
	members      []*node // set with consolidated
}

func (n *node) name() string { return n.path[strings.LastIndexByte(n.path, '/')+1:] }

// join is path.Join without the cleaning, so that the store sees and refuses a "..".
func join(folder, name string) string {
	if folder == "" || name == "" {
		return folder + name
	}
	return folder + "/" + name
}

// probe reads the node at a path, in whichever version it is. Version 3 wins if there are both.
func (c *container) probe(ctx context.Context, path string) (*node, error) {
	keys := []string{v3Key, v2GroupKey, v2ArrayKey, v2AttrsKey}
	if !c.options.IgnoreConsolidated {
		keys = append(keys, v2ConsolidatedKey)
	}
	docs := c.documents(ctx, path, keys...)
	defer docs.close()
	return firstFound(
		func() (*node, error) {
			n, err := readV3(docs)
			if err == nil && !c.options.IgnoreConsolidated {
				err = consolidateV3(n)
			}
			return n, err
		},
		func() (*node, error) {
			if c.options.IgnoreConsolidated {
				return nil, fault.ErrNotFound
			}
			return readConsolidatedV2(docs)
		},
		func() (*node, error) { return readV2(docs, v2ArrayKey) },
		func() (*node, error) { return readV2(docs, v2GroupKey) },
	)
}

// firstFound tries each way of reading a node in turn. A bucket that forbids
// listing refuses absent keys, so a refusal counts only if nothing is found.
func firstFound(readers ...func() (*node, error)) (*node, error) {
	var failure error
	for _, read := range readers {
		n, err := read()
		if !errors.Is(err, fault.ErrNotFound) && !errors.Is(err, fault.ErrPermission) {
			return n, err
		}
		if !errors.Is(failure, fault.ErrPermission) {
			failure = err
		}
	}
	return nil, failure
}

func readV3(docs *documents) (*node, error) {
	meta, err := docs.get(v3Key)
	if err != nil {
		return nil, err
	}
	n := &node{path: docs.folder}
	if n.setV3(meta); n.broken != nil {
		return nil, docs.describe(v3Key, n.broken)
	}
	return n, nil
}

func (n *node) setV3(meta jsondoc.Value) {
	kind := meta.Get("node_type")
	n.version, n.meta, n.attrs, n.isArray = 3, meta, meta.Get("attributes"), kind.Text() != "group"
	if n.broken = n.checkVersion(); n.broken == nil && n.isArray && kind.Text() != "array" {
		n.broken = invalid("node_type", kind)
	}
}

func (n *node) checkVersion() error {
	declared := n.meta.Get("zarr_format")
	version, ok := declared.Int()
	switch {
	case !ok:
		return invalid("zarr_format", declared)
	case version != int64(n.version):
		return unsupported("zarr_format %d is not supported in metadata of version %d", version, n.version)
	}
	return nil
}

// readV2 reads the array or the group that key describes.
func readV2(docs *documents, key string) (*node, error) {
	meta, err := docs.get(key)
	if err != nil {
		return nil, err
	}
	attrs, err := docs.get(v2AttrsKey)
	if err != nil && !errors.Is(err, fault.ErrNotFound) {
		return nil, err
	}
	return &node{path: docs.folder, version: 2, isArray: key == v2ArrayKey, meta: meta, attrs: attrs}, nil
}

func invalid(field string, value jsondoc.Value) error {
	if value.Kind() == jsondoc.Null {
		return corrupt("the metadata has no %s", field)
	}
	return corrupt("the metadata has an invalid %s: %v", field, value)
}

func corrupt(format string, args ...any) error { return fault.New(fault.ErrCorrupt, format, args...) }

func unsupported(format string, args ...any) error {
	return fault.New(fault.ErrUnsupported, format, args...)
}
