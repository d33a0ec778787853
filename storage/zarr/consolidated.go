package zarr

import (
	"errors"
	"fmt"
	"path"
	"strings"

	"github.com/ravelsql/ravel/internal/base/fault"
	"github.com/ravelsql/ravel/internal/base/limits"
	"github.com/ravelsql/ravel/storage/internal/jsondoc"
)

// readConsolidatedV2 reads a document that maps keys such as "a/b/.zarray" to their content.
func readConsolidatedV2(docs *documents) (*node, error) {
	doc, err := docs.get(v2ConsolidatedKey)
	if err == nil && doc.Get("metadata").Kind() != jsondoc.Object {
		err = docs.describe(v2ConsolidatedKey, corrupt("it holds no metadata"))
	}
	if errors.Is(err, fault.ErrCorrupt) || errors.Is(err, fault.ErrLimit) {
		return nil, fmt.Errorf("%w; the option consolidated=false reads the store without it", err)
	}
	if err != nil {
		return nil, err
	}
	if doc.Get("record_size").Kind() != jsondoc.Null {
		return nil, fault.ErrNotFound // it describes Kerchunk's references, and no chunk is where it says
	}
	root := &node{path: docs.folder, version: 2}
	root.consolidated = map[string]*node{root.path: root}
	for key, content := range doc.Get("metadata").Members() {
		folder, name := path.Split(key)
		if name != v2ArrayKey && name != v2GroupKey && name != v2AttrsKey {
			continue
		}
		n, err := root.descendant(folder)
		switch {
		case err != nil:
			return nil, docs.describe(v2ConsolidatedKey, err)
		case name == v2AttrsKey:
			n.attrs = content
		case !n.isArray:
			n.meta, n.isArray = content, name == v2ArrayKey
		}
	}
	return root, nil
}

// consolidateV3 adds the tree that a group's own metadata holds, if it does.
func consolidateV3(root *node) error {
	if root.isArray || inlineMetadata(root).Kind() != jsondoc.Object {
		return nil
	}
	root.consolidated = map[string]*node{root.path: root}
	return addInline(root)
}

func inlineMetadata(group *node) jsondoc.Value {
	return group.meta.Get("consolidated_metadata").Get("metadata")
}

// addInline takes both forms: paths in the root's map, and maps within maps.
func addInline(group *node) error {
	for key, meta := range inlineMetadata(group).Members() {
		n, err := group.descendant(key)
		if err != nil {
			return err
		}
		if n == group {
			continue
		}
		if n.setV3(meta); !n.isArray {
			if err := addInline(n); err != nil {
				return err
			}
		}
	}
	return nil
}

// descendant returns the node at a path below n, and makes it and its parents if they are new.
func (n *node) descendant(below string) (*node, error) {
	for name := range strings.SplitSeq(below, "/") {
		if name == "" || name == "." {
			continue
		}
		if name == ".." {
			return nil, corrupt("the consolidated metadata names %q, which leads outside its group", below)
		}
		full := join(n.path, name)
		member := n.consolidated[full]
		if member == nil {
			if strings.Count(full, "/") >= limits.GroupDepth {
				return nil, fault.New(fault.ErrLimit, "groups are nested more than %d deep", limits.GroupDepth)
			}
			member = &node{path: full, version: n.version, consolidated: n.consolidated}
			n.consolidated[full], n.members = member, append(n.members, member)
		}
		n = member
	}
	return n, nil
}
