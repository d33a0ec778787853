package robustness

import (
	"strings"
	"testing"

	"github.com/ravelsql/ravel"
	"github.com/ravelsql/ravel/internal/testing/golden"
)

func TestSetWhoseAuxiliaryCoordinatesDiffer(t *testing.T) {
	s := store{}
	for i, file := range []string{"a.zarr/", "b.zarr/", "c.zarr/"} {
		moved := int64(i / 2)
		s.put(file+".zgroup", object{"zarr_format": 2})
		s.declare(file+"time", []string{"time"}, []int{1}, []int{1}).chunk(file+"time/0", int64(i))
		s.declare(file+"lat", []string{"y", "x"}, []int{2, 2}, []int{2, 2}).chunk(file+"lat/0.0", 1, 2, 3, 4+moved)
		s.declare(file+"height", []string{"x"}, []int{2}, []int{2}).chunk(file+"height/0", 1, 2+moved)
		s.declare(file+"lon", []string{"y", "x"}, []int{2, 2}, []int{2, 2}).chunk(file+"lon/0.0", 5, 6, 7, 8)
		s.declare(file+"v", nil, []int{1, 2, 2}, []int{1, 2, 2})
		s.put(file+"v/.zattrs", object{"_ARRAY_DIMENSIONS": []string{"time", "y", "x"}, "coordinates": "lat lon height"})
	}
	e := newEngine(t, ravel.Options{})
	must(t, e.Register(t.Context(), "s", "*.zarr", s.option()))
	e.expect("SELECT count(v), sum(lon) FROM s", "12 | 78")
	e.expect("SELECT sum(lat), sum(height), count(v) FROM s", "31 | 20 | 12")
}

func TestAxisThatDropsNanosecondsWarns(t *testing.T) {
	s := newStore().declare("time", nil, []int{2}, []int{2}).chunk("time/0", 1, 2001).declare("v", []string{"time"}, []int{2}, []int{2}).chunk("v/0", 1, 2)
	s.put("time/.zattrs", object{"_ARRAY_DIMENSIONS": []string{"time"}, "units": "nanoseconds since 2000-01-01"})
	e := newEngine(t, ravel.Options{})
	must(t, e.Register(t.Context(), "s", ".", s.option()))
	for _, sql := range []string{"SELECT time FROM s", "SELECT count(*) FROM s WHERE time > '2000-01-01'", "SELECT time, sum(v) FROM s GROUP BY time"} {
		result, err := e.Query(t.Context(), sql)
		must(t, err)
		_, err = golden.Rows(result)
		result.Release()
		if warnings := result.Warnings(); err != nil || len(warnings) != 1 || !strings.Contains(warnings[0], "below a microsecond") {
			t.Errorf("%s: got the warnings %q and the error %v", sql, warnings, err)
		}
	}
}
