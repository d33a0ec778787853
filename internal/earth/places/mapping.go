package places

import (
	"slices"
	"strings"

	"github.com/ravelsql/ravel/internal/data/grid"
	"github.com/ravelsql/ravel/internal/earth"
	"github.com/ravelsql/ravel/internal/earth/projection"
)

// Mappings returns the grid mappings that some of a dataset's variables name, each once.
func Mappings(dataset *grid.Dataset, variables ...*grid.Variable) (mappings []*grid.Variable) {
	for _, v := range variables {
		// In its long form, the attribute is as in "crs: x y other: lat lon".
		labels := strings.Split(v.Attrs.Text("grid_mapping"), ":")
		for _, label := range labels[:max(1, len(labels)-1)] {
			label = strings.TrimSpace(label)
			if len(labels) > 1 {
				label = label[strings.LastIndexByte(label, ' ')+1:]
			}
			if label == "" {
				continue
			}
			if mapping := dataset.Variable(label); mapping != nil && !slices.Contains(mappings, mapping) {
				mappings = append(mappings, mapping)
			}
		}
	}
	return mappings
}

// ProjectionOf returns a text that is equal for mappings that put equal coordinates in the same places.
func ProjectionOf(mappings []*grid.Variable) (identity string) {
	for _, mapping := range mappings {
		identity += projection.Identity(mapping.Attrs)
	}
	return identity
}

// IsHorizontal reports whether a coordinate runs along the ground, in degrees or in a projection.
func IsHorizontal(v *grid.Variable) bool {
	axis, standard := v.Attrs.Text("axis"), v.Attrs.Text("standard_name")
	return RoleOf(v) != earth.Neither || axis == "X" || axis == "Y" || strings.HasPrefix(standard, "projection_") ||
		strings.HasSuffix(standard, "latitude") || strings.HasSuffix(standard, "longitude")
}
