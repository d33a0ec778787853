// Package assemble makes a dataset of a group of stored arrays: it matches their
// dimensions, finds their coordinates, and sorts them into tables.
package assemble

import (
	"context"
	"fmt"
	"slices"
	"strings"

	"github.com/ravelsql/ravel/internal/data/grid"
	"github.com/ravelsql/ravel/internal/data/types"
	"github.com/ravelsql/ravel/storage/internal/cf"
	"github.com/ravelsql/ravel/storage/internal/chunks"
	"github.com/ravelsql/ravel/storage/internal/format"
)

// Read reads the group or the array at a path, with the coordinates that it inherits.
func Read(ctx context.Context, container format.Container, at string, origin chunks.Origin, options cf.Options) (*Draft, error) {
	at = strings.Trim(at, "/")
	group, err := container.Group(ctx, at)
	if err != nil {
		return nil, err
	}
	if !group.Bare && (at != "" || namesPaths(group)) {
		if group, err = inherit(ctx, container, at, group); err != nil {
			return nil, err
		}
	}
	return FromGroup(group, origin, options), nil
}

func isCharacters(array *format.Array) bool {
	return array.Element == format.Element{Class: format.Bytes, Size: 1}
}

// builder holds what the arrays of a group say about each other.
type builder struct {
	origin  chunks.Origin
	options cf.Options
	bare    bool

	coordinates map[string]bool          // named in an attribute
	parents     map[string]*format.Array // of bounds
	notSpelling map[string]bool          // dimensions that are more than the characters of texts
	hasTime     bool                     // some coordinate is a timestamp

	dims   map[string]*grid.Dim
	copies map[repeat]*grid.Dim
	names  names // of variables and shared dimensions
	draft  *Draft
}

// FromGroup decodes a group's arrays. It reads nothing.
func FromGroup(group *format.Group, origin chunks.Origin, options cf.Options) *Draft {
	b := &builder{
		origin: origin, options: options, bare: group.Bare,
		coordinates: namedCoordinates(group), parents: map[string]*format.Array{}, notSpelling: map[string]bool{},
		dims: map[string]*grid.Dim{}, copies: map[repeat]*grid.Dim{}, names: names{},
		draft: &Draft{
			Attrs:  slices.DeleteFunc(slices.Clone(group.Attrs), func(a types.Attr) bool { return a.Name == "coordinates" }),
			Groups: group.Groups, Warnings: slices.Clone(group.Warnings), Alone: map[string]bool{},
		},
	}
	for _, array := range group.Arrays {
		b.survey(array)
	}
	// Where lengths conflict, a dimension's coordinate has the right one.
	for _, array := range group.Arrays {
		if b.isAxis(array) {
			b.dims[array.Name] = &grid.Dim{Name: array.Name, Len: array.Shape[0]}
		}
		b.hasTime = b.hasTime || b.isCoordinate(array) && cf.IsTimestamp(array, options)
	}
	for _, array := range group.Arrays {
		b.draft.Variables = append(b.draft.Variables, b.variable(array))
	}
	b.copyCoordinates()
	return b.draft
}

func (b *builder) survey(array *format.Array) {
	b.names[b.columnName(array)] = true
	b.notSpelling[array.Name] = true
	for d, name := range array.Dims {
		if d < len(array.Dims)-1 || !isCharacters(array) {
			b.notSpelling[name] = true
		}
	}
	for _, attr := range []string{"bounds", "climatology"} {
		if bounds := array.Attrs.Text(attr); bounds != "" {
			b.parents[bounds] = array
		}
	}
}

func (b *builder) columnName(array *format.Array) string {
	if b.bare {
		return "value"
	}
	return array.Name
}

// spells reports whether an array's last dimension holds the characters of its texts.
func (b *builder) spells(array *format.Array) bool {
	last := len(array.Dims) - 1
	return last >= 0 && isCharacters(array) && array.Dims[last] != "" && !b.notSpelling[array.Dims[last]]
}

