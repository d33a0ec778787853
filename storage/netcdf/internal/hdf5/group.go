package hdf5

import (
	"cmp"
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/ravelsql/ravel/internal/base/fault"
	"github.com/ravelsql/ravel/internal/base/limits"
)

// The types of link.
const (
	hardLink = 0
	softLink = 1
)

// Link is a name in a group.
type Link struct {
	Name string

	kind    int
	address Address // of a hard link
	path    string  // of a soft link
	order   uint64
}

// Links returns a group's links, in order of creation where that is kept and otherwise by name.
func (r *Reader) Links(o *Object) (links []Link, err error) {
	add := func(s fields) error {
		links = append(links, link(&s))
		return s.err
	}
	if o.has(symbolTableMessage) {
		links, err = r.symbolTable(r.message(o, symbolTableMessage, "symbol table message"))
	} else {
		// A record is: hash 4 | heap ID
		info := r.message(o, linkInfoMessage, "link info message")
		err = r.denseStorage(&info, 8, linkNameRecords, func(heap *fractalHeap, record fields) error {
			record.skip(4)
			return add(r.heapObject(heap, record, "link"))
		})
	}
	for _, m := range o.messages {
		if m.kind == linkMessage && err == nil {
			err = add(r.body(&m))
		}
	}
	if err != nil {
		return nil, err
	}
	slices.SortFunc(links, func(a, b Link) int { return cmp.Compare(a.Name, b.Name) })
	for i, l := range links {
		if l.Name == "" || strings.Contains(l.Name, "/") || i > 0 && l.Name == links[i-1].Name {
			return nil, r.file.errorAt(fault.ErrCorrupt, "group", o.Address, "the name %q is invalid or repeated", l.Name)
		}
	}
	slices.SortStableFunc(links, func(a, b Link) int { return cmp.Compare(a.order, b.order) })
	return links, nil
}

// link reads section IV.A.2.g:
//
//	version 1 | flags 1 | type 1? | creation order 8? | encoding 1? | name's size 1 to 8 | name
//	object O, or for a soft link: path's size 2 | path
func link(s *fields) (l Link) {
	const sizeWidth, hasOrder, hasType, hasEncoding = 0x03, 0x04, 0x08, 0x10
	s.version(1, 1)
	flags := s.int(1)
	if flags&hasType != 0 {
		l.kind = s.int(1)
	}
	if flags&hasOrder != 0 {
		l.order = s.uint(8)
	}
	if flags&hasEncoding != 0 {
		s.skip(1)
	}
	l.Name = string(s.bytes(s.int(1 << (flags & sizeWidth))))
	switch l.kind {
	case hardLink:
		l.address = s.address()
	case softLink:
		l.path = string(s.bytes(s.int(2)))
	}
	return l
}

// ErrBrokenLink is in the error for a link that leads to no object in this file.
var ErrBrokenLink = errors.New("is not followed")

// Follow returns the object that a group's link leads to.
func (r *Reader) Follow(group Address, l Link) (Address, error) {
	hops := 0
	return r.follow(group, l, &hops)
}

func (r *Reader) follow(group Address, l Link, hops *int) (Address, error) {
	refuse := func(kind error, problem string) (Address, error) {
		return undefined, fault.New(kind, "%s: the link %q %w, as it %s", r.file.source.Name(), l.Name, ErrBrokenLink, problem)
	}
	if l.kind == hardLink {
		return l.address, nil
	}
	if l.kind != softLink {
		return refuse(fault.ErrUnsupported, "is an external link")
	}
	if *hops++; *hops > limits.SoftLinks {
		return refuse(fault.ErrNotFound, fmt.Sprintf("leads into a cycle, or through more than %d soft links", limits.SoftLinks))
	}
	at := group
	if strings.HasPrefix(l.path, "/") {
		at = r.file.Root
	}
	for name := range strings.SplitSeq(l.path, "/") {
		if name == "" || name == "." {
			continue
		}
		links, err := r.linksByName(at)
		if err != nil {
			return undefined, err
		}
		next, found := links[name]
		if !found {
			return refuse(fault.ErrNotFound, "leads nowhere")
		}
		if at, err = r.follow(at, next, hops); err != nil {
			return undefined, err
		}
	}
	return at, nil
}

func (r *Reader) linksByName(group Address) (map[string]Link, error) {
	if byName, found := r.groups[group]; found {
		return byName, nil
	}
	object, err := r.Object(group)
	if err != nil || !object.IsGroup() {
		return nil, err
	}
	links, err := r.Links(object)
	if err != nil {
		return nil, err
	}
	byName := make(map[string]Link, len(links))
	for _, l := range links {
		byName[l.Name] = l
	}
	if r.groups == nil {
		r.groups = map[Address]map[string]Link{}
	}
	r.groups[group] = byName
	return byName, nil
}
