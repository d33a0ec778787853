package netcdf4

import (
	"errors"
	"fmt"
	"slices"

	"github.com/ravelsql/ravel/internal/base/fault"
	"github.com/ravelsql/ravel/internal/base/limits"
	"github.com/ravelsql/ravel/internal/data/types"
	"github.com/ravelsql/ravel/storage/netcdf/internal/attr"
	"github.com/ravelsql/ravel/storage/netcdf/internal/hdf5"
)

// tree is the part of a file's hierarchy that has been needed so far.
type tree struct {
	fileName string
	reader   *hdf5.Reader
	headers  *Headers // or nil
	root     *group
	groups   map[hdf5.Address]*group
	scales   map[hdf5.Address]*dimension
	surveyed bool
}

type group struct {
	address hdf5.Address
	// A group with several links has the parent and the name by which it was first found.
	parent *group
	name   string

	loaded     bool
	attrs      types.Attrs
	variables  []*variable
	dimensions []*dimension
	children   []child
	refused    map[string]error // links that are not followed
	warnings   []string
}

type child struct {
	name  string
	group *group
}

type variable struct {
	name    string
	dataset *hdf5.Dataset
	attrs   types.Attrs
	bookkeeping
	dimensions []*dimension // nil where not yet known
}

func newTree(fileName string, root hdf5.Address, headers *Headers) *tree {
	g := &group{address: root}
	return &tree{fileName: fileName, headers: headers, root: g, groups: map[hdf5.Address]*group{root: g}, scales: map[hdf5.Address]*dimension{}}
}

// descend loads and returns the groups along a path, from the root. It returns nil if one is missing.
func (t *tree) descend(path []string) ([]*group, error) {
	for trail := []*group{t.root}; ; path = path[1:] {
		g := trail[len(trail)-1]
		if err := t.load(g); err != nil {
			return nil, err
		}
		if len(path) == 0 {
			return trail, nil
		}
		i := slices.IndexFunc(g.children, func(c child) bool { return c.name == path[0] })
		if i < 0 {
			return nil, g.refused[path[0]]
		}
		trail = append(trail, g.children[i].group)
	}
}

// loadAll loads every group, and returns them twice: with parents
// before their children, and after.
func (t *tree) loadAll() (parentsFirst, childrenFirst []*group, err error) {
	seen := map[*group]bool{}
	var visit func(g *group, depth int) error
	visit = func(g *group, depth int) error {
		if seen[g] {
			return nil
		}
		if depth > limits.Nesting {
			return fault.New(fault.ErrLimit, "%s: groups are nested more than %d deep", t.fileName, limits.Nesting)
		}
		seen[g] = true
		if err := t.load(g); err != nil {
			return err
		}
		parentsFirst = append(parentsFirst, g)
		for _, c := range g.children {
			if err := visit(c.group, depth+1); err != nil {
				return err
			}
		}
		childrenFirst = append(childrenFirst, g)
		return nil
	}
	err = visit(t.root, 0)
	return parentsFirst, childrenFirst, err
}

// load reads a group's attributes and the headers of its members, once.
func (t *tree) load(g *group) error {
	if g.loaded {
		return nil
	}
	g.loaded = true
	object, err := t.reader.Object(g.address)
	if err != nil {
		return err
	}
	links, err := t.reader.Links(object)
	if err != nil {
		return err
	}
	set, err := readAttributes(t.reader, object)
	if err != nil {
		return err
	}
	g.attrs = set.visible
	g.warnOfAttributes("the group", set)
	for _, link := range links {
		if err := t.addMember(g, link); err != nil {
			return err
		}
	}
	return nil
}

func (t *tree) addMember(g *group, link hdf5.Link) error {
	name := attr.Text([]byte(link.Name))
	address, err := t.reader.Follow(g.address, link)
	if errors.Is(err, hdf5.ErrBrokenLink) {
		if g.refused == nil {
			g.refused = map[string]error{}
		}
		g.refused[name], g.warnings = err, append(g.warnings, err.Error())
		return nil
	}
	if err != nil {
		return err
	}
	h, err := t.header(address)
	switch {
	case err != nil:
		return err
	case h.isGroup:
		if t.groups[address] == nil {
			t.groups[address] = &group{address: address, parent: g, name: name}
		}
		g.children = append(g.children, child{name, t.groups[address]})
	case h.dataset != nil:
		t.addVariable(g, name, address, h.dataset, h.attributes)
	}
	return nil
}

func (t *tree) addVariable(g *group, name string, address hdf5.Address, dataset *hdf5.Dataset, set *attributes) {
	v := &variable{name: variableName(name), dataset: dataset, attrs: set.visible, bookkeeping: set.bookkeeping}
	v.dimensions = make([]*dimension, len(dataset.Space.Shape))
	if v.scale && len(v.dimensions) > 0 {
		t.addDimension(g, v, name, address)
	}
	g.variables = append(g.variables, v)
	g.warnOfAttributes("variable "+v.name, set)
}

func (g *group) warnOfAttributes(owner string, set *attributes) {
	const mostWarnings = 5
	if set.damage != nil {
		g.warnings = append(g.warnings, fmt.Sprintf("%s has lost attributes: %v", owner, set.damage))
	}
	for _, reason := range set.skipped {
		if len(g.warnings) < mostWarnings {
			g.warnings = append(g.warnings, fmt.Sprintf("in %s, %s", owner, reason))
		}
	}
}

// aboutTheFile reports whether an error would come again, unlike a failed read or a cancellation.
func aboutTheFile(err error) bool {
	return errors.Is(err, fault.ErrCorrupt) || errors.Is(err, fault.ErrUnsupported) || errors.Is(err, fault.ErrLimit)
}
