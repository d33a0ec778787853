package zarr

import (
	"cmp"
	"context"
	"errors"
	"path"
	"slices"

	"github.com/ravelsql/ravel/internal/base/fault"
	"github.com/ravelsql/ravel/storage/internal/jsondoc"
)

// imageAxes returns the names that a group's OME multiscales give to the dimensions of a member, or nil.
func imageAxes(group *node, member string) (names []string) {
	for _, attrs := range []jsondoc.Value{group.attrs, group.attrs.Get("ome")} {
		for image := range attrs.Get("multiscales").Items() {
			var levels []string
			for level := range image.Get("datasets").Items() {
				levels = append(levels, level.Get("path").Text())
			}
			if !slices.Contains(levels, member) {
				continue
			}
			for axis := range image.Get("axes").Items() {
				names = append(names, cmp.Or(axis.Get("name").Text(), axis.Text())) // version 0.3 has bare names
			}
			return names
		}
	}
	return nil
}

// holder returns the group that a node is in, or nil if that is a plain folder or out of reach.
func (c *container) holder(ctx context.Context, n *node) (*node, error) {
	if n.path == "" {
		return nil, nil
	}
	group, err := c.find(ctx, path.Dir("/" + n.path)[1:])
	if errors.Is(err, fault.ErrNotFound) || errors.Is(err, fault.ErrPermission) {
		return nil, nil
	}
	return group, err
}
