package earth

import (
	"testing"

	"github.com/ravelsql/ravel/internal/data/types"
)

func TestRoleOf(t *testing.T) {
	for _, c := range []struct {
		name, attr, value string
		want              Role
	}{
		{"x", "units", "degreeE", Longitude}, {"clat", "standard_name", "latitude", Latitude}, {"nav_lon", "", "", Longitude},
		{"XLAT", "units", "degrees", Latitude}, {"lon", "units", "km", Neither}, {"lat", "standard_name", "grid_latitude", Neither},
		{"nlat", "axis", "Y", Neither}, {"lat_bnds", "", "", Neither}, {"long_term", "", "", Neither}, {"wind", "units", "degrees", Neither},
	} {
		if got := RoleOf(c.name, types.Attrs{{Name: c.attr, Value: c.value}}); got != c.want {
			t.Errorf("%+v: got %v", c, got)
		}
	}
}

func TestLongitudesGoRound(t *testing.T) {
	for lon, want := range map[float64]float64{180: -180, -180: -180, 286: -74, -541: 179, 0.1: 0.1} {
		if got := Wrap(lon); got != want {
			t.Errorf("Wrap(%v) is %v", lon, got)
		}
	}
	for c, want := range map[[3]float64]bool{
		{340, -20, 40}: true, {41, -20, 40}: false, {-175, 170, -170}: true, {0, 170, -170}: false, {7, -180, 180}: true, {360, 0, 0}: true,
	} {
		if Between(c[0], c[1], c[2]) != want {
			t.Errorf("Between%v is not %v", c, want)
		}
	}
}