// rank leaves out the dimension of characters.
func (b *builder) rank(array *format.Array) int {
	if b.spells(array) {
		return len(array.Shape) - 1
	}
	return len(array.Shape)
}

// isAxis reports whether an array is the coordinate of its one dimension.
func (b *builder) isAxis(array *format.Array) bool {
	return !b.bare && b.rank(array) == 1 && len(array.Dims) > 0 && array.Dims[0] == array.Name
}

func (b *builder) isCoordinate(array *format.Array) bool {
	return !b.bare && (b.coordinates[array.Name] || slices.Contains(array.Dims, array.Name))
}

// isBounds reports whether an array holds the corners of cells. Tools often drop the attribute that says so.
func (b *builder) isBounds(array *format.Array) bool {
	coordinate, suffixed := strings.CutSuffix(array.Name, "_bnds")
	if !suffixed {
		coordinate, suffixed = strings.CutSuffix(array.Name, "_bounds")
	}
	return b.parents[array.Name] != nil || suffixed && b.names[coordinate]
}

func (b *builder) variable(array *format.Array) *grid.Variable {
	v := &grid.Variable{Name: b.columnName(array), Dims: b.dimsOf(array), Attrs: array.Attrs, Seekable: array.Seekable}
	if b.isCoordinate(array) {
		v.Role = grid.Coordinate
	}
	if b.isAxis(array) {
		v.Dims[0].Column = v
	}
	v.Bounds = b.isBounds(array)
	err := array.Unsupported
	if err == nil || array.Element != (format.Element{}) {
		decoding := cf.Decode(array, b.options, b.context(array))
		v.Type, v.Attrs, v.Warnings, v.Stored = decoding.Rule.Type, decoding.Attrs, decoding.Warnings, decoding.Stored
		if array.Codecs != "" {
			v.Stored += "; " + array.Codecs
		}
		if err == nil {
			err = setCells(v, array, decoding, b.origin, b.spells(array))
		}
		if err == nil && array.Mask != nil && b.options.Mask {
			v.Stored += "; masked by " + array.Mask.Name
			v.Cells, err = masked(v.Cells, array.Mask, b.origin)
		}
	}
	if err != nil {
		if !strings.HasPrefix(err.Error(), b.origin.Name) {
			err = fmt.Errorf("%s: variable %s cannot be read: %w", b.origin.Name, array.Name, err)
		}
		v.Unsupported, v.Chunks = err, Unchunked(v.Dims)
	}
	return v
}

func setCells(v *grid.Variable, array *format.Array, decoding *cf.Decoding, origin chunks.Origin, spells bool) error {
	cells, err := chunks.Open(origin, array, &decoding.Rule, spells)
	if err == nil {
		v.Cells, v.Chunks = cells, cells.Edges()
	}
	return err
}

func masked(values grid.Cells, mask *format.Array, origin chunks.Origin) (grid.Cells, error) {
	if mask.Unsupported != nil {
		return nil, fmt.Errorf("%w; set mask=false to read it without its mask", mask.Unsupported)
	}
	cells, err := chunks.Open(origin, mask, &cf.Decode(mask, cf.Options{Mask: true}, cf.Context{}).Rule, false)
	if err != nil {
		return nil, err
	}
	return &chunks.Masked{Cells: values, Mask: cells}, nil
}

func (b *builder) context(array *format.Array) cf.Context {
	context := cf.Context{Elapsed: b.hasTime && b.isCoordinate(array), Characters: b.spells(array)}
	if parent := b.parents[array.Name]; parent != nil {
		context.Parent, context.Elapsed = parent.Attrs, b.hasTime && b.isCoordinate(parent)
	}
	return context
}

// Unchunked returns the edges of a variable that is one chunk.
func Unchunked(dims []*grid.Dim) []grid.Edges {
	edges := make([]grid.Edges, len(dims))
	for d, dim := range dims {
		edges[d] = grid.Edges{Len: dim.Len, Step: max(dim.Len, 1)}
	}
	return edges
}
