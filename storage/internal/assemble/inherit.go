package assemble

import (
	"context"
	"errors"
	"maps"
	"path"
	"slices"
	"strings"

	"github.com/ravelsql/ravel/internal/base/fault"
	"github.com/ravelsql/ravel/internal/data/types"
	"github.com/ravelsql/ravel/storage/internal/format"
)

// heir is a group that takes the coordinates which it refers to from other groups.
type heir struct {
	format.Group
	container format.Container
	at        string
	lengths   map[string]int // of its dimensions
	lacking   map[string]bool
}

// inherit adds the coordinates that a group lacks: those that it names by
// a path, and the others from the nearest parent that has them.
func inherit(ctx context.Context, container format.Container, at string, group *format.Group) (*format.Group, error) {
	h := &heir{Group: *group, container: container, at: at, lengths: map[string]int{}, lacking: namedCoordinates(group)}
	for _, array := range slices.Backward(group.Arrays) {
		for d, name := range array.Dims {
			h.lengths[name], h.lacking[name] = array.Shape[d], true
		}
	}
	for _, array := range group.Arrays {
		delete(h.lacking, array.Name)
	}
	h.Arrays = slices.Clip(h.Arrays)
	for _, name := range slices.Sorted(maps.Keys(namedCoordinates(group))) {
		if !strings.Contains(name, "/") {
			continue
		}
		if err := h.follow(ctx, name); err != nil {
			return nil, err
		}
	}
	for at != "" && len(h.lacking) > 0 {
		at = path.Dir("/" + at)[1:]
		arrays, err := h.fitting(ctx, at)
		if err != nil {
			return nil, err
		}
		for _, array := range arrays {
			if h.lacking[array.Name] {
				delete(h.lacking, array.Name)
				h.Arrays = append(h.Arrays, array)
			}
		}
	}
	return &h.Group, nil
}

// follow makes a coordinate of the array at a path. It goes by its last name, or by its path if that is taken.
func (h *heir) follow(ctx context.Context, reference string) error {
	delete(h.lacking, reference)
	whole := path.Clean(reference)
	if !path.IsAbs(reference) {
		whole = path.Join("/", h.at, reference)
	}
	home, name := path.Dir(whole)[1:], path.Base(whole)
	isNamed := func(array *format.Array) bool { return array.Name == name }
	if home != h.at {
		arrays, err := h.fitting(ctx, home)
		found := slices.IndexFunc(arrays, isNamed)
		if found < 0 {
			return err
		}
		array := *arrays[found]
		if _, isDimension := h.lengths[name]; isDimension && !h.isBelow(home) || slices.ContainsFunc(h.Arrays, isNamed) {
			name = strings.ReplaceAll(whole[1:], "/", "_")
			array.Name = name
		}
		if !slices.ContainsFunc(h.Arrays, isNamed) {
			h.Arrays = append(h.Arrays, &array)
		}
	}
	delete(h.lacking, name)
	h.Attrs = append(slices.Clip(h.Attrs), types.Attr{Name: "coordinates", Value: name})
	return nil
}

// isBelow reports whether another group is a parent, whose dimensions are also this one's.
func (h *heir) isBelow(other string) bool { return other == "" || strings.HasPrefix(h.at, other+"/") }

// fitting returns the arrays of another group that lie along this one's dimensions.
func (h *heir) fitting(ctx context.Context, at string) ([]*format.Array, error) {
	other, err := h.container.Group(ctx, at)
	if errors.Is(err, fault.ErrNotFound) || errors.Is(err, fault.ErrUnsupported) {
		return nil, nil // a plain folder, or one that cannot be listed
	} else if err != nil {
		return nil, err
	}
	return slices.DeleteFunc(slices.Clone(other.Arrays), func(array *format.Array) bool { return !h.fits(array) }), nil
}

func (h *heir) fits(array *format.Array) bool {
	for d, name := range array.Dims {
		length, known := h.lengths[name]
		spelling := d == len(array.Dims)-1 && isCharacters(array)
		if known && length != array.Shape[d] || !known && !spelling {
			return false
		}
	}
	return len(array.Dims) == len(array.Shape)
}

// namedCoordinates returns the names in the coordinates attributes of a group and its arrays.
func namedCoordinates(group *format.Group) map[string]bool {
	names := map[string]bool{}
	add := func(attrs types.Attrs) {
		for _, attr := range attrs {
			if text, ok := attr.Value.(string); ok && attr.Name == "coordinates" {
				for name := range strings.FieldsSeq(text) {
					names[name] = true
				}
			}
		}
	}
	add(group.Attrs)
	for _, array := range group.Arrays {
		add(array.Attrs)
	}
	return names
}

// namesPaths reports whether a group names any coordinate by a path.
func namesPaths(group *format.Group) bool {
	hasPath := func(attrs types.Attrs) bool { return strings.Contains(attrs.Text("coordinates"), "/") }
	return hasPath(group.Attrs) || slices.ContainsFunc(group.Arrays, func(array *format.Array) bool { return hasPath(array.Attrs) })
}
