// Package zarr reads Zarr stores, of versions 2 and 3: their metadata, and where each chunk's bytes are.
//
// It is a part of the engine, not of the API, and may change in any release. Programs use package ravel.
package zarr

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/ravelsql/ravel/internal/base/fault"
	"github.com/ravelsql/ravel/internal/base/limits"
	"github.com/ravelsql/ravel/internal/run/cache"
	"github.com/ravelsql/ravel/storage/internal/format"
	"github.com/ravelsql/ravel/storage/internal/source"
)

// Options say how to find a store's arrays.
type Options struct {
	// IgnoreConsolidated reads each array's own metadata, for when the consolidated copy is stale.
	IgnoreConsolidated bool
	// Arrays names the arrays of a group that has no consolidated metadata, in place
	// of listing it, which HTTP cannot do. Their coordinates are found without being named.
	Arrays []string
	// Cache keeps the indexes of shards. If it is nil, the store has a cache of its own.
	Cache *cache.Owner
}

type container struct {
	store   source.Store
	options Options
	root    *node
	indexes *indexCache
}

// Open reads the metadata at the root of a store. If there is none, the error is a fault.ErrNotFound.
func Open(ctx context.Context, store source.Store, options Options) (format.Container, error) {
	if options.Cache == nil {
		options.Cache = cache.Private()
	}
	c := &container{store: store, options: options, indexes: cache.NewSpace[shardKey, *shard](options.Cache, cache.Room{Bytes: indexCacheBytes})}
	var err error
	if c.root, err = c.probe(ctx, ""); errors.Is(err, fault.ErrNotFound) {
		return nil, fault.New(fault.ErrNotFound, "%s is not a Zarr store: it has no zarr.json, .zgroup or .zarray", store.Name())
	}
	if err != nil {
		return nil, err
	}
	return c, nil
}

func (c *container) Format() string { return fmt.Sprintf("Zarr v%d", c.root.version) }

func (c *container) Release() { c.indexes.Clear() }

func (c *container) Group(ctx context.Context, path string) (*format.Group, error) {
	parent, err := c.find(ctx, strings.Trim(path, "/"))
	if err != nil {
		return nil, err
	}
	group := &format.Group{Bare: parent.isArray}
	members := []*node{parent}
	if group.Bare {
		parent, err = c.holder(ctx, parent)
	} else {
		group.Attrs = convertAttrs(parent.attrs)
		members, err = c.members(ctx, parent)
	}
	if err != nil {
		return nil, err
	}
	for _, above := range []*node{c.root, parent} {
		if above == nil || above.isArray || above.version != 3 {
			continue
		}
		if err := checkGroupUnderstood(above.meta); err != nil {
			return nil, fmt.Errorf("%s: %w", join(c.store.Name(), above.path), err)
		}
	}
	slices.SortFunc(members, func(a, b *node) int { return strings.Compare(a.path, b.path) })
	for _, member := range members {
		if !member.isArray {
			group.Groups = append(group.Groups, member.name())
			continue
		}
		array, warning := c.array(member)
		if array.Dims == nil && parent != nil {
			if names := imageAxes(parent, member.name()); len(names) == len(array.Shape) {
				array.Dims = names
			}
		}
		group.Arrays = append(group.Arrays, array)
		if warning != "" {
			group.Warnings = append(group.Warnings, warning)
		}
	}
	return group, nil
}

// find returns the group or the array at a path.
func (c *container) find(ctx context.Context, path string) (*node, error) {
	switch {
	case path == "":
		return c.root, nil
	case strings.Count(path, "/") >= limits.GroupDepth:
		return nil, fault.New(fault.ErrLimit, "groups are nested more than %d deep in %s", limits.GroupDepth, c.store.Name())
	case c.root.consolidated != nil:
		if found := c.root.consolidated[path]; found != nil {
			return found, nil
		}
		return nil, fault.New(fault.ErrNotFound,
			"%s has no group or array %q in its consolidated metadata; if that is stale, set the option consolidated=false", c.store.Name(), path)
	}
	found, err := c.probe(ctx, path)
	if errors.Is(err, fault.ErrNotFound) {
		return nil, fault.New(fault.ErrNotFound, "%s has no group or array %q", c.store.Name(), path)
	}
	return found, err
}
