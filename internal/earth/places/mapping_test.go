package places

import (
	"strings"
	"testing"

	"github.com/ravelsql/ravel/internal/data/grid"
	"github.com/ravelsql/ravel/internal/data/types"
)

func TestMappingsInBothFormsOfTheAttribute(t *testing.T) {
	dataset := new(grid.Dataset)
	for _, name := range []string{"x", "y", "lat", "lon", "crs", "wgs84"} {
		dataset.Variables = append(dataset.Variables, &grid.Variable{Name: name})
	}
	for attr, want := range map[string]string{
		"": "", "absent": "", "crs": "crs", " crs ": "crs", "crs: x y": "crs",
		"crs: x y wgs84: lat lon": "crs wgs84", "wgs84 : lat lon  crs:x y": "wgs84 crs", "absent: x y crs: lat lon": "crs",
	} {
		v := &grid.Variable{Attrs: types.Attrs{{Name: "grid_mapping", Value: attr}}}
		var names []string
		for _, mapping := range Mappings(dataset, v, v) {
			names = append(names, mapping.Name)
		}
		if got := strings.Join(names, " "); got != want {
			t.Errorf("%q: got %q, want %q", attr, got, want)
		}
	}
}
