package zarr

import (
	"context"
	"errors"
	"runtime"
	"slices"
	"strings"

	"golang.org/x/sync/errgroup"

	"github.com/ravelsql/ravel/internal/base/fault"
)

const remoteReaders = 64

// members returns what is directly in a group.
func (c *container) members(ctx context.Context, group *node) ([]*node, error) {
	if group.consolidated != nil {
		return slices.Clone(group.members), nil
	}
	if len(c.options.Arrays) > 0 {
		return c.namedMembers(ctx, group)
	}
	entries, err := c.store.List(ctx, group.path)
	if errors.Is(err, fault.ErrUnsupported) || errors.Is(err, fault.ErrPermission) {
		if names := nczarrMembers(group); len(names) > 0 {
			return c.readMembers(ctx, group, names)
		}
		return nil, c.cannotList(err)
	}
	if err != nil {
		return nil, err
	}
	var names []string
	for _, entry := range entries {
		if entry.Folder {
			names = append(names, entry.Name)
		}
	}
	return c.readMembers(ctx, group, names)
}

func (c *container) cannotList(cause error) error {
	const fix = "name its arrays with the option arrays=a,b"
	state := "has no consolidated metadata"
	if c.options.IgnoreConsolidated {
		state = "is read with consolidated=false"
	}
	if errors.Is(cause, fault.ErrPermission) {
		return fault.New(fault.ErrPermission, "%s %s and cannot be listed (%v); %s", c.store.Name(), state, cause, fix)
	}
	return unsupported("%s %s and cannot be listed; %s", c.store.Name(), state, fix)
}

// namedMembers reads the arrays that the options name, and then their
// coordinates, without which an axis would silently count from 0.
func (c *container) namedMembers(ctx context.Context, group *node) ([]*node, error) {
	asked := map[string]bool{}
	unasked := func(names []string) (fresh []string) {
		for _, name := range names {
			if !asked[name] && name != "" && name != "." && name != ".." {
				asked[name], fresh = true, append(fresh, name)
			}
		}
		return fresh
	}
	named, err := c.readMembers(ctx, group, unasked(c.options.Arrays))
	if err != nil {
		return nil, err
	}
	found := map[string]bool{}
	var related []string
	for _, n := range named {
		found[n.path] = true
		related = append(related, declaredDims(n)...)
		related = append(related, strings.Fields(n.attrs.Get("coordinates").Text())...)
	}
	for _, name := range c.options.Arrays {
		if !found[join(group.path, name)] {
			return nil, fault.New(fault.ErrNotFound, "%s has no array %q, which the option arrays names", c.store.Name(), join(group.path, name))
		}
	}
	related = slices.DeleteFunc(related, func(name string) bool { return strings.Contains(name, "/") })
	coordinates, err := c.readMembers(ctx, group, unasked(related))
	return append(named, coordinates...), err
}

// readMembers reads nodes side by side, and leaves out the names that have no metadata.
func (c *container) readMembers(ctx context.Context, group *node, names []string) ([]*node, error) {
	readers, ctx := errgroup.WithContext(ctx)
	readers.SetLimit(runtime.GOMAXPROCS(0))
	if c.store.Remote() {
		readers.SetLimit(remoteReaders)
	}
	members := make([]*node, len(names))
	for i, name := range names {
		readers.Go(func() (err error) {
			defer fault.Contain(&err)
			if err = ctx.Err(); err == nil {
				members[i], err = c.readMember(ctx, join(group.path, name), group.version)
			}
			return err
		})
	}
	if err := readers.Wait(); err != nil {
		return nil, err
	}
	return slices.DeleteFunc(members, func(n *node) bool { return n == nil }), nil
}

// readMember returns nil if there is no node. A lasting fault in one node spoils that node alone.
func (c *container) readMember(ctx context.Context, path string, version int) (n *node, err error) {
	if version == 3 {
		docs := c.documents(ctx, path)
		defer docs.close()
		n, err = readV3(docs)
	} else {
		docs := c.documents(ctx, path, v2ArrayKey, v2AttrsKey)
		defer docs.close()
		n, err = firstFound(
			func() (*node, error) { return readV2(docs, v2ArrayKey) },
			func() (*node, error) { return readV2(docs, v2GroupKey) },
		)
	}
	if errors.Is(err, fault.ErrNotFound) {
		return nil, nil
	}
	for _, lasting := range []error{fault.ErrCorrupt, fault.ErrUnsupported, fault.ErrLimit, fault.ErrPermission} {
		if errors.Is(err, lasting) {
			return &node{path: path, version: version, isArray: true, broken: err}, nil
		}
	}
	return n, err
}
